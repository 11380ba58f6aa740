import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from acquisition.sessions.streams import Block, Channel, Clock, Stream
from acquisition.sources import build_sources
from configs.rig import Rig
from gui.live.displays import area as area_module
from gui.live.displays.area import DisplayArea
from gui.live.displays.kinds import KINDS
from gui.live.displays.pairs import Pairs
from gui.live.displays.route import MOST_POINTS, Route, metres_from
from gui.live.history import History
from gui.theme import theme
from resources.themes import THEMES

NO_LAYOUT = json.dumps({"displays": []})


def stream(rate_hz, stamped=False, **units):
    channels = tuple(Channel(name=name, unit=unit) for name, unit in units.items())
    return Stream(name=next(iter(units)), rate_hz=rate_hz, stamped=stamped, channels=channels)


def sine(frequency_hz, amplitude=1.0, mean=0.0):
    return lambda t: mean + amplitude * np.sin(2 * np.pi * frequency_hz * t)


VIBRATION = stream(4000, vibration="g")
RAIL = stream(1000, rail="MPa")
GPS = stream(5, stamped=True, latitude="°", longitude="°")


class Bench:
    """A display area, fed as the Live workspace feeds it."""

    def __init__(self, area):
        self.area = area

    def open(self, *streams, layout=NO_LAYOUT):
        self.histories, self.now_s = [History(s) for s in streams], 0.0
        self.area.set_histories(self.histories)
        self.area.restore_layout(layout)
        QApplication.processEvents()

    def add(self, kind):
        display = self.area.add_display(kind).display
        QApplication.processEvents()
        return display

    def run(self, seconds, step_s=0.25, **waves):
        """A stream with none of its channels among `waves` stays silent."""
        for _ in range(round(seconds / step_s)):
            start_s, self.now_s = self.now_s, self.now_s + step_s
            for history in self.histories:
                source = history.stream
                if source.channels[0].name in waves:
                    first = source.index_at(start_s)
                    times_s = np.arange(first, source.index_at(self.now_s)) / source.rate_hz
                    values = np.array([waves[c.name](times_s) for c in source.channels])
                    history.add(Block(0, values, first, times_s if source.stamped else None))
            self.refresh()

    def refresh(self):
        for _ in range(4):
            self.area.refresh(self.now_s)

    @property
    def kinds(self):
        return [dock.kind for dock in self.area.docks]


@pytest.fixture
def bench(qtbot):
    theme.apply("dark")
    area = DisplayArea(QWidget())
    qtbot.addWidget(area)
    area.resize(1280, 640)
    area.show()
    return Bench(area)


def position(plot, x, y):
    return plot.area.pos() + QPointF(*map(float, plot.pixels(x, y)))


def point_at(plot, x, y, buttons=Qt.NoButton):
    at = position(plot, x, y)
    plot.mouseMoveEvent(QMouseEvent(QEvent.MouseMove, at, at, Qt.NoButton, buttons, Qt.NoModifier))
    return plot.readout()


def scroll_at(plot, x, y, notches):
    at, turn = position(plot, x, y), QPoint(0, 120 * notches)
    event = QWheelEvent(at, at, QPoint(), turn, Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
    QApplication.sendEvent(plot, event)


def colour_at(plot, x, y):
    return plot.grab().toImage().pixelColor(position(plot, x, y).toPoint())


def choose(dock, option, choice):
    dock.menu.aboutToShow.emit()
    entry = next(action for action in dock.menu.actions() if action.text().startswith(option))
    next(action for action in entry.menu().actions() if action.text() == choice).trigger()


def test_spectrum_reads_a_sine_on_a_large_mean_in_each_form(bench):
    bench.open(VIBRATION)
    plot = bench.add("spectrum").plot
    bench.run(2, vibration=sine(500.9, 2, mean=185))
    assert (plot.title, point_at(plot, 510, 1)) == ("g peak", "500.9 Hz   2.00 g")
    choose(bench.area.docks[0], "Amplitude", "RMS")
    assert (plot.title, point_at(plot, 510, 1)) == ("g rms", "500.9 Hz   1.41 g")
    choose(bench.area.docks[0], "Scale", "Decibels")
    assert (plot.title, point_at(plot, 510, -20)) == ("dB re 1 g rms", "500.9 Hz   3.0 dB")


def test_zooming_names_the_peaks_in_view_and_a_double_click_shows_all(bench, qtbot):
    bench.open(VIBRATION)
    plot = bench.add("spectrum").plot
    bench.run(2, vibration=lambda t: sine(100, 5)(t) + sine(1500, 0.1)(t) + sine(1512, 0.05)(t))
    assert [round(peak.frequency_hz) for peak in plot.peaks] == [100, 1500]
    scroll_at(plot, 1500, 1, notches=10)
    bench.refresh()
    assert [round(peak.frequency_hz) for peak in plot.peaks] == [1500, 1512]
    assert plot.up.shown[1] < 0.2
    qtbot.mouseDClick(plot, Qt.LeftButton)
    assert plot.across.shown == (0, 2000)


@pytest.mark.parametrize(
    ("averaging", "least", "most"), [("0", 0.99, 1.01), ("10", 2.0, 2.6), ("inf", 2.99, 3.1)]
)
def test_averaging_outlasts_the_history(bench, averaging, least, most):
    bench.open(stream(51_200, vibration="g"))
    display = bench.add("spectrum")
    display.choose("length", "4096")
    display.choose("averaging", averaging)
    bench.run(2, vibration=sine(1000, 3))
    bench.run(2, vibration=sine(1000, 1))
    assert least < display.plot.peaks[0].amplitude < most


def test_a_stamped_stream_is_analysed_at_its_measured_rate(bench):
    bench.open(stream(100, stamped=True, torque="N·m"))
    plot = bench.add("spectrum").plot
    times_s = np.arange(900) / 87
    stamps_s = times_s + np.random.default_rng(0).uniform(0, 0.003, 900)
    bench.histories[0].add(Block(0, sine(20, 2)(times_s)[None], times_s=stamps_s))
    bench.area.refresh(stamps_s[-1])
    assert plot.peaks[0].frequency_hz == pytest.approx(20, abs=0.02)


def test_a_drifting_clock_is_analysed_at_its_true_rate(bench):
    bench.open(stream(1000, torque="N·m").model_copy(update={"nominal_hz": 1000}))
    plot = bench.add("spectrum").plot
    times_s = 9000 + np.arange(3000) / 1050
    bench.histories[0].add(Block(0, sine(200, 2)(times_s)[None], clock=Clock(9000, 1050)))
    bench.area.refresh(times_s[-1])
    assert plot.peaks[0].frequency_hz == pytest.approx(200, abs=0.02)


def test_spectrum_holds_and_says_so_until_a_whole_frame_follows_a_gap(bench):
    bench.open(RAIL)
    plot = bench.add("spectrum").plot
    bench.run(0.25, rail=sine(100.3, 2))
    assert "without a gap" in plot.advice
    bench.run(1, rail=sine(100.3, 2))
    bench.run(2)
    assert plot.warning == "STALE"
    bench.run(0.25, rail=sine(100.3, 1))
    assert "gap" in plot.warning
    assert plot.peaks[0].amplitude == pytest.approx(2, rel=1e-3)
    bench.run(0.5, rail=sine(100.3, 1))
    assert not plot.warning
    assert plot.peaks[0].amplitude == pytest.approx(1, rel=1e-3)


def test_spectrogram_puts_tones_in_their_place_and_leaves_gaps_blank(bench):
    bench.open(VIBRATION)
    plot = bench.add("spectrogram").plot
    bench.run(3, vibration=sine(510, 2))
    bench.run(1)
    bench.run(1, vibration=lambda t: t * np.nan)
    bench.run(3, vibration=sine(1500, 0.5))
    assert point_at(plot, -6.5, 500).endswith(" 2.00 g")
    assert point_at(plot, -1.5, 1500).endswith(" 0.500 g")
    for time_s in (-9, -4.9, -3.1):
        assert point_at(plot, time_s, 700).endswith("no data")
        assert colour_at(plot, time_s, 700) == QColor(theme.colours.plot)
    assert colour_at(plot, -6.5, 500).green() > 200 > 50 > colour_at(plot, -1.5, 500).green()
    assert np.isfinite(plot.values[0, -80:-2]).all()


def test_a_line_one_bin_wide_survives_a_small_spectrogram(bench):
    bench.open(VIBRATION)
    display = bench.add("spectrogram")
    display.choose("length", "4096")
    display.choose("window", "rectangular")
    bench.run(4, vibration=sine(4000 / 4096 * 1001))
    image, x = display.plot.grab().toImage(), round(position(display.plot, -1.5, 0).x())
    rows = range(int(display.plot.area.y()), int(position(display.plot, 0, 0).y()))
    assert max(image.pixelColor(x, row).green() for row in rows) > 200


def test_ripple_gives_its_figures_and_holds_a_wave_with_many_crossings_still(bench):
    def pressure(t):
        return 185 + sine(13.7, 2)(t) + sine(5 * 13.7, 2)(t)

    bench.open(RAIL)
    plot = bench.add("ripple").plot
    bench.run(3, rail=pressure)
    first = plot.trace.low[0].copy()
    for _ in range(8):
        bench.run(0.25, rail=pressure)
        assert np.abs(plot.trace.low[0] - first).max() < 0.5
    assert plot.note.startswith("held steady")
    figures = [float(value) for _caption, value, _unit in plot.figures]
    assert figures == pytest.approx([185, 8, 100 * 8 / 185], abs=0.06)
    noise = np.random.default_rng(0).standard_normal
    bench.run(1, rail=lambda t: noise(len(t)))
    assert plot.note.startswith("free running")
    assert plot.figures[2][1] == "–"


def test_the_simulated_rail_stands_still_from_sweep_to_sweep(bench):
    rig = Rig.model_validate({"name": "rail", "sources": [{"kind": "rail-sim", "seed": 1}]})
    (source,) = build_sources(rig)
    bench.open(*source.streams)
    plot, sweeps = bench.add("ripple").plot, []
    for now_s in np.arange(1, 60) * 0.101:
        bench.histories[0].add(*source.read(now_s))
        bench.area.refresh(now_s)
        sweeps.append(plot.trace.low[0])
    assert np.diagonal(np.corrcoef(sweeps[20:]), 1).min() > 0.7


def test_xy_pairs_two_rates_and_never_bridges_a_gap(bench):
    bench.open(stream(1000, torque="N·m"), stream(12, stamped=True, speed="rpm"))
    plot = bench.add("xy").plot
    both = {"torque": lambda t: 3 * t, "speed": lambda t: t}
    bench.run(2, **both)
    bench.run(1, speed=both["speed"])
    bench.run(2, **both)
    np.testing.assert_allclose(plot.x_values, 3 * plot.y_values)
    assert len(plot.y_values) == 48
    assert plot.y_values[~plot.joined] == pytest.approx([2 - 1 / 12, 5 - 1 / 12])
    assert (plot.x_title, plot.title) == ("torque (N·m)", "speed (rpm)")


def test_newer_points_are_brighter(bench):
    bench.open(stream(500, x="", y=""))
    plot = bench.add("xy").plot
    bench.run(4, x=lambda t: t, y=lambda t: 0 * t + 0.03)
    image, row = plot.grab().toImage(), round(position(plot, 0, 0.03).y())
    old, new = (
        max(image.pixelColor(round(position(plot, x, 0).x()), row + i).value() for i in (-1, 0, 1))
        for x in (0.2, 3.7)
    )
    assert new > 2 * old


def test_track_is_in_metres_on_equal_axes_and_broken_at_void_fixes(bench):
    bench.open(GPS, layout="")
    plot = bench.area.docks[0].display.plot
    drive = {"latitude": lambda t: 45 + 1e-4 * t, "longitude": lambda t: 7 + 0 * t}
    bench.run(4, step_s=1, **drive)
    bench.run(1, step_s=1, latitude=lambda t: t * np.nan, longitude=lambda t: t * np.nan)
    bench.run(1, step_s=1, latitude=lambda t: 0 * t, longitude=lambda t: 0 * t)
    bench.run(4, step_s=1, **drive)
    assert plot.y_values[-1] == pytest.approx(9.8e-4 * 111_132, rel=1e-4)
    assert np.flatnonzero(~plot.joined).tolist() == [19, 39]
    scroll_at(plot, 0, 50, notches=3)
    for size in ((1280, 640), (900, 900)):
        bench.area.resize(*size)
        QApplication.processEvents()
        across, up = plot.across.span / plot.area.width(), plot.up.span / plot.area.height()
        assert across == pytest.approx(up)


def test_a_long_drive_is_kept_whole_in_bounded_memory():
    route = Route()
    for hour in range(10):
        times_s = hour * 3600 + np.arange(36_000) / 10
        latitudes, longitudes = 1 + times_s * 1e-7, 0.002 * np.sin(times_s / 60)
        if hour == 5:
            latitudes[100:200] = np.nan
        route.extend(Pairs(times_s, latitudes, longitudes, 0.35))
        assert len(route.east_m) <= MOST_POINTS
    assert route.north_m[[0, -1]] == pytest.approx([0, 398.07], abs=0.1)
    assert np.ptp(route.east_m) == pytest.approx(445, rel=0.1)
    assert np.count_nonzero(~route.joined) == 2


def test_a_track_crosses_the_date_line():
    east_m, _north_m = metres_from((0, 179.999), np.zeros(1), np.array([-179.999]))
    assert east_m[0] == pytest.approx(222.64, abs=0.01)


@pytest.mark.parametrize(
    ("streams", "kinds"),
    [
        ([VIBRATION, stream(20, speed="rpm")], ["spectrum", "spectrogram"]),
        ([RAIL], ["ripple", "spectrum"]),
        ([stream(50, torque="N·m"), GPS], ["track"]),
        ([stream(50, torque="N·m")], []),
        ([stream(51_200, **dict.fromkeys("abcdefgh", "g"))], []),
    ],
)
def test_a_rig_opens_with_the_displays_that_suit_it(bench, streams, kinds):
    bench.open(*streams, layout="")
    assert bench.kinds == kinds
    assert all(dock.display.signals for dock in bench.area.docks)


def test_a_layout_comes_back_with_its_channels_options_tabs_and_windows(bench):
    def state():
        return [
            (d.kind, d.display.names, d.display.chosen, d.isFloating(), d.is_in_view, d.width())
            for d in area.docks
        ]

    area = bench.area
    bench.open(VIBRATION, RAIL)
    for action in area.add_button.menu().actions()[:4]:
        action.trigger()
    spectrum, spectrogram, ripple, _xy = area.docks
    spectrum.display.pickers[0].setCurrentText("rail")
    choose(spectrum, "Window", "Flat top")
    area.tabifyDockWidget(spectrum, spectrogram)
    area.resizeDocks([spectrum], [600], Qt.Horizontal)
    ripple.setFloating(True)
    QApplication.processEvents()
    before, text = state(), area.saved_layout()
    assert before[0][:3] == ("spectrum", ["rail"], {"window": "flat-top"})
    bench.open(VIBRATION, RAIL, layout=text)
    assert state() == before
    assert area.tabifiedDockWidgets(area.docks[0]) == [area.docks[1]]


def test_changes_are_announced_and_restoring_is_not(bench, qtbot):
    area = bench.area
    with qtbot.assertNotEmitted(area.layout_changed):
        bench.open(RAIL, layout="")
    for change in (
        lambda: area.add_display("xy"),
        lambda: choose(area.docks[0], "Trigger", "Free run"),
        lambda: area.resizeDocks(area.docks[:1], [700], Qt.Horizontal),
        area.docks[0].close,
    ):
        with qtbot.waitSignal(area.layout_changed):
            change()
    assert bench.kinds == ["spectrum", "xy"]
    area.add_button.menu().actions()[-1].trigger()
    assert bench.kinds == ["ripple", "spectrum"]


@pytest.mark.parametrize("text", ["{", "null", "[1]", '{"displays": 3}', "\0", "[" * 9999], ids=len)
def test_damaged_text_gives_the_usual_displays(bench, text):
    bench.open(RAIL, layout=text)
    assert bench.kinds == ["ripple", "spectrum"]


@pytest.mark.parametrize("docks", ["AAAA", "é", 7, None])
def test_the_sound_parts_of_a_damaged_layout_are_kept(bench, docks):
    sound = {"kind": "spectrum", "name": "a", "channels": ["rail", 1], "options": {"length": -1}}
    displays = [None, {"kind": []}, sound | {"kind": "radar", "name": "b"}, sound]
    bench.open(RAIL, layout=json.dumps({"displays": displays, "docks": docks}))
    bench.run(1, rail=sine(100))
    (dock,) = bench.area.docks
    assert dock.display.plot.peaks[0].frequency_hz == pytest.approx(100, abs=0.01)


def test_a_vanished_channel_is_named_and_remembered(bench):
    odd = stream(1000, **{"<b>rail</b> & {x}": "MPa"})
    bench.open(odd, layout="")
    bench.open(VIBRATION, layout=bench.area.saved_layout())
    bench.run(1, vibration=sine(100))
    assert all("“<b>rail</b> & {x}”" in dock.display.plot.advice for dock in bench.area.docks)
    bench.open(odd, layout=bench.area.saved_layout())
    assert all(dock.display.signals for dock in bench.area.docks)


def test_freezing_keeps_what_was_gathered_and_a_restart_clears_it(bench):
    bench.open(stream(51_200, vibration="g"))
    plot = bench.add("spectrogram").plot
    bench.run(3, vibration=sine(5000, 2))
    for histories in (copy.deepcopy(bench.histories), bench.histories):
        bench.area.set_histories(histories)
        assert point_at(plot, -2.5, 5000).endswith(" 2.00 g")
    bench.area.set_histories([History(bench.histories[0].stream)])
    assert "No data" in plot.advice


def test_hidden_displays_do_no_work_and_catch_up_when_shown(bench):
    bench.open(VIBRATION, layout="")
    behind, in_front = bench.area.docks
    bench.area.tabifyDockWidget(behind, in_front)
    in_front.raise_()
    QApplication.processEvents()
    bench.run(1, vibration=sine(100))
    assert behind.display.plot.spectrum is None
    assert in_front.display.plot.values.size
    behind.raise_()
    QApplication.processEvents()
    assert behind.display.plot.peaks


def test_a_floating_display_leaves_and_returns_with_the_workspace(bench):
    bench.open(RAIL, layout="")
    bench.area.docks[0].setFloating(True)
    bench.area.hide()
    assert not bench.area.docks[0].isVisible()
    bench.open(RAIL, layout=bench.area.saved_layout())
    assert not bench.area.docks[0].isVisible()
    bench.area.show()
    assert bench.area.docks[0].isFloating()
    assert all(dock.is_in_view for dock in bench.area.docks)


@pytest.mark.parametrize("wave", [sine(100), lambda t: 0 * t + 5], ids=["sine", "flat"])
def test_every_display_advises_draws_follows_the_theme_and_goes_stale(bench, monkeypatch, wave):
    bench.open(stream(1000, a="g", b="", latitude="°", longitude="°"))
    # The bearing display rightly refuses such waves, and has tests of its own.
    plots = [bench.add(kind).plot for kind in KINDS if kind != "bearing"]
    assert all("No data" in plot.advice for plot in plots)
    bench.run(1, a=wave, b=wave, latitude=sine(1, 1e-3, 45), longitude=sine(2, 1e-3, 7))
    assert not any(plot.advice or plot.warning for plot in plots)
    assert bench.area.minimumSizeHint().height() <= 600
    for name in THEMES:
        theme.apply(name)
        assert {p.grab().toImage().pixelColor(1, 1).name() for p in plots} == {theme.colours.panel}
    later = area_module.monotonic() + 5
    monkeypatch.setattr(area_module, "monotonic", lambda: later)
    bench.refresh()
    assert [plot.warning for plot in plots] == ["STALE"] * len(plots)


def test_no_display_is_loaded_before_it_is_used():
    code = "import sys, gui.live.displays.area; print(*sys.modules)"
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    assert not {f"gui.live.displays.{kind}" for kind in KINDS} & set(loaded)
    assert not {"scipy.signal", "analysis.methods.spectrum"} & set(loaded)
