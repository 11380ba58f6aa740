import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton

from acquisition.sessions.library import session_paths, store_session
from acquisition.sessions.metadata import Label, Marker, Metadata
from acquisition.sessions.session import load_metadata
from acquisition.sessions.streams import Block, Channel, Stream

Key, Held, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton
CHANNELS = Channel(name="torque", unit="N·m"), Channel(name="travel speed", unit="km/h")


class Evening:
    """The Review workspace, worked by real mouse and key events."""

    def __init__(self, window, until):
        self.window, self.until = window, until
        self.library = window.shell.library
        window.show_workspace("review")
        window.activateWindow()
        until(window.isActiveWindow)
        self.review, self.viewer = window.review, window.review.viewer
        self.chart, self.tools = self.viewer.chart, self.viewer.tools

    def store(self, name="run", values=None, rate_hz=50, labels=(), **more):
        if values is None:  # 200 s, in which the torque tells the time.
            values = np.array([np.arange(10_000) / 50, np.repeat([5.5, 7.5, 9.5, 11.5], 2500)])
        metadata = Metadata(
            name=name,
            origin="recorded",
            streams=[Stream(name="s", rate_hz=rate_hz, channels=CHANNELS[: len(values)])],
            labels=[Label(label=n, start_s=start, end_s=end) for n, start, end in labels],
            rig={"levels": ["normal", "slight", "medium", "severe"]},
            **more,
        )
        path = store_session(self.library.folder, metadata, [Block(0, values)])
        self.library.update(path)
        self.review.open(path)
        self.until(lambda: self.chart.session and not self.library.reader.is_busy)
        return path

    def point(self, box, time_s):
        return QPoint(round(box.x() + box.x_at(time_s)), round(box.y() + box.height() / 2))

    def drag(self, box, from_s, to_s, held=Held.NoModifier):
        canvas, start, end = (
            self.chart.canvas.viewport(),
            *(self.point(box, t) for t in (from_s, to_s)),
        )
        QTest.mouseMove(canvas, start)
        QTest.mousePress(canvas, LEFT, held, start)
        for point in ((start + end) / 2, end):
            QTest.qWait(15)  # pyqtgraph drops moves that come quicker.
            places = point.toPointF(), canvas.mapToGlobal(point).toPointF()
            move = QMouseEvent(QMouseEvent.Type.MouseMove, *places, Qt.NoButton, LEFT, held)
            QApplication.sendEvent(canvas, move)
        QTest.mouseRelease(canvas, LEFT, held, end)

    def click(self, box, time_s):
        QTest.mouseClick(self.chart.canvas.viewport(), LEFT, pos=self.point(box, time_s))

    def press(self, key, held=Held.NoModifier):
        QTest.keyClick(QApplication.focusWidget(), key, held)

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        self.press(Key.Key_Return)

    def act(self, title):
        self.review.actions_menu.fill()
        [action] = [a for a in self.review.actions_menu.actions() if a.text() == title]
        assert action.isEnabled()
        action.trigger()


@pytest.fixture
def evening(open_window, until):
    return Evening(open_window(wait=False), until)


def stored(path, part="labels"):
    """To the nearest two seconds, since a pixel is a third of one."""
    found = getattr(load_metadata(path), part)
    return [(x.label, 2 * round(x.start_s / 2), 2 * round(x.end_s / 2)) for x in found]


def test_labels_are_drawn_trimmed_moved_split_and_undone(evening):
    path, band = evening.store(labels=[("slight", 0, 100)]), evening.chart.label_band
    evening.drag(band, 70, 120)
    evening.press("4")
    assert stored(path) == [("slight", 0, 70), ("severe", 70, 120)]
    evening.press("z", Held.ControlModifier)
    assert stored(path) == [("slight", 0, 100)]
    evening.press("y", Held.ControlModifier)
    evening.drag(band, 70, 50)
    assert stored(path) == [("slight", 0, 50), ("severe", 50, 120)]
    evening.drag(band, 80, 140)
    assert stored(path) == [("slight", 0, 50), ("severe", 110, 180)]
    evening.click(evening.chart.lanes[0], 130)
    evening.press("s")
    evening.click(band, 160)
    evening.press("0")
    assert stored(path) == [("slight", 0, 50), ("severe", 110, 130), ("exclude", 130, 180)]
    evening.press("p")
    evening.press(Key.Key_Delete)
    assert stored(path) == [("slight", 0, 50), ("exclude", 130, 180)]
    table = evening.tools.labels.table
    table.item(0, 2).setText("60,0")
    table.item(1, 1).setText("soon")
    assert stored(path) == [("slight", 0, 60), ("exclude", 130, 180)]
    assert "not a number" in evening.window.shell.banners.text("edit")
    evening.type(evening.tools.labels.name, "SEVERE")
    assert stored(path)[0] == ("severe", 0, 60)


def test_far_into_millions_of_points_the_trace_shows_and_a_label_stays_on_its_samples(evening):
    values, spike = np.zeros((1, 3_600_000)), 2_345_678
    values[0, spike] = 9
    path, chart = evening.store(values=values, rate_hz=1000), evening.chart
    lane = chart.lanes[0]
    chart.setFocus()
    chart.put_cursors(spike / 1000, spike / 1000)
    while chart.view.end_s - chart.view.start_s > 0.02:
        evening.press(Key.Key_Plus)
        assert lane.trace.extent()[1] == 9
        image = chart.canvas.grab().toImage()
        row = round(lane.y() + lane.height() * (lane.values[1] - 0.0) / np.ptp(lane.values))
        near = {image.pixelColor(round(lane.x()) + 40, row + up).name() for up in range(-2, 3)}
        assert lane.colour in near or not lane.trace.is_thinned
    evening.until(lambda: not lane.trace.is_thinned)
    for _sample in range(3):
        evening.press(Key.Key_Right, Held.ShiftModifier)
    evening.press("2")
    [label] = load_metadata(path).labels
    assert chart.session.read(0, label.start_s, label.end_s).values.tolist() == [[9, 0, 0]]
    evening.press(Key.Key_Home)
    assert (chart.view.start_s, chart.view.end_s) == (0, 3600)


def test_many_runs_are_tagged_proposed_for_and_accepted(evening):
    paths, review = (
        [evening.store(f"run {n}", tags={"n": str(n)}) for n in range(6)],
        evening.review,
    )
    review.sessions.view.setFocus()
    evening.press("a", Held.ControlModifier)
    evening.type(review.batch.tags.key, "plot")
    evening.type(review.batch.tags.value, "north")
    evening.until(lambda: not review.edits.is_busy)
    assert [load_metadata(p).tags for p in paths] == [{"n": n, "plot": "north"} for n in "012345"]
    review.batch.propose.run.click()
    evening.until(review.batch.propose.accept.isEnabled)
    levels = [("normal", 0, 50), ("slight", 50, 100), ("medium", 100, 150), ("severe", 150, 200)]
    assert all((stored(p, "proposals"), stored(p)) == (levels, []) for p in paths)
    review.open(paths[0])
    evening.until(lambda: evening.chart.session)
    for key in ("n", Key.Key_Return, Key.Key_Delete):
        evening.press(key)
    assert (stored(paths[0]), stored(paths[0], "proposals")) == (levels[:1], levels[2:])
    review.sessions.view.selectAll()
    review.batch.propose.accept.click()
    evening.until(lambda: not review.edits.is_busy)
    assert (stored(paths[5]), stored(paths[5], "proposals")) == (levels, [])
    assert load_metadata(paths[5]).labels[0].origin == "feed rate"
    review.sessions.query.setText("n=3")
    assert review.targets == [paths[3]]
    assert evening.window.width() == 1366


def test_cursors_read_values_and_follow_a_correction_and_its_undo(evening):
    evening.store()
    chart, cursors = evening.chart, evening.tools.show_tool("cursors")
    evening.drag(chart.lanes[0], 20, 60, Held.ShiftModifier)
    evening.drag(chart.lanes[1], chart.view.selection_s[1], 100)
    assert chart.view.selection_s == pytest.approx((20, 100), abs=0.5)
    evening.until(lambda: cursors.a.text() != "0")
    evening.type(cursors.a, "10")
    evening.type(cursors.b, "30")
    evening.until(lambda: cursors.table.rows and cursors.table.rows[0].difference == 20)
    assert cursors.table.rows[0].mean == pytest.approx(19.99)
    evening.type(evening.tools.show_tool("calibration").scale, "2,5")
    evening.until(evening.viewer.corrected.isVisible)
    assert chart.lanes[0].trace.extent()[1] == pytest.approx(499.95)
    evening.tools.show_tool("cursors")
    evening.until(lambda: cursors.table.rows[0].difference == 50)
    evening.review.undo.click()
    evening.until(lambda: cursors.table.rows[0].difference == 20)
    assert not evening.viewer.corrected.isVisible()


def test_a_selection_has_a_spectrum_an_image_and_an_export(evening, tmp_path):
    times_s = np.arange(24_000) / 6000
    path = evening.store(
        values=3 * np.sin(2 * np.pi * np.where(times_s < 2, 300, 700) * times_s)[None], rate_hz=6000
    )
    evening.chart.put_cursors(2, 4)
    tool = evening.tools.show_tool("spectrum")
    evening.until(lambda: tool.spectrum.peaks and tool.image.values.size)
    [peak] = tool.spectrum.peaks
    assert (peak.frequency_hz, peak.amplitude) == pytest.approx((700, 3), rel=1e-3)
    menu = evening.viewer.view_bar.images.menu()
    menu.aboutToShow.emit()
    menu.actions()[2].trigger()
    dialog = evening.window.findChild(QFileDialog)
    QApplication.processEvents()
    dialog.findChild(type(evening.viewer.name)).setText(str(tmp_path / "plot.png"))
    dialog.accept()
    assert QImage(str(tmp_path / "plot.png")).width() > 2 * tool.width()
    evidence = evening.tools.show_tool("evidence")
    assert (evidence.session, evidence.stretch_s) == (path, (2, 4))
    evening.act("Export the selection…")
    assert any(d.windowTitle() == "Export" for d in evening.window.findChildren(QDialog))


def test_a_run_is_laid_over_another_and_lined_up_on_a_marker(evening):
    evening.store("late", markers=[Marker(time_s=50, text="stone")])
    evening.store("early", markers=[Marker(time_s=20, text="stone")])
    evening.review.sessions.view.selectAll()
    evening.act("Overlay the selected runs")
    evening.until(lambda: evening.chart.session and evening.chart.lanes[0].overlays)
    compare = evening.tools.built["compare"]
    compare.align.setCurrentText("Marker: stone")
    compare.align.activated.emit(compare.align.currentIndex())
    [(trace, _hue)] = evening.chart.lanes[0].overlays
    assert compare.shifts[1].value() == -30
    np.testing.assert_allclose(trace.low[0] - trace.times_s, 30)


def test_a_deleted_session_waits_in_the_trash(evening):
    kept, path, review = evening.store("kept"), evening.store("wrong"), evening.review
    review.sessions.view.setFocus()
    evening.press(Key.Key_Delete)
    assert (session_paths(evening.library.folder), evening.viewer.path) == ([kept], kept)
    review.trash.button.click()
    evening.until(lambda: evening.chart.session and review.restore.isVisible())
    assert evening.viewer.name.text() == "wrong"
    review.restore.click()
    review.trash.button.click()
    assert [entry.path for entry in review.sessions.entries] == [path, kept]
    evening.act("Move to the trash")
    review.undo.click()
    assert (session_paths(evening.library.folder), evening.viewer.path) == ([kept, path], path)
    evening.act("Move to the trash")
    review.trash.button.click()
    evening.until(review.trash.empty.isEnabled)
    review.trash.empty.click()
    buttons = evening.window.shell.banners.findChildren(QPushButton)
    next(button for button in buttons if button.text() == "Erase for good").click()
    evening.until(lambda: not review.edits.is_busy)
    assert session_paths(review.trash.library.folder) == []
    assert session_paths(evening.library.folder) == [kept]
