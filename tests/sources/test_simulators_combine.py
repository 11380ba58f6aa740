import numpy as np
import pytest

from acquisition.sources.simulators.combine import CombineSimulator
from acquisition.sources.simulators.simulator import SimulatorSettings
from configs.rig import load_rig

SCHEMES = load_rig("combine-sim").trial_schemes()
both_schemes = pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.tag)


def drive(seed, *steps, scheme=SCHEMES[0]):
    """Each step's samples, by channel."""
    source = CombineSimulator(SimulatorSettings(seed=seed))
    now_s, results = 0, []
    for level, seconds in steps:
        source.set_condition(scheme, level)
        now_s += seconds
        results.append(
            {
                channel.name: row
                for block in source.read(now_s)
                for channel, row in zip(
                    source.streams[block.stream].channels, block.values, strict=True
                )
            }
        )
    return results


def stretches(mask):
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def test_it_is_harvesting_at_time_zero():
    [run] = drive(0, (None, 10))
    assert len(run) == 11
    for values in run.values():
        assert np.nanmedian(values[:5]) == pytest.approx(np.nanmedian(values), rel=0.15)
    assert np.nanmedian(run["cylinder speed"]) == pytest.approx(900, rel=0.03)


@both_schemes
def test_each_level_feeds_at_a_rate_within_its_class(scheme):
    excess_limits = {
        "normal": (-0.1, 0),
        "slight": (0, 0.34),
        "medium": (0.34, 0.68),
        "severe": (0.68, 0.85),
    }
    for step in scheme.steps:
        runs = [drive(seed, (step.level, 6), scheme=scheme)[0] for seed in range(16)]
        speed_kmh = np.mean([run["travel speed"][15:] for run in runs])
        feed_kg_s = speed_kmh / 3.6 * 2.5 * step.conditions["crop_kg_m2"]
        low, high = excess_limits[step.level]
        assert low < feed_kg_s / 6 - 1 < high


def test_load_passes_from_auger_to_cylinder_and_torque_answers_before_speed():
    runs = [drive(seed, ("medium", 8))[0] for seed in range(16)]

    def halfway_s(channel):
        mean = np.nanmedian([run[channel] / np.nanmedian(run[channel]) for run in runs], axis=0)
        before, after = mean[:10].mean(), mean[-100:].mean()
        assert (after > before) == channel.endswith("torque")
        return np.sum((mean - before) / (after - before) < 0.5) / 50

    parts = ["stalk auger", "conveyor", "cylinder"]
    torques_s = np.array([halfway_s(f"{part} torque") for part in parts])
    speeds_s = np.array([halfway_s(f"{part} speed") for part in parts])
    assert np.all(np.diff(torques_s) > 0.3)
    assert np.all(np.diff(speeds_s) > 0)
    assert np.all(speeds_s > torques_s)


@both_schemes
def test_only_a_severe_blockage_stalls_and_not_always_at_the_same_moment(scheme):
    stalls_s = []
    for seed in range(8):
        medium, severe = drive(seed, ("medium", 60), ("severe", 30), scheme=scheme)
        assert np.nanmin(medium["cylinder speed"]) > 750
        assert np.nanmax(severe["cylinder speed"][-200:]) == 0
        assert np.nanmax(severe["cylinder torque"]) > 2 * np.nanmedian(medium["cylinder torque"])
        stalls_s.append(np.argmax(severe["cylinder speed"] == 0) / 50)
    assert min(stalls_s) > 4
    assert np.ptp(stalls_s) > 2


def test_a_stall_lasts_until_a_lighter_level_is_chosen():
    *_, stalled, _restarting, going = drive(
        3, ("severe", 30), ("severe", 20), ("slight", 8), ("slight", 10)
    )
    assert np.nanmax(stalled["cylinder speed"]) == 0
    assert stalled["travel speed"].max() < 0.3
    assert np.nanmin(going["cylinder speed"]) > 800
    assert np.median(going["travel speed"]) == pytest.approx(8, rel=0.05)


@both_schemes
def test_left_alone_it_drives_trial_after_trial(scheme):
    [run] = drive(4, (None, 220), scheme=scheme)
    speed_rpm = run["cylinder speed"]
    stalls = stretches(speed_rpm[~np.isnan(speed_rpm)] == 0)
    assert len(stalls) == 3
    assert np.diff(stalls).max() / 50 < 10
    assert (run["travel speed"].max() > 10) == (scheme.tag == "1")


def test_runs_differ_by_more_than_their_noise():
    torques_nm = [np.nanmean(drive(s, ("normal", 30))[0]["cylinder torque"]) for s in range(10)]
    assert 0.01 < np.std(torques_nm) / np.mean(torques_nm) < 0.05


def test_sensors_spike_and_drop_out_mostly_briefly():
    [run] = drive(5, ("normal", 900))
    lengths = np.concatenate([np.diff(stretches(np.isnan(row))) for row in run.values()])
    assert np.mean(lengths <= 5) > 0.8
    assert lengths.max() >= 40
    speed_rpm = run["blower speed"]
    assert 3 < np.sum(np.abs(speed_rpm / np.nanmedian(speed_rpm) - 1) > 0.025) < 40
