"""An export of several rates, with its columns moved about, is read rightly or refused."""

import csv
import itertools

import numpy as np
import pytest

from acquisition.formats import open_recording
from acquisition.formats.export.exporting import export_session
from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from resources.messages import UserError

RATES_HZ = {"force": 100, "heat": 10}
VALUES = {name: np.random.default_rng(hz).normal(size=2 * hz) for name, hz in RATES_HZ.items()}
READ = [(0, 1, 2, 3), (3, 2, 1, 0), (2, 3, 0, 1), (1, 0, 3, 2)]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved")
    streams = [
        Stream(name=n, rate_hz=hz, channels=(Channel(name=n),)) for n, hz in RATES_HZ.items()
    ]
    blocks = [Block(number, row[None], 0) for number, row in enumerate(VALUES.values())]
    metadata = Metadata(name="run", origin="generated", streams=streams)
    export_session(store_session(folder, metadata, blocks), folder / "run.csv")
    return list(csv.reader((folder / "run.csv").read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))), ids=str)
def test_each_channel_keeps_its_own_clock(rows, order, tmp_path):
    path = tmp_path / "moved.csv"
    path.write_text("".join(",".join(row[place] for place in order) + "\n" for row in rows))
    if order not in READ:
        with pytest.raises(UserError, match="several columns of times"):
            open_recording(path)
        return
    recording = open_recording(path)
    assert len(recording.metadata.channels) == 2
    for number, stream in enumerate(recording.metadata.streams):
        assert stream.rate_hz == RATES_HZ[stream.channels[0].name]
        np.testing.assert_allclose(
            recording.read(number).values[0], VALUES[stream.channels[0].name]
        )
