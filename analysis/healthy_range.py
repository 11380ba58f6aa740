"""Holding verdicts to what each channel read in training, so that "healthy" is never a default.

Engines give each window's figures as (windows, channels, 2): a channel's level, and its spread
about that level. Either is NaN where it is not known.
"""

from functools import cached_property

import numpy as np
from pydantic import Field

from analysis.channels import listed
from analysis.operating_points import lies_between
from analysis.range_results import ChannelRange
from analysis.results import NO_DATA, UNKNOWN, WindowVerdict
from configs.class_order import ClassOrder
from configs.settings import Settings
from resources.messages import _
from resources.vocabulary import shown

LEVEL, SPREAD = 0, 1

_NAMED = 3


class Points(Settings):
    """One class's operating points."""

    rows: list[int]  # The channels that tell them apart.
    allowed: list[list[tuple[float, float]]] = Field(min_length=2)  # By point, then by those.


class HealthyRange(Settings):
    channels: list[ChannelRange] = Field(min_length=1)
    resting: list[str] = Field(default_factory=list)  # Classes that were trained at rest.
    points: dict[str, Points] = Field(default_factory=dict)  # Of classes that have several.
    is_measured: bool = True  # Not in models of format 1, which kept too little.

    def applied(
        self,
        windows: list[WindowVerdict],
        figures: np.ndarray,
        order: ClassOrder,
        says_unknown: bool = True,
        *,
        unmatched: np.ndarray | None = None,
        frozen: np.ndarray | None = None,
    ) -> list[WindowVerdict]:
        """The windows as the operator is told of them. A fault stands, unless no rule matched.

        A `frozen` channel is lost, but its level still counts: it may be stuck at its limit.
        """
        at_rest, lost = self.at_rest(figures), np.isnan(figures).all(axis=2)
        if frozen is not None:
            lost, figures = lost | frozen, figures.copy()
            figures[frozen, SPREAD] = np.nan
        dead = figures[..., SPREAD] < _row([c.dead_below for c in self.channels])
        outside = {name: says_unknown & self._are_outside(figures, name) for name in order.classes}
        calm = list(filter(order.may_be_healthy, order.classes))
        unhealthy = np.all([outside[name] for name in calm], axis=0)
        told = []
        for row, window in enumerate(windows):
            name, own = window.verdict, figures[row]
            changes: dict[str, object] = {"out_of_range": True} if unhealthy[row] else {}
            nearest = window.best if window.best in outside else calm[0]
            if dead[row].any():
                changes = _no_data(self._dead(own, int(dead[row].argmax())))
            elif at_rest[row] and name not in self.resting:
                changes = _no_data(self._rest(own))
            elif name not in outside:
                if outside[nearest][row]:
                    changes["reason"] = f"{window.reason} {self._outside(own, nearest)}"
            elif name in calm or (unmatched is not None and unmatched[row]):
                if outside[name][row]:
                    changes |= {"verdict": UNKNOWN, "singular": False, "rule": None}
                    changes["reason"] = self._outside(own, name)
                elif lost[row].any() or not self.is_measured:
                    changes |= self._unchecked(window, lost[row])
            told.append(window.model_copy(update=changes) if changes else window)
        return told

    def check(self, channels: int) -> None:
        if len(self.channels) != channels or any(
            not set(own.rows) <= set(range(channels))
            or set(map(len, own.allowed)) != {len(own.rows)}
            for own in self.points.values()
        ):
            raise ValueError("the healthy range does not fit the model")

    @cached_property
    def _allowed(self) -> dict[str, np.ndarray]:
        """For each class, the least and the most, as (2, channels, 2)."""
        names = {name for channel in self.channels for name in (*channel.levels, *channel.spreads)}
        endless = (-np.inf, np.inf)
        return {
            name: np.array(
                [
                    [own[name].allowed if name in own else endless for own in (c.levels, c.spreads)]
                    for c in self.channels
                ]
            ).transpose(2, 0, 1)
            for name in names
        }

    def at_rest(self, figures: np.ndarray) -> np.ndarray:
        sizes, below = np.abs(figures[..., LEVEL]), _row([c.rest_below for c in self.channels])
        shows_motion = np.array([channel.shows_motion for channel in self.channels])
        return ((sizes < below) & shows_motion).any(axis=1) & ~(sizes >= below).any(axis=1)

    def _rest(self, figures: np.ndarray) -> str:
        levels = zip(self.channels, figures[:, LEVEL], strict=True)
        names = [
            channel.name for channel, level in levels if channel.shows_motion and level == level
        ]
        text = _("The machine is at rest, or its sensors are off. These read about zero: {names}.")
        return text.format(names=listed(names, _NAMED))

    def _dead(self, figures: np.ndarray, row: int) -> str:
        text = _(
            '"{name}" holds only {value} of noise, far less than any training run. The sensor is '
            "unplugged, its unit is wrong, or the machine is at rest."
        )
        channel = self.channels[row]
        return text.format(name=channel.name, value=channel.quantity(figures[row, SPREAD]))

    def _are_outside(self, figures: np.ndarray, name: str) -> np.ndarray:
        """For each window."""
        outside = self._is_outside(figures, name).any(axis=(1, 2))
        if own := self.points.get(name):
            outside |= ~lies_between(figures[:, own.rows, LEVEL], np.array(own.allowed))
        return outside

    def _is_outside(self, figures: np.ndarray, name: str) -> np.ndarray:
        low, high = self._allowed.get(name, (-np.inf, np.inf))
        return (figures < low) | (figures > high)

    def _outside(self, figures: np.ndarray, name: str) -> str:
        """The channels that lie furthest out, measured in their own range."""
        found: dict[int, tuple[int, float, str]] = {}
        for row, kind in zip(*np.nonzero(self._is_outside(figures, name)), strict=True):
            channel, value = self.channels[row], figures[row, kind]
            bounds = (channel.levels, channel.spreads)[kind][name]
            low, high = bounds.seen
            text = _('"{channel}" is {value}, {excess} above its range for "{name}" ({range}).')
            if kind == SPREAD:
                text = _('"{channel}" varies by {value}, outside its range for "{name}" ({range}).')
            elif value < low:
                text = _('"{channel}" is {value}, {excess} below its range for "{name}" ({range}).')
            excess = max(value - high, low - value)
            text = text.format(
                channel=channel.name,
                value=channel.quantity(value),
                excess=channel.quantity(excess),
                name=shown(name),
                range=channel.span(bounds.seen),
            )
            width = bounds.allowed[1] - bounds.allowed[0]
            found.setdefault(row, (kind, -excess / width if width else -np.inf, text))
        if not found:
            own = ((self.channels[row], figures[row, LEVEL]) for row in self.points[name].rows)
            readings = [f"{c.name} {c.quantity(level)}" for c, level in own if not np.isnan(level)]
            text = _('"{name}" never had these together, though each is in its range: {readings}.')
            return text.format(name=shown(name), readings=listed(readings, _NAMED + 1))
        texts = [text for _kind, _distance, text in sorted(found.values())]
        if more := max(len(texts) - _NAMED, 0):
            texts[_NAMED:] = [_("Other channels out of range: {count}.").format(count=more)]
        return " ".join(texts)

    def _unchecked(self, window: WindowVerdict, lost: np.ndarray) -> dict[str, object]:
        names = [
            c.name
            for c, gone in zip(self.channels, lost, strict=True)
            if gone or not self.is_measured
        ]
        text = _("Not checked, for want of a signal: {names}.").format(names=listed(names, _NAMED))
        if not self.is_measured:
            text = _("This model does not know its healthy range. Train it again.")
        return {"unchecked": names, "reason": f"{window.reason} {text}".strip()}


def _row(limits: list[float | None]) -> np.ndarray:
    return np.array(limits, float)  # None becomes NaN, with which no comparison holds.


def _no_data(reason: str) -> dict[str, object]:
    blank = {"singular": False, "rule": None, "novelty": None, "position": None}
    return {"verdict": NO_DATA, "best": NO_DATA, "reason": reason, **blank}
