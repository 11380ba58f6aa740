"""The live evidence of a bearing's state."""

import math
from collections.abc import Mapping

import numpy as np

from analysis.engines.bearing.channels import is_speed
from analysis.engines.bearing.evidence import examine
from analysis.engines.bearing.run_facts import bearing_of, from_channel, speed_of
from analysis.methods.spectrum import measured_rate_hz
from configs.units import rpm_per
from gui import wording
from gui.inspect.evidence_view import BearingBox, EvidenceView, SpeedBox
from gui.live.displays.display import Display, Moment, Option, durations
from gui.live.displays.signals import LiveSignal
from resources.messages import UserError, _

_LEAST_SHARE = 0.25  # Of the span, before anything is shown.
_ENOUGH_SAMPLES = 16_384  # A fast stream's history may never hold that share.
_SPEED_READINGS = 64
_TYPED = _("typed, for this run only")


class BearingDisplay(Display):
    interval_s = 0.5

    def __init__(self) -> None:
        self.view = EvidenceView()
        super().__init__(self.view.plot, [_("Channel")], self.view)
        self.bearing, self.speed = BearingBox(), SpeedBox()
        self.speed.setToolTip(_("The shaft's speed, for a rig that does not measure it"))
        self.speed.setSpecialValueText(_("No rpm"))
        self.controls = [self.bearing, self.speed]
        self.view.setProperty("role", "displayBar")
        self._rig_bearing = self._typed_bearing = ""
        self._typed_rpm = 0
        self._tags: Mapping[str, str] = {}
        self.bearing.entered.connect(self._bearing_entered)
        self.speed.valueChanged.connect(self._speed_entered)

    def options(self) -> dict[str, Option]:
        others = [s for s in self._available.values() if s not in self.signals]
        speeds = [s.name for s in others if is_speed(s.name, s.unit)]
        usual = max(speeds, key=lambda name: "shaft" in name.lower(), default="")
        return {
            "span": Option(_("Examine"), durations(0.5, 1, 2, 5), "1"),
            "speed": Option(_("Speed channel"), {"": _("None"), **{n: n for n in speeds}}, usual),
        }

    def option(self, key: str) -> str:
        # An empty choice stands for "none" here, so it must not be mistaken for "not chosen".
        return super().option(key) if key in self.chosen else self.options()[key].usual

    def set_bearing(self, bearing: str) -> None:
        if bearing != self._rig_bearing:
            self._rig_bearing, self._typed_bearing = bearing, ""
            self._fill()

    def turn_to_run(self, tags: Mapping[str, str]) -> None:
        self._tags, self._typed_bearing, self._typed_rpm = tags, "", 0
        self._fill()

    def show_moment(self, moment: Moment) -> None:
        super().show_moment(moment)
        self.speed.setHidden(bool(self.option("speed")))
        if advice := self.plot.advice:  # Figures of an earlier signal must not stay beside it.
            self.view.show_evidence(None)
            self.plot.advice = advice
            self.plot.redraw()
        self.view.dim(bool(self.plot.warning))

    def draw(self) -> str:
        (signal,) = self.signals
        span_s = float(self.option("span"))
        times_s, values = _unbroken(signal, span_s)
        held_s = len(values) / signal.rate_hz
        if held_s < _LEAST_SHARE * span_s and len(values) < _ENOUGH_SAMPLES:
            wanted = wording.duration(_LEAST_SHARE * span_s)
            return _("Waiting for {duration} of signal without a gap.").format(duration=wanted)
        rpm, speed_source = self._speed(times_s)
        bearing, bearing_source = self._bearing()
        rate_hz = measured_rate_hz(times_s, signal.gap_limit_s) or signal.rate_hz
        try:
            evidence = examine(values, rate_hz, signal.unit, rpm, bearing)
        except UserError as error:
            return str(error)
        evidence.speed_source, evidence.bearing_source = speed_source, bearing_source
        shown = wording.duration(float(f"{held_s:.2g}"))
        self.view.show_evidence(evidence, _("last {duration}").format(duration=shown))
        return "" if evidence.usable else evidence.sentence

    def _bearing(self) -> tuple[str, str]:
        if self._typed_bearing:
            return self._typed_bearing, _TYPED
        return bearing_of(self._tags, self._rig_bearing)

    def _speed(self, times_s: np.ndarray) -> tuple[float | np.ndarray | None, str]:
        channel = self.option("speed")
        if self._typed_rpm and not channel:
            return self._typed_rpm, _TYPED
        tagged = speed_of(self._tags, is_measured=bool(channel))
        return (
            (self._speeds(times_s), from_channel(channel)) if channel and not tagged[0] else tagged
        )

    def _fill(self) -> None:
        self.bearing.setEditText(self._bearing()[0])
        tagged_rpm, _source = speed_of(self._tags, is_measured=False)
        self.speed.show_rpm(self._typed_rpm or round(tagged_rpm or 0))
        self.drawn = None

    def _bearing_entered(self) -> None:
        typed = self.bearing.currentText().strip()
        self._typed_bearing = "" if typed == bearing_of(self._tags, self._rig_bearing)[0] else typed
        self._fill()
        self.start_again()

    def _speed_entered(self, rpm: int) -> None:
        self._typed_rpm = rpm
        self._fill()
        self.start_again()

    def _speeds(self, times_s: np.ndarray) -> np.ndarray | None:
        """Evenly over these times. A reading that has gone stale is no speed."""
        speed = self._available[self.option("speed")]
        known_s, values = speed.samples(times_s[0] - speed.patience_s(1.0))
        present = np.isfinite(values)
        if not present.any() or speed.last_seen_s < times_s[-1] - speed.patience_s(1.0):
            return None
        wanted_s = np.linspace(times_s[0], times_s[-1], _SPEED_READINGS)
        return np.interp(wanted_s, known_s[present], values[present]) * (rpm_per(speed.unit) or 1)


def _unbroken(signal: LiveSignal, span_s: float) -> tuple[np.ndarray, np.ndarray]:
    """The newest samples within the span, since any gap."""
    times_s, values = signal.samples(signal.last_seen_s - span_s)
    end = int(np.searchsorted(times_s, signal.last_seen_s, "right"))
    times_s, values = times_s[:end], values[:end]
    after_gap = np.diff(times_s, prepend=math.inf) > signal.gap_limit_s
    after_gap[1:] |= ~np.isfinite(values[:-1])
    first = max(np.flatnonzero(after_gap), default=0)
    return times_s[first:], values[first:]
