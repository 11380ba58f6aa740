import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton
from xlsxwriter import Workbook

from analysis.actions import train
from analysis.quality.columns import Limits, read_columns
from analysis.quality.kept import keep_table, map_table
from analysis.quality.reading import open_table
from tests.analysis.conftest import Bench

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(open_window):
    window = open_window(wait=False)
    window.show_workspace("diagnose")
    return window


@pytest.fixture
def miner(window):
    window.diagnose.mine.click()
    return window.diagnose.open_miner()


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def retype(qtbot, line, text):
    line.selectAll()
    qtbot.keyClicks(line, text)
    qtbot.keyClick(line, Qt.Key.Key_Return)


def press(banners, start):
    [button] = [b for b in banners.findChildren(QPushButton) if b.text().startswith(start)]
    button.click()


def test_known_causes_are_mined_stored_and_flag_another_table(
    window, miner, real_data, tmp_path, qtbot, until
):
    path, banners = real_data / "quality" / "ai4i2020.csv", window.shell.banners
    miner.source.open(path)
    until(lambda: miner.source.current)
    assert [miner.editor.column(n).role for n in ("UDI", "OSF")] == ["ignore", "outcome"]
    miner.search.results.toggle("OSF")
    miner.search.results.toggle("HDF")
    retype(qtbot, miner.search.form.fields["min_support"], "0,2")
    retype(qtbot, miner.search.form.fields["min_confidence"], "50")
    miner.search.mine.click()
    until(lambda: miner.rules)
    space, rules = miner.results.workspace, miner.rules
    said = [({i.column for i in a}, b[0].column) for a, b in map(rules.sides, range(len(rules)))]
    assert ({"Rotational speed", "Process temperature − Air temperature"}, "HDF") in said
    rule = said.index(({"Torque", "Tool wear"}, "OSF"))
    space.table.select(rule)
    until(lambda: len(miner.results.rows.rows))
    tests, least = records(path), {item.column: item.low for item in rules.sides(rule)[0]}
    exceptions = [
        row
        for row, test in enumerate(tests)
        if float(test["Torque [Nm]"]) >= least["Torque"]
        and float(test["Tool wear [min]"]) >= least["Tool wear"]
        and test["OSF"] == "0"
    ]
    miner.results.which.setCurrentIndex(2)
    assert miner.results.rows.rows.tolist() == exceptions != []

    space.export_to(tmp_path / "rules.csv")
    until(lambda: banners.text("export rules"))
    written = records(tmp_path / "rules.csv")
    assert [row["Key rule"] == "yes" for row in written] == rules.is_key.tolist()
    assert float(written[rule]["Corrected p"]) == rules.p[rule]

    miner.store.menu().aboutToShow.emit()
    miner.store.menu().actions()[0].trigger()
    model = window.diagnose.model
    until(lambda: model.card)
    press(banners, "Open the model")
    assert model.isVisible()
    assert {"row rules", "flags", "about"} <= set(model.offered)
    assert not {"rules", "diagnosis", "score"} & set(model.offered)
    stored = model.open("row rules").results
    until(lambda: stored.rules)
    assert len(stored.workspace.table.rows) == rules.is_key.sum()

    (new := tmp_path / "new.csv").write_text(
        "Type,Air temperature [K],Process temperature [K],Rotational speed,Torque,Tool wear\n"
        "L,298,309,1500,40,10\nL,298,309,1400,66,230\nL,298,309,1400,,230\n"
    )
    view = model.open("flags")
    view.source.open(new)
    until(lambda: view.flags)
    assert view.rows.rows.tolist() == [1]
    view.export_to(tmp_path / "flags.csv")
    until(lambda: banners.text("export flags"))
    flags = [(row["Flag"], row["Risk"]) for row in records(tmp_path / "flags.csv")]
    assert flags == [("not flagged", ""), ("at risk", "OSF = 1"), ("incomplete", "")]


def test_limits_are_edited_saved_and_loaded_on_a_chosen_sheet(
    window, miner, tmp_path, qtbot, until
):
    with Workbook(path := tmp_path / "tests.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["a remark"] * 400)
        sheet = book.add_worksheet("Tests")
        sheet.write_row(0, 0, ["Lot", "Delay [ms]"])
        for row in range(100):
            sheet.write_row(row + 1, 0, ["AB"[row >= 80], row / 10 + 0.05])
    miner.source.open(path)
    until(lambda: "no table" in window.shell.banners.text("table"))
    miner.source.sheet.setCurrentIndex(1)
    miner.source.sheet.activated.emit(1)
    editor, form = miner.editor, miner.editor.form
    until(lambda: form.spread)
    retype(qtbot, form.cuts, "6; 2,5")
    until(lambda: form.spread)
    assert [rows for _text, rows in form.spread.states] == [25, 35, 40]
    start, end = (QPoint(round(form.histogram.x_of(value)), 60) for value in (6, 7))
    qtbot.mousePress(form.histogram, LEFT, pos=start)
    qtbot.mouseMove(form.histogram, end)
    qtbot.mouseRelease(form.histogram, LEFT, pos=end)
    assert editor.column("Delay").cuts == pytest.approx([2.5, 7], abs=0.11)

    until(lambda: form.spread)
    form.role.setCurrentIndex(1)
    form.role.activated.emit(1)
    retype(qtbot, form.limits["high"], "99")
    miner.search.mine.click()
    assert "rise" in window.shell.banners.text("mine")
    retype(qtbot, form.limits["high"], "8")
    for key in ("failed_low", "low", "failed_high"):
        retype(qtbot, form.limits[key], " ")
    editor.save(file := tmp_path / "limits.toml")
    assert read_columns(file)[1].limits == Limits(high=8)
    form.role.setCurrentIndex(3)
    form.role.activated.emit(3)
    assert editor.column("Delay").role == "ignore"
    editor.load(file)
    until(lambda: editor.column("Delay").limits)
    miner.search.mine.click()
    until(lambda: miner.rules)
    assert miner.rules.words(0) == ("Lot = B", "Delay = degrading up")


def test_an_exploding_threshold_offers_one_that_fits(window, miner, real_data, until):
    miner.source.open(real_data / "quality" / "steel_plates.csv")
    until(lambda: miner.source.current)
    miner.search.change(min_support=0.05, outcomes_only=False, max_conditions=8)
    miner.search.mine.click()
    assert miner.search.mine.text() == "Cancel"
    miner.search.mine.click()
    until(lambda: miner.search.mine.text() == "Find rules")
    assert not window.shell.banners.text("mine")
    miner.search.mine.click()
    until(lambda: window.shell.banners.text("mine"))
    press(window.shell.banners, "Use ")
    until(lambda: miner.rules)
    assert miner.rules.settings.min_support > 0.0005
    assert len(miner.results.workspace.table.rows) == len(miner.rules)


def test_the_rows_of_a_library_lead_to_their_sessions(window, miner, qtbot, until):
    runs = Bench(window.shell.library.folder).steady_runs(4)
    miner.source.open_library()
    until(lambda: miner.source.current)
    miner.search.results.toggle("state = severe")
    miner.search.mine.click()
    rows = miner.results.rows
    until(lambda: len(rows.rows))
    assert {miner.source.current.table.sessions[row] for row in rows.rows} == set(runs[8:])
    with qtbot.waitSignal(window.shell.review_wanted) as wanted:
        rows.activated.emit(rows.model().index(0, 0))
    assert wanted.args[0] in runs[8:]


def test_a_model_trained_on_runs_shows_the_figure_that_fired(window, tmp_path, until):
    runs = Bench(tmp_path / "library").steady_runs(4)
    card = train("quality-rules", runs, path := tmp_path / "state.rigmodel", "state")
    window.diagnose.open_model(path)
    model = window.diagnose.model
    until(lambda: model.card)
    assert {"rules", "diagnosis"} <= set(model.offered)
    assert "flags" not in model.offered
    view = model.open("rules")
    view.workspace.views.setCurrentWidget(view.firings)
    until(lambda: view.firings.plot.channel is not None)
    view.grab()
    [[term, *_rest]], column = card.rules.rules[0].events, view.firings.plot.channel
    assert column.name == term.subject
    assert (column.means[0] >= term.limits[0]) == (term.sense != "low")


def test_a_kept_table_is_mapped_and_not_copied(tmp_path):
    (path := tmp_path / "table.csv").write_text("Lot,Size [mm]\nA,1.5\n,2\nB,\n")
    keep_table(table := open_table(path), tmp_path / "kept.arrow")
    mapped, rows = map_table(tmp_path / "kept.arrow"), np.arange(3)
    assert mapped.cells(rows) == table.cells(rows) == [("A", 1.5), (None, 2), ("B", None)]
    assert not mapped.get("Size [mm]").numbers.flags.owndata
