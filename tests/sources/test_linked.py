"""Instruments as the recorder reads them, on a clock that the test moves."""

import socket

import numpy as np
import pytest
import serial
from numpy.testing import assert_array_equal
from pymodbus.framer import FramerRTU

from acquisition.recording.link import Link
from acquisition.recording.messages import SetCondition
from acquisition.sources.gps import GpsSource
from acquisition.sources.modbus import ModbusRtuSource
from acquisition.sources.network import UdpSource
from acquisition.sources.serial_link import SerialSource
from tests.sources.links import LOOPBACK, build, free_port, named, nmea

SEVEN = b"\x01\x03\x02\x00\x07"
BOARDS = [
    (SerialSource, {"channels": named("a")}, b"7\n"),
    (GpsSource, {"channels": named("speed")}, nmea("GPVTG,90.0,T,,M,,N,7.0,K,A")),
    (
        ModbusRtuSource,
        {"channels": named("a"), "timeout_s": 0.01, "baud": 115200},
        SEVEN + FramerRTU.compute_CRC(SEVEN).to_bytes(2),
    ),
]


class Board:
    """A port whose board starts anew whenever it is opened. A pseudo-terminal has no DTR."""

    def __init__(self, start_s, answer, is_polled):
        self.now_s, self.openings_s, self.is_mute = 0.0, [], False
        self._start_s, self._answer, self._is_polled = start_s, answer, is_polled
        self._waiting = b""

    def __call__(self, *port, **_settings):
        self.openings_s += [self.now_s] * bool(port)
        return self

    @property
    def in_waiting(self):
        return len(self._waiting)

    def read(self, size):
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        return data

    def write(self, _request):
        if self.openings_s and self.now_s > self.openings_s[-1] + self._start_s:
            self._waiting += b"" if self.is_mute else self._answer

    def close(self):
        self._waiting = b""

    def run(self, link, seconds, step_s=0.5):
        values = []
        for _step in range(round(seconds / step_s)):
            self.now_s += step_s
            if not self._is_polled:
                self.write(b"")
            for block in link.read(self.now_s, SetCondition(None, None)):
                values += block.values[0].tolist()
        return values


def linked(monkeypatch, start_s, source_class, table, answer):
    board = Board(start_s, answer, source_class is ModbusRtuSource)
    monkeypatch.setattr(serial, "Serial", board)
    source = build(source_class, port="COM3", rate_hz=2, **table)
    return board, Link(source, "board", lambda: board.now_s)


@pytest.mark.parametrize("kind", BOARDS, ids=lambda kind: kind[0].__name__)
def test_a_board_that_is_slow_to_start_is_not_reset_again(monkeypatch, kind):
    board, link = linked(monkeypatch, 8, *kind)
    assert board.run(link, 7) == []
    assert link.status().state == "failing"
    assert set(board.run(link, 8)) == {7}
    assert (link.status().state, len(board.openings_s)) == ("live", 1)


def test_each_opening_that_brings_nothing_is_given_longer(monkeypatch):
    board, link = linked(monkeypatch, 50, *BOARDS[0])
    assert set(board.run(link, 110)) == {7}
    assert np.diff(board.openings_s) == pytest.approx([15, 30], abs=1)


def test_a_board_that_has_spoken_is_reopened_as_soon_as_it_falls_silent(monkeypatch):
    board, link = linked(monkeypatch, 0, *BOARDS[0])
    assert board.run(link, 5)
    board.is_mute = True
    board.run(link, 5)
    assert len(board.openings_s) == 2


@pytest.mark.parametrize(
    ("layout", "datagram"),
    [
        ("lines", b"+1.5E+00\n+9.90000000E+37\n-9.9E37\n9.91E37\n-9999"),
        ("records", np.array([1.5, 9.9e37, -9.9e37, np.finfo("f4").max, -9999], ">f4").tobytes()),
    ],
)
def test_codes_for_no_reading_are_missing(layout, datagram):
    port, now_s, blocks = free_port(socket.SOCK_DGRAM), 0.0, []
    source = build(UdpSource, port=port, format=layout, channels=named("a"))
    link = Link(source, "meter", lambda: now_s)
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        while not blocks and now_s < 100:
            blocks = link.read(now_s := now_s + 1, SetCondition(None, None))
            if now_s == 1:
                sender.sendto(datagram, (LOOPBACK, port))
    link.close()
    assert_array_equal(blocks[0].values, [[1.5, np.nan, np.nan, np.nan, -9999]])
