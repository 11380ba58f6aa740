"""What a campaign covers: its run lists, its tags' values, and a grid of two of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from acquisition.campaigns.coverage import LABELS, Coverage, coverage
from acquisition.campaigns.plan import Plan, planned_runs
from acquisition.campaigns.run_list import tick_off
from acquisition.sessions.library import Entry
from analysis.classes import for_listing
from configs.trial_schemes import comparable
from gui.reports.document import Block, Table, Text, listing, section
from resources.messages import _

_MOST_VALUES, _MOST_GRIDS = 12, 6
_MOST_COLUMNS, _MOST_GRID_ROWS = 10, 30
_COUNTERS = {"trial", "capture", "keep"}  # They number the runs, and are no condition.


def tag_values(entries: list[Entry]) -> dict[str, Counter[str]]:
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in entries:
        for key, value in (entry.metadata.tags if entry.metadata else {}).items():
            values[key][value] += 1
    return dict(values)


def conditions(entries: list[Entry], target: str | None) -> list[str]:
    """The tags that divide the runs into a few groups. A model's own, and words, come first."""
    values = tag_values(entries)
    keys = [
        key
        for key, counts in values.items()
        if 1 < len(counts) <= _MOST_GRID_ROWS and key.casefold() not in _COUNTERS
    ]
    return sorted(
        keys,
        key=lambda key: (
            key != target,
            len(values[key]) == values[key].total(),
            not any(value[:1].isalpha() for value in values[key]),
        ),
    )


def plan_progress(plan: Plan, entries: list[Entry]) -> list[Block]:
    own = [entry.metadata for entry in campaign_entries(plan, entries) if entry.metadata]
    is_rehearsal = bool(own) and all(data.simulated for data in own)
    listed = tick_off(plan, planned_runs(plan), entries, is_rehearsal)
    owed = [item for item in listed if item.is_owed]
    text = _("{done:,} of {count:,} planned runs are done.")
    if is_rehearsal:
        text = _("{done:,} of {count:,} planned runs have been rehearsed on a simulator.")
    done = sum(item.state == "done" for item in listed)
    table = listing(
        owed,
        [_("No."), _("Still owed"), _("Attempts")],
        lambda item: [str(item.run.number), item.run.title, str(len(item.sessions))],
        "><>",
        most=30,
    )
    blocks = [Text(text.format(done=done, count=len(listed))), *table]
    return section(_("Run list “{name}”").format(name=plan.name), blocks, is_minor=True)


def campaign_entries(plan: Plan, entries: list[Entry]) -> list[Entry]:
    name = comparable(plan.name)
    return [
        entry
        for entry in entries
        if entry.metadata is None or comparable(entry.metadata.tags.get("campaign", "")) == name
    ]


def covered(entries: list[Entry], target: str | None) -> Iterator[Block]:
    values = tag_values(entries)
    yield from listing(
        list(values),
        [_("Tag"), _("Runs"), _("Its values, each with its number of runs")],
        lambda key: [key, f"{values[key].total():,}", _counted(values[key])],
        "<><",
        most=40,
    )
    axes = conditions(entries, target)
    labels = {x.label for entry in entries if entry.metadata for x in entry.metadata.labels}
    if 1 < len(labels) <= _MOST_GRID_ROWS and not any(labels == set(values[key]) for key in axes):
        axes.insert(0, LABELS)
    narrow = [key for key in axes[1:] if len(values[key]) <= _MOST_COLUMNS][:_MOST_GRIDS]
    if not narrow:
        return
    # The fullest grid: a tag that only repeats the other would fill a diagonal, and tell nothing.
    grids = {key: coverage(entries, axes[0], key) for key in narrow}
    across = max(grids, key=lambda key: _filled(grids[key]))
    found, down = grids[across], _("Label") if axes[0] == LABELS else axes[0]
    rows = [
        [name, *(str(found.at(row, column).runs or "–") for column in range(len(found.columns)))]
        for row, name in enumerate(found.rows)
    ]
    note = _(
        "Independent runs. Replays and parts of one recording count once, and runs that were set "
        "aside not at all."
    )
    blocks: list[Block] = [Table([down, *found.columns], rows, "<>"), Text(note, "muted")]
    title = _("{down} by {across}").format(down=down, across=across)
    yield from section(title, blocks, is_minor=True)


def _counted(counts: Counter[str]) -> str:
    if len(counts) > _MOST_VALUES:
        return _("{count:,} different values").format(count=len(counts))
    return ", ".join(f"{value} ({counts[value]:,})" for value in for_listing(counts))


def _filled(grid: Coverage) -> float:
    return len(grid.cells) / (len(grid.rows) * len(grid.columns) or 1)
