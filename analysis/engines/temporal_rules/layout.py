"""Choosing the lengths of steps, windows and frames, where the settings leave them open."""

import math

import numpy as np

from acquisition.sessions.metadata import Metadata
from analysis.engines.temporal_rules.frames import MAX_FRAME_STEPS, Framing
from analysis.engines.temporal_rules.settings import RuleSettings
from analysis.engines.temporal_rules.steps import Steps
from analysis.results import ExpectedChannel
from resources.messages import UserError, _

_STEP_S = 0.5  # The paper's 25 samples at 50 Hz.
_PAPER_SPAN_S = 20.0
_MAX_PAPER_SPAN_STEPS = 100
_WINDOW_STEPS = 2
_SPAN_WINDOWS = 8
_MIN_SESSION_STEPS = 16
_MIN_CYCLES = 6


def choose_step_s(
    settings: RuleSettings, channels: list[ExpectedChannel], sessions: list[Metadata]
) -> float:
    """Half a second; less for short captures, and never less than the usual channel's period."""
    if settings.step_s is not None:
        return settings.step_s
    rate_hz = sorted(channel.rate_hz for channel in channels)[len(channels) // 2]
    duration_s = float(np.median([metadata.duration_s for metadata in sessions]))
    step_s = min(_STEP_S, settings.window_s or math.inf)
    if duration_s < _MIN_SESSION_STEPS * step_s:
        step_s = max(math.floor(duration_s * rate_hz / (4 * _MIN_SESSION_STEPS)), 1) / rate_hz
    return max(step_s, 1 / rate_hz)


def choose_framing(
    settings: RuleSettings, step_s: float, signals: list[Steps], tagged: bool
) -> Framing:
    def steps(name: str, automatic: int) -> int:
        if (seconds := getattr(settings, name)) is None:
            return automatic
        if (count := max(round(seconds / step_s), 1)) > MAX_FRAME_STEPS:
            message = _('"{key}" can be at most {seconds:g} s with steps of {step:g} s.')
            raise UserError(message.format(key=name, seconds=MAX_FRAME_STEPS * step_s, step=step_s))
        return count

    cycle = _cycle_steps(settings, signals, tagged)
    window = steps("window_s", cycle or _WINDOW_STEPS)
    usual = window if cycle else min(_SPAN_WINDOWS * window, MAX_FRAME_STEPS)
    if settings.method == "paper":
        usual = min(max(round(_PAPER_SPAN_S / step_s), _SPAN_WINDOWS), _MAX_PAPER_SPAN_STEPS)
    reach = steps("span_s", usual)
    return Framing(
        window=window,
        span=window if cycle else max(reach, window),
        cycles=bool(cycle),
        reach=reach,
        min_gap=steps("min_gap_s", 1),
        max_gap=steps("max_gap_s", 0) or None,
    )


def _cycle_steps(settings: RuleSettings, signals: list[Steps], tagged: bool) -> int | None:
    """The length of a cycle, if the sessions are cycles."""
    lengths = np.sort([len(steps) for steps in signals])
    usual = lengths[len(lengths) // 2]
    alike = lengths[np.abs(lengths - usual) <= 0.05 * usual]
    length = int(alike[0])
    if settings.cycles == "yes":
        if not tagged:
            raise UserError(_("Cycles are judged whole, so name a tag to learn, or set cycles=no."))
        if not 1 <= length <= MAX_FRAME_STEPS:
            message = _("A cycle must last from 1 to {count} steps. Set step_s to suit.")
            raise UserError(message.format(count=MAX_FRAME_STEPS))
        return length
    if (
        settings.cycles == "auto"
        and tagged
        and settings.window_s is None
        and len(alike) >= max(0.8 * len(lengths), _MIN_CYCLES)
        and 2 * _WINDOW_STEPS <= length <= MAX_FRAME_STEPS
        and _share_a_course([s.means[:, :length] for s in signals if len(s) >= length])
    ):
        return length
    return None


def _share_a_course(cycles: list[np.ndarray]) -> bool:
    """Whether one common course explains most of the movement of a good part of the channels."""
    whole = [cycle for cycle in cycles[:: len(cycles) // 200 + 1] if not np.isnan(cycle).any()]
    if len(whole) < _MIN_CYCLES:
        return False
    moves = np.array(whole)
    moves -= moves.mean(axis=2, keepdims=True)
    common, total = (moves.mean(axis=0) ** 2).mean(axis=1), (moves**2).mean(axis=(0, 2))
    return bool((common > 0.5 * total).mean() >= 0.25)
