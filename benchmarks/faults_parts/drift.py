"""Clocks that run fast or slow, for three days of simulated time under the real recorder."""

import shutil

import numpy as np

from tests.recording.drifting import DriftingRig, Sender, apart_s, audit, tone_error

from .trial import Trial, require

_DRIFTS = [50e-6, -50e-6, 5e-3, -5e-3, 0.05, -0.05]
_MOST_APART_S, _MOST_TONE_ERROR = 0.05, 0.005
_HOUR_S, _RUN_S, _PRE_TRIGGER_S = 3600, 30, 3
_NAMES = ["card", "steady", "jittery"]


def run(trial: Trial) -> None:
    for drift in _DRIFTS:
        if trial.options.only not in (name := f"{drift * 1e6:+.0f} ppm"):
            continue
        # The first drifts the other way, which takes it furthest from the card.
        seed = trial.random(name).getrandbits(32)
        steady = Sender("steady", -drift, seed=seed)
        jittery = Sender("jittery", drift, batch_s=0.05, jitter_s=0.015, seed=seed)
        library, capture = trial.folder / "runs", {"pre_trigger_s": _PRE_TRIGGER_S}
        with DriftingRig(library, [steady, jittery], drift, capture=capture) as rig:
            with trial.case(f"{name}, on opening"):
                _check(trial, "on_opening", *rig.record(_RUN_S), {})
            # Reads in step with the batches would all come equally long after one.
            with trial.case(f"{name}, a run of four hours"):
                _check(trial, "four_hours", *rig.record(4 * _HOUR_S, every_s=0.993), {})
            rig.wait(68 * _HOUR_S, every_s=29.993)
            rig.wait(10)
            with trial.case(f"{name}, after three days"):
                _check(trial, "after_three_days", *rig.record(_RUN_S), {})
            with trial.case(f"{name}, outages"):
                _check(trial, "with_outages", *_with_outages(rig, steady, jittery))
        shutil.rmtree(library)


def _with_outages(rig, steady, jittery):
    now_s = rig.clock()
    steady.outages_s = [(now_s + 5, now_s + 5.15), (now_s + 12, now_s + 17)]
    jittery.outages_s = [(now_s + 8, now_s + 8.6)]
    steady.stalls_s = jittery.stalls_s = [(now_s + 22, now_s + 24)]
    rig.start(_RUN_S)
    rig.wait(10)
    rig.driver.unplug("Dev1")
    rig.wait(4)
    rig.driver.plug_in("Dev1")
    return *rig.finish(), {"card": 1, "steady": 2, "jittery": 1}


def _check(trial, kind, session, zero_s, outages):
    audits = [audit(session, zero_s, name) for name in _NAMES]
    found = {
        "apart_ms": round(1000 * apart_s(audits), 1),
        "misplaced_ms": round(1000 * max(one.worst_s for one in audits), 1),
        "tone_error_ppm": round(1e6 * max(tone_error(session, name) for name in _NAMES)),
    }
    worst = trial.figures.setdefault(kind, {})
    worst |= {key: max(value, worst.get(key, 0)) for key, value in found.items()}
    for name, one in zip(_NAMES, audits, strict=True):
        require(len(one.missed_s) == outages.get(name, 0), f"{name} lacks {one.missed_s}")
        is_listed = len(one.gaps_s) == len(one.missed_s) and np.allclose(
            one.gaps_s, one.missed_s, rtol=0, atol=_MOST_APART_S
        )
        require(is_listed, f"{name} lacks {one.missed_s}, but its gaps are {one.gaps_s}")
    require(max(found["apart_ms"], found["misplaced_ms"]) <= 1000 * _MOST_APART_S, str(found))
    require(found["tone_error_ppm"] <= 1e6 * _MOST_TONE_ERROR, str(found))
