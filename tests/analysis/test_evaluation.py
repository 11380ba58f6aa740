import numpy as np
import pytest

from acquisition.formats.importing import import_manifest
from acquisition.sessions import lock
from acquisition.sessions.library import edit_session, read_entry
from acquisition.sessions.metadata import Label
from acquisition.sessions.origins import runs_of
from acquisition.sessions.session import Session
from analysis.actions import diagnose, evaluate, train
from analysis.classes import for_listing
from analysis.engines.temporal_rules.engine import RuleEngine
from analysis.engines.temporal_rules.model import RuleModel
from resources.messages import UserError

RULES = "temporal-rules"


def test_windows_are_the_cases_and_stretches_account_for_them(trials):
    result = evaluate(RULES, trials)
    assert [(fold.held_out, fold.cases) for fold in result.folds] == [(t.name, 30) for t in trials]
    assert "window" in result.protocol
    seconds = np.zeros((3, 3))
    for stretch in result.stretches:
        cell = result.classes.index(stretch.truth), result.classes.index(stretch.verdict)
        seconds[cell] += stretch.end_s - stretch.start_s
    assert seconds.tolist() == result.confusion
    assert len(result.stretches) < 30


def test_tagged_sessions_are_one_case_each_in_balanced_groups(bench):
    bench.steady_runs(each=5)
    result = evaluate(RULES, [bench.library], target="state")
    assert result.confusion == (5 * np.eye(3)).tolist()
    assert [fold.cases for fold in result.folds] == [3] * 5
    assert "one session" in result.protocol


@pytest.mark.parametrize("hold_out", [None, "day"])
def test_each_session_is_read_once_and_never_judged_by_a_model_that_saw_it(
    bench, monkeypatch, hold_out
):
    sessions, fitted, judged, reads = bench.trials(10), [], [], []
    runs_of(map(read_entry, sessions))  # Their noise is read once on each computer, and kept.
    fit, judge, blocks = RuleEngine.fit, RuleModel.judge, Session.blocks

    def spy_fit(self, examples, *rest):
        fitted.append({id(example.signal) for example in examples})
        return fit(self, examples, *rest)

    def spy_judge(self, signals, progress):
        judged.append(set(map(id, signals)))
        return judge(self, signals, progress)

    monkeypatch.setattr(RuleEngine, "fit", spy_fit)
    monkeypatch.setattr(RuleModel, "judge", spy_judge)

    def spy_blocks(self, *stretch):
        reads.extend([self.path] * (not stretch))  # A glance for copies of the label names one.
        return blocks(self, *stretch)

    monkeypatch.setattr(Session, "blocks", spy_blocks)
    result = evaluate(RULES, [*sessions, bench.library], hold_out=hold_out)
    assert reads == sessions
    assert len(result.folds) == (2 if hold_out else 5)
    assert sum(map(len, judged)) == len(set().union(*judged)) == 10
    assert not any(seen & tested for seen, tested in zip(fitted, judged, strict=True))


def test_labels_unrelated_to_the_signal_score_no_better_than_chance(bench):
    for k in range(40):
        bench.store(bench.signal(["normal"], k), f"run {k}", tags={"coin": "ab"[k % 2]})
    assert evaluate(RULES, [bench.library], target="coin").accuracy < 0.72


def test_a_score_no_better_than_guessing_says_so(trials):
    assert evaluate(RULES, trials).notes == []
    [note] = evaluate(RULES, trials, settings={"min_lift": 100}).notes
    assert 'hardly better than always answering "normal"' in note


def test_no_data_counts_against_accuracy(bench):
    sessions, values = bench.trials(3), bench.signal(seed=9)
    values[1, 100:300] = np.nan
    result = evaluate(RULES, [*sessions, bench.store(values, levels=bench.LEVELS)])
    assert result.undecided == {"no-data": [4, 0, 0]}
    assert result.accuracy == np.trace(result.confusion) / 120


def test_sessions_that_cannot_teach_are_named_and_left_out(bench, out):
    good, values = bench.trials(3), bench.signal()
    bench.store(values, "bare")
    bench.store(values, "other rig", bench.LEVELS, channels=[("a", "V"), ("b", "V")])
    (bench.library / "broken").mkdir()
    (bench.library / "broken" / "session.json").write_text("{")
    held = lock.hold(bench.store(values, "running", bench.LEVELS))
    try:
        card = train(RULES, [bench.library], out)
    finally:
        lock.release(held)
    assert card.sessions == [str(path) for path in good]
    notes = "\n".join(card.notes)
    for name, why in [
        ("bare", "No interval labels"),
        ("other rig", "These channels are missing"),
        ("running", "Still being recorded"),
    ]:
        assert f"{name}. {why}" in notes
    assert "broken" in notes


def test_wrong_channels_and_units_are_named(model, bench):
    session = bench.store(bench.signal(), channels=[("drum torque", "°C"), ("fan", "rpm")])
    with pytest.raises(UserError, match=r"missing: drum speed.*°C.*N·m.*has: .*fan \(rpm\)"):
        diagnose(model, [session])


def test_a_run_tagged_keep_no_is_left_out(bench):
    sessions = bench.trials(3)
    edit_session(sessions[0], tags={"keep": "no"})
    result = evaluate(RULES, sessions)
    assert [fold.held_out for fold in result.folds] == [path.name for path in sessions[1:]]
    assert "keep=no" in result.notes[0]


def test_pieces_of_one_recording_stay_on_one_side_unless_a_tag_parts_them(bench, tmp_path):
    rows = ["file,rate_hz,start_s,end_s,state,half"]
    for seed, level in enumerate(["normal", "severe"] * 2):
        values = bench.signal([level], seed).T
        np.savetxt(tmp_path / f"{seed}.csv", values, delimiter=",", header="a,b", comments="")
        rows += [f"{seed}.csv,50,{5 * half},{5 * half + 5},{level},{half}" for half in (0, 1)]
    (tmp_path / "manifest.csv").write_text("\n".join(rows), "utf-8")
    import_manifest(tmp_path / "manifest.csv", bench.library)
    assert [fold.cases for fold in evaluate(RULES, [bench.library], "state").folds] == [2] * 4
    assert "may be too high" in evaluate(RULES, [bench.library], "state", "half").notes[0]


def test_exclude_is_no_class(bench):
    sessions = bench.trials(3)
    for path in sessions:
        kept = Session(path).metadata.labels[:2]
        edit_session(path, labels=[*kept, Label(label="exclude", start_s=20, end_s=30)])
    result = evaluate(RULES, sessions)
    assert result.classes == ["normal", "slight"]
    assert sum(fold.cases for fold in result.folds) == 60


def test_one_run_trains_without_a_score(bench, out):
    sessions = bench.trials(1)
    card = train(RULES, sessions, out)
    assert card.evaluation is None
    assert "one session only" in card.notes[-1]
    assert diagnose(out, sessions)[0].verdict == "severe"
    with pytest.raises(UserError, match="at least two runs"):
        evaluate(RULES, sessions)


def test_a_class_in_one_run_counts_as_wrong_and_is_named(bench):
    result = evaluate(RULES, [*bench.trials(2, ["normal", "slight"]), *bench.trials(1)])
    assert result.recall[2] == 0
    assert "one session only: severe" in result.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "no interval labels.*Their tags are: state"),
        ({"target": "stat"}, 'Did you mean "state"'),
        ({"target": "state", "hold_out": "fold"}, 'tag "fold".*Choose from: state'),
        ({"target": "state", "hold_out": "state"}, "both learnt and held out"),
        ({"target": "state", "settings": {"channels": "drum torq"}}, 'mean "drum torque"'),
        ({"target": "state", "settings": {"metod": "paper"}}, 'Did you mean "method"'),
        ({"target": "state", "settings": {"levels": "sever"}}, 'Did you mean "severe"'),
        ({"target": "state", "settings": {"window_s": "60"}}, "shorter window_s"),
        ({"target": "state", "settings": {"span_s": "9000"}}, "at most 1000 s"),
        ({"target": "state", "settings": {"max_rules": "1"}}, "3 classes are too many"),
    ],
)
def test_mistakes_get_plain_messages(bench, out, arguments, message):
    with pytest.raises(UserError, match=message):
        train(RULES, bench.steady_runs(each=1), out, **arguments)
    assert not out.exists()


def test_one_class_or_no_session_is_refused(bench, tmp_path):
    with pytest.raises(UserError, match="no sessions"):
        evaluate(RULES, [tmp_path])
    with pytest.raises(UserError, match='only one class, "normal"'):
        evaluate(RULES, bench.trials(2, ["normal"]))


def test_classes_are_listed_by_severity_then_by_number():
    assert for_listing(["severe", "Normal", "medium", "slight"]) == [
        "Normal",
        "slight",
        "medium",
        "severe",
    ]
    assert for_listing(["100", "20", "3", "nan"]) == ["3", "20", "100", "nan"]
