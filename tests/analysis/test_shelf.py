"""The folder of models, and the advice that comes before training."""

import shutil

import pytest

from acquisition.sessions.library import edit_session, list_sessions
from analysis import shelf
from analysis.actions import diagnose, train
from analysis.advice import shortcomings, suitable_channels
from analysis.assessment import assess
from analysis.review.records import Version
from analysis.review.store import editing, read_review
from resources.messages import UserError


@pytest.fixture
def family(model, tmp_path):
    """A model with two versions, and a neighbour whose name begins alike."""
    (folder := tmp_path / "Models").mkdir()
    for name in ("drum", "drum.v2", "drum.old"):
        shutil.copy(model, folder / f"{name}.rigmodel")
    with editing(folder / "drum.rigmodel") as review:
        second = review.in_use.model_dump() | {"number": 2, "file": "drum.v2.rigmodel", "parent": 1}
        review.versions.append(Version(**second))
        review.current = 2
    return folder / "drum.v2.rigmodel"


def listed(folder):
    return [(one.name, one.version, one.in_use) for one in shelf.list_models(folder)]


def test_versions_and_queue_follow_a_rename_and_come_back_from_the_trash(family):
    folder = family.parent
    renamed = shelf.rename_model(family, " 滚筒  [2] ")
    kept = [("滚筒 [2]", 2, True), ("滚筒 [2]", 1, False)]
    assert listed(folder) == [*kept, ("drum.old", 1, True)]
    assert len(shelf.families(folder)) == 2
    trashed = shelf.move_model(renamed, shelf.trash_folder(folder))
    assert (listed(trashed.parent), len(listed(folder))) == (kept, 1)
    shelf.rename_model(folder / "drum.old.rigmodel", "滚筒 [2]")
    restored = shelf.move_model(trashed, folder)
    assert read_review(restored).in_use.file == restored.name == "滚筒 [2] (2).v2.rigmodel"
    assert len(listed(folder)) == 3


@pytest.mark.parametrize("name", ["", "../up", "a:b", "CON", "x.v3", ".hid", "DRUM.old", "n" * 99])
def test_a_bad_name_changes_nothing(family, name):
    before = sorted(family.parent.rglob("*"))
    with pytest.raises(UserError):
        shelf.rename_model(family, name)
    assert sorted(family.parent.rglob("*")) == before


def test_one_file_carries_a_model_and_a_damaged_or_newer_one_is_refused(family, trials, tmp_path):
    copy = shelf.save_copy(family, tmp_path / "drum.v2.rigmodel")
    added = shelf.add_model(copy, laptop := tmp_path / "laptop")
    assert shelf.add_model(copy, laptop) == added
    assert diagnose(added, trials[:1]) == diagnose(family, trials[:1])
    content = copy.read_bytes()
    for spoilt, message in [
        (content[:-99], "damaged"),
        (content.replace(b"drum torque", b"drum torqux"), "damaged"),
        (content.replace(b'"rigwatch_model":"2"', b'"rigwatch_model":"9"'), "newer"),
    ]:
        copy.write_bytes(spoilt)
        with pytest.raises(UserError, match=message):
            shelf.add_model(copy, laptop)
        assert message in shelf.describe(copy).problem
    assert listed(laptop) == [("drum v2", 1, True)]
    with pytest.raises(UserError, match="not a readable model"):
        shelf.save_copy(family, trials[0] / "session.json")


def test_training_sessions_moved_renamed_or_copied_are_not_taken_for_new_ones(bench, out, tmp_path):
    train("temporal-rules", bench.trials(), out)
    new = bench.store(bench.signal(seed=9), "new", bench.LEVELS)
    moved = bench.library.rename(tmp_path / "moved")
    first, second = [path for path in sorted(moved.iterdir()) if path.name != new.name][:2]
    first.rename(moved / "renamed")
    shutil.copytree(second, moved / "a copy")
    assert [one.session for one in assess(out, [moved]).diagnoses] == [str(moved / new.name)]


def test_what_is_lacking_is_said_beforehand(bench):
    runs = bench.steady_runs(2)
    assert shortcomings("temporal-rules", list_sessions(bench.library), "state") == []
    edit_session(runs[-1], tags={})
    lonely, left_out = shortcomings("temporal-rules", list_sessions(bench.library), "state")
    assert "Only one run of: severe" in lonely
    assert "“severe 1” will be left out" in left_out
    assert "only 50 Hz" in shortcomings("open-set", list_sessions(bench.library), "state")[0]
    with pytest.raises(UserError, match="500 Hz or more"):
        shortcomings("bearing", list_sessions(bench.library), "state")


def test_bearings_are_counted_and_channels_suggested(shaker):
    channels = [("oil", "°C"), ("vibration", "g"), ("shaft speed", "rpm")]
    bearings = [("normal", 1), ("normal", 2), ("inner", 3), ("inner", 3)]
    for seed, (fault, bearing) in enumerate(bearings):
        tags = {"fault": fault, "bearing_id": str(bearing)}
        shaker.store(shaker.signal(["normal"], seed).repeat(3, 0), tags=tags, channels=channels)
    entries = list_sessions(shaker.library)
    [note] = shortcomings("bearing", entries, "fault")
    assert "Only one bearing of: inner." in note
    described = [entry.metadata for entry in entries]
    assert suitable_channels("bearing", described) == ["vibration", "shaft speed"]
    assert suitable_channels("open-set", described) == ["vibration"]
    assert len(suitable_channels("temporal-rules", described)) == 3
