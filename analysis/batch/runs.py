"""A diagnosed campaign as a table of runs, and the groups in which its trends are drawn."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

from acquisition.sessions.metadata import sets_aside
from acquisition.sessions.session import load_metadata
from analysis.classes import for_listing
from analysis.model_store import read_card
from analysis.results import NO_DATA, UNKNOWN, Diagnosis
from analysis.shelf import learnt_by
from resources.messages import UserError, _, sentence
from resources.progress import SILENT, Progress
from resources.vocabulary import label_of

MOST_GROUPS = 120


@dataclass(frozen=True)
class Run:
    """A diagnosis without its windows."""

    session: str  # A path.
    time: datetime | None  # Local, with no zone.
    tags: dict[str, str]
    simulated: bool
    verdict: str
    best: str
    reason: str
    seconds: dict[str, float]  # How long each verdict lasted.
    unchecked: list[str]
    windows: dict[str, int]  # How many were given each verdict.
    labels: dict[str, int]  # The same as they are drawn, with unchecked ones apart.
    singular: int
    novelty: float | None  # The median of its windows'.
    restored: str = ""  # What to say if its description came from the last good copy.

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> Run:
        windows, time, restored = diagnosis.windows, None, ""
        with suppress(UserError, OSError, OverflowError, ValueError):
            data = load_metadata(Path(diagnosis.session))
            restored = data.restored
            time = (data.started_at or data.stored_at).astimezone().replace(tzinfo=None)
        novelties = [w.novelty for w in windows if w.novelty is not None]
        return cls(
            **{
                key: value
                for key, value in diagnosis
                if key not in ("windows", "checksum", "reason")
            },
            reason=f"{sentence(diagnosis.reason)} {restored}" if restored else diagnosis.reason,
            time=time,
            restored=restored,
            windows=dict(Counter(window.verdict for window in windows)),
            labels=dict(Counter(window.label for window in windows)),
            singular=sum(window.singular for window in windows),
            novelty=median(novelties) if novelties else None,
        )

    @property
    def is_set_aside(self) -> bool:
        return sets_aside(self.tags)

    @property
    def label(self) -> str:
        return label_of(self.verdict, self.unchecked)

    @property
    def name(self) -> str:
        return Path(self.session).name

    def share(self, verdict: str) -> float | None:
        total = sum(self.windows.values())
        return self.windows.get(verdict, 0) / total if total else None


@dataclass(frozen=True)
class Group:
    title: str
    runs: list[Run]

    def shares(self) -> dict[str, float]:
        """Of windows, with each run weighing the same. One that has none counts as no-data."""
        shares: dict[str, float] = defaultdict(float)
        for run in self.runs:
            counts = run.labels or {NO_DATA: 1}
            for label, count in counts.items():
                shares[label] += count / sum(counts.values()) / len(self.runs)
        return dict(shares)


def diagnose_runs(model: Path, paths: list[Path], progress: Progress = SILENT) -> list[Run]:
    from analysis.batch.judging import diagnose_each

    return list(map(Run.of, diagnose_each(model, paths, progress=progress)))


def verdicts_of(runs: Sequence[Run], as_drawn: bool = False) -> list[str]:
    names = {
        name for run in runs for name in (run.labels if as_drawn else run.windows) or [NO_DATA]
    }
    last = [name for name in (UNKNOWN, NO_DATA) if name in names]
    return for_listing(names - set(last)) + last


def tags_of(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(tag for run in runs for tag in run.tags))


def grouped(runs: Sequence[Run], tag: str | None) -> list[Group]:
    """By time, or by a tag's value. Where there are very many, neighbours share a group."""
    runs = [run for run in runs if not run.is_set_aside]
    in_time = sorted(runs, key=lambda run: (run.time or datetime.min, run.name))
    if tag is None:
        days = {run.time.date() for run in runs if run.time}
        shape = "%Y-%m-%d %H:%M" if len(days) > 1 else "%H:%M:%S"
        groups = [Group(format(r.time, shape) if r.time else r.name, [r]) for r in in_time]
    else:
        by_value = defaultdict(list)
        for run in in_time:
            by_value[run.tags.get(tag, "").strip() or _("(none)")].append(run)
        groups = [Group(value, by_value[value]) for value in for_listing(by_value)]
    size = max(math.ceil(len(groups) / MOST_GROUPS), 1)
    parts = (groups[first : first + size] for first in range(0, len(groups), size))
    return [
        Group(
            part[0].title + "…" * (len(part) > 1 and tag is not None),
            [run for g in part for run in g.runs],
        )
        for part in parts
    ]


def export_runs(model: Path, runs: Sequence[Run], out: Path, progress: Progress = SILENT) -> Path:
    from acquisition.formats.sheets import write_sheet

    card, verdicts, tags = read_card(model), verdicts_of(runs), tags_of(runs)
    was_learnt = learnt_by(card)
    headers = [
        *(_("Session"), _("Time"), _("Verdict"), _("Nearest class"), _("Windows")),
        *(_("Share {verdict}").format(verdict=verdict) for verdict in verdicts),
        *(_("Seconds {verdict}").format(verdict=verdict) for verdict in verdicts),
        *(_("Singular windows"), _("Novelty")),
        *(_("Tag {name}").format(name=tag) for tag in tags),
        *(_("Trained on"), _("Simulated"), _("Why"), _("Model"), _("Path")),
    ]
    said = {True: _("yes"), False: _("no")}
    rows = (
        [
            *(run.name, run.time and f"{run.time:%Y-%m-%d %H:%M:%S}", run.verdict, run.best),
            *(sum(run.windows.values()), *map(run.share, verdicts)),
            *(run.seconds.get(verdict, 0) for verdict in verdicts),
            *(run.singular, run.novelty),
            *map(run.tags.get, tags),
            said[was_learnt(Path(run.session))],
            *(said[run.simulated], run.reason),
            *(model.name, run.session),
        ]
        for run in runs
    )
    write_sheet(out, headers, rows, progress, len(runs), [model, *(r.session for r in runs)])
    return out
