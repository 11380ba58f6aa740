"""The whole job once, by mouse and keyboard: watch, record, tag, train, and read the result."""

import subprocess
import sys

from PySide6.QtTest import QTest

from acquisition.sessions.session import Session
from tests.gui.driving import button, click, recorded_s, start_run, stop_run


def train(window, until):
    click(window.diagnose.trainer.train)
    until(lambda: window.diagnose.model.isVisible() or window.shell.banners.text("train"))
    assert not window.shell.banners.text("train")
    return window.diagnose.model


def test_on_the_simulated_combine(window, until):
    assert window.top_bar.simulated.isVisible()
    lanes = window.live.chart.lanes
    until(lambda: len(lanes) == 11 and lanes[0].trace is not None and len(lanes[0].trace))
    drawn = len(lanes[0].trace)
    until(lambda: len(lanes[0].trace) > drawn)

    click(window.keys.levels["normal"])
    start_run(window, until, 0.5)
    click(window.keys.levels["slight"])
    changed_s = recorded_s(window)
    until(lambda: recorded_s(window) > changed_s + 0.5)
    run = stop_run(window, until)
    click(button(window.shell.banners, "Review and tag"))
    until(lambda: window.review.viewer.draft.session)
    tags = window.review.viewer.tools.show_tool("tags")
    QTest.keyClicks(tags.key, "plot")
    QTest.keyClicks(tags.value, "7")
    click(tags.add)
    until(lambda: Session(run).metadata.tags == {"scheme": "1", "plot": "7"})
    assert [label.label for label in Session(run).metadata.labels] == ["normal", "slight"]

    click(window.review.demo)
    until(lambda: len(window.shell.library.entries) == 15)
    click(window.tabs["diagnose"])
    model = train(window, until)
    rules = model.open("rules").workspace.table.model()
    texts = [str(rules.index(0, column).data()) for column in range(rules.columnCount())]
    assert "severe" in texts
    assert any("N·m" in text or "rpm" in text for text in texts)
    matrix = model.open("score").matrix
    assert matrix.isVisible()
    assert model.card.evaluation.classes == ["normal", "slight", "medium", "severe"]
    assert sum(matrix.counts[k][k] for k in range(4)) > 0.7 * sum(map(sum, matrix.counts))


def test_on_real_hydraulic_cycles(window, until, real_data, tmp_path):
    tool = real_data.parent / "tools" / "hydraulic_cycles.py"
    subprocess.run([sys.executable, tool, tmp_path / "cycles"], check=True)
    window.intake.offer([tmp_path / "cycles" / "manifest.csv"])
    dialog = window.intake.dialog
    until(lambda: dialog.go.isVisible() and dialog.go.isEnabled())
    click(dialog.go)
    until(lambda: len(window.shell.library.entries) == 2205)
    click(window.tabs["diagnose"])
    trainer = window.diagnose.trainer
    trainer.target.setCurrentText("Tag: pump")
    trainer.hold_out.setCurrentText("Each value of fold")
    card = train(window, until).card
    assert (card.engine, card.target, card.simulated) == ("temporal-rules", "pump", False)
    assert len(card.evaluation.folds) == 3
    assert card.evaluation.accuracy >= 0.85
