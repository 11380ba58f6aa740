"""Reading a finished run back from the disk, to say whether it counts."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from acquisition.recording.messages import RunStatus
from acquisition.sessions.library import edit_session
from acquisition.sessions.lock import editing
from acquisition.sessions.metadata import KEEP_TAG
from acquisition.sessions.session import Session, load_metadata
from acquisition.sessions.survey import survey
from resources.messages import _, ngettext
from resources.progress import SILENT, Progress

_SERIOUS_GAP_SHARE = 0.05
_NAMED_CHANNELS = 3
_FLAT_SAMPLES = 20


@dataclass(frozen=True)
class RunCheck:
    folder: Path
    duration_s: float
    is_intact: bool  # Every checksum holds, and every sample that was written is there.
    doubts: list[str]  # Reasons to repeat the run.
    facts: list[str]


def check_run(run: RunStatus, progress: Progress = SILENT) -> RunCheck:
    session = Session(run.folder)
    found, data = survey(session, progress), session.metadata
    on_disk = sum(
        int(place[1]) * len(stream.channels)
        for segment in session.segments
        for stream, place in zip(data.streams, segment.places, strict=True)
    )
    is_intact = not session.recovered and on_disk == run.samples_on_disk
    missing_s: dict[str, float] = defaultdict(float)
    for gap in found.gaps:
        missing_s[gap.channel] += gap.end_s - gap.start_s
    dead = [c.name for c in found.channels if not c.samples]
    holed = [
        n
        for n, s in missing_s.items()
        if s > _SERIOUS_GAP_SHARE * data.duration_s and n not in dead
    ]
    flat = [c.name for c in found.channels if c.samples >= _FLAT_SAMPLES and c.min == c.max]
    doubts = [] if is_intact else [_("The disk does not hold all that was written to it.")]
    for text, names in (
        (_("No data: {names}."), dead),
        (_("Long gaps: {names}."), [f"{name} ({missing_s[name]:.1f} s)" for name in holed]),
        (_("Clipped: {names}."), [f"{name} ({count:,}×)" for name, count in data.clipped.items()]),
        (_("Flat: {names}."), flat),
    ):
        if names:
            more = ", …" if len(names) > _NAMED_CHANNELS else ""
            doubts.append(text.format(names=", ".join(names[:_NAMED_CHANNELS]) + more))
    level_s: dict[str, float] = defaultdict(float)
    for label in data.labels:
        level_s[label.label] += label.end_s - label.start_s
    facts = [", ".join(f"{name} {s:.1f} s" for name, s in level_s.items()) or _("not labelled")]
    if found.gaps:
        count, longest_s = len(found.gaps), max(gap.end_s - gap.start_s for gap in found.gaps)
        text = ngettext(
            "{count} gap of {seconds:.2f} s", "{count:,} gaps, the longest {seconds:.2f} s", count
        )
        facts.append(text.format(count=count, seconds=longest_s))
    else:
        facts.append(_("no gaps"))
    if count := len(data.alarms):
        facts.append(ngettext("{count} alarm", "{count} alarms", count).format(count=count))
    return RunCheck(run.folder, data.duration_s, is_intact, doubts + data.notes, facts)


def set_aside(folder: Path) -> None:
    """Mark a run as one to repeat. It stays in the library, but nothing is learnt from it."""
    with editing(folder):
        edit_session(folder, tags=load_metadata(folder).tags | {KEEP_TAG: "no"})
