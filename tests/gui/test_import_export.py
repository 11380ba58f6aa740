import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from acquisition.formats import open_recording
from gui.exporting import ask_export


def drop(window, paths):
    """Onto the middle of the window, where the plots would take it for themselves."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    details = actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 400), *details)
        QApplication.sendEvent(window.windowHandle(), event)
        assert event.isAccepted()
        assert event.dropAction() == Qt.DropAction.CopyAction


def test_drop_preview_answer_import_and_export(window, qtbot, until, tmp_path):
    (folder := tmp_path / "old runs").mkdir()
    (folder / "a.csv").write_text("Zeit (s);Druck (bar)\n0;1,5\n0,5;2,5\n1;3,5\n1,5;4,5\n")
    (folder / "b.csv").write_text("force (N)\n1\n2\n3\n")
    (folder / "c.tdms").write_text("not what its name says")
    (folder / "d.csv").write_text("Sample rate: 7 Hz\nx,y\n1,2\n3,4\n")
    (folder / "list.csv").write_text("file,fault\na.csv,inner\n")
    drop(window, [folder])
    dialog, shell = window.intake.dialog, window.shell
    until(lambda: dialog.rows and all(row.preview for row in dialog.rows))
    states = [row.state[0] for row in dialog.rows]
    assert states == ["ready", "needs an answer", "cannot be read", "ready"]
    assert not dialog.isModal()
    assert [dialog.view.channels.item(0, n).text() for n in (1, 2, 3)] == ["Druck", "bar", "2"]

    dialog.files.selectRow(1)
    assert "Give the sample rate" in dialog.view.message.text()
    qtbot.keyClicks(dialog.answers.rate, "fast\r")
    assert dialog.problem.isVisible()
    dialog.answers.rate.clear()
    qtbot.keyClicks(dialog.answers.rate, "50\r")
    until(lambda: all(row.preview for row in dialog.rows))
    qtbot.keyClicks(dialog.tags.typed, "rig=3")
    dialog.go.click()
    until(lambda: len(shell.library.entries) == 3)
    assert not dialog.isVisible()
    entries = {entry.metadata.name: entry for entry in shell.library.entries}
    assert [entries[name].metadata.streams[0].rate_hz for name in "abd"] == [2, 50, 7]
    assert entries["a"].metadata.tags == {"rig": "3", "fault": "inner"}

    export = ask_export(shell, [entries["a"].path], (0.5, 1.2))
    export.format.setCurrentIndex(export.format.findData(".tdms"))
    export.go.click()
    picker = window.findChild(QFileDialog)
    picker.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "part"))
    picker.accept()
    until(lambda: shell.banners.text("export"))
    np.testing.assert_array_equal(
        open_recording(tmp_path / "part.tdms").read(0).values, [[2.5, 3.5]]
    )
