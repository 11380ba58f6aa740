import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from acquisition.formats.options import ImportOptions
from acquisition.sessions.library import edit_session
from acquisition.sessions.metadata import Correction, Label
from acquisition.sessions.session import Session
from analysis.actions import diagnose, train
from analysis.assessment import cases_to_test
from analysis.model_store import read_card
from analysis.results import Addition, Diagnosis, WindowVerdict
from analysis.review import queue
from analysis.review.additions import ExtendedEngine
from analysis.review.captures import to_show
from analysis.review.store import read_review
from analysis.review.versions import make_version, path_in_use, roll_back
from analysis.shelf import learnt_by, save_copy
from analysis.study import Study
from gui.diagnose.fitting import unlearnt
from resources.messages import UserError
from resources.progress import SILENT, Cancelled, Progress
from tests.analysis.rail import DELAYED, NORMAL, QUICK, WORN, captures, pressure, store


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rail")
    training = captures(folder / "training", seeds=range(8))
    train("open-set", training, folder / "model", "state", {"window_s": 1, **QUICK})
    return folder / "model", training, captures(folder / "worn", [WORN], range(100, 106))


@pytest.fixture
def worn(first):
    return first[2]


@pytest.fixture
def model(first, tmp_path):
    """With four worn plungers waiting."""
    path = shutil.copy(first[0], tmp_path / "rail.rigmodel")
    diagnose(path, first[2][:4])
    return path


def statuses(model):
    return [item.status for item in read_review(model).items]


def said(verdicts, session="run", first_s=0):
    windows = [
        WindowVerdict(
            start_s=k,
            end_s=k + 1,
            verdict="unknown" if word == "u" else NORMAL,
            best=NORMAL,
            singular=word == "s",
            novelty=k,
        )
        for k, word in enumerate(verdicts, first_s)
    ]
    about = {"session": session, "tags": {}, "simulated": True}
    return [Diagnosis(**about, verdict=NORMAL, best=NORMAL, windows=windows)]


def test_diagnosing_queues_each_doubtful_capture_once(model, worn, first):
    queue.reject(model, [2])
    diagnose(model, [*worn[:4], *first[1]])
    items = read_review(model).items
    assert [(i.number, i.session, i.kind) for i in items] == [
        (number, str(path), "unknown") for number, path in enumerate(worn[:4], 1)
    ]
    assert statuses(model) == ["waiting", "rejected", "waiting", "waiting"]


def test_neighbours_join_and_a_long_run_cannot_flood_the_queue(model):
    new = queue.enqueue(model, said(".uuu.ss."))
    assert [(i.kind, i.start_s, i.end_s) for i in new] == [("unknown", 1, 4), ("singular", 5, 7)]
    assert [i.start_s for i in queue.enqueue(model, said("u", first_s=8))] == [8]
    assert queue.enqueue(model, said("........")) == []
    assert [i.start_s for i in read_review(model).items[4:]] == [8]
    flood = queue.enqueue(model, said("u." + "s." * 500, "long"))
    assert (len(flood), flood[0].kind, flood[-1].start_s) == (20, "unknown", 1000)


def test_nothing_joins_unapproved(model):
    queue.reject(model, [1])
    with pytest.raises(UserError, match="2 is unknown"):
        queue.accept(model, [2])
    queue.relabel(model, [2], "normal")
    queue.undo(model, [2])
    with pytest.raises(UserError, match="Nothing new has been approved"):
        make_version(model)


def test_a_new_state_makes_a_version_that_can_be_rolled_back(model, worn):
    stored = {path: path.read_bytes() for path in [model, *worn[0].iterdir()]}
    queue.name_state(model, [1, 2], f" {WORN} ")
    queue.relabel(model, [3], WORN.upper())
    version = make_version(model, test=worn)
    second = path_in_use(model)
    assert second.name == version.file == "rail.v2.rigmodel"
    assert [a.session for a in read_card(second).additions] == list(map(str, worn[:3]))
    assert statuses(model) == statuses(second) == ["learnt"] * 3 + ["waiting"]
    held_out, untouched = version.comparisons
    assert (held_out.before.total, held_out.after.total, held_out.is_worse) == (16, 16, False)
    assert (untouched.before.unknown, untouched.after.right, untouched.after.total) == (3, 3, 3)
    assert diagnose(second, worn[5:])[0].verdict == WORN

    assert roll_back(second).number == 1
    assert (path_in_use(second), statuses(model)) == (model, ["waiting"] * 4)
    with pytest.raises(UserError, match="no earlier version"):
        roll_back(model)
    with pytest.raises(UserError, match="no version 7"):
        roll_back(model, 7)
    assert roll_back(model, 2).classes == [NORMAL, DELAYED, WORN]
    assert stored == {path: path.read_bytes() for path in stored}


def test_later_versions_keep_what_was_learnt_unless_it_is_rejected(model, worn):
    queue.name_state(model, [1, 2], WORN)
    make_version(model)
    queue.reject(model, [1])
    queue.relabel(model, [3], WORN)
    third = make_version(model)
    assert (third.number, third.parent) == (3, 2)
    assert [addition.session for addition in third.learnt] == list(map(str, worn[1:3]))
    assert statuses(model) == ["rejected", "learnt", "learnt", "waiting"]


def test_a_harmful_decision_shows_in_the_scores(model, tmp_path):
    delayed = captures(tmp_path / "new", [DELAYED], range(8, 20))
    diagnoses = [said("u", str(path))[0] for path in delayed]
    queue.name_state(model, [item.number for item in queue.enqueue(model, diagnoses)], "mistake")
    version = make_version(model)
    assert version.comparisons[0].is_worse
    assert "Consider rolling back" in version.notes[0]


def test_mistaken_decisions_change_nothing(model):
    before = read_review(model)
    mistakes = [
        (queue.relabel, [1], "norml", 'Did you mean "normal"'),
        (queue.relabel, [1, 99], NORMAL, "no capture 99"),
        (queue.name_state, [1], "Normal", "already knows"),
        (queue.name_state, [1], "unknown", "cannot name"),
        (queue.name_state, [1], " ", "cannot name"),
    ]
    for decide, numbers, name, cause in mistakes:
        with pytest.raises(UserError, match=cause):
            decide(model, numbers, name)
    assert read_review(model) == before


def test_a_cancelled_or_overtaken_version_leaves_nothing(model):
    queue.name_state(model, [1, 2], WORN)
    with pytest.raises(Cancelled):
        make_version(model, progress=Progress(is_cancelled=lambda: True))
    meddling = Progress(lambda share, _: share == 1 and queue.reject(model, [2]))
    with pytest.raises(UserError, match="changed during training"):
        make_version(model, progress=meddling)
    assert list(model.parent.glob("*.rigmodel")) == [model]


def test_a_capture_in_a_plain_file_can_be_learnt_while_it_or_its_copy_lasts(model, tmp_path):
    np.savetxt(file := tmp_path / "worn.csv", pressure(WORN, 1, 2.0), header="P", comments="")
    diagnose(model, [file], ImportOptions(rate_hz=1000))
    queue.name_state(model, [5], WORN)
    assert make_version(model).learnt[0].end_s == 2
    file.unlink()
    queue.relabel(model, [1], WORN)
    assert len(make_version(model).learnt) == 2
    shutil.rmtree(tmp_path / "rail.review" / "captures")
    queue.relabel(model, [2], WORN)
    with pytest.raises(UserError, match=r"worn\.csv is missing"):
        make_version(model)


def log(file, state, seed):
    np.savetxt(file, pressure(state, seed, 2.0), header="P", comments="")
    return file


def as_format_1(model):
    file = model.with_name("rail.review") / "review.json"
    review = json.loads(file.read_bytes())
    for item in review["items"]:
        del item["checksum"]
    file.write_text(json.dumps(review | {"format_version": 1}), "utf-8")
    shutil.rmtree(file.with_name("captures"), ignore_errors=True)


def test_a_capture_that_the_logger_overwrites_is_shown_and_learnt_as_approved(model, tmp_path):
    file, options = log(tmp_path / "capture.csv", WORN, 1), ImportOptions(rate_hz=1000)
    diagnose(model, [file], options)
    queue.name_state(model, [5], WORN)
    diagnose(model, [log(file, WORN, 2)], options)
    log(file, NORMAL, 3)
    review = read_review(model)
    assert [(i.number, i.status) for i in review.items[4:]] == [(5, "approved"), (6, "waiting")]
    for seed, item in enumerate(review.items[4:], 1):
        shown = Session(to_show(model, review, item)).read(0).values[0]
        assert_array_equal(shown, pressure(WORN, seed, 2.0))
    make_version(model)
    approved = log(tmp_path / "approved.csv", WORN, 1)
    diagnoses = diagnose(path_in_use(model), [approved, file], options)
    assert [diagnosis.verdict for diagnosis in diagnoses] == [WORN, NORMAL]
    assert list(map(learnt_by(read_card(path_in_use(model))), [approved, file])) == [True, False]


def test_an_old_queue_is_learnt_until_its_file_is_written_again(model, tmp_path):
    diagnose(model, [file := log(tmp_path / "capture.csv", WORN, 1)], ImportOptions(rate_hz=1000))
    queue.name_state(model, [1, 5], WORN)
    as_format_1(model)
    assert len(make_version(model).learnt) == 2
    queue.relabel(model, [2], WORN)
    log(file, NORMAL, 3)
    with pytest.raises(UserError, match=r"capture\.csv has been changed"):
        make_version(model)


def test_a_session_that_was_corrected_since_is_neither_approved_nor_learnt(model, tmp_path):
    diagnose(model, [session := store(tmp_path, pressure(WORN, 7))])
    queue.name_state(model, [5], WORN)
    edit_session(session, name="renamed", tags={"day": "2"})
    queue.relabel(model, [5], WORN)
    edit_session(session, corrections=[Correction(channel="rail pressure", scale=2, unit="MPa")])
    for action in (make_version, lambda model: queue.relabel(model, [5], WORN)):
        with pytest.raises(UserError, match="changed or corrected"):
            action(model)


def test_a_new_version_is_not_tested_on_the_captures_that_it_learnt(model, worn):
    queue.name_state(model, [1, 2], WORN)
    make_version(model)
    card = read_card(path_in_use(model))
    assert unlearnt(card, worn) == worn[2:]
    assert [case.path for case in cases_to_test(card, worn)[0]] == worn[2:]


def test_a_run_that_was_set_aside_is_not_queued(model):
    [diagnosis] = said("uu")
    assert not queue.enqueue(model, [diagnosis.model_copy(update={"tags": {"keep": "no"}})])
    assert queue.enqueue(model, [diagnosis])


def test_an_addition_is_held_out_with_its_run_and_overrides_its_label(first, tmp_path):
    cut = [store(tmp_path, pressure(NORMAL, 0, 4.0), NORMAL, source_file="run") for _n in "ab"]
    study = Study("open-set", [cut[0], *first[1]], "state", {"window_s": 1, **QUICK}, None, SILENT)
    additions = [Addition(session=str(path), start_s=1, end_s=2, label=WORN) for path in cut]
    extended = ExtendedEngine(study.engine, study.cases, additions, SILENT)
    examples, order = [case.example for case in study.cases], study.selection.order
    assert extended.fit(examples[1:], order, True, SILENT).classes == [NORMAL, DELAYED]
    learnt = extended.fit(examples, order, True, SILENT).learnt
    assert [*learnt.truths[:4], learnt.truths[-1]] == [0, 2, 0, 0, 2]
    assert examples[0].labels == [Label(label=NORMAL, start_s=0, end_s=4)]


def test_a_new_model_neither_loses_nor_takes_over_versions_and_decisions(model, first):
    def check_refused(*names):
        before = {file: file.read_bytes() for file in model.parent.glob("rail*.rigmodel")}
        for out in map(model.with_name, names):
            with pytest.raises(UserError, match="versions or decided"):
                train("open-set", [], out)  # No sessions: it does not get as far as reading them.
            with pytest.raises(UserError, match="versions or decided"):
                save_copy(first[0], out)
        assert {file: file.read_bytes() for file in model.parent.glob("rail*.rigmodel")} == before

    queue.reject(model, [3])
    check_refused(model.name)
    queue.name_state(model, [1, 2], WORN)
    make_version(model)
    check_refused(model.name, "rail.v2.rigmodel", "rail.v3.rigmodel")
    assert statuses(model) == ["learnt", "learnt", "rejected", "waiting"]
    shutil.rmtree(model.with_name("rail.review"))
    check_refused(model.name)


def test_a_decision_made_during_training_is_kept(model, first):
    def decide(share, _activity):
        if share == 1:
            queue.reject(model, [1])

    with pytest.raises(UserError, match="versions or decided"):
        train("open-set", first[1], model, "state", QUICK, progress=Progress(decide))
    assert model.read_bytes() == first[0].read_bytes()


def test_waiting_captures_pass_only_to_the_same_model_retrained(model, first, tmp_path):
    settings = {"window_s": 1, **QUICK}
    train("open-set", first[1], model, "state", settings)
    assert (path_in_use(model), statuses(model)) == (model, ["waiting"] * 4)
    train("open-set", captures(tmp_path / "other", seeds=range(20, 28)), model, "state", settings)
    review = read_review(model)
    assert (review.items, review.current, len(review.versions), review.last_item) == ([], 1, 1, 4)


@pytest.mark.parametrize("slip", [('"items"', '"itmes"'), ("}", "")])
def test_a_damaged_review_is_kept_and_does_not_stop_a_diagnosis(model, worn, slip):
    file = model.with_name("rail.review") / "review.json"
    file.write_text(damaged := file.read_text().replace(*slip))
    [diagnosis] = diagnose(model, worn[4:5])
    assert diagnosis.verdict == "unknown"
    assert "Nothing was queued" in diagnosis.reason
    assert file.read_text() == damaged
