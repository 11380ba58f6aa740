"""The Live workspace and a trial's controls, with a real recorder behind them."""

import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from acquisition.sessions.session import Session
from configs.preferences import Preferences
from configs.rig import rig_text
from gui.theme import theme
from tests.gui.driving import button, click, finished_run, recorded_s, start_run, stop_run
from tests.recording.rigs import scripted_rig, unbroken_ramp_s


def rig_file(folder, signals, **settings):
    (folder / "rig.toml").write_text(rig_text(scripted_rig(folder, signals, **settings)), "utf-8")
    return folder / "rig.toml"


def test_levels_and_markers_are_stored_while_the_chart_is_frozen(window, until):
    click(window.keys.levels["normal"])
    start_run(window, until)
    click(window.live.tools.freeze)
    frozen_s = window.live.chart.view.end_s
    click(window.keys.levels["medium"])
    click(window.keys.markers["stone"])
    changed_s = recorded_s(window)
    until(
        lambda: (
            recorded_s(window) > changed_s + 1
            and "samples on disk" in window.status_bar.samples.text()
        )
    )
    assert window.live.chart.view.end_s == frozen_s < window.live.now_s
    data = Session(stop_run(window, until)).metadata
    first, second = data.labels
    assert (first.label, second.label) == ("normal", "medium")
    assert (first.start_s, first.end_s) == (0, second.start_s)
    assert second.end_s == pytest.approx(data.duration_s, abs=0.2)  # One sample of the GPS.
    assert [marker.text for marker in data.markers] == ["stone"]
    assert data.tags == {"scheme": "1"}


def test_repeat_sets_a_run_aside_without_deleting_it(window, until):
    start_run(window, until)
    folder = stop_run(window, until)
    click(button(window.shell.banners, "Repeat"))
    assert Session(folder).metadata.is_set_aside


def test_a_latched_alarm_sounds_until_acknowledged_and_is_stored(open_window, until, tmp_path):
    pulse = np.zeros(60_000)
    pulse[300::400] = 9
    alarm = {"channel": "x", "above": 5, "severity": "critical", "when": "recording"}
    window = open_window(rig_file(tmp_path, {"x": pulse}, speed=2, alarms=[alarm]))
    start_run(window, until)
    until(lambda: "over now" in window.alarm_bar.text.text())
    assert window.shell.siren.sounding == "critical"
    click(window.alarm_bar.acknowledge)
    until(lambda: window.shell.siren.sounding is None)
    first = Session(stop_run(window, until)).metadata.alarms[0]
    assert first.start_s < first.end_s <= first.acknowledged_s


def test_the_check_page_names_a_dead_channel(open_window, until, tmp_path):
    signals = {"good": np.random.default_rng(0).normal(size=30_000), "dead": [np.nan] * 30_000}
    window = open_window(rig_file(tmp_path, signals, speed=1))
    click(window.tabs["check"])
    until(lambda: window.check.summary.text().startswith("dead"))
    assert window.check.verdict.text() == "NO-GO"
    click(window.tabs["live"])
    until(lambda: window.live.chart.lanes[1].readout.reading.warning == "NO DATA")
    assert not window.live.chart.lanes[0].readout.reading.warning


def test_in_the_cab_a_jolt_does_not_stop_a_run(window, until):
    click(window.cab_button)
    assert theme.name == "sunlight"
    start_run(window, until)
    click(window.top_bar.record)
    jolted_s = recorded_s(window)
    until(lambda: recorded_s(window) > jolted_s + 1.5)
    QTest.mousePress(window.top_bar.record, Qt.MouseButton.LeftButton)
    finished_run(window, until)
    QTest.mouseRelease(window.top_bar.record, Qt.MouseButton.LeftButton)
    assert not window.shell.bench.is_recording
    assert not window.shell.bench.is_switching_run
    assert Preferences.load().cab_mode


def test_the_window_fits_a_small_laptop_in_every_look(window):
    for switch in (window.theme_button, window.theme_button, window.cab_button):
        before = theme.name, theme.is_large
        click(switch)
        assert (theme.name, theme.is_large) != before
        for name in window.tabs:
            window.show_workspace(name)
        assert window.minimumSizeHint().width() <= 1366
        assert window.minimumSizeHint().height() <= 700


def test_a_dead_recorder_is_announced_and_replaced(window, until):
    start_run(window, until, 1.5)
    dead = window.shell.bench.process
    folder = window.shell.bench.status.run.folder
    dead.kill()
    until(lambda: "Nothing is being recorded" in window.shell.banners.text("failure"))
    assert window.shell.siren.sounding == "critical"
    assert window.top_bar.record.text() == "Record"
    assert Session(folder).metadata.duration_s >= 0.5
    start_run(window, until)
    assert window.shell.bench.process is not dead


def test_a_library_that_cannot_be_written_offers_another_folder(window, until, tmp_path):
    (tmp_path / "file").write_text("")
    window.shell.library.folder = tmp_path / "file" / "library"
    until(window.top_bar.record.isEnabled)
    click(window.top_bar.record)
    until(lambda: window.shell.banners.text("failure"))
    until(lambda: window.top_bar.record.text() == "Record")
    assert button(window.shell.banners, "Choose another folder…")


def test_a_window_that_hangs_for_five_seconds_loses_nothing(open_window, until):
    window = open_window("stress-sim")
    start_run(window, until)
    time.sleep(5)
    until(lambda: recorded_s(window) > 5)
    folder = stop_run(window, until)
    assert unbroken_ramp_s(folder) == pytest.approx(Session(folder).metadata.duration_s, abs=1e-4)


def test_a_real_run_replays_and_records(open_window, until, real_data):
    window = open_window(sorted((real_data / "skab").rglob("*.csv"))[0])
    assert window.top_bar.replay.isVisible()
    assert not window.top_bar.simulated.isVisible()
    window.live.tools.speed.setCurrentText("100×")
    start_run(window, until, 60)
    data = Session(stop_run(window, until)).metadata
    assert data.origin == "replayed"
    assert "Pressure" in [channel.name for channel in data.channels]


def test_a_bad_rig_file_is_named_and_the_old_rig_runs_on(window, until, tmp_path):
    (tmp_path / "rig.toml").write_text('name = "r"\n[[sources]]\nkind = "seriall"')
    window.shell.rigs.open(str(tmp_path / "rig.toml"))
    until(lambda: 'Did you mean "serial"' in window.shell.banners.text("rig"))
    seen_s = window.live.now_s
    until(lambda: window.live.now_s > seen_s)
