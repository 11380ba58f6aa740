import re
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from acquisition.sources.device import Misconfigured
from acquisition.sources.gps import GpsSource
from acquisition.sources.modbus import ModbusRtuSource, ModbusTcpSource
from acquisition.sources.network import TcpSource, UdpSource
from acquisition.sources.serial_link import SerialSource
from resources.messages import UserError
from tests.sources.links import (
    LOOPBACK,
    build,
    collect,
    free_port,
    meanwhile,
    named,
    new_clock,
    opened,
    read_until,
    read_until_it_fails,
    sum8_frame,
)

DOCS = Path(__file__).parents[2] / "docs"


def documented_tables():
    manual = (DOCS / "instruments.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(.*?)```", manual, re.S)
    return {t.pop("kind"): t for text in examples for t in tomllib.loads(text)["sources"]}


def connect(source):
    return socket.create_connection((LOOPBACK, source.settings.port))


def send_datagrams(source, *datagrams):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for datagram in datagrams:
            sender.sendto(datagram, (LOOPBACK, source.settings.port))


def test_a_listener_serves_one_sender_after_another():
    with opened(TcpSource, port=free_port(), channels=named(*"ab")) as source:
        assert source.settings.host == LOOPBACK
        assert source.read(0.0) == []
        for data in (b"1,2\n3,4\n5,6", b"7,8\n"):
            with connect(source) as sender:
                sender.sendall(data)
        block = collect(source, 3)
    assert block.values.T.tolist() == [[1, 2], [3, 4], [7, 8]]
    assert (np.diff(block.times_s) >= 0).all()
    assert (source.rejected, source.last_rejected) == (1, "5,6: cut short")


def test_a_sender_that_vanished_without_closing_is_replaced():
    with opened(TcpSource, port=free_port(), channels=named("a")) as source, connect(source) as old:
        old.sendall(b"1\n9")
        assert collect(source, 1).values.item() == 1
        with connect(source) as new:
            new.sendall(b"2\n")
            assert collect(source, 1).values.item() == 2


def test_a_client_keeps_the_last_samples_and_then_reports_the_end():
    with socket.create_server((LOOPBACK, 0)) as server:
        table = {"role": "connect", "port": server.getsockname()[1], "channels": named("a")}
        with opened(TcpSource, **table) as source:
            with server.accept()[0] as sender:
                sender.sendall(b"34\n1\n2\n")
            assert collect(source, 2).values.tolist() == [[1, 2]]
            with pytest.raises(UserError, match="closed the connection"):
                read_until_it_fails(source)


def test_a_refusal_is_named_and_may_pass():
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        source = build(TcpSource, role="connect", port=deaf.getsockname()[1], channels=named("a"))
        with pytest.raises(UserError, match=r"refused|does not answer") as caught:
            source.open(new_clock())
    source.close()
    assert not isinstance(caught.value, Misconfigured)


@pytest.mark.parametrize(
    ("source_class", "kind"), [(TcpSource, socket.SOCK_STREAM), (UdpSource, socket.SOCK_DGRAM)]
)
def test_a_port_in_use_is_named_and_free_again_after_closing(source_class, kind):
    table = {"port": free_port(kind), "channels": named("a")}
    second = build(source_class, **table)
    with opened(source_class, **table), pytest.raises(UserError, match="in use"):
        second.open(new_clock())
    second.open(new_clock())
    assert second.read(0.0) == []
    second.close()
    second.close()


def test_fast_records_arrive_whole_and_evenly_clocked():
    sent = np.arange(8 * 51_200, dtype=">f4").reshape(-1, 8)
    table = {"format": "records", "rate_hz": 51_200, "hardware_clock": True}
    with (
        opened(TcpSource, port=free_port(), channels=named(*"abcdefgh"), **table) as source,
        connect(source) as sender,
        meanwhile(sender.sendall, sent.tobytes()),
    ):
        blocks = read_until(source, lambda blocks: sum(map(len, blocks)) == len(sent))
    assert not source.streams[0].stamped
    assert_array_equal(np.hstack([block.values for block in blocks]), sent.T)
    assert blocks[-1].first + len(blocks[-1]) - blocks[0].first == len(sent)


def test_a_new_connection_never_continues_a_clocked_stream():
    table = {"format": "records", "rate_hz": 100, "hardware_clock": True, "channels": named("a")}
    blocks = []
    with opened(TcpSource, port=free_port(), **table) as source:
        for _connection in range(2):
            with connect(source) as sender:
                sender.sendall(np.ones(100, ">f4").tobytes() + b"\x01")
            blocks.append(collect(source, 100))
    assert (blocks[1].values == 1).all()
    assert blocks[1].first > blocks[0].first + 100


@pytest.mark.parametrize(
    ("layout", "datagrams", "values"),
    [
        ("lines", [b"1", b"2\r\n3\r\n", b"", b"hello", b"4"], [1, 2, 3, 4]),
        ("records", [b"\x3f\x80\0\0", b"\x3f\x80\0\0\0", b"\x40\0\0\0"], [1, 2]),
        ("frames", [sum8_frame(n, n) for n in (1, 2, 2, 4)], [1, 2, np.nan, 4]),
    ],
)
def test_datagrams(layout, datagrams, values):
    port = free_port(socket.SOCK_DGRAM)
    with opened(UdpSource, port=port, format=layout, channels=named("a")) as source:
        send_datagrams(source, *datagrams)
        assert_array_equal(collect(source, len(values)).values, [values])
    assert source.rejected == 1


def test_the_documented_sender_feeds_the_documented_rig():
    port = free_port()
    with opened(TcpSource, **documented_tables()["tcp"] | {"port": port}) as source:
        sender = subprocess.Popen([sys.executable, "-I", DOCS / "sender.py", "--port", str(port)])
        try:
            sine, sawtooth = collect(source, 300).values[:, :300]
        finally:
            sender.kill()
            sender.wait()
    assert_array_equal(sawtooth, np.arange(300))
    assert sine == pytest.approx(np.sin(2 * np.pi * np.arange(300) / 20), abs=1e-6)


def test_every_example_in_the_manual_builds():
    classes = {"serial": SerialSource, "tcp": TcpSource, "udp": UdpSource, "gps": GpsSource}
    classes |= {"modbus-rtu": ModbusRtuSource, "modbus-tcp": ModbusTcpSource}
    tables = documented_tables()
    assert tables.keys() == classes.keys()
    for kind, table in tables.items():
        assert len(build(classes[kind], **table).streams[0].channels) == len(table["channels"])
