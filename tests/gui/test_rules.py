"""The rule workspace, on a trained model and on a million rules."""

import csv
import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QWidget
from python_calamine import CalamineWorkbook

from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import diagnose, train
from analysis.rule_results import Measure, Term
from analysis.rule_set import NO_TERM, RuleFilter, RuleSet, export_rules
from gui.diagnose.rule_view import RuleView
from gui.rules.workspace import RuleWorkspace

LEFT = Qt.MouseButton.LeftButton


def random_rules(count, seed=0):
    rng = np.random.default_rng(seed)
    terms = [Term(subject="", text=text) for text in ("=worn", "Leaking")]
    terms += [
        Term(subject=name, text=f"{name} is above {limit} bar")
        for name in ("inlet", "Outlet", "drain")
        for limit in range(11, 19)
    ]
    conditions = rng.integers(2, len(terms), (count, 4), np.int32)
    conditions[np.arange(4) > rng.integers(0, 4, (count, 1))] = NO_TERM
    events = np.sort(rng.integers(0, 2, (count, 4), np.int8), axis=1)
    figures = {"support": rng.beta(1, 9, count), "confidence": rng.beta(6, 2, count)}
    measures = [Measure(key=k, title=k.title(), meaning="", is_share=True) for k in figures]
    outcomes, numbers = rng.integers(0, 2, (count, 1), np.int32), np.arange(1, count + 1)
    return RuleSet(
        terms, conditions, outcomes, events - events[:, :1], numbers, measures, figures, "Then"
    )


@pytest.fixture
def shell(open_window):
    return open_window(wait=False).shell


@pytest.fixture
def space(shell, qtbot):
    return shown(RuleWorkspace(shell, QWidget(), "Rows"), qtbot)


def shown(widget, qtbot):
    qtbot.addWidget(widget)
    widget.resize(960, 600)
    widget.show()
    return widget


@pytest.mark.parametrize("seed", range(3))
def test_arrays_filter_sort_and_count_as_the_words_do(seed):
    rules, rows = random_rules(300, seed), range(300)
    words = [f"{rules.then(row)} {rules.when(row)}".lower() for row in rows]
    expected = [
        "outlet" in text and "leak" in text and confidence >= 0.7
        for text, confidence in zip(words, rules.figures["confidence"], strict=True)
    ]
    assert rules.passing(RuleFilter("OUTLET leak", {"confidence": 0.7})).tolist() == expected
    spelt = [[term.text.lower() for event in rules.events_of(r) for term in event] for r in rows]
    assert [spelt[row] for row in np.argsort(rules.alphabetical(rules.conditions))] == sorted(spelt)
    later = [
        term.subject
        for row in rows
        if rules.then(row) == "Leaking"
        for event in rules.events_of(row)[1:]
        for term in event
    ]
    assert rules.leads(np.arange(300), 6)["Leaking"][1] == {n: later.count(n) for n in later}


def test_every_rule_is_exported_with_its_figures(tmp_path):
    rules = random_rules(50)
    export_rules(rules, tmp_path / "rules.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "rules.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[0] == ["#", "Then", "When", "Support", "Confidence"]
    assert [row[:3] for row in rows[1:]] == [
        [k + 1, rules.then(k), rules.when(k)] for k in range(50)
    ]
    assert [row[4] for row in rows[1:]] == pytest.approx(rules.figures["confidence"])


def test_a_million_rules_are_sorted_filtered_and_drawn_quickly(space, qtbot, until):
    rules = random_rules(1_000_000)
    chart, table, confidence = space.chart, space.table, rules.figures["confidence"]
    started = time.thread_time()
    space.show_rules(rules, "", "many")
    table.sortByColumn(4, Qt.SortOrder.DescendingOrder)
    assert table.rows[0] == confidence.argmax()
    for view in (space.leads, space.graph, chart):
        space.views.setCurrentWidget(view)
        space.grab()
    line = chart.area.pos().toPoint() + QPoint(300, round(chart.line_px(1)))
    qtbot.mousePress(chart, LEFT, pos=line)
    qtbot.mouseMove(chart, line - QPoint(0, 90))
    qtbot.mouseRelease(chart, LEFT, pos=line - QPoint(0, 90))
    space.query.setText("drain")
    until(lambda: len(table.rows) < len(rules))
    assert time.thread_time() - started < 8
    drains = np.isin(rules.conditions, range(18, 26)).any(axis=1)
    kept = np.flatnonzero(drains & (confidence >= chart.least["confidence"]))
    assert 0 < len(kept) < drains.sum()
    assert np.array_equal(np.sort(table.rows), kept)
    assert (np.diff(confidence[table.rows]) <= 0).all()
    space.show_all.click()
    assert len(table.rows) == len(rules)


def test_bubbles_and_nodes_select_their_rule_and_the_table_is_exported(
    space, qtbot, until, tmp_path
):
    rules = random_rules(20)
    space.show_rules(rules, "", "few")
    space.views.setCurrentWidget(chart := space.chart)
    x, y = chart.pixels(*(100 * rules.figures[key][7] for key in ("support", "confidence")))
    qtbot.mouseClick(chart, LEFT, pos=chart.area.pos().toPoint() + QPoint(int(x), int(y)))
    assert space.timeline.events == rules.events_of(7)
    space.views.setCurrentWidget(space.graph)
    space.grab()
    qtbot.mouseClick(space.graph, LEFT, pos=space.graph.nodes[12].toPoint())
    assert space.table.currentIndex().row() == space.row == 12
    space.query.setText("leaking")
    until(lambda: len(space.table.rows) < 20)
    space.export_to(file := tmp_path / "rules.csv")
    until(file.exists)
    numbers = [int(row["#"]) for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]
    assert numbers == [k + 1 for k in range(20) if rules.then(k) == "Leaking"]
    space.query.setText("nothing like it")
    until(lambda: space.row is None)
    assert not space.export.isEnabled()


def test_a_selected_rule_shows_where_it_fired_and_the_letters_there(shell, qtbot, until, tmp_path):
    view = shown(RuleView(shell), qtbot)
    sessions = simulate("combine-sim", tmp_path / "library", seed=102)[:3]
    card = train("temporal-rules", sessions, model := tmp_path / "combine.rigmodel")
    sessions[2].rename(tmp_path / "moved")
    view.show_model(model, card)
    space, firings = view.workspace, view.firings
    rule = next(rule for rule in card.rules.rules if rule.label == "slight")
    assert [space.rules.when(k) for k in space.table.rows] == [r.text for r in card.rules.rules]
    space.table.select(rule.number - 1)
    space.grab()
    space.views.setCurrentWidget(firings)
    until(lambda: firings.plot.channel is not None)
    space.grab()
    fired = [w for d in diagnose(model, sessions[:2]) for w in d.windows if w.rule == rule.number]
    assert sum(s.end_s - s.start_s for s in firings.stretches.table.rows) == len(fired) > 0
    assert "moved or unreadable: 1" in firings.stretches.title.text()
    channel = firings.plot.channel
    assert channel.name == rule.channels[0]
    letter = "ABCD"[(channel.means[10] >= channel.breakpoints).sum()]
    assert firings.plot.read_at(5.2, 0).endswith(letter)
