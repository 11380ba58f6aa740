"""Derived channels worked out again, once a channel that they use has been corrected."""

from dataclasses import replace

from acquisition.sessions.corrections import corrected
from acquisition.sessions.derived import DerivedChannels
from acquisition.sessions.expressions import channels_in
from acquisition.sessions.metadata import FILE_NAME, Metadata
from acquisition.sessions.streams import Block
from configs.settings import validate
from configs.trial import Derived
from resources.messages import UserError, _


def left_behind(metadata: Metadata) -> list[str]:
    """Those that use a channel whose unit was changed. Their expression may not fit the new one."""
    converted = {fix.channel for fix in metadata.corrections if fix.unit != fix.stored_unit}
    return [derived.name for derived in _dependents(metadata, converted)]


def recalculated(metadata: Metadata) -> list[Derived]:
    following = _dependents(metadata, {fix.channel for fix in metadata.corrections})
    stale = left_behind(metadata)
    return [derived for derived in following if derived.name not in stale]


def _dependents(metadata: Metadata, names: set[str]) -> list[Derived]:
    """A derived channel with a correction of its own goes by that, as a measured one does."""
    found, own = [], {fix.channel for fix in metadata.corrections}
    for table in (metadata.rig or {}).get("derived", []) if names else []:
        derived = validate(Derived, table, FILE_NAME)
        if derived.name not in own and names.intersection(channels_in(derived.expression)):
            found.append(derived)
            names = names | {derived.name}
    return found


class Recalculation:
    """Call it with the blocks of consecutive segments, from `lead_s` before those wanted."""

    def __init__(self, metadata: Metadata, derived: list[Derived]) -> None:
        self._metadata, names = metadata, {channel.name for channel in derived}
        self._inputs, self._results, streams = [], [], []
        for stream in metadata.streams:
            rows = list(enumerate(stream.channels))
            self._inputs.append([row for row, channel in rows if channel.name not in names])
            self._results.append([row for row, channel in rows if channel.name in names])
            kept = tuple(stream.channels[row] for row in self._inputs[-1])
            streams.append(stream.model_copy(update={"channels": kept}))
        hosts = {c.name: index for index, s in enumerate(metadata.streams) for c in s.channels}
        if not names <= hosts.keys():
            raise UserError(_("{file} is damaged.").format(file=FILE_NAME))
        self._derived = DerivedChannels(streams, derived, hosts)
        self.lead_s = self._derived.memory_s
        # A stream that lends its samples to another goes first, and is never the faster one.
        self._order = sorted(
            range(len(streams)), key=lambda i: (bool(self._results[i]), streams[i].rate_hz)
        )

    def __call__(self, blocks: dict[int, Block]) -> dict[int, Block]:
        blocks = dict(blocks)
        for index in filter(blocks.__contains__, self._order):
            block = blocks[index]
            inputs = corrected(self._metadata, index, block.values)[self._inputs[index]]
            extended = self._derived.extend(replace(block, values=inputs)).values
            if self._results[index]:
                values = block.values.copy()
                values[self._results[index]] = extended[len(inputs) :]
                blocks[index] = replace(block, values=values)
        return blocks
