"""A damaged `session.json` is restored, or stops what depends on it. It is never lost."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from acquisition.campaigns.checksums import verify_copy
from acquisition.campaigns.copying import copy_campaign
from acquisition.formats.export.exporting import export_session
from acquisition.sessions.corrections import with_correction
from acquisition.sessions.description import COPY_NAME
from acquisition.sessions.library import edit_session, list_sessions, read_entry, store_session
from acquisition.sessions.metadata import Damaged, Label, Metadata
from acquisition.sessions.repair import WouldLose, repair_session
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.trash import move_to_trash, restore
from benchmarks.faults_parts.holding import held
from cli.app import app

RAMP = np.arange(200.0)
LABELS = [Label(label="slight", start_s=0, end_s=1), Label(label="severe", start_s=1, end_s=2)]
SLIPS = {
    "wrong type": ('"scale": 2.0', '"scale": "2,0"'),
    "true for a number": ('"scale": 2.0', '"scale": true'),
    "decimal comma": ('"scale": 2.0', '"scale": 2,0'),
    "no scale": ('"scale": 2.0,', ""),
    "key": ('"corrections"', '"corections"'),
    "inner key": ('"scale"', '"scael"'),
    "later key": ('"formula_tags"', '"formula_tag"'),
    "channel": ('"channel": "torque"', '"channel": "torqe"'),
    "label": ('"start_s": 1.0', '"start_s": 10.0'),
    "elsewhere": ('"simulated": false', '"simulated": flase'),
}
HARMS = [*SLIPS, "cut", "zeroed", "deleted"]


def stored(library):
    stream = Stream(name="bench", rate_hz=100, channels=(Channel(name="torque", unit="V"),))
    described = Metadata(name="run", origin="imported", streams=[stream], tags={"plot": "7"})
    return store_session(library, described, [Block(0, RAMP[None])])


@pytest.fixture
def run(tmp_path):
    path = stored(tmp_path / "lib")
    fixes = with_correction(load_metadata(path), "torque", 2, 0, "N·m")
    edit_session(path, labels=LABELS, corrections=fixes)
    return path


def harm(run, kind):
    file = run / "session.json"
    text = file.read_bytes()
    if kind == "deleted":
        return file.unlink()
    if kind in SLIPS:
        right, wrong = map(str.encode, SLIPS[kind])
        assert right in text
        file.write_bytes(text.replace(right, wrong))
    else:
        file.write_bytes(text[: len(text) // 2] if kind == "cut" else bytes(len(text)))
    return file.read_bytes()


def is_whole(session):
    is_corrected = np.array_equal(session.read(0).values[0], 2 * RAMP)
    return is_corrected and session.metadata.labels == LABELS


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*")}


@pytest.mark.parametrize("kind", HARMS)
def test_the_last_good_copy_restores_it_and_an_edit_keeps_the_damaged_bytes(run, kind):
    damaged, before = harm(run, kind), contents(run)
    session = Session(run)
    assert is_whole(session)
    assert "last good copy" in session.metadata.notes[0]
    assert contents(run) == before  # So it works on a disk that cannot be written.
    edit_session(run, tags={"plot": "8"})
    session = Session(run)
    assert is_whole(session)
    assert (session.recovered, session.metadata.notes) == (False, [])
    assert contents(run).get("session.json.damaged-1") == damaged


@pytest.mark.parametrize("kind", HARMS)
def test_with_no_copy_it_can_only_be_viewed_until_it_is_repaired(run, kind, tmp_path):
    (run / COPY_NAME).unlink()
    damaged, before = harm(run, kind), contents(run)
    for use in (
        lambda: Session(run),
        lambda: export_session(run, tmp_path / "out.csv"),
        lambda: edit_session(run, tags={}),
    ):
        with pytest.raises(Damaged, match="rigwatch repair"):
            use()
    with pytest.raises(WouldLose):
        repair_session(run)
    assert "rigwatch repair" in read_entry(run).problem
    viewed = Session(run, to_view=True)
    values, unit = viewed.read(0).values[0], viewed.metadata.channels[0].unit
    assert np.array_equal(values, {"V": RAMP, "N·m": 2 * RAMP}[unit])
    assert viewed.damage and contents(run) == before
    assert repair_session(run, accept_loss=True).outcome == "salvaged"
    assert contents(run).get("session.json.damaged-1") == damaged
    assert "may have been lost" in Session(run).metadata.notes[0]


@pytest.mark.parametrize(
    ("kind", "labels", "corrections"),
    [
        ("decimal comma", 2, 0),
        ("key", 2, 1),
        ("label", 1, 1),
        ("elsewhere", 2, 1),
        ("zeroed", 0, 0),
    ],
)
def test_a_repair_loses_only_what_is_damaged(run, kind, labels, corrections):
    (run / COPY_NAME).unlink()
    harm(run, kind)
    repair_session(run, accept_loss=True)
    data = load_metadata(run)
    assert (len(data.labels), len(data.corrections)) == (labels, corrections)
    assert data.tags == {"plot": "7"}


@pytest.mark.parametrize("kind", SLIPS)
def test_a_copy_from_before_another_programs_edit_is_not_trusted(run, kind, tmp_path):
    shutil.copy(stored(tmp_path / "other") / COPY_NAME, run)
    harm(run, kind)
    with pytest.raises(Damaged):
        Session(run)


def test_another_programs_edit_is_followed_said_and_copied(run):
    file = run / "session.json"
    values = json.loads(file.read_bytes()) | {"tags": {"plot": "9"}, "comment": "a script's own"}
    file.write_text(json.dumps(values), encoding="utf-8")
    assert Session(run).metadata.notes == ["session.json was changed by another program: tags."]
    harm(run, "zeroed")
    assert load_metadata(run).tags == {"plot": "9"}


def test_no_byte_changes_a_value_or_a_label_without_a_word(run):
    file, rng = run / "session.json", random.Random(0)
    text = file.read_bytes()
    for at in rng.choices(range(len(text)), k=150):
        file.write_bytes(text[:at] + rng.choice([b"", b"1", b"x", b"\0", b","]) + text[at + 1 :])
        session = Session(run, to_view=True) if b'n": 1,' in file.read_bytes() else None
        assert session is None or is_whole(session) or session.metadata.notes
        file.write_bytes(text)
        assert is_whole(Session(run))


def test_released_sessions_open_untouched_and_get_a_copy_at_their_first_edit(tmp_path):
    library = shutil.copytree(
        Path(__file__).parents[1] / "released/format-1/sessions", tmp_path / "a"
    )
    for entry in list_sessions(library):
        before = contents(entry.path)
        assert not Session(entry.path).recovered
        assert contents(entry.path) == before
        edit_session(entry.path, tags={"plot": "8"})
        harm(entry.path, "cut")
        data = load_metadata(entry.path)
        assert (data.tags, data.labels) == ({"plot": "8"}, entry.metadata.labels)


def test_a_held_description_is_read_from_its_copy_and_a_refused_edit_leaves_no_trace(run):
    before = contents(run)
    with held(run / "session.json", readable=False):
        assert is_whole(Session(run))
    with held(run / "session.json"), pytest.raises(OSError, match="another program holds"):
        edit_session(run, labels=[])
    assert contents(run) == before


def test_the_copy_goes_through_the_trash(run):
    [trashed] = move_to_trash([run]).paths
    harm(trashed, "deleted")
    assert is_whole(Session(restore([trashed]).paths[0]))


def test_a_campaign_copy_gains_the_last_good_copy_and_never_takes_damage(run, tmp_path):
    (run / COPY_NAME).unlink()
    stick = tmp_path / "stick"
    copy_campaign([run.parent], stick)
    edit_session(run, tags={"plot": "8"})
    assert copy_campaign([run.parent], stick).updated == ["run"]
    harm(run, "cut")
    assert "damaged" in copy_campaign([run.parent], stick).problems[0]
    assert verify_copy(stick).files == 3
    harm(stick / "run", "zeroed")
    assert is_whole(Session(stick / "run"))


def test_the_command_line_shows_it_and_repairs_it_only_with_consent(run):
    def call(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--json"])

    harm(run, "cut")
    assert json.loads(call("repair", run.parent).stdout)["sessions"][0]["outcome"] == "restored"
    assert is_whole(Session(run))
    (run / COPY_NAME).unlink()
    harm(run, "wrong type")
    assert "corrections.0.scale" in json.loads(call("info", run).stdout)["notes"][0]
    refused = call("repair", run)
    assert refused.exit_code == 1
    assert "Labels: 2. Tags: 1. Corrections: 0." in refused.stderr
    assert call("repair", run, "--accept-loss").exit_code == 0
    assert load_metadata(run).labels == LABELS
