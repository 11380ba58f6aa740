import math
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtWidgets import QWidget

from acquisition.recording.headless import record
from acquisition.recording.messages import StartRun
from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from analysis.decomposition import by_eemd, by_vmd
from analysis.decomposition.excerpt import MAX_SAMPLES
from configs.preferences import Preferences
from gui.diagnose.preview import adopt_model
from gui.inspect.decomposition import DecompositionTool
from gui.inspect.evidence import EvidenceTool
from gui.job_bar import JobBar
from gui.live.displays.area import DisplayArea
from gui.live.history import History
from gui.reports import verdicts
from gui.theme import theme
from resources.messages import UserError

RATE_HZ = 8000
OUTER_ORDER = 9 / 2 * (1 - 7.94 / 39.04)  # Of a 6205.


def knocking(times_s, rpm):
    """A resonance that is struck each time a ball passes a defect in the outer race."""
    since_s = times_s % (60 / rpm / OUTER_ORDER)
    noise = np.random.default_rng(len(times_s)).normal(0, 0.05, len(times_s))
    return np.exp(-900 * since_s) * np.sin(2 * np.pi * 2500 * since_s) + noise


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    times_s = np.arange(9 * RATE_HZ) / RATE_HZ
    tones = 5 + 2 * np.sin(2 * np.pi * 100 * times_s) + 0.5 * np.sin(2 * np.pi * 1000 * times_s)
    tones[-RATE_HZ // 2] = math.nan
    path = tmp_path_factory.mktemp("inspect") / "run.csv"
    columns = np.column_stack([times_s, tones, knocking(times_s, 1500), 0 * times_s])
    header = "time (s),tones (V),vibration (g),dead (V)"
    np.savetxt(path, columns, "%.6f", ",", header=header, comments="")
    return path


@pytest.fixture
def opened(qtbot):
    theme.apply("dark")
    shell = SimpleNamespace(jobs=JobBar(), preferences=Preferences(), remember=lambda: None)

    def open_(kind):
        qtbot.addWidget(tool := kind(shell))
        tool.resize(700, 460)
        tool.show()
        return tool

    yield open_
    shell.jobs.shut_down()


@pytest.mark.parametrize("reference", [False, True])
def test_both_methods_find_two_tones_in_the_channels_unit(recording, reference):
    vmd = by_vmd.decompose(recording, "tones", 1, 1.1, n_modes=2, reference=reference)
    eemd = by_eemd.decompose(recording, "tones", 1, 1.1, 2, 1, 0, reference=reference)
    for found, (low, high) in ((vmd, vmd.modes), (eemd, eemd.modes[1::-1])):
        assert (low.centre_hz, high.centre_hz) == pytest.approx((100, 1000), rel=0.03)
        assert (low.amplitudes.max(), high.amplitudes.max()) == pytest.approx((2, 0.5), rel=0.06)
        assert low.amplitudes.argmax() * found.step_hz == pytest.approx(100)
        assert (" by " in found.method) == reference
    assert sum(mode.samples for mode in eemd.modes) == pytest.approx(eemd.signal.samples)


@pytest.mark.parametrize("method", [by_vmd, by_eemd])
@pytest.mark.parametrize(
    ("channel", "stretch_s", "cause"),
    [
        ("tones", (8.4, 8.6), "gap"),
        ("dead", (0, 1), "flat"),
        ("tones", (1, 1.001), "at least"),
        ("tones", (20, 21), "between 0 and 9"),
        ("tone", (0, 1), "no channel"),
    ],
)
def test_a_stretch_without_modes_says_why(recording, method, channel, stretch_s, cause):
    with pytest.raises(UserError, match=cause):
        method.decompose(recording, channel, *stretch_s)


def test_the_decomposition_tool_follows_its_controls(recording, opened, until):
    tool = opened(DecompositionTool)
    tool.fields["n_modes"].setValue(2)
    tool.show_stretch(recording, 0, 9)
    until(lambda: tool.result)
    assert len(tool.result.signal.samples) == MAX_SAMPLES
    assert "first 8.19 s" in tool.view.waves.note
    assert [strip.name for strip in tool.view.spectra.strips] == ["Signal", "Mode 1", "Mode 2"]
    for tab in filter(tool.view.isTabVisible, range(tool.view.count())):
        tool.view.setCurrentIndex(tab)
        assert not tool.grab().isNull()

    tool.show_stretch(recording, 0, 0.05)
    tool.search.setChecked(True)
    until(lambda: tool.result)
    assert (
        tool.fields["n_modes"].value() == len(tool.result.modes) == tool.result.search.best.n_modes
    )

    tool.use("eemd", {"trials": 2, "n_imfs": 3})
    until(lambda: tool.result)
    assert [mode.name for mode in tool.view.table.rows] == ["IMF 1", "IMF 2", "IMF 3", "Residue"]
    assert not tool.view.isTabVisible(tool.view.indexOf(tool.view.image))

    tool.prefer_channel("dead")
    until(lambda: "flat" in tool.message.text())
    assert not tool.view.isVisible()


def test_the_evidence_tool_finds_the_vibration_and_names_the_defect(recording, opened, until):
    tool = opened(EvidenceTool)
    tool.show_stretch(recording, 1, 2)
    until(lambda: tool.result)
    assert tool.channel.currentText() == "vibration"
    assert not tool.result.lines

    tool.bearing.setEditText("9, 7.94, 39.04")
    tool.bearing.entered.emit()
    assert opened(EvidenceTool).bearing.currentText() == ""
    tool.speed.setValue(1500)
    until(lambda: tool.result)
    assert tool.result.suspect == "outer"
    assert tool.view.lines.isVisible()
    assert tool.view.sources.text().count("typed, not saved") == 2
    hertz, order, _height = tool.view.plot.read_at(25 * OUTER_ORDER + 2, 0).split("   ")
    assert float(hertz.split()[0]) == pytest.approx(25 * OUTER_ORDER, abs=0.5)
    assert float(order.split()[0]) == pytest.approx(OUTER_ORDER, abs=0.02)
    assert not tool.grab().isNull()

    tool.bearing.setEditText("62o5")
    tool.bearing.entered.emit()
    until(lambda: "catalogue" in tool.message.text())
    assert not tool.view.isVisible()


def test_live_fault_lines_follow_the_speed_and_never_outlive_their_signal(qtbot):
    theme.apply("dark")
    qtbot.addWidget(area := DisplayArea(QWidget()))
    area.resize(1280, 640)
    area.show()
    fast = Stream(name="a", rate_hz=RATE_HZ, channels=(Channel(name="vibration", unit="g"),))
    slow = Stream(name="b", rate_hz=10, channels=(Channel(name="shaft speed", unit="Hz"),))
    area.set_histories(histories := [History(fast), History(slow)])
    display = area.add_display("bearing").display
    assert "No data" in display.plot.advice
    display.bearing.setEditText("6205")
    display.bearing.entered.emit()

    def run(start_s, rpm, measured=True, gain=1.0):
        times_s = start_s + np.arange(2 * RATE_HZ) / RATE_HZ
        histories[0].add(Block(0, gain * knocking(times_s, rpm)[None], start_s * RATE_HZ))
        if measured:
            histories[1].add(Block(1, np.full((1, 20), rpm / 60), start_s * 10))
        area.refresh(start_s + 2)
        return display.view.evidence

    for start_s, rpm in ((0, 1200), (2, 1800)):
        evidence = run(start_s, rpm)
        assert evidence.suspect == "outer"
        assert evidence.lines[0].expected_hz == pytest.approx(OUTER_ORDER * rpm / 60, rel=1e-3)
    assert run(4, 1800, measured=False).rpm is None
    area.refresh(9)
    assert display.plot.warning == "STALE"
    assert not display.view.figures.isEnabled()
    run(9, 1800, gain=0)
    assert "flat" in display.plot.advice
    assert not display.view.figures.values

    display.choose("speed", "")
    display.speed.setValue(1772)
    assert run(11, 1772).suspect == "outer"
    area.turn_to_run({"rpm": "900", "bearing": "9, 7.94, 39.04"})
    assert run(13, 900).suspect == "outer"
    assert display.view.sources.text().count("the tag") == 2

    display.chosen |= {"rpm": "1772", "bearing": "6203"}  # As earlier versions remembered them.
    display.speed.setValue(1500)
    area.turn_to_run({})
    area.restore_layout(area.saved_layout())
    display = area.docks[0].display
    assert (run(15, 900).rpm, display.speed.value(), display.bearing.currentText()) == (None, 0, "")


def stored_run(library, name, rpm, tags, measured_rpm=None):
    values = np.tile(knocking(np.arange(2 * RATE_HZ) / RATE_HZ, rpm), (2, 1))
    channels = Channel(name="vibration", unit="g"), Channel(name="far end", unit="g")
    streams, blocks = [Stream(name="a", rate_hz=RATE_HZ, channels=channels)], [Block(0, values)]
    if measured_rpm:
        streams.append(Stream(name="b", rate_hz=10, channels=(Channel(name="drum", unit="rpm"),)))
        blocks.append(Block(1, np.full((1, 20), float(measured_rpm))))
    metadata = Metadata(name=name, origin="generated", streams=streams, tags=tags)
    return store_session(library, metadata, blocks)


def test_what_is_typed_in_review_stays_with_its_run(window, until):
    library = window.shell.library
    bare = stored_run(library.folder, "bare", 1772, {})
    tagged = stored_run(library.folder, "tagged", 900, {"转速": "900", "bearing": "6205"})
    geared = stored_run(library.folder, "geared", 1200, {"rpm": "590", "bearing": "B1"}, 600)
    window.show_workspace("review")
    library.refresh()
    until(lambda: len(library.entries) == 3)
    tools = window.review.viewer.tools

    def look_at(run):
        window.review.open(run)
        until(lambda: window.review.viewer.draft.paths == [run])
        tool = tools.show_tool("evidence")
        until(lambda: tool.session == run and tool.result)
        return tool

    def type_in(tool, bearing, rpm):
        tool.bearing.setEditText(bearing)
        tool.bearing.entered.emit()
        tool.speed.setValue(rpm)
        until(lambda: tool.result)

    tool = look_at(bare)
    tool.channel.setCurrentIndex(1)
    tool.channel.activated.emit(1)
    type_in(tool, "ER-16K", 1772)
    assert load_metadata(bare).tags == {"bearing": "ER-16K", "rpm": "1772"}
    assert tool.channel.currentText() == "far end"

    found = look_at(tagged).result
    assert (found.rpm, found.bearing, found.suspect) == (900, "6205", "outer")
    assert (tool.speed.value(), tool.channel.currentText()) == (900, "vibration")
    assert "tag “转速”" in tool.view.sources.text()
    type_in(tool, "6205", 905)
    assert (tool.result.rpm, load_metadata(tagged).tags["转速"]) == (905, "905")
    window.review.viewer.draft.edits.undo()
    until(lambda: tool.result and tool.result.rpm == tool.speed.value() == 900)

    assert (look_at(geared).result.rpm, tool.result.bearing) == (600, "")
    assert "channel “drum”" in tool.view.sources.text()
    type_in(tool, "6205", 1200)
    assert tool.result.suspect == "outer"
    tool.speed.setValue(0)
    until(lambda: tool.result and tool.result.rpm == 600)
    tool.bearing.setEditText("2, 7.94, 39.04")
    tool.bearing.entered.emit()
    assert "number of balls" in tool.message.text()
    assert load_metadata(geared).tags == {"rpm": "590", "bearing": "B1", "bearing_type": "6205"}
    assert (look_at(bare).result.rpm, tool.bearing.currentText()) == (1772, "ER-16K")


def test_a_rigs_bearing_serves_live_review_and_training(window, until):
    shell = window.shell
    shell.rigs.open("bearing-sim")
    until(lambda: [dock.kind for dock in window.live.displays.docks] == ["bearing", "spectrum"])
    box = window.live.displays.docks[0].display.bearing
    assert box.currentText() == "6205"
    until(lambda: (one := shell.bench.status.channels.get("vibration")) and one.rms > 0.01)
    assert math.isnan(shell.bench.status.channels["shaft speed"].rms)
    shell.rigs.apply(shell.rigs.rig.model_copy(update={"bearing": "6203"}))
    until(lambda: box.currentText() == "6203")

    box.setEditText("ER-16K")
    box.entered.emit()
    shell.bench.start_run(StartRun(shell.library.folder, seconds=0.3))
    until(lambda: box.currentText() == "6203")

    session = record(shell.rigs.rig, StartRun(shell.library.folder, seconds=0.3))
    tool = EvidenceTool(shell)
    tool.offer_bearing("6205")
    tool.show_stretch(session, 0, 0.3)
    tool.meet(load_metadata(session))
    assert tool.bearing.currentText() == "6203"
    window.show_workspace("diagnose")
    shell.library.refresh()
    until(lambda: window.diagnose.trainer.form.values().get("bearing") == "6203")


def test_the_report_gives_the_finding_that_the_window_gives(tmp_path, opened, until, monkeypatch):
    run = stored_run(tmp_path, "run", 900, {"rpm": "900", "bearing": "6205"})
    card = SimpleNamespace(settings={"bearing": "6203"}, channels=[Channel(name="vibration")])
    tool = opened(EvidenceTool)
    adopt_model(tool, card)
    tool.show_stretch(run, 0, 2)
    until(lambda: tool.result)
    monkeypatch.setattr(verdicts, "figure", lambda view, *_size: view.evidence)
    [reported] = verdicts._envelope(Session(run), card, SimpleNamespace(start_s=0, end_s=2))
    assert reported == tool.result
    assert (reported.bearing, reported.suspect) == ("6205", "outer")
