"""Applying temporal rules to sessions that differ from those of the training."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from acquisition.formats.options import ImportOptions
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from acquisition.sessions.streams import Block
from analysis.actions import diagnose, train
from analysis.model_store import load_model, read_card
from resources.messages import UserError
from resources.progress import SILENT
from tests.loaded import LoadedRecording

RULES = "temporal-rules"


def verdicts(model, session, **options):
    return [window.verdict for window in diagnose(model, [session], **options)[0].windows]


def assert_finds_the_levels(said):
    assert len(said) >= 29
    assert (said[3:10], said[13:20], said[23:29]) == (
        ["normal"] * 7,
        ["slight"] * 7,
        ["severe"] * 6,
    )


def in_memory(bench, values):
    stream = bench.stream(bench.CHANNELS, bench.RATE_HZ)
    metadata = Metadata(name="live", origin="generated", streams=[stream])
    return LoadedRecording(Path("live"), metadata, [Block(0, values)])


def test_each_verdict_names_the_rule_that_fired(model, trials):
    rules = read_card(model).rules.rules
    for window in diagnose(model, trials[:1])[0].windows:
        if window.verdict == "normal":
            assert (window.rule, window.reason) == (None, "No rule matched.")
        else:
            rule = rules[window.rule - 1]
            assert (rule.label, rule.text) == (window.verdict, window.reason)


@pytest.mark.parametrize("rate_hz", [1, 7, 75, 2000])
def test_other_rates_are_converted(model, bench, rate_hz):
    session = bench.store(bench.signal(rate_hz=rate_hz), rate_hz=rate_hz)
    assert_finds_the_levels(verdicts(model, session))


def test_mixed_rates_stamps_and_spellings_are_converted(model, bench):
    times_s = np.arange(300) / 10 + np.random.default_rng(0).uniform(0, 0.08, 300)
    streams = [
        bench.stream([("Drum_Speed", "RPM")], 10, stamped=True),
        bench.stream([("spare", "V"), ("drum torque", "Nm")], 200),
    ]
    blocks = [
        Block(0, bench.signal(rate_hz=10)[1:], times_s=times_s),
        Block(1, bench.signal(rate_hz=200)[::-1]),
    ]
    assert_finds_the_levels(verdicts(model, bench.store_streams(streams, blocks)))


def test_a_plain_file_is_diagnosed_at_the_rate_given(model, bench, tmp_path):
    file = tmp_path / "run.csv"
    np.savetxt(file, bench.signal().T, delimiter=",", header="drum torque,drum speed", comments="")
    assert_finds_the_levels(verdicts(model, file, options=ImportOptions(rate_hz=50)))


def test_a_one_channel_model_takes_any_one_channel_session(bench, trials, out):
    train(RULES, trials, out, settings={"channels": "drum torque"})
    session = bench.store(bench.signal()[:1], channels=[("ai0", "")])
    assert_finds_the_levels(verdicts(out, session))


def test_one_bad_session_does_not_stop_a_library(model, bench):
    bench.store(bench.signal(), "a", channels=[("x", ""), ("y", "")])
    bench.store(bench.signal(), "b")
    bad, good = diagnose(model, [bench.library])
    assert (bad.verdict, good.verdict) == ("no-data", "severe")
    assert "missing: drum" in bad.reason


def test_spikes_and_short_gaps_are_cleaned_but_long_gaps_have_no_data(model, bench):
    values = bench.signal(["normal"])
    values[0, 10::40] = 5000
    values[1, 60::35] = values[1, 61::35] = np.nan
    values[1, 250:350] = np.nan
    assert verdicts(model, bench.store(values)) == ["normal"] * 5 + ["no-data"] * 2 + ["normal"] * 3


def test_a_clear_change_is_reported_in_its_first_window(model, bench):
    session = bench.store(bench.signal(["normal", "severe"], seed=9))
    assert verdicts(model, session) == ["normal"] * 10 + ["severe"] * 10


def test_a_stalled_shaft_is_not_a_dead_channel_but_a_dead_rig_is(model, bench):
    values = bench.signal(["severe", "severe"])
    values[1, 250:] = 0
    values[0, 750:] = 0
    assert verdicts(model, bench.store(values)) == ["severe"] * 15 + ["no-data"] * 5


def test_a_channel_that_was_steady_in_training_may_be_steady(bench, out):
    channels = [*bench.CHANNELS, ("set point", "rpm")]
    for seed in range(3):
        values = np.vstack([bench.signal(seed=seed), np.full(1500, 900.0)])
        session = bench.store(values, levels=bench.LEVELS, channels=channels)
    train(RULES, [bench.library], out)
    assert_finds_the_levels(verdicts(out, session))


def test_one_stuck_training_run_does_not_excuse_a_stuck_sensor(bench, out):
    values = bench.signal(seed=9)
    values[0] = 100.0
    stuck = bench.store(values, levels=bench.LEVELS)
    train(RULES, [*bench.trials(3), stuck], out)
    assert set(verdicts(out, stuck)) == {"no-data"}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_verdict_needs_only_the_past_and_the_stated_look_ahead(bench, trials, out, method):
    train(RULES, trials[:2], out, settings={"method": method})
    fitted, rng = load_model(out)[1], np.random.default_rng(0)
    ahead = fitted.cleaning.look_ahead_samples
    assert ahead == 12
    values = bench.signal(seed=5)
    values[rng.random(values.shape) < 0.1] *= 3
    for second in range(1, 30):
        values[second % 2, 50 * second - 1 : 50 * second + second % 6] = np.nan
    whole = fitted.read(in_memory(bench, values), SILENT)
    [later] = fitted.judge([whole], SILENT)
    for second in range(1, 30):
        so_far = fitted.read(in_memory(bench, values[:, : 50 * second + ahead]), SILENT)
        np.testing.assert_array_equal(so_far.means, whole.means[:, : 2 * second])
        assert fitted.judge([so_far], SILENT)[0].windows == later.windows[:second]


class Generated(Recording):
    """A fast recording that exists only a block at a time."""

    def __init__(self, bench, seconds):
        channels = [*bench.CHANNELS, *((f"spare {k}", "V") for k in range(30))]
        self.metadata = Metadata(
            name="fast",
            origin="generated",
            streams=[bench.stream(channels, 51_200)],
            duration_s=seconds,
        )
        self._values = np.random.default_rng(0).normal(100, 3, (32, 25_600))
        self._values[1] += 800

    def blocks(self, *_limits):
        for half_second in range(int(2 * self.metadata.duration_s)):
            yield Block(0, self._values, half_second * 25_600)


def test_a_fast_session_is_read_in_bounded_memory(model, bench):
    fitted, recording = load_model(model)[1], Generated(bench, 120)  # 1.6 GB of samples.
    tracemalloc.start()
    steps = fitted.read(recording, SILENT)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 20e6
    assert [w.verdict for w in fitted.judge([steps], SILENT)[0].windows] == ["normal"] * 120


def test_a_session_too_long_to_hold_is_refused_before_it_is_read(model, bench):
    with pytest.raises(UserError, match=r"too long.*limit is 5000 minutes"):
        load_model(model)[1].read(Generated(bench, 30 * 86_400), SILENT)
