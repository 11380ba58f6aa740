"""The whole job in the window, and then what must never be shown in green."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from scipy.io import loadmat

from acquisition.formats import open_recording
from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.replay import replay_rig
from acquisition.sources.simulators.campaigns import simulate
from analysis.actions import train
from configs.trial import AttachedModel
from gui.plots.verdict_strip import verdict_colour
from gui.theme import theme
from tests.gui.driving import click


def stored(folder, stream, values):
    metadata = Metadata(name="signal", origin="imported", streams=[stream])
    return store_session(folder, metadata, [Block(0, np.asarray(values, float))])


def replay(window, until, path, speed, model=None):
    """Records it from its start to its end, and gives the run."""
    rig, bench = replay_rig(path, speed=0.001), window.shell.bench
    window.show_workspace("live")
    window.shell.banners.clear("run")
    window.shell.rigs.apply(rig.watched_by([AttachedModel(file=str(model))] if model else []), True)
    until(lambda: not bench.is_opening and not bench.status.ended)
    until(lambda: all(one.state == "watching" for one in bench.status.models))
    until(window.top_bar.record.isEnabled)
    click(window.top_bar.record)
    until(lambda: bench.is_recording)
    run = bench.status.run.folder
    bench.set_speed(speed)
    until(lambda: "verified" in window.shell.banners.text("run"))
    return run


def label(window, until, run, stretches):
    window.shell.review_wanted.emit(run, None)
    viewer = window.review.viewer
    until(lambda: viewer.chart.session and viewer.chart.session.path == run)
    editor = viewer.tools.show_tool("labels")
    for name, start_s, end_s in stretches:
        viewer.chart.put_cursors(start_s, end_s)
        editor.name.setFocus()  # Or the chart takes the keys for its shortcuts.
        QTest.keyClicks(editor.name, name)
        QTest.keyClick(editor.name, Qt.Key.Key_Return)
    until(lambda: len(load_metadata(run).labels) == len(stretches))


def trained(window, until, healthy, **settings):
    window.show_workspace("diagnose")
    trainer = window.diagnose.trainer
    trainer.use_settings(trainer.engine.currentData(), settings)
    until(lambda: "No class is known to be healthy" in trainer.order_text.text())
    dialog = trainer.ask_order()
    dialog.healthy.setCurrentText(healthy)
    click(dialog.done_button)
    assert f"Healthy: {healthy} (as you chose)" in trainer.order_text.text()
    click(trainer.train)
    until(lambda: window.diagnose.model.isVisible() or window.shell.banners.text("train"))
    assert window.diagnose.model.card.order.healthy == healthy
    return window.diagnose.model.path


def green_until_s(window):
    """When the strip under the traces was last green."""
    [(_name, stretches)] = window.live.verdicts.strip.rows
    return max(one.end_s for one in stretches if verdict_colour(one) == theme.colours.green)


def test_on_a_replayed_pump_loop(window, until, real_data, tmp_path):
    files = [real_data / "skab" / "valve1" / f"{number}.csv" for number in (4, 5)]
    for file in files:
        run = replay(window, until, file, 1000)
        block = Session(run).read(0)
        start_s, end_s = block.times_s[np.flatnonzero(block.values[-2])[[0, -1]]]
        label(window, until, run, [("running", 0, start_s), ("valve shut", start_s, end_s)])
    model = trained(window, until, "running")

    recording = open_recording(files[0])
    stream = recording.metadata.streams[0].model_copy(update={"stamped": False})
    names = [channel.name for channel in stream.channels]
    for name, reading in [("Volume Flow RateRMS", 0.0), ("Current", np.nan)]:
        values = recording.read(0).values[:, :120].copy()
        values[names.index(name), 60:] = reading
        replay(window, until, stored(tmp_path, stream, values), 100, model)
        assert green_until_s(window) == pytest.approx(60, abs=2)
    assert "Verdict: running, unchecked" in window.shell.banners.text("run")


def test_on_replayed_bearings(window, until, real_data, tmp_path):
    def record(number, seconds):
        values = loadmat(real_data / "cwru" / f"{number}.mat")[f"X{number:03d}_DE_time"]
        return values.ravel()[: seconds * 12_000]

    stream = Stream(name="card", rate_hz=12_000, channels=(Channel(name="drive end", unit="g"),))
    for numbers in [(98, 106), (100, 108)]:
        both = np.concatenate([record(number, 4) for number in numbers])
        run = replay(window, until, stored(tmp_path, stream, [both]), 100)
        label(window, until, run, [("smooth", 0, 4), ("pitted", 4, 8)])
    model = trained(window, until, "smooth", n_modes=3, alpha=500, epochs=1)

    unplugged = np.random.default_rng(0).normal(0, 1e-4, 24_000)
    pulled = stored(tmp_path, stream, [np.concatenate([record(99, 2), unplugged])])
    replay(window, until, pulled, 10, model)
    assert green_until_s(window) == pytest.approx(2, abs=0.4)
    assert "unplugged" in window.live.verdicts.cards[0].reason.text()
    assert "Verdict: no-data" in window.shell.banners.text("run")


def test_on_a_drum_that_jams(window, until, tmp_path):
    *trials, last = simulate("combine-sim", tmp_path / "trials", seed=3)[:4]
    train("temporal-rules", trials, model := tmp_path / "drum.rigmodel")
    session = Session(last)
    stream, values = session.metadata.streams[0], np.tile(session.read(0).values[:, :400], 2)
    names = [channel.name for channel in stream.channels]
    for name, reading in [("cylinder torque", 888), ("cylinder speed", 152)]:
        jammed = values[names.index(name), 400:]
        jammed *= reading / np.nanmean(jammed)
    replay(window, until, stored(tmp_path, stream, values), 20, model)
    assert 7 <= green_until_s(window) <= 8
    assert "cylinder" in window.live.verdicts.cards[0].reason.text()
    assert "Verdict: normal" not in window.shell.banners.text("run")
