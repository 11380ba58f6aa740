"""Derived channels worked out again, once a channel or a tag that they use has been corrected."""

from dataclasses import replace

from acquisition.sessions.corrections import corrected
from acquisition.sessions.derived import DerivedChannels, tags_read
from acquisition.sessions.expressions import channels_in, tags_in
from acquisition.sessions.metadata import FILE_NAME, Metadata
from acquisition.sessions.streams import Block
from configs.settings import validate
from configs.trial import Derived
from resources.messages import UserError, _


def left_behind(metadata: Metadata) -> list[str]:
    """Those that use a channel whose unit was changed. Their expression may not fit the new one."""
    converted = {fix.channel for fix in metadata.corrections if fix.unit != fix.stored_unit}
    return [derived.name for derived in _dependents(metadata, converted, [])]


def recalculated(metadata: Metadata) -> list[Derived]:
    names = {fix.channel for fix in metadata.corrections}
    following, stale = _dependents(metadata, names, _retagged(metadata)), left_behind(metadata)
    return [derived for derived in following if derived.name not in stale]


def recalculation_basis(metadata: Metadata) -> str:
    """Text that changes whenever the recalculated values do; empty if there are none."""
    if not (derived := recalculated(metadata)):
        return ""
    return f"{metadata.corrections!r} {tags_read(derived, metadata.tags)!r}"


def tag_problems(metadata: Metadata) -> list[str]:
    """A sentence for each derived channel that does not follow from the run's tags."""
    following, retagged, problems = recalculated(metadata), _retagged(metadata), []
    for derived in _formulas(metadata):
        try:
            for term in tags_in(derived.expression):
                term.number(metadata.tags)
        except UserError as error:
            text = _("{name} has no values. {cause}")
            problems.append(text.format(name=derived.name, cause=error))
            continue
        if derived in retagged and derived not in following:
            text = _("{name} does not follow the run's tags, because of a correction.")
            problems.append(text.format(name=derived.name))
    return problems


def _formulas(metadata: Metadata) -> list[Derived]:
    return [validate(Derived, t, FILE_NAME) for t in (metadata.rig or {}).get("derived", [])]


def _retagged(metadata: Metadata) -> list[Derived]:
    """Those whose stored samples were not all worked out with the tags that the run has now."""
    stored = {channel.name for channel in metadata.channels}
    return [
        derived
        for derived in _formulas(metadata)
        if derived.name in stored
        and not tags_read([derived], metadata.tags).items() <= metadata.formula_tags.items()
    ]


def _dependents(metadata: Metadata, names: set[str], retagged: list[Derived]) -> list[Derived]:
    """A derived channel with a correction of its own goes by that, as a measured one does."""
    found, own = [], {fix.channel for fix in metadata.corrections}
    for derived in _formulas(metadata) if names or retagged else []:
        follows = derived in retagged or names.intersection(channels_in(derived.expression))
        if follows and derived.name not in own:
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
        self._derived.use_tags(metadata.tags)
        self.lead_s = self._derived.memory_s
        # A stream that lends its samples to another goes first, and is never the faster one.
        self._order = sorted(
            range(len(streams)), key=lambda i: (bool(self._results[i]), streams[i].stated_hz)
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
