"""What each channel read in training, so that "healthy" is said on evidence and never by default.

Engines give each window's figures as (windows, channels, 2): a channel's level, and its spread
about that level. Either is NaN where it is not known.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from pydantic import Field

from analysis.channels import listed, name_key
from analysis.operating_points import find_points, lies_between
from analysis.range_results import Bounds, ChannelRange
from analysis.results import NO_DATA, UNKNOWN, ExpectedChannel, WindowVerdict
from configs.class_order import ClassOrder
from configs.settings import Settings
from configs.units import size_of
from resources.messages import _
from resources.vocabulary import shown

LEVEL, SPREAD = 0, 1

_TRIMMED_SHARE, _TRIMMED_FROM = 0.01, 50  # A run of so many windows is not judged by its extremes.
# The margin round what was seen. The fewer the runs, the less they show of how the next may differ.
_WIDTH_MARGIN, _LEVEL_MARGIN, _LEAST_LEVEL_MARGIN = 0.25, 0.1, 0.005
_SPREAD_MARGIN = 3.0  # A factor.
# At rest, as shares of the usual: speeds, the loads beside them, and channels without a speed.
_REST_SPEED, _REST_LOAD, _REST_ALONE = 0.05, 0.5, 0.1
_RESTING_SHARE = 0.3  # Of a class's windows, for it to be a state of rest itself.
# So many times quieter than any training window is a dead sensor. Faults may be a hundred times
# louder than health, so where no class is known to be healthy it takes more.
_DEAD_RATIO, _DEAD_RATIO_OF_FAULTS = 30, 300
_COUNTER_WINDOWS = 10
_NAMED = 3
_SPEED_NAME = re.compile(r"speed|rpm|转速")
_LOAD_NAME = re.compile(r"torque|power|flow|current|扭矩|转矩|功率|流量|电流")
_LOADS = ("torque", "power", "current", "mass flow", "volume flow")


class Points(Settings):
    """One class's operating points."""

    rows: list[int]  # The channels that tell them apart.
    allowed: list[list[tuple[float, float]]] = Field(min_length=2)  # By point, then by those.


class HealthyRange(Settings):
    channels: list[ChannelRange] = Field(min_length=1)
    resting: list[str] = Field(default_factory=list)  # Classes that were trained at rest.
    points: dict[str, Points] = Field(default_factory=dict)  # Of classes that have several.
    is_measured: bool = True  # Not in models of format 1, which kept too little.

    @classmethod
    def fit(
        cls,
        channels: list[ExpectedChannel],
        figures: np.ndarray,
        truths: Sequence[str],
        runs: np.ndarray,
        order: ClassOrder,
        has_waveform: bool = False,
    ) -> HealthyRange:
        """`runs` numbers each window's run. With `has_waveform`, the first channel is one."""
        names = np.array(truths)
        still = cls(channels=with_rest(channels, figures))
        at_rest = still._at_rest(figures)
        resting = [
            n
            for n in order.classes
            if at_rest[names == n].sum() > _RESTING_SHARE * (names == n).sum()
        ]
        kept = ~at_rest | np.isin(names, resting)
        is_counter = _counts_up(figures[..., LEVEL], runs)
        figures = figures.copy()
        figures[:, is_counter, LEVEL] = np.nan
        members = {name: own for name in order.classes if (own := kept & (names == name)).any()}
        bounds = {name: _bounds(figures[own], runs[own]) for name, own in members.items()}
        points = {name: _points(figures[own], runs[own]) for name, own in members.items()}
        ranges = [
            channel.model_copy(
                update={
                    key: {name: own[row][kind] for name, own in bounds.items() if own[row][kind]}
                    for key, kind in [("levels", LEVEL), ("spreads", SPREAD)]
                }
            )
            for row, channel in enumerate(still.channels)
        ]
        if has_waveform:
            ratio = _DEAD_RATIO if order.healthy else _DEAD_RATIO_OF_FAULTS
            quietest = min(own.seen[0] for own in ranges[0].spreads.values())
            ranges[0] = ranges[0].model_copy(update={"dead_below": quietest / ratio})
        return cls(channels=ranges, resting=resting, points={n: p for n, p in points.items() if p})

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
        at_rest, lost = self._at_rest(figures), np.isnan(figures).all(axis=2)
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

    def _at_rest(self, figures: np.ndarray) -> np.ndarray:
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


def with_rest(channels: list[ExpectedChannel], figures: np.ndarray) -> list[ChannelRange]:
    """Rest shows in the speeds, and a stall differs from it by its load. Failing speeds, the loads
    tell; and failing those, whatever stands well clear of zero."""
    known = [column[~np.isnan(column)] for column in figures[..., LEVEL].T]
    usual = np.array([np.quantile(np.abs(own), 0.75) if len(own) else 0 for own in known])
    scatter = np.array([np.ptp(np.quantile(own, [0.25, 0.75])) if len(own) else 0 for own in known])
    names = [name_key(channel.name) for channel in channels]
    speeds, loads = (
        (usual > 0)
        & [
            any(size_of(c.unit, kind) for kind in kinds)
            or bool(not c.unit and pattern.search(name))
            for c, name in zip(channels, names, strict=True)
        ]
        for kinds, pattern in ((["rotation"], _SPEED_NAME), (_LOADS, _LOAD_NAME))
    )
    shares = np.where(speeds, _REST_SPEED, loads * _REST_LOAD)
    moving = speeds
    if not speeds.any():
        noise = np.fmax(scatter, _medians(figures[..., SPREAD]))
        moving = loads if loads.any() else usual > 3 * noise
        shares = moving * _REST_ALONE
    return [
        ChannelRange(
            name=channel.name,
            unit=channel.unit,
            rest_below=float(shares[row] * usual[row]) or None,
            shows_motion=bool(moving[row]),
        )
        for row, channel in enumerate(channels)
    ]


def _bounds(figures: np.ndarray, runs: np.ndarray) -> list[list[Bounds | None]]:
    """Of one class: for each channel, those of its level and of its spread."""
    order = np.argsort(runs, kind="stable")
    figures, starts = figures[order], np.unique(runs[order], return_index=True)[1]
    levels, noise = figures[..., LEVEL], np.nan_to_num(_medians(figures[..., SPREAD]))
    usual = _medians(levels)
    # A sensor that was unplugged for one training run must not teach that zero is healthy.
    is_clear = np.abs(usual) > 10 * _medians(np.abs(levels - usual))
    is_off = is_clear & (np.abs(levels) < _REST_ALONE * np.abs(usual))
    figures[is_off & (np.logical_or.reduceat(is_off, starts).mean(axis=0) < 0.5)] = np.nan
    lows, highs = np.fmin.reduceat(figures, starts), np.fmax.reduceat(figures, starts)
    for run, own in enumerate(np.split(figures, starts[1:])):
        if len(own) >= _TRIMMED_FROM:
            ordered, counts = np.sort(own, axis=0), (~np.isnan(own)).sum(axis=0, keepdims=True)
            cut = np.round(_TRIMMED_SHARE * counts).astype(int)
            lows[run] = np.take_along_axis(ordered, cut, axis=0)[0]
            highs[run] = np.take_along_axis(ordered, counts - 1 - cut, axis=0)[0]
    chance = 3 * noise / np.sqrt(len(figures))  # How far the mean of so few windows may be off.
    return [
        [
            _level_bounds(lows[:, row, LEVEL], highs[:, row, LEVEL], chance[row]),
            _spread_bounds(lows[:, row, SPREAD], highs[:, row, SPREAD]),
        ]
        for row in range(figures.shape[1])
    ]


def _points(figures: np.ndarray, runs: np.ndarray) -> Points | None:
    levels = figures[..., LEVEL]
    steps = np.abs(np.diff(levels, axis=0))[runs[1:] == runs[:-1]]
    noise = np.nan_to_num(np.fmax(_medians(figures[..., SPREAD]), _medians(steps)))
    if len(found := find_points(levels, noise)) < 2:
        return None
    allowed = np.array(
        [
            [level.allowed if level else (np.nan, np.nan) for level, _spread in own]
            for own in (_bounds(figures[rows], runs[rows]) for rows in found)
        ]
    )
    rows = np.flatnonzero(allowed[..., 0].max(axis=0) > allowed[..., 1].min(axis=0))
    return Points(rows=rows.tolist(), allowed=allowed[:, rows].tolist()) if len(rows) > 1 else None


def _level_bounds(lows: np.ndarray, highs: np.ndarray, chance: float) -> Bounds | None:
    """From each run's extremes. A new run may overshoot as far as any did beyond all the others."""
    lows, highs = np.sort(lows[~np.isnan(lows)]), -np.sort(-highs[~np.isnan(highs)])
    if not (runs := len(lows)):
        return None
    low, high = float(lows[0]), float(highs[0])
    margin = (high - low) * (_WIDTH_MARGIN + 1 / runs) + chance
    margin += max(abs(low), abs(high)) * max(_LEVEL_MARGIN / runs, _LEAST_LEVEL_MARGIN)
    return Bounds(
        seen=(low, high),
        allowed=(low - margin - np.ptp(lows[:2]), high + margin + np.ptp(highs[:2])),
    )


def _spread_bounds(lows: np.ndarray, highs: np.ndarray) -> Bounds | None:
    low, high = np.fmin.reduce(lows), np.fmax.reduce(highs)
    if not high > 0:  # A switch that never moved in training is judged by its level.
        return None
    return Bounds(seen=(low, high), allowed=(low / _SPREAD_MARGIN, high * _SPREAD_MARGIN))


def _counts_up(levels: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Hours run and distance driven only ever rise, and so would always be out of range."""
    steps = np.diff(levels, axis=0)[runs[1:] == runs[:-1]]
    return ((steps > 0).sum(axis=0) >= _COUNTER_WINDOWS) & ~(steps < 0).any(axis=0)


def _medians(values: np.ndarray) -> np.ndarray:
    """Of each column's known values; NaN if it has none."""
    known = (column[~np.isnan(column)] for column in values.T)
    return np.array([np.median(own) if len(own) else np.nan for own in known])


def _row(limits: list[float | None]) -> np.ndarray:
    return np.array(limits, float)  # None becomes NaN, with which no comparison holds.


def _no_data(reason: str) -> dict[str, object]:
    blank = {"singular": False, "rule": None, "novelty": None, "position": None}
    return {"verdict": NO_DATA, "best": NO_DATA, "reason": reason, **blank}
