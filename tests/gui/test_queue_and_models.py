"""The common-rail bench's day: the experiment, the queue, versions, a campaign, and the shelf."""

import csv
import shutil
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from analysis.model_store import read_card
from configs.trial import AttachedModel
from gui.reports.asking import ReportDialog


def click(widget):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, Qt.LeftButton)


def click_rows(table, rows):
    for count, row in enumerate(rows):
        table.scrollTo(index := table.model().index(row, 0))
        held = Qt.ControlModifier if count else Qt.NoModifier
        QTest.mouseClick(table.viewport(), Qt.LeftButton, held, table.visualRect(index).center())


def reported(window, button):
    click(button)
    dialog = window.findChildren(ReportDialog)[-1]
    dialog.reject()
    return dialog._paths


def test_from_the_papers_experiment_to_a_model_on_another_laptop(window, until, tmp_path):
    window.show_workspace("diagnose")
    page, shell = window.diagnose, window.shell
    model = page.model
    click(page.welcome.experiment)
    until(model.isVisible)
    first, before = model.path, model.path.read_bytes()
    boundaries = model.open("boundaries")
    until(lambda: len(boundaries.plot.captures) == 100)
    counts = boundaries.captures.tally.counts
    assert boundaries.preview.modes.fields["trials"].value() == 12
    assert model.simulated.isVisible()
    assert reported(window, page.report) == [first]
    click(page.fold)
    click(boundaries.captures.table)
    test = model.open("test")
    until(lambda: test.assessment)
    matrix = test.score.matrix
    assert "100 sessions, simulated" in test.summary.text()
    assert (len(matrix.truths), matrix.verdicts[4:]) == (6, ["unknown"])
    assert sum(row[-1] for row in matrix.counts) == counts["unknown"]
    click(test.score.unguarded)
    assert (len(matrix.verdicts), sum(map(sum, matrix.counts))) == (4, 100)

    queue, waiting = model.open("queue"), counts["unknown"] + counts["singular"]
    until(lambda: len(queue.table.rows) == waiting and queue.preview.waveform.result)

    def count_is(count):
        return model.tabs.tabText(model.tabs.currentIndex()) == f"Queue ({count})"

    def rows(word):
        return [row for row, item in enumerate(queue.table.rows) if word in item.session]

    assert count_is(waiting)
    assert not queue.versions.make.isEnabled()
    click_rows(queue.table, rows("worn plunger")[:7])
    assert not queue.accept.isEnabled()
    QTest.keyClicks(queue.name, "Normal\r")
    until(lambda: "already knows" in shell.banners.text("queue"))
    queue.name.setText("worn plunger")
    click(queue.new)
    until(lambda: count_is(waiting - 7))
    assert [item.status for item in queue.selected] == ["waiting"]
    click_rows(queue.table, rows("meaningless")[:2])
    click(queue.reject)
    until(lambda: count_is(waiting - 9))
    click_rows(
        queue.table, [next(n for n, i in enumerate(queue.table.rows) if i.kind == "singular")]
    )
    click(queue.accept)
    until(lambda: count_is(waiting - 10))
    click_rows(queue.table, rows("worn plunger")[7:8])
    queue.relabel.setCurrentIndex(index := queue.relabel.findData("worn plunger"))
    queue.relabel.activated.emit(index)
    until(lambda: count_is(waiting - 11))

    click(queue.versions.make)
    until(lambda: model.path != first and queue.versions.back.isVisible())
    second = model.path
    assert "worn plunger" in model.card.classes
    assert len(model.card.additions) == 9
    _held_out, untouched = queue.review.in_use.comparisons
    assert untouched.before.total == untouched.after.total == 91
    assert untouched.after.right > untouched.before.right
    assert untouched.before.unknown == 2  # The worn plungers. For what is meaningless it is right.
    assert queue.versions.scores.isVisible()
    assert (window.width(), window.height()) == (1366, 768)
    still_waiting = len(queue.review.of("waiting"))
    click(queue.versions.back)
    until(lambda: model.path == first and count_is(still_waiting + 9))
    assert first.read_bytes() == before

    signals = Path(model.card.sessions[0]).parents[1]
    shell.library.open(Path(shutil.copytree(signals / "test", tmp_path / "library")))
    campaign = model.open("campaign")
    until(lambda: len(shell.library.entries) == 100)
    campaign.query.setText("state=meaningless")
    click(campaign.run)
    until(lambda: campaign.runs)
    assert len(campaign.runs) == len(campaign.novelty.marks) == len(campaign.shares.groups) == 10
    campaign.table.sortByColumn(5, Qt.DescendingOrder)
    campaign.export_to(out := tmp_path / "runs.csv")
    until(out.exists)
    with out.open(encoding="utf-8-sig") as file:
        novelties = [float(row["Novelty"]) for row in csv.DictReader(file)]
    assert novelties == sorted((run.novelty for run in campaign.runs), reverse=True)
    assert len(reported(window, campaign.report)) == 10
    assert not campaign.grab().isNull()
    campaign.table.activated.emit(campaign.table.model().index(0, 0))
    one = model.open("diagnosis")
    until(lambda: one.diagnosis)
    assert reported(window, one.report) == [Path(campaign.table.rows[0].session)]

    click(page.all_models)
    shelf, tools = page.shelf, page.shelf.tools
    until(lambda: len(shelf.table.rows) == 2)
    click_rows(shelf.table, [0, 1])
    assert ["Captures added", "9", "0"] in shelf.facts.rows
    click_rows(shelf.table, [0])
    assert (window.width(), window.height()) == (1366, 768)
    tools.save_copy(second, copy := tmp_path / "carried.rigmodel")
    until(lambda: "Saved" in shell.banners.text("models"))
    shell.rigs.apply(shell.rigs.rig.watched_by([AttachedModel(file=str(second))]))
    until(lambda: shell.rigs.rig.models)
    tools.name.setText("Bench 2")
    QTest.keyClick(tools.name, Qt.Key_Return)
    until(lambda: [row.name for row in shelf.selected] == ["Bench 2"])
    until(lambda: shell.rigs.rig.models[0].file == str(second.with_name("Bench 2.v2.rigmodel")))
    click(tools.delete)
    until(lambda: not shelf.table.rows and not page.models.count())

    shutil.rmtree(signals)
    tools.add(copy)
    until(lambda: shelf.selected)
    assert ["Trained on", "160 sessions, 160 not on this computer"] in shelf.facts.rows
    click(tools.open)
    until(model.isVisible)
    assert model.card == read_card(copy)
    assert "not on this computer" in model.open("score").preview.waveform.message.text()
    page.diagnose(tmp_path / "library" / "Signal 001, normal")
    until(lambda: one.diagnosis)
    assert one.diagnosis.verdict == "normal"


def test_a_demo_loads_in_one_click_whatever_the_rig_and_says_what_it_lacks(window, until):
    window.show_workspace("diagnose")
    page = window.diagnose
    click(page.welcome.benches[2])
    until(page.trainer.lacking.isVisible)
    assert "10 sessions will be left out" in page.trainer.lacking.text.text()
    assert page.trainer.engine.currentData() == "open-set"
    click(page.welcome.benches[2])
    assert "already loaded" in window.shell.banners.text("demo")
    page.trainer.engine.setCurrentIndex(page.trainer.engine.findData("bearing"))
    until(lambda: "only 1000 Hz" in page.trainer.lacking.text.text())
