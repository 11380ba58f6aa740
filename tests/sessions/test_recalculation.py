import numpy as np
import pytest

from acquisition.sessions.corrections import with_correction
from acquisition.sessions.derived import DerivedChannels
from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.overview import Overview
from acquisition.sessions.overview_file import FILE_NAME
from acquisition.sessions.recalculation import left_behind
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.writer import SessionWriter
from configs.trial import Derived

RATE_HZ, SECONDS = 20_000, 30
CARD = Stream(name="card", rate_hz=RATE_HZ, channels=(Channel(name="torque", unit="N·m"),))
COUNTER = Stream(name="counter", rate_hz=1, stamped=True, channels=(Channel(name="speed"),))
FORMULAS = {
    "power": "[torque] * [speed]",
    "level": "mean([power], 3)",
    "half": "[speed] / 2",
    "twice": "2 * [torque]",
}
TORQUE = np.random.default_rng(0).normal(100, 5, RATE_HZ * SECONDS)
SPEED = 50.0 + np.arange(SECONDS)


@pytest.fixture
def run(tmp_path):
    """As the recorder stores it: a segment each half second."""
    derived = [Derived(name=name, expression=text) for name, text in FORMULAS.items()]
    channels = DerivedChannels([CARD, COUNTER], derived)
    rig = {"derived": [one.model_dump() for one in derived]}
    metadata = Metadata(name="a", origin="recorded", streams=channels.streams, rig=rig)
    writer = SessionWriter(tmp_path, metadata)
    for first in range(0, len(TORQUE), RATE_HZ // 2):
        if first % RATE_HZ == 0:
            second = first // RATE_HZ
            speed = Block(1, SPEED[None, second : second + 1], 0, np.array([float(second)]))
            writer.append(channels.extend(speed))
        writer.append(channels.extend(Block(0, TORQUE[None, first : first + RATE_HZ // 2], first)))
        writer.flush()
    writer.close()
    assert (tmp_path / FILE_NAME).exists()
    return tmp_path


def correct(path, *figures):
    edit_session(path, corrections=with_correction(load_metadata(path), *figures))


def test_derived_channels_follow_a_correction_wherever_reading_begins(run):
    correct(run, "torque", 1.25, -20)
    correct(run, "speed", 2, 0)
    power = (1.25 * TORQUE - 20) * np.repeat(2 * SPEED, RATE_HZ)
    session = Session(run)
    whole = session.read(0).values
    np.testing.assert_allclose(whole[1], power)
    assert whole[2, 10 * RATE_HZ - 1] == pytest.approx(power[7 * RATE_HZ : 10 * RATE_HZ].mean())
    np.testing.assert_allclose(session.read(1).values[1], SPEED)
    part = session.read(0, 11.75, 13).values
    np.testing.assert_allclose(part, whole[:, int(11.75 * RATE_HZ) : 13 * RATE_HZ])
    assert left_behind(session.metadata) == []


def test_the_overview_follows_each_correction_and_its_removal(run):
    for scale, offset in [(1, 30), (-2, 0), (1, 0)]:
        correct(run, "torque", scale, offset)
        power = (scale * TORQUE + offset) * np.repeat(SPEED, RATE_HZ)
        for _opening in ("builds the cache", "reads it"):
            overview = Overview(Session(run))
            for trace in (overview.traces[0], overview.detail(0.1, 0, SECONDS).traces[0]):
                extent = trace.part(slice(None), slice(1, 2)).extent()
                assert extent == pytest.approx((power.min(), power.max()))


def test_a_derived_channel_with_its_own_correction_goes_by_that(run):
    stored = Session(run).read(0).values
    correct(run, "torque", 2, 0)
    correct(run, "power", 3, 0)
    later = np.s_[:, 5 * RATE_HZ :]
    np.testing.assert_allclose(
        Session(run).read(0).values[later], (stored * np.c_[[2, 3, 3, 2]])[later]
    )


def test_a_change_of_unit_leaves_derived_channels_as_stored_and_names_them(run):
    stored = Session(run).read(0).values
    correct(run, "torque", 0.001, 0, "kN·m")
    np.testing.assert_array_equal(Session(run).read(0).values[1:], stored[1:])
    assert left_behind(load_metadata(run)) == ["power", "level", "twice"]
