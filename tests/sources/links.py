"""Real ends for instruments to talk to: pseudo-terminals and loopback sockets."""

import os
import socket
import threading
import time
from contextlib import contextmanager, suppress
from functools import reduce
from operator import xor

import numpy as np
import pytest
from serial.tools.list_ports_common import ListPortInfo

from acquisition.sessions.streams import join
from configs.settings import validate

LOOPBACK = "127.0.0.1"
PATIENCE_S = 20
needs_terminals = pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")


class Terminal:
    """The instrument's end of a serial line."""

    def __init__(self):
        import tty

        self.far, self._near = os.openpty()
        tty.setraw(self._near)
        os.set_blocking(self.far, False)
        self.name = os.ttyname(self._near)

    def write(self, data):
        deadline = time.monotonic() + PATIENCE_S
        while data and time.monotonic() < deadline:
            try:
                data = data[os.write(self.far, data) :]
            except BlockingIOError:
                time.sleep(0.001)

    def read(self):
        with suppress(BlockingIOError):
            return os.read(self.far, 4096)
        return b""

    def unplug(self):
        if self.far is not None:
            os.close(self.far)
            os.close(self._near)
            self.far = None

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.unplug()


def usb_port(device, serial="A1", location="1-1"):
    port = ListPortInfo(device, skip_link_detection=True)
    port.vid, port.pid, port.serial_number, port.location = 0x0403, 0x6001, serial, location
    return port


def plug_in(monkeypatch, *ports):
    """The list of ports that the system reports; change it to plug and unplug."""
    plugged = list(ports)
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: list(plugged))
    return plugged


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def named(*names):
    return [{"name": name} for name in names]


def build(source_class, **table):
    return source_class(validate(source_class.settings_class, table, "test"))


def new_clock():
    started_s = time.perf_counter()
    return lambda: time.perf_counter() - started_s


@contextmanager
def opened(source_class, **table):
    source = build(source_class, **table)
    try:
        source.open(new_clock())
        yield source
    finally:
        source.close()


def read_until(source, is_enough):
    blocks, deadline = [], time.monotonic() + PATIENCE_S
    while not is_enough(blocks):
        assert time.monotonic() < deadline, f"gave up; last rejected: {source.last_rejected}"
        blocks += source.read(0.0)
    assert all(map(len, blocks))
    return blocks


def collect(source, count):
    """At least `count` samples, as one block."""
    return join(read_until(source, lambda blocks: sum(map(len, blocks)) >= count))


def read_until_it_fails(source):
    read_until(source, lambda blocks: False)


@contextmanager
def repeating(action, every_s):
    stop = threading.Event()

    def repeat():
        while not stop.wait(every_s):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(PATIENCE_S)


@contextmanager
def meanwhile(action, *arguments):
    thread = threading.Thread(target=action, args=arguments, daemon=True)
    thread.start()
    yield
    thread.join(PATIENCE_S)


def sum8_frame(counter, *values):
    """The default frame: AA55, an 8-bit counter, big-endian float32 fields, and their sum."""
    body = bytes([counter % 256]) + np.array(values, ">f4").tobytes()
    return b"\xaa\x55" + body + bytes([sum(body) % 256])


def nmea(body):
    return f"${body}*{reduce(xor, body.encode()):02X}\r\n".encode()
