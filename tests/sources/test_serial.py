import errno
import tomllib
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
import serial
from numpy.testing import assert_array_equal

from acquisition.sources.gps import GpsSource
from acquisition.sources.modbus import ModbusRtuSource, ModbusTcpSource
from acquisition.sources.network import TcpSource, UdpSource
from acquisition.sources.serial_link import SerialSource
from acquisition.sources.serial_link.finder import PortFinder
from acquisition.sources.serial_link.port import why_not_opened
from acquisition.sources.serial_link.settings import PortSettings
from resources.messages import UserError
from tests.sources.links import (
    Terminal,
    build,
    collect,
    meanwhile,
    named,
    needs_terminals,
    new_clock,
    opened,
    plug_in,
    read_until_it_fails,
    sum8_frame,
    usb_port,
)

TORQUE_BOX = """
port = "COM3"
baud = 115200
format = "lines"
rate_hz = 50

[[channels]]
name = "drum torque"
unit = "N·m"
column = 0
scale = 1.0
offset = 0.0
"""


def test_a_rig_is_built_without_its_device():
    source = build(SerialSource, **tomllib.loads(TORQUE_BOX))
    source.close()
    (stream,) = source.streams
    assert (source.title, stream.rate_hz, stream.stamped) == ("Serial COM3", 50, True)
    assert [(c.name, c.unit) for c in stream.channels] == [("drum torque", "N·m")]


@pytest.mark.parametrize(
    "source_class",
    [SerialSource, TcpSource, UdpSource, ModbusRtuSource, ModbusTcpSource, GpsSource],
)
def test_a_plain_form_can_edit_every_setting(source_class):
    fields = dict(source_class.settings_class.model_fields)
    fields |= get_args(fields.pop("channels").annotation)[0].model_fields
    del fields["table"]
    plain = (str, int, float, bool, int | None, float | None)
    for key, field in fields.items():
        assert field.title, key
        assert field.annotation in plain or get_origin(field.annotation) is Literal, key
        assert not field.is_required() or key in ("host", "port", "name")


def test_bursts_lengthen_the_silence_that_is_allowed():
    assert build(SerialSource, port="COM3", burst_s=30, channels=named("a")).settings.silence_s > 60


@needs_terminals
def test_garbage_amid_a_flood_of_lines_is_counted_and_shifts_nothing():
    count, bad = 30_000, [b"boot v1.2", b"1.0,inf", b"1.0,,3.0", b"1.0,2.0,3.0,4.0"]
    lines = [b"%d,%d.5,-%d" % (n, n, n) for n in range(count)]
    for number in range(100):
        lines.insert(number * 300, bad[number % 4])
    with (
        Terminal() as device,
        opened(SerialSource, port=device.name, rate_hz=3000, channels=named(*"abc")) as source,
        meanwhile(device.write, b"\r\n".join([b"7,8,9", *lines, b""])),
    ):
        block = collect(source, count)
    numbers = np.arange(count)
    assert_array_equal(block.values, [numbers, numbers + 0.5, -numbers])
    assert (np.diff(block.times_s) >= 0).all()
    assert source.rejected == 100
    assert source.last_rejected == "1.0,2.0,3.0,4.0: expected 3 fields, found 4"


@needs_terminals
def test_half_a_line_waits_for_its_other_half():
    with (
        Terminal() as device,
        opened(SerialSource, port=device.name, channels=named("a")) as source,
    ):
        device.write(b"\n12")
        assert [source.read(0.0) for _time in range(3)] == [[], [], []]
        device.write(b"3.5\n")
        assert collect(source, 1).values.tolist() == [[123.5]]


@needs_terminals
def test_frames_with_one_damaged():
    frames = [sum8_frame(n, n) for n in range(4)]
    frames[2] = frames[2][:-1] + b"\x00"
    with (
        Terminal() as device,
        opened(SerialSource, port=device.name, format="frames", channels=named("a")) as source,
    ):
        device.write(b"".join(frames))
        assert_array_equal(collect(source, 4).values, [[0, 1, np.nan, 3]])
    assert source.last_rejected == "AA 55 02 40 00 00 00 00: wrong checksum or length"


@needs_terminals
def test_a_device_is_followed_to_its_new_name(monkeypatch):
    with Terminal() as before, Terminal() as after, Terminal() as other:
        plugged = plug_in(monkeypatch, usb_port(before.name))
        source, clock = build(SerialSource, port=before.name, channels=named("a")), new_clock()
        source.open(clock)
        before.write(b"\n1\n")
        first = collect(source, 1)
        before.unplug()
        plugged[:] = [usb_port(other.name, serial="B2")]
        with pytest.raises(UserError, match="unplugged"):
            read_until_it_fails(source)
        with pytest.raises(UserError, match=r"0403:6001 A1.* not plugged in"):
            source.open(clock)
        plugged.append(usb_port(after.name, location="1-4"))
        source.open(clock)
        after.write(b"\n2\n")
        second = collect(source, 1)
        source.close()
    assert (first.values.item(), second.values.item()) == (1, 2)
    assert first.times_s[0] < second.times_s[0] <= clock()


@needs_terminals
def test_a_missing_or_held_port_is_named(tmp_path):
    with pytest.raises(UserError, match="There is no port"):
        build(SerialSource, port=str(tmp_path / "ttyUSB9"), channels=named("a")).open(new_clock())
    with (
        Terminal() as device,
        opened(SerialSource, port=device.name, channels=named("a")),
        pytest.raises(UserError, match="held by another program"),
    ):
        build(GpsSource, port=device.name).open(new_clock())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["could not open port 'COM3': PermissionError(13, '拒绝访问。', None, 5)"], "held by"),
        (["could not open port 'COM3': FileNotFoundError(2, '找不到', None, 2)"], "no port"),
        ([errno.EACCES, "could not open port"], "no permission"),
    ],
)
def test_causes_are_read_from_pyserials_errors(arguments, words):
    assert words in why_not_opened(serial.SerialException(*arguments))


def test_twins_are_told_apart_by_socket_and_never_guessed(monkeypatch):
    plugged = plug_in(monkeypatch, usb_port("COM3", None, "1-1"), usb_port("COM4", None, "1-2"))
    finder = PortFinder(PortSettings(port="COM3"))
    finder.remember(finder.find())
    plugged[:] = [usb_port("COM3", None, "1-2"), usb_port("COM4", None, "1-1")]
    assert finder.find() == "COM4"
    del plugged[1]
    with pytest.raises(UserError, match="Cannot tell"):
        finder.find()


def test_the_name_decides_when_nothing_else_can(monkeypatch):
    plug_in(monkeypatch, usb_port("COM3", None, None), usb_port("COM4", None, None))
    assert PortFinder(PortSettings(port="COM4", usb_id="0403:6001")).find() == "COM4"
    with pytest.raises(UserError, match="COM3, COM4"):
        PortFinder(PortSettings(port="COM5", usb_id="0403:6001")).find()


@pytest.mark.parametrize("source_class", [SerialSource, ModbusRtuSource, GpsSource])
def test_discovery_gives_tables_that_build(monkeypatch, source_class):
    twins = usb_port("COM4", None, "1-2"), usb_port("COM10", None, "1-3")
    plug_in(monkeypatch, *twins, usb_port("COM3"))
    tables = [found.table for found in source_class.discover()]
    assert len({table.pop("kind") for table in tables}) == 1
    found = [build(source_class, **table).settings for table in tables]
    assert [(s.port, s.usb_id, s.usb_serial, s.usb_location) for s in found] == [
        ("COM3", "0403:6001", "A1", ""),
        ("COM4", "0403:6001", "", "1-2"),
        ("COM10", "0403:6001", "", "1-3"),
    ]
