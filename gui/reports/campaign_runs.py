"""Reading a campaign's runs one at a time, and keeping only a few figures of each."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from acquisition.sessions.checksum import session_sha256
from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.survey import ChannelSummary, survey
from analysis.batch.judging import diagnose_each
from analysis.channels import name_key
from configs.units import Conversion, conversion, motion_of
from gui.reports.live import Tally, tally
from resources.messages import UserError, _, explain
from resources.progress import Progress
from resources.vocabulary import label_of

_ZONE = datetime.now().astimezone().tzinfo

type _Key = tuple[str, str]  # A channel's name and unit.


@dataclass
class Run:
    number: int
    path: Path
    metadata: Metadata
    sha256: str
    is_damaged: bool
    channels: dict[_Key, ChannelSummary]
    live: Tally
    verdict: str = ""
    reason: str = ""
    windows: Counter[str] = field(default_factory=Counter)  # How many were given each verdict.


def read_runs(entries: list[Entry], progress: Progress) -> tuple[list[Run], list[tuple[str, str]]]:
    """The runs in order, and the name and the problem of each that was left out."""
    runs: list[Run] = []
    left_out = []
    for index, entry in enumerate(sorted(entries, key=_place)):
        part = progress.part(index / len(entries), (index + 1) / len(entries))
        if entry.metadata is None or entry.is_recording:
            left_out.append((entry.path.name, entry.problem or _("It is still being recorded.")))
            continue
        try:
            checksum = session_sha256(entry.path, part.part(0, 0.4))
            session = Session(entry.path)
            found, live = survey(session, part.part(0.4, 1)), tally(entry.path)
        except (UserError, OSError) as error:
            left_out.append((entry.path.name, explain(error)))
            continue
        data = entry.metadata.model_copy(update={"gaps": found.gaps})
        channels = {(channel.name, channel.unit): channel for channel in found.channels}
        runs.append(
            Run(len(runs) + 1, entry.path, data, checksum, session.recovered, channels, live)
        )
    _pool_channels(runs)
    return runs, left_out


def judge_runs(model: Path, runs: list[Run], progress: Progress) -> None:
    diagnoses = diagnose_each(model, [run.path for run in runs], progress=progress, review=False)
    for run, diagnosis in zip(runs, diagnoses, strict=True):
        run.verdict, run.reason = label_of(diagnosis.verdict, diagnosis.unchecked), diagnosis.reason
        run.windows.update(window.label for window in diagnosis.windows)


def _pool_channels(runs: list[Run]) -> None:
    """Give the channels of one trend one name and unit, which are those of most runs."""
    counts = Counter(key for run in runs for key in run.channels)
    # Files of one channel often name it after themselves, yet hold the same quantity.
    named = {name_key(key[0]) for run in runs if len(run.channels) > 1 for key in run.channels}
    pools: dict[str, list[list[_Key]]] = defaultdict(list)
    for key in sorted(counts, key=lambda key: (not key[1], -counts[key])):
        own = pools[name_key(key[0]) if name_key(key[0]) in named else ""]
        if pool := next((pool for pool in own if _belongs(key, pool)), None):
            pool.append(key)
        else:
            own.append([key])
    titles: dict[_Key, _Key] = {}
    for pool in (pool for own in pools.values() for pool in own):
        has_one_name = len({name_key(name) for name, _unit in pool}) == 1
        name = pool[0][0] if has_one_name else _("Each run's one channel")
        titles |= dict.fromkeys(pool, (name, pool[0][1]))
    for run in runs:
        if len({titles[key] for key in run.channels}) == len(run.channels):
            run.channels = {titles[k]: _in_unit(c, titles[k][1]) for k, c in run.channels.items()}


def _belongs(key: _Key, pool: list[_Key]) -> bool:
    name, unit = key
    if not unit and pool[0][1]:  # Only its name can tell what it measures.
        return any(name_key(name) == name_key(other) for other, _unit in pool)
    # "g" converts to both kg and m/s², and is taken for the latter.
    is_alike = bool(motion_of(unit)) == bool(motion_of(pool[0][1]))
    return is_alike and conversion(unit, pool[0][1]) is not None


def _in_unit(channel: ChannelSummary, unit: str) -> ChannelSummary:
    scale, offset = conversion(channel.unit, unit) or Conversion()
    low, mean, high = (
        None if value is None else value * scale + offset
        for value in (channel.min, channel.mean, channel.max)
    )
    return replace(channel, unit=unit, min=low, mean=mean, max=high)


def _place(entry: Entry) -> tuple[float, str]:
    """When a file was imported says nothing of when it was measured, but its name may."""
    time = entry.metadata.started_at if entry.metadata else None
    # Not `timestamp` alone, which Windows refuses for a local time before 1970.
    seconds = time.replace(tzinfo=time.tzinfo or _ZONE).timestamp() if time else math.inf
    return seconds, re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.path.name.casefold())
