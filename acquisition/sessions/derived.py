"""Derived channels. Each joins the stream of its fastest input, as one more channel."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from acquisition.sessions.expressions import Expression, channels_in, tags_in
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sessions.tags import tag_value
from configs.settings import suggest
from configs.trial import Derived
from resources.messages import UserError, _

_LATENESS_S = 0.5  # By how much one device's samples may reach us after another's.
_KEPT_S = 3.0


def find_channel(streams: list[Stream], name: str) -> tuple[int, int]:
    """A channel's stream, and its row there."""
    places = {c.name: (i, row) for i, s in enumerate(streams) for row, c in enumerate(s.channels)}
    if name not in places:
        problem = _('There is no channel "{name}".').format(name=name)
        raise UserError(f"{problem} {suggest(name, places)}")
    return places[name]


def tags_read(derived: list[Derived], tags: Mapping[str, str]) -> dict[str, str]:
    """The value of each tag that the formulas name; empty for one that is absent."""
    terms = (term for channel in derived for term in tags_in(channel.expression))
    return {term.name: tag_value(tags, term.name) for term in terms}


@dataclass(frozen=True)
class _Formula:
    name: str
    expression: Expression
    inputs: dict[str, tuple[int, int]]


class DerivedChannels:
    """`hosts` gives each one's stream, where that is settled already."""

    def __init__(
        self, streams: list[Stream], derived: list[Derived], hosts: dict[str, int] | None = None
    ) -> None:
        self.streams = list(streams)
        self._formulas: list[list[_Formula]] = [[] for _stream in streams]
        self._in_order: list[_Formula] = []
        self._lent: dict[tuple[int, int], deque[tuple[np.ndarray, np.ndarray]]] = {}
        self._ends_s = [0.0] * len(streams)
        for channel in derived:
            try:
                self._add(channel, hosts or {})
            except UserError as error:
                raise UserError(f"{channel.name}: {error}") from None

    @property
    def memory_s(self) -> float:
        """No result depends on samples older than this."""
        averaged_s = sum(f.expression.memory_s for own in self._formulas for f in own)
        held_s = sum(self.streams[index].gap_limit_s + _LATENESS_S for index, _row in self._lent)
        return averaged_s + held_s

    @property
    def problems(self) -> dict[str, str]:
        """Why a channel has no values, where a tag is the cause."""
        found: dict[str, str] = {}
        for formula in self._in_order:
            inherited = (found[name] for name in formula.inputs if name in found)
            if problem := formula.expression.problem or next(inherited, ""):
                found[formula.name] = problem
        return found

    def use_tags(self, tags: Mapping[str, str]) -> None:
        for formula in self._in_order:
            formula.expression.use_tags(tags)

    def extend(self, block: Block) -> Block:
        """The block with its stream's derived channels below the measured ones."""
        stream, formulas = self.streams[block.stream], self._formulas[block.stream]
        lent = {row: kept for (index, row), kept in self._lent.items() if index == block.stream}
        if not formulas and not lent:
            return block
        times_s, rows = stream.times_of(block), list(block.values)
        after_gap = times_s[0] - self._ends_s[block.stream] > stream.gap_limit_s
        self._ends_s[block.stream] = times_s[-1]
        for formula in formulas:
            if after_gap:
                formula.expression.restart()
            inputs = {
                name: rows[row].astype(np.float64)
                if index == block.stream
                else self._latest((index, row), times_s)
                for name, (index, row) in formula.inputs.items()
            }
            rows.append(formula.expression(inputs))
        for row, kept in lent.items():
            kept.append((times_s, rows[row]))
            while len(kept) > 1 and kept[1][0][0] < times_s[-1] - _KEPT_S:
                kept.popleft()
        with np.errstate(over="ignore"):
            return replace(block, values=np.array(rows, stream.dtype))

    def _add(self, channel: Derived, hosts: dict[str, int]) -> None:
        inputs = {
            name: find_channel(self.streams, name) for name in channels_in(channel.expression)
        }
        fastest = max(
            (i for i, _row in inputs.values()), key=lambda i: self.streams[i].stated_hz, default=0
        )
        host = hosts.get(channel.name, fastest)
        stream = self.streams[host]
        expression = Expression(channel.expression, stream.stated_hz)
        if not inputs:
            raise UserError(_("The expression names no [channel]."))
        self._in_order.append(_Formula(channel.name, expression, inputs))
        self._formulas[host].append(self._in_order[-1])
        self._lent |= {place: deque() for place in inputs.values() if place[0] != host}
        added = Channel(name=channel.name, unit=channel.unit)
        self.streams[host] = stream.model_copy(update={"channels": (*stream.channels, added)})

    def _latest(self, place: tuple[int, int], times_s: np.ndarray) -> np.ndarray:
        """A slower channel's sample at or before each time; missing if that is not fresh."""
        if not self._lent[place]:
            return np.full(len(times_s), np.nan)
        own_s, values = (np.concatenate(part) for part in zip(*self._lent[place], strict=True))
        index = np.searchsorted(own_s, times_s + 1e-9, "right") - 1
        limit_s = self.streams[place[0]].gap_limit_s + _LATENESS_S * (index == len(own_s) - 1)
        fresh = (index >= 0) & (times_s - own_s[index] <= limit_s)
        return np.where(fresh, values[index].astype(np.float64), np.nan)
