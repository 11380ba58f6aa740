"""Learning a model's healthy range, and what rest and a dead sensor look like, from its windows."""

import re
from collections.abc import Sequence

import numpy as np

from analysis.channels import name_key
from analysis.healthy_range import LEVEL, SPREAD, HealthyRange, Points
from analysis.operating_points import find_points, find_strays
from analysis.range_results import Bounds, ChannelRange
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from configs.units import size_of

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
_SPEED_NAME = re.compile(r"speed|rpm|转速")
_LOAD_NAME = re.compile(r"torque|power|flow|current|扭矩|转矩|功率|流量|电流")
_LOADS = ("torque", "power", "current", "mass flow", "volume flow")


def fit_range(
    channels: list[ExpectedChannel],
    figures: np.ndarray,
    truths: Sequence[str],
    runs: np.ndarray,
    order: ClassOrder,
    has_waveform: bool = False,
) -> HealthyRange:
    """`runs` numbers each window's run. With `has_waveform`, the first channel is one."""
    names = np.array(truths)
    # Beside a waveform, a speed that reads zero may be a lost tachometer and shows no rest.
    telling = 1 if has_waveform else len(channels)
    others = [ChannelRange(name=channel.name, unit=channel.unit) for channel in channels[telling:]]
    still = HealthyRange(channels=with_rest(channels[:telling], figures[:, :telling]) + others)
    at_rest = still.at_rest(figures)
    resting = [
        n for n in order.classes if at_rest[names == n].sum() > _RESTING_SHARE * (names == n).sum()
    ]
    kept = ~at_rest | np.isin(names, resting)
    is_counter = _counts_up(figures[..., LEVEL], runs)
    figures = figures.copy()
    figures[:, is_counter, LEVEL] = np.nan
    members = {name: own for name in order.classes if (own := kept & (names == name)).any()}
    for own in members.values():
        levels = figures[own, :, LEVEL]
        strays = find_strays(levels, _noise(figures[own], runs[own]))
        figures[own, :, LEVEL] = np.where(strays, np.nan, levels)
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
    return HealthyRange(
        channels=ranges, resting=resting, points={n: p for n, p in points.items() if p}
    )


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
    off = np.where(is_clear, _REST_ALONE * usual, 0.0)
    return [
        [
            _level_bounds(lows[:, row, LEVEL], highs[:, row, LEVEL], chance[row], off[row]),
            _spread_bounds(lows[:, row, SPREAD], highs[:, row, SPREAD]),
        ]
        for row in range(figures.shape[1])
    ]


def _noise(figures: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Of each channel: within a window, or from one to the next."""
    steps = np.abs(np.diff(figures[..., LEVEL], axis=0))[runs[1:] == runs[:-1]]
    return np.nan_to_num(np.fmax(_medians(figures[..., SPREAD]), _medians(steps)))


def _points(figures: np.ndarray, runs: np.ndarray) -> Points | None:
    if len(found := find_points(figures[..., LEVEL], _noise(figures, runs))) < 2:
        return None
    allowed = np.array(
        [
            [level.allowed if level else (np.nan, np.nan) for level, _spread in own]
            for own in (_bounds(figures[rows], runs[rows]) for rows in found)
        ]
    )
    rows = np.flatnonzero(allowed[..., 0].max(axis=0) > allowed[..., 1].min(axis=0))
    return Points(rows=rows.tolist(), allowed=allowed[:, rows].tolist()) if len(rows) > 1 else None


def _level_bounds(lows: np.ndarray, highs: np.ndarray, chance: float, off: float) -> Bounds | None:
    """From each run's extremes. A new run may overshoot as far as any did beyond all the others,
    but not past `off`, where a channel that stands clear of zero reads as an unplugged one does."""
    lows, highs = np.sort(lows[~np.isnan(lows)]), -np.sort(-highs[~np.isnan(highs)])
    if not (runs := len(lows)):
        return None
    low, high = float(lows[0]), float(highs[0])
    margin = (high - low) * (_WIDTH_MARGIN + 1 / runs) + chance
    margin += max(abs(low), abs(high)) * max(_LEVEL_MARGIN / runs, _LEAST_LEVEL_MARGIN)
    least, most = low - margin - np.ptp(lows[:2]), high + margin + np.ptp(highs[:2])
    if 0 < off <= low:
        least = max(least, off)
    if high <= off < 0:
        most = min(most, off)
    return Bounds(seen=(low, high), allowed=(least, most))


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
