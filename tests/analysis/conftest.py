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

    def store(self, values, name="run", levels=(), tags=None, rate_hz=None, channels=None):
        stream = self.stream(channels or self.CHANNELS, rate_hz or self.RATE_HZ)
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


class Shaker(Bench):
    """A made-up 6205. Each bearing rings in its own way, and a defect strikes it in rhythm."""

    RATE_HZ, RPM = 6000, 1800
    CHANNELS = (("vibration", "g"),)
    SECONDS_EACH = 2
    ORDERS = (("inner", 5.415), ("outer", 3.585), ("ball", 4.713))

    def vibration(self, fault, bearing, seed=0, seconds=2.1):
        rng, count = np.random.default_rng([seed, bearing]), round(seconds * self.RATE_HZ)
        turns = np.arange(count) * self.RPM / 60 / self.RATE_HZ + rng.random()
        hits = np.diff(np.floor(turns * dict(self.ORDERS).get(fault, 0)), prepend=0).clip(0, 1)
        steps, pitches = np.arange(40), np.random.default_rng(bearing).uniform(0.5, 2.4, (3, 1))
        ring = np.exp(-steps / 5) * np.sin(pitches * steps).sum(axis=0)
        shaking = np.convolve(14 * hits + rng.normal(size=count), ring)[:count]
        return shaking + 0.3 * rng.normal(size=count)

    def signal(self, levels=Bench.LEVELS, seed=0):
        faults = dict(zip(self.LEVELS, ["normal", "inner", "outer"], strict=True))
        parts = [self.vibration(faults[level], 1, seed, self.SECONDS_EACH) for level in levels]
        return np.concatenate(parts)[None]

    def keep(self, samples, name="run", tags=None, rate_hz=RATE_HZ, unit="g"):
        tags = {"rpm": str(self.RPM), **(tags or {})}
        return self.store(samples[None], name, (), tags, rate_hz, [("vibration", unit)])


@pytest.fixture
def shaker(tmp_path):
    return Shaker(tmp_path / "library")


@pytest.fixture(scope="session")
def new_rig(tmp_path_factory):
    """Makes a "bench" or a "shaker" with an empty library, for fixtures that outlast a test."""
    return lambda kind: {"bench": Bench, "shaker": Shaker}[kind](tmp_path_factory.mktemp(kind))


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
