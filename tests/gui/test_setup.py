"""Setting up a rig in the real window, with a real recorder reading real ports."""

import socket

import numpy as np
import pytest

from acquisition.sessions.session import Session
from acquisition.sources.device import Found
from acquisition.sources.discovery import Discovery, discover_devices
from configs.rig import load_rig
from gui.settings_form import read_number
from gui.setup import editing
from gui.setup.checks import check
from gui.setup.outline import outline_of
from resources.progress import Progress
from tests.gui.driving import click, finished_run
from tests.gui.setup_operator import Operator
from tests.sources.links import LOOPBACK, Terminal, free_port, needs_terminals, nmea, repeating
from tests.sources.ni.stand_in import StandIn, chassis, ni9234, ni9401

RUNNING = "Running as shown"


class Box:
    """An instrument that sends its `line` about 50 times a second."""

    def __init__(self, terminal):
        self.port, self.line = terminal.name, b"1,40,0.25\n"


@pytest.fixture
def box():
    with Terminal() as terminal:
        box = Box(terminal)
        with repeating(lambda: terminal.write(box.line), 0.02):
            yield box


@pytest.fixture
def operator(window, until):
    return Operator(window, until)


def start_with_serial(operator, box):
    operator.press("New rig")
    operator.press("Add by hand", "Serial port")
    assert operator.note("port") == "Fill this in."
    operator.fill(port=box.port, rate_hz=50)
    operator.sees(f"Serial {box.port}", "Live")
    operator.setup.show_page("channels")
    operator.fill(name="torque", unit="N·m")


@needs_terminals
def test_a_rig_is_built_saved_reopened_and_recorded(operator, box, window, until, tmp_path):
    setup, path = operator.setup, tmp_path / "bench 2.5.toml"
    start_with_serial(operator, box)
    operator.fill(scale="100", offset="-5,5", zero_at_rest=True)
    operator.sees("torque", "1.000", "94.50 N·m")
    operator.press("Add channel")
    operator.fill(name="speed", unit="rpm")
    operator.calibrate_by("pulses_per_rev")
    operator.fill(pulses_per_rev=4)
    operator.press("Add channel")
    operator.fill(name="vibration", unit="g")
    operator.calibrate_by("sensitivity_mv")
    operator.fill(sensitivity_mv=100)
    operator.sees("speed", "40.00", "600.0 rpm")
    operator.sees("vibration", "2.500 g")
    for undoes in (True, False):
        operator.press("Tare")
        until(lambda: "may be running (speed 600 rpm)" in window.shell.banners.text("rig"))
        operator.sees("torque", "94.50 N·m")
        operator.press("Tare anyway", within=window.shell.banners)
        operator.sees("torque", "0.0000 N·m")
        if undoes:
            operator.press("Undo the tare", within=window.shell.banners)
            operator.sees("torque", "94.50 N·m")
    box.line = b"3,40,0.25\n"

    setup.show_page("derived")
    operator.press("Add derived channel", "Power from torque and speed")
    operator.press("Add the channel")
    operator.sees("power", "12.57 kW")
    setup.show_page("alarms")
    operator.press("Add alarm")
    operator.fill(channel="power", above=10, sound=False)
    until(lambda: window.shell.bench.status.alarms)
    setup.show_page("recording")
    operator.fill(mode="timed", seconds="0,5")
    operator.press("Save")
    operator.pick_file(path)
    until(lambda: setup.files.file.text() == f"Saved in {path.name}")

    window.shell.rigs.open("rail-sim")
    until(lambda: setup.files.name.text() == "Simulated common rail")
    operator.press("Open…")
    operator.pick_file(path)
    setup.show_page("channels")
    operator.sees("torque", "200.0 N·m")
    click(window.top_bar.record)
    session = Session(finished_run(window, until))
    values = np.hstack([block.values for block in session.blocks()])
    assert np.nanmean(values, axis=1) == pytest.approx([200, 600, 2.5, 4 * np.pi], rel=1e-4)
    assert load_rig(path).capture.seconds == 0.5


@needs_terminals
def test_calibrating_by_points(operator, box, window):
    start_with_serial(operator, box)
    operator.fill(zero_at_rest=True)
    operator.sees("torque", "1.000 N·m")
    operator.press("Tare")
    operator.sees("torque", "0.0000 N·m")
    operator.calibrate_by("two_points")
    rows = operator.setup.channels.calibration.points.rows
    operator.press("Take reading")
    operator.until(lambda: rows[0].raw.text() == "1")
    operator.type(rows[0].true, 10)
    operator.sees("torque", "0.0000 N·m", "Unfinished")  # Half a calibration changes nothing.
    operator.type(rows[1].raw, 5)
    operator.type(rows[1].true, 210)
    box.line = b"3,40,0.25\n"
    operator.sees("torque", "110.0 N·m", "Tare again")
    assert "was cleared" in window.shell.banners.text("tare")

    operator.calibrate_by("table")
    operator.press("Add a point")
    for row, (raw, true) in zip(rows, [(4, 500), (0, 0), (2, 100)], strict=True):
        operator.type(row.raw, raw)
        operator.type(row.true, true)
    operator.sees("torque", "300.0 N·m")


@needs_terminals
def test_two_points_taken_at_one_load_are_refused(operator):
    noise = np.random.default_rng(0)
    with (
        Terminal() as terminal,
        repeating(lambda: terminal.write(b"%.5f,0,0\n" % noise.normal(1, 0.002)), 0.02),
    ):
        start_with_serial(operator, Box(terminal))
        operator.calibrate_by("two_points")
        panel = operator.setup.channels.calibration
        for row, true in zip(panel.points.rows, (0, 100), strict=True):
            operator.until(row.take.isEnabled)
            row.take.click()
            operator.until(row.raw.text)
            operator.type(row.true, true)
        assert "less than their noise" in panel.outcome.text()
        for row, raw in zip(panel.points.rows, (1.0001, 1.0003), strict=True):
            operator.type(row.raw, raw)
        assert "less than their noise" in panel.outcome.text()
        assert "scale" not in operator.window.shell.rigs.rig.sources[0]["channels"][0]
        operator.type(panel.points.rows[1].raw, 3.0001)
        assert panel.outcome.text().startswith("Slope 50,")


@needs_terminals
def test_mistakes_are_named_and_never_reach_the_recorder(operator, box, window):
    setup, rigs = operator.setup, window.shell.rigs
    start_with_serial(operator, box)
    operator.press("Add channel")
    operator.fill(name="speed")
    setup.show_page("derived")
    operator.press("Add derived channel", "Your own expression")
    operator.fill(expression="[speed] * 2")
    operator.sees("derived", "80.00")
    running = rigs.rig

    operator.fill(expression="[sped] * 2")
    assert 'Did you mean "speed"?' in operator.note("expression")
    operator.press("Undo")
    setup.show_page("devices")
    operator.fill(baud="9,600")
    assert "9.600 or 9600" in operator.note("baud")
    operator.press("Save")
    assert "was not saved" in window.shell.banners.text("rig")
    window.show_workspace("live")
    assert "not running" in window.shell.banners.text("setup")
    window.show_workspace("setup")
    assert rigs.rig == running
    operator.press("Back to what is running")
    operator.waits_for(RUNNING)

    # A channel keeps its column, and its place in expressions, whatever happens around it.
    setup.show_page("channels")
    operator.choose("speed")
    operator.fill(name="torque")
    assert "already called" in operator.note("name")
    operator.fill(name="drum speed")
    operator.choose("torque")
    click(setup.channels.remove)
    operator.waits_for(RUNNING)
    operator.sees("drum speed", "40.00")
    assert rigs.rig.derived[0].expression == "[drum speed] * 2"


@needs_terminals
def test_gps_and_udp_run_beside_a_card_without_a_driver(operator, tmp_path):
    port, seconds = free_port(socket.SOCK_DGRAM), iter(range(36000))

    def send():
        minute, second = divmod(next(seconds) / 10, 60)
        moment = f"10{minute:02.0f}{second:05.2f}"
        receiver.write(nmea(f"GPRMC,{moment},A,4807.038,N,01130.000,E,3.0,84.4,040127,,,A"))
        sender.sendto(b"7.5\n", (LOOPBACK, port))

    with (
        Terminal() as receiver,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
        repeating(send, 0.1),
    ):
        devices = operator.setup.devices
        operator.press("New rig")
        operator.press("Find devices")
        operator.until(devices.found.again.isEnabled)
        assert "NI-DAQmx driver is not installed" in devices.found.remarks.text()
        adapter = {"kind": "gps", "port": str(tmp_path / "gone"), "usb_id": "FFFF:0001"}
        devices.found.show_discovery(Discovery([Found("Adapter", adapter)]))
        operator.press("Add as GPS receiver")
        operator.fill(port=receiver.name, rate_hz=10)  # The adapter's identity must give way.
        operator.press("Add by hand", "UDP")
        operator.fill(port=port)
        operator.press("Add by hand", "NI-DAQmx")
        operator.press("Show me")
        operator.fill(terminal="Dev1/ctr0")
        assert operator.form_with("stall_s").fields["iepe_ma"].isVisible() is False
        operator.press("Add channel", operator.rows()[0][1])
        operator.sees("course", "84.40 °")
        operator.sees("travel speed", "5.556 km/h")
        operator.sees("channel 1", "7.500")
        operator.waits_for("Applied")
        operator.setup.show_page("devices")
        devices.list.selectRow(2)
        assert "driver is not installed" in devices.trouble.text()


def test_a_chassis_that_is_found_makes_a_sound_rig():
    with StandIn(chassis(), ni9234(), ni9401()).installed():
        discovery = discover_devices(Progress())
    [found] = [found for found in discovery.found if found.table["kind"] == "ni"]
    outline = outline_of(None)
    source = editing.add_source(outline, found.table)
    added = editing.add_channel(outline, source)
    rig, problems = check(outline, {})
    assert (problems, discovery.remarks) == ([], [])
    assert (added["terminal"], added["measure"]) == ("cDAQ1Mod4/ctr3", "counter")
    assert rig.sources[0]["channels"][0]["terminal"] == "cDAQ1Mod1/ai0"


def test_an_example_opens_and_is_saved_as_a_copy(operator, window, until, tmp_path):
    operator.press("Examples", "Example common rail")
    until(lambda: operator.setup.files.name.text() == "Example common rail")
    operator.setup.show_page("recording")
    operator.fill(count=3)
    operator.press("Save")
    operator.pick_file(tmp_path / "mine.toml")
    until((tmp_path / "mine.toml").exists)
    mine = load_rig(tmp_path / "mine.toml")
    assert (mine.capture.count, load_rig("example-rail").capture.count) == (3, 40)
    assert mine.sources[0]["channels"][0]["table"] == [[0.5, 0], [4.5, 220]]

    (tmp_path / "v2.5.toml").write_text("another rig")
    operator.press("Save as…")
    operator.pick_file(tmp_path / "v2.5")
    assert "v2.5.toml exists" in window.shell.banners.text("rig")
    assert (tmp_path / "v2.5.toml").read_text() == "another rig"
    assert window.minimumSizeHint().width() <= 1366


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2,5", 2.5),
        ("0,125", 0.125),
        ("−\uff13", -3),
        ("1,250", "1,250"),
        ("inf", "inf"),
        ("a", "a"),
    ],
)
def test_numbers_as_typed(typed, meant):
    assert read_number(typed) == meant
