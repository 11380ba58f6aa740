"""Faults that `benchmarks/faults.py` has found."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from acquisition.campaigns.plan import load_plan
from acquisition.formats import open_recording
from acquisition.sessions.history import History
from acquisition.sessions.library import edit_session, list_sessions, store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.overview import Overview
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources import plan_sources
from configs.rig import Rig, load_rig
from resources.messages import UserError

RAMP = np.arange(200.0)
STREAM = Stream(name="bench", rate_hz=100, channels=(Channel(name="torque"),))


def stored(library, values=RAMP):
    described = Metadata(name="run", origin="imported", streams=[STREAM], tags={"plot": "7"})
    return store_session(library, described, [Block(0, values[None])])


@pytest.mark.parametrize(
    ("sound", "harmed"),
    [
        ('"rate_hz": 100.0', '"rate_hz": 110.0'),
        ('"start_s": 0.0', '"start_s": NaN'),
        ('"stamped": false', '"stamped": true'),
        ("float64", "float32"),
        ('"duration_s": 2.0', '"duration_s": 1.0'),
        ('"duration_s": 2.0', '"duration_s": Infinity'),
        ('"format_version": 2', '"format_version": 1e999'),
    ],
)
def test_a_description_that_still_parses_cannot_change_the_samples(tmp_path, sound, harmed):
    file = stored(tmp_path) / "session.json"
    assert sound in file.read_text()
    file.write_text(file.read_text().replace(sound, harmed))
    session = Session(file.parent)
    assert (session.metadata.streams, session.metadata.tags) == ([STREAM], {"plot": "7"})
    assert np.array_equal(session.read(0).values[0], RAMP)


def test_the_overview_of_another_run_of_the_same_size_is_not_shown(tmp_path):
    one, other = (stored(tmp_path, np.full(2_200_000, level)) for level in (1.0, 2.0))
    assert list(load_metadata(one).files.values()) == list(load_metadata(other).files.values())
    shutil.copy(other / "overview.cache", one)
    assert Overview(Session(one)).traces[0].extent() == (1, 1)


def test_two_editors_at_once_lose_no_change(tmp_path):
    run = stored(tmp_path)

    def tag(key):
        return History().change([run], lambda _path, data: {"tags": data.tags | {key: "set"}})

    with ThreadPoolExecutor(2) as pool:
        assert not any(edited.problems for edited in pool.map(tag, "abcdefghijkl"))
    assert set(load_metadata(run).tags) == {"plot", *"abcdefghijkl"}


def test_editing_a_session_that_has_vanished_makes_no_folder(tmp_path):
    with pytest.raises(UserError, match="not a Rigwatch session"):
        edit_session(tmp_path / "gone", tags={})
    assert not any(tmp_path.iterdir())


def test_only_what_a_killed_import_left_long_ago_is_removed(tmp_path):
    names = [".0123456789ab.partial", ".ba9876543210.partial", ".a copied run.partial"]
    for name in names:
        (tmp_path / name).mkdir()
        (tmp_path / name / "samples-0001.tdms").touch()
        os.utime(tmp_path / name, (0, 0))
    for name in names[::2]:
        os.utime(tmp_path / name / "samples-0001.tdms", (0, 0))
    assert list_sessions(tmp_path) == []
    assert {path.name for path in tmp_path.iterdir()} == set(names[1:])


@pytest.mark.parametrize("value", ["[" * 3000, "9" * 5000], ids=["brackets", "digits"])
def test_endless_values_are_refused(tmp_path, value):
    (rig := tmp_path / "rig.toml").write_text(f"name = {value}")
    with pytest.raises(UserError, match="far too"):
        load_rig(rig)
    (plan := tmp_path / "a.campaign.json").write_text(json.dumps({"name": 0}).replace("0", value))
    with pytest.raises(UserError, match="damaged"):
        load_plan(plan)


def test_a_time_with_a_huge_number_in_it_spoils_only_its_row(tmp_path):
    rows = (f"2024-03-23\t12:{10**40 if n == 20 else 35}:{n:02}\t{n}\n" for n in range(40))
    (file := tmp_path / "a.csv").write_text("date\ttime\tspeed\n" + "".join(rows))
    assert set(open_recording(file).read(0).values[0]) >= set(range(40)) - {20}


def test_a_rig_with_too_many_sources_is_refused():
    with pytest.raises(UserError, match="at most 64 sources"):
        plan_sources(Rig(name="Large", sources=[{"kind": "rail-sim"}] * 65))
