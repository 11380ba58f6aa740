"""What every kind of source in the table must do."""

import pickle
import socket

import pytest

from acquisition.sources import KINDS, plan_source
from acquisition.sources.device import Device
from resources.messages import UserError
from tests.recording.rigs import scripted_rig

ONE = [{"name": "x"}]


@pytest.fixture(params=KINDS)
def table(request, tmp_path):
    """A source of each kind. Its instrument, if it has one, is not there."""
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # Bound and not listening, so connecting is refused.
        network = {"host": "127.0.0.1", "port": silent.getsockname()[1]}
        port = {"port": str(tmp_path / "absent")}
        registers = {"rate_hz": 5, "channels": [{"name": "x", "address": 0}]}
        tables = {
            "ni": {"rate_hz": 1000, "channels": [{"name": "x", "terminal": "Dev1/ai0"}]},
            "serial": port | {"rate_hz": 50, "channels": ONE},
            "tcp": network | {"rate_hz": 50, "channels": ONE},
            "udp": network | {"rate_hz": 50, "channels": ONE},
            "modbus-rtu": port | registers,
            "modbus-tcp": network | registers,
            "gps": port,
            "replay": scripted_rig(tmp_path, {"x": range(500)}).sources[0],
        }
        yield {"kind": request.param} | tables.get(request.param, {})


def test_it_describes_its_streams_before_any_sample(table):
    streams = plan_source(table, "rig").build().streams
    names = [channel.name for stream in streams for channel in stream.channels]
    assert len(set(names)) == len(names) > 0
    assert all(stream.rate_hz > 0 for stream in streams)
    assert pickle.loads(pickle.dumps(streams)) == streams  # They travel to the window.


def test_a_setting_that_it_lacks_is_named(table):
    with pytest.raises(UserError, match="colour"):
        plan_source(table | {"colour": "red"}, "rig")


def test_it_gives_samples_in_order_or_says_why_not(table):
    source = plan_source(table, "rig").build()
    if isinstance(source, Device):
        try:
            source.open(lambda: 0.0)
            assert source.listens
            assert source.read(0.1) == []
        except UserError as error:
            assert len(str(error).split()) > 3
        source.close()
        source.close()
        return
    ends_s = [0.0] * len(source.streams)
    for until_s in (0.3, 0.3, 1.0):
        for block in source.read(until_s):
            stream = source.streams[block.stream]
            assert block.values.shape == (len(stream.channels), len(block))
            times_s = stream.times_of(block)
            assert ends_s[block.stream] <= times_s[0] <= times_s[-1] < until_s
            ends_s[block.stream] = times_s[-1] + 1e-9
    assert min(ends_s) > 0.7
