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

    (raw := tmp_path / "never imported.csv").write_bytes(content := b"force (N)\n1\n2\n")
    ask_export(shell, [entries["a"].path]).export_to(raw)  # As after "replace" was confirmed.
    until(lambda: "nowhere else" in shell.banners.text("export"))
    assert raw.read_bytes() == content


def test_an_archive_gets_tags_names_and_its_time_column(window, qtbot, until, tmp_path):
    files = {
        "ball/2hp.log": "500,1,7\n520,2,7\n540,1,7\n",
        "inner/3hp.log": "100,4,7\n110,5,7\n120,4,7\n",
        "other.csv": "time (s),column 2\n0,1\n1,2\n",
        "readme.txt": "Trials of May.\n",
    }
    for name, text in files.items():
        (path := tmp_path / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    drop(window, [tmp_path / "archive"])
    dialog, shell = window.intake.dialog, window.shell
    until(lambda: dialog.rows and all(row.preview for row in dialog.rows))
    assert "readme.txt" in dialog.passed_over.whole
    assert dialog.view.first_lines.toPlainText().startswith("500,1,7")
    assert "column 1" in dialog.answers.boxes["time_column"].choices
    dialog.answers.boxes["time_column"].choose("column 1")
    dialog.answers.boxes["time_unit"].choose("ms")
    until(lambda: all(row.preview for row in dialog.rows))

    table = dialog.view.channels
    table.item(0, 1).setText("column 3")
    assert "two channels" in dialog.problem.text()
    assert table.item(0, 1).text() == "column 2"
    table.item(0, 1).setText("torque")
    table.item(0, 2).setText("N·m")
    qtbot.keyClicks(dialog.tags.pattern, "{fault}/{load")
    dialog.go.click()
    assert "brace" in dialog.problem.text()
    qtbot.keyClicks(dialog.tags.pattern, "}hp")
    until(lambda: dialog.tags.outcome.whole.endswith("archive/other.csv"))
    assert dialog.files.model().index(1, 1).data() == "inner · 3"
    dialog.go.click()
    until(lambda: len(shell.library.entries) == 3)
    assert {
        data.name: (data.tags, data.streams[0].rate_hz, *dict(data.channels[0]).values())[:4]
        for data in (entry.metadata for entry in shell.library.entries)
    } == {
        "2hp": ({"fault": "ball", "load": "2"}, 50, "torque", "N·m"),
        "3hp": ({"fault": "inner", "load": "3"}, 100, "torque", "N·m"),
        "other": ({}, 1, "column 2", ""),
    }
