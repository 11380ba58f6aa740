import asyncio
import socket
import struct
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pymodbus.constants import ExcCodes
from pymodbus.framer import FramerRTU
from pymodbus.server import ModbusSerialServer, ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from acquisition.recording import feed
from acquisition.sources.device import Misconfigured
from acquisition.sources.modbus import ModbusRtuSource, ModbusTcpSource, poller
from acquisition.sources.modbus.settings import RegisterChannel
from resources.messages import UserError
from tests.sources.links import (
    LOOPBACK,
    PATIENCE_S,
    Terminal,
    build,
    collect,
    free_port,
    named,
    needs_terminals,
    new_clock,
    opened,
    read_until_it_fails,
    repeating,
)

HIGH, LOW = struct.unpack(">HH", struct.pack(">f", 185.25))
HOLDING = {0: [0xFFFE, 0xFFFE, HIGH, LOW, LOW, HIGH, 0xFFFF, 0xFFFD, 0x7F80, 0], 20: [20], 500: [5]}
HOLDING[600] = [0x41FC, 0x0102, 0x0102, 0x41FC, 0xFC41, 0x0201, 0x0201, 0xFC41]
EVERY_TYPE = [
    {"name": "signed"},
    {"name": "unsigned", "type": "uint16"},
    {"name": "float", "type": "float32"},
    {"name": "swapped", "type": "float32", "word_order": "little"},
    {"name": "long", "type": "int32"},
    {"name": "unsigned long", "type": "uint32", "address": "6"},
]
EVERY_VALUE = [-2, 65534, 185.25, 185.25, -3, 2**32 - 3]


@contextmanager
def serving(server_class, action=None, **where):
    """pymodbus's own server. Yields the requests that it has received."""
    requests = []

    def note(sending, pdu):
        if not sending:
            requests.append((pdu.address, pdu.count))
        return pdu

    def registers(table):
        return [SimData(a, values=v, datatype=DataType.REGISTERS) for a, v in table.items()]

    async def start():
        bits = [[SimData(0, values=[False] * 16, datatype=DataType.BITS)] for _kind in range(2)]
        device = SimDevice(1, (*bits, registers(HOLDING), registers({0: [77]})), action=action)
        server = server_class(device, trace_pdu=note, **where)
        await server.serve_forever(background=True)
        return server

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    server = asyncio.run_coroutine_threadsafe(start(), loop).result(PATIENCE_S)
    try:
        yield requests
    finally:
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result(PATIENCE_S)
        loop.call_soon_threadsafe(loop.stop)
        thread.join(PATIENCE_S)
        loop.close()


@contextmanager
def over_tcp(channels, action=None, rate_hz=10):
    port = free_port()
    table = {"host": LOOPBACK, "port": port, "rate_hz": rate_hz, "timeout_s": 5}
    with (
        serving(ModbusTcpServer, action, address=(LOOPBACK, port)) as requests,
        opened(ModbusTcpSource, channels=channels, **table) as source,
    ):
        yield source, requests


def test_every_type_comes_in_one_block_read():
    with over_tcp(EVERY_TYPE) as (source, requests):
        block = collect(source, 3)
    assert block.values.T.tolist() == [EVERY_VALUE] * len(block)
    assert (np.diff(block.times_s) > 0).all()
    assert requests == [(0, 8)] * len(block)
    assert source.raw_limits("signed") == (-32768, 32767)


@pytest.mark.parametrize(
    ("kind", "value"), [("float32", 31.5 + 0x0102 * 2**-19), ("uint32", 0x41FC0102)]
)
def test_every_byte_order(kind, value):
    places = {"ABCD": 600, "CDAB": 602, "BADC": 604, "dcba": 606, "big": 600, "Little": 602}
    channels = [{"name": o, "type": kind, "word_order": o, "address": a} for o, a in places.items()]
    channels.append({"name": "short", "word_order": "BADC", "address": 604})
    with over_tcp(channels) as (source, _asked):
        assert collect(source, 1).values[:, 0].tolist() == [*[value] * 6, 0x41FC]


def test_polls_keep_their_rate_though_the_recorder_reads_less_often(monkeypatch):
    now_s = [0.0]

    def sleep(seconds):
        now_s[0] += max(seconds, 0)

    monkeypatch.setattr(poller, "time", SimpleNamespace(sleep=sleep))
    with over_tcp(named("a"), rate_hz=200) as (source, _asked):
        source.open(lambda: now_s[0])
        times_s = []
        while (began_s := now_s[0]) < 0.5:
            times_s += source.read(0.0)[0].times_s.tolist()
            sleep(feed._READ_EVERY_S - (now_s[0] - began_s))
    assert times_s[:100] == pytest.approx(np.arange(100) / 200)


def test_a_block_with_a_hole_is_split_once_and_for_all():
    channels = [{"name": str(address), "address": address} for address in (500, 0, 20)]
    with over_tcp([*channels, {"name": "in", "registers": "input", "address": 0}]) as (s, requests):
        assert collect(s, 2).values.T.tolist() == [[5, -2, 20, 77]] * 2
    assert requests == [(0, 21), *[(0, 1), (20, 1), (500, 1), (0, 1)] * 2]
    assert s.rejected == 0


def test_one_bad_channel_is_missing_and_the_others_go_on():
    infinite = {"name": "inf", "address": 8, "type": "float32"}
    with over_tcp([{"name": "a"}, infinite, {"name": "typo", "address": 12}]) as (source, _asked):
        assert_array_equal(collect(source, 1).values.T, [[-2, np.nan, np.nan]])
    assert source.rejected == 2
    assert source.last_rejected == "typo: the device has no such register at address 12."


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (20001, r"address 20001\.$"),
        (40001, 'address = 0 with registers = "holding"'),
        (30013, 'address = 12 with registers = "input"'),
    ],
)
def test_only_bad_addresses_cannot_be_helped_by_trying_again(address, words):
    with (
        over_tcp([{"name": "typo", "address": address}]) as (source, _asked),
        pytest.raises(Misconfigured, match=words),
    ):
        read_until_it_fails(source)


def test_a_register_number_of_six_digits_is_explained():
    with pytest.raises(ValueError, match='address = 100 with registers = "holding"'):
        RegisterChannel(name="flow", address=400101)


def test_a_busy_device_gives_missing_values_until_it_recovers():
    answers = [ExcCodes.DEVICE_BUSY]

    async def act(*_request):
        return answers.pop() if answers else None

    with over_tcp(named("a"), act) as (source, _asked):
        assert_array_equal(collect(source, 2).values, [[np.nan, -2]])
    assert "exception 6" in source.last_rejected


def test_a_server_that_goes_and_returns():
    port, clock, times_s = free_port(), new_clock(), []
    source = build(ModbusTcpSource, host=LOOPBACK, port=port, rate_hz=50, channels=named("a"))
    for _visit in range(2):
        with serving(ModbusTcpServer, address=(LOOPBACK, port)):
            source.open(clock)
            times_s.append(collect(source, 1).times_s[0])
        with pytest.raises(UserError, match=r"closed the connection|does not reply"):
            read_until_it_fails(source)
        source.close()
    assert times_s[0] < times_s[1]


def test_a_refusal_is_named():
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        table = {"host": LOOPBACK, "port": deaf.getsockname()[1], "channels": named("a")}
        with pytest.raises(UserError, match=r"refused|does not answer"):
            build(ModbusTcpSource, **table).open(new_clock())


@contextmanager
def rtu_line(bridge, **table):
    with (
        Terminal() as ours,
        Terminal() as theirs,
        serving(ModbusSerialServer, port=theirs.name),
        opened(ModbusRtuSource, port=ours.name, rate_hz=10, **table) as source,
        repeating(lambda: bridge(ours, theirs), 0.002),
    ):
        yield source


def pass_on(ours, theirs):
    theirs.write(ours.read())
    ours.write(theirs.read())


@needs_terminals
def test_every_type_over_rtu():
    with rtu_line(pass_on, timeout_s=5, channels=EVERY_TYPE) as source:
        assert collect(source, 2).values.T.tolist() == [EVERY_VALUE] * 2


@needs_terminals
@pytest.mark.parametrize(
    ("baud", "addresses", "planned"),
    [
        (4800, [0, 120], [(0, 1), (120, 1)]),
        (4800, range(0, 121, 10), [(0, 121)]),
        (115200, [0, 100], [(0, 101)]),
    ],
)
def test_requests_and_patience_follow_the_baud_rate(baud, addresses, planned):
    asked = []

    def answer_at_the_speed_of_the_line():
        if request := device.read():
            asked.append(struct.unpack(">HH", request[2:6]))
            first, count = asked[-1]
            reply = struct.pack(f">BBB{count}H", 1, 3, 2 * count, *range(first, first + count))
            reply += FramerRTU.compute_CRC(reply).to_bytes(2)
            for at in range(0, len(reply), 16):
                time.sleep(len(reply[at : at + 16]) * 10 / baud)
                device.write(reply[at : at + 16])

    channels = [{"name": str(address), "address": address} for address in addresses]
    with (
        Terminal() as device,
        opened(ModbusRtuSource, port=device.name, baud=baud, channels=channels) as source,
        repeating(answer_at_the_speed_of_the_line, 0.002),
    ):
        assert collect(source, 1).values[:, 0].tolist() == list(addresses)
    assert list(dict.fromkeys(asked)) == planned


@needs_terminals
@pytest.mark.parametrize("until", ["the timeout", "the next request"])
def test_a_late_reply_is_never_taken_for_another(until):
    asked, owed = [], []

    def delay_second_reply(ours, theirs):
        if request := ours.read():
            asked.append(request)
        waiting = len(asked) == 2 and (until == "the next request" or not source.rejected)
        if owed and not waiting:
            ours.write(owed.pop())
            threading.Event().wait(0.05)  # So that the two replies do not arrive as one.
        theirs.write(request)
        reply = theirs.read()
        if reply and waiting:
            owed.append(reply)
        else:
            ours.write(reply)

    channels = [{"name": "a", "address": 20}, {"name": "b", "address": 500}]
    with rtu_line(delay_second_reply, timeout_s=0.4, channels=channels) as source:
        assert collect(source, 3).values.T.tolist() == [[20, 5]] * 3
    assert source.last_rejected.endswith("came too late")


@needs_terminals
def test_a_mute_device_and_an_unplugged_one_are_told_apart():
    with Terminal() as device:
        table = {"port": device.name, "timeout_s": 0.02, "device_id": 7, "channels": named("a")}
        with opened(ModbusRtuSource, **table) as s, pytest.raises(UserError, match="7 does not"):
            read_until_it_fails(s)
        with opened(ModbusRtuSource, **table) as source:
            device.unplug()
            with pytest.raises(UserError, match="unplugged"):
                read_until_it_fails(source)
