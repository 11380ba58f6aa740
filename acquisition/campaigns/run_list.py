"""How far a plan has come. It is worked out from the library, and never stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from acquisition.campaigns.plan import Plan, PlannedRun
from acquisition.sessions.library import Entry
from configs.trial_schemes import comparable

State = Literal["owed", "again", "recording", "done"]
_WHOLE_SHARE = 0.95


@dataclass(frozen=True)
class ListedRun:
    run: PlannedRun
    sessions: list[Entry]  # Every attempt.
    least_s: float = 0.0  # A timed capture that was cut short does not count.

    @property
    def kept(self) -> list[Entry]:
        return [entry for entry in self.sessions if _is_kept(entry, self.least_s)]

    @property
    def state(self) -> State:
        if not self.sessions:
            return "owed"
        if any(entry.is_recording for entry in self.sessions):
            return "recording"
        return "done" if self.kept else "again"

    @property
    def is_owed(self) -> bool:
        return self.state in ("owed", "again")


def tick_off(
    plan: Plan, runs: list[PlannedRun], entries: Iterable[Entry], is_rehearsal: bool
) -> list[ListedRun]:
    """A rehearsal counts simulated sessions alone, and a real trial counts none of them."""
    keys, campaign = [key.casefold() for key in plan.telling_tags], comparable(plan.name)

    def identity(tags: dict[str, str]) -> tuple[str, ...]:
        folded = {key.casefold(): value for key, value in tags.items()}
        return tuple(comparable(folded.get(key, "")) for key in keys)

    attempts = defaultdict(list)
    for entry in entries:
        data = entry.metadata
        if (
            data is not None
            and data.simulated == is_rehearsal
            and data.origin != "replayed"
            and comparable(data.tags.get("campaign", "")) == campaign
        ):
            attempts[identity(data.tags)].append(entry)
    share = _WHOLE_SHARE if plan.scheme.level_tag else 0.0
    return [
        ListedRun(run, attempts.get(identity(run.tags), []), share * run.steps[0].seconds)
        for run in runs
    ]


def next_run(listed: list[ListedRun], from_number: int = 1) -> PlannedRun | None:
    """The first run owed from this one on, or else the first that was passed over."""
    owed = [item.run for item in listed if item.is_owed]
    return next((run for run in owed if run.number >= from_number), owed[0] if owed else None)


def series_from(listed: list[ListedRun], first: PlannedRun) -> list[PlannedRun]:
    """The owed runs that can follow `first` with no change to the rig."""
    later = listed[first.number - 1 :]
    return [item.run for item in later if item.is_owed and item.run.setting == first.setting]


def _is_kept(entry: Entry, least_s: float) -> bool:
    data = entry.metadata
    return data is not None and data.closed and data.duration_s > least_s and not data.is_set_aside
