"""Reading a campaign's runs one at a time, and keeping only a few figures of each."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from acquisition.sessions.checksum import session_sha256
from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import Session
from acquisition.sessions.survey import ChannelSummary, survey
from analysis.batch.judging import diagnose_each
from gui.reports.live import Tally, tally
from resources.messages import UserError, _, explain
from resources.progress import Progress

_ZONE = datetime.now().astimezone().tzinfo


@dataclass
class Run:
    number: int
    path: Path
    metadata: Metadata
    sha256: str
    is_damaged: bool
    channels: dict[tuple[str, str], ChannelSummary]  # By name and unit.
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
    _pool_lone_channels(runs)
    return runs, left_out


def judge_runs(model: Path, runs: list[Run], progress: Progress) -> None:
    diagnoses = diagnose_each(model, [run.path for run in runs], progress=progress, review=False)
    for run, diagnosis in zip(runs, diagnoses, strict=True):
        run.verdict, run.reason = diagnosis.verdict, diagnosis.reason
        run.windows.update(window.verdict for window in diagnosis.windows)


def _pool_lone_channels(runs: list[Run]) -> None:
    """Files of one channel often name it after themselves, yet hold the same quantity."""
    keys = {key for run in runs for key in run.channels}
    if len(keys) == len(runs) > 1 and all(len(run.channels) == 1 for run in runs):
        for run in runs:
            run.channels = {(_("Each run's one channel"), c.unit): c for c in run.channels.values()}


def _place(entry: Entry) -> tuple[float, str]:
    """When a file was imported says nothing of when it was measured, but its name may."""
    time = entry.metadata.started_at if entry.metadata else None
    # Not `timestamp` alone, which Windows refuses for a local time before 1970.
    seconds = time.replace(tzinfo=time.tzinfo or _ZONE).timestamp() if time else math.inf
    return seconds, re.sub(r"\d+", lambda digits: digits[0].zfill(20), entry.path.name.casefold())
