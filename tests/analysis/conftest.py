import numpy as np
import pytest

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from analysis import actions


class Bench:
    """A small made-up rig. Load raises its torque and its shaking, and lowers its speed."""

    RATE_HZ = 50
    LEVELS = ("normal", "slight", "severe")
    CHANNELS = (("drum torque", "N·m"), ("drum speed", "rpm"))
    SECONDS_EACH = 10

    def __init__(self, library):
        self.library = library

    def signal(self, levels=LEVELS, seed=0, rate_hz=RATE_HZ):
        rng = np.random.default_rng(seed)
        load = np.repeat([self.LEVELS.index(name) for name in levels], self.SECONDS_EACH * rate_hz)
        noise = rng.normal(0, 3, (2, len(load))) * (1 + load)
        return np.array([100 + 40 * load, 900 - 60 * load]) + noise + rng.normal(0, 2, (2, 1))

    def store(self, values, name="run", levels=(), tags=None, rate_hz=RATE_HZ, channels=CHANNELS):
        stream = self.stream(channels, rate_hz)
        return self.store_streams([stream], [Block(0, values)], name, levels, tags)

    def store_streams(self, streams, blocks, name="run", levels=(), tags=None):
        each_s = self.SECONDS_EACH
        labels = [
            Label(label=level, start_s=k * each_s, end_s=(k + 1) * each_s)
            for k, level in enumerate(levels)
        ]
        metadata = Metadata(
            name=name, origin="generated", streams=streams, labels=labels, tags=tags or {}
        )
        return store_session(self.library, metadata, blocks)

    def stream(self, channels, rate_hz, stamped=False):
        described = tuple(Channel(name=name, unit=unit) for name, unit in channels)
        return Stream(name=channels[0][0], rate_hz=rate_hz, channels=described, stamped=stamped)

    def trials(self, count=4, levels=LEVELS):
        return [
            self.store(self.signal(levels, k), f"trial {k}", levels, {"day": str(k % 2)})
            for k in range(count)
        ]

    def steady_runs(self, each=3):
        return [
            self.store(self.signal([level], 10 * k + n), f"{level} {k}", tags={"state": level})
            for n, level in enumerate(self.LEVELS)
            for k in range(each)
        ]


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "library")


@pytest.fixture(scope="session")
def trials(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("trials")).trials()


@pytest.fixture(scope="session")
def model(trials, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "drum.rigmodel"
    actions.train("temporal-rules", trials, path)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new.rigmodel"
