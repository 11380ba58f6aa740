"""Exporting sessions, one file each. A file appears whole, or not at all."""

import codecs
import filecmp
import itertools
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name

from acquisition.formats import open_recording
from acquisition.formats.export import EVERYTHING, WRITERS, ExportOptions
from acquisition.formats.export.excerpt import Excerpt
from acquisition.formats.importing import Failure
from acquisition.formats.options import NeedsOption
from acquisition.sessions.atomic import drafted
from acquisition.sessions.origins import remember_export
from acquisition.sessions.outputs import HoldsData, check_output
from acquisition.sessions.session import is_session
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Cancelled, Progress

_LEAST_VALUE_BYTES = 2


@dataclass
class Exported:
    files: list[Path] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def export_session(
    session: Path, out: Path, options: ExportOptions = EVERYTHING, progress: Progress = SILENT
) -> Exported:
    """The suffix of `out` gives the format. An earlier export of that name is replaced."""
    writer = _writer(out.suffix, out.name)
    _check_place(out.parent)
    doubt = _check_out(out, session)
    try:
        recording = open_recording(session)
    except NeedsOption as error:  # The options of an export would not answer it.
        raise UserError(_("{problem} Import the file first.").format(problem=error)) from None
    excerpt = Excerpt(recording, options)
    activity = _("Writing {file}").format(file=out.name)
    named = replace(progress, report=lambda share, _activity: progress.report(share, activity))
    with drafted(out) as draft:
        out.parent.mkdir(parents=True, exist_ok=True)
        if excerpt.values * _LEAST_VALUE_BYTES > shutil.disk_usage(out.parent).free:
            text = _("{path} has no room for {count:,} values. Choose a stretch or a lower rate.")
            raise UserError(text.format(path=out.parent, count=excerpt.values))
        resolve_name(writer)(excerpt, draft, named)
        if doubt and not filecmp.cmp(draft, out, shallow=False):
            raise doubt
    remember_export(out, excerpt.description.lineage)
    if restored := recording.metadata.restored:
        excerpt.notes.append(restored)
    if recording.recovered:
        excerpt.notes.append(_("The session was cut short or damaged. What is lost is left empty."))
    if recording.metadata.simulated:
        excerpt.notes.append(_("Simulated data."))
    return Exported([out], notes=excerpt.notes)


def export_sessions(
    sessions: list[Path],
    folder: Path,
    suffix: str,
    options: ExportOptions = EVERYTHING,
    progress: Progress = SILENT,
) -> Exported:
    """Files named after the sessions. None is replaced, and a failure does not stop the rest."""
    _writer(suffix, suffix)
    _check_place(folder)
    exported = Exported()
    for number, session in enumerate(sessions):
        step = progress.part(number / len(sessions), (number + 1) / len(sessions))
        name = session.stem if session.is_file() else session.resolve().name
        names = (f"{name} ({n}){suffix}" if n > 1 else name + suffix for n in itertools.count(1))
        out = next(folder / name for name in names if not (folder / name).exists())
        try:
            one = export_session(session, out, options, step)
        except Cancelled:
            raise
        except Exception as error:
            reason = explain(error)
            message = reason if name in reason else f"{name}: {reason}"
            exported.failures.append(Failure(session, message))
        else:
            exported.files += one.files
            exported.notes += [note for note in one.notes if note not in exported.notes]
    return exported


def _check_out(out: Path, session: Path) -> HoldsData | None:
    """A CSV export that is not remembered looks like raw data, until the same is written again."""
    try:
        check_output(out, [session])
    except HoldsData as doubt:
        start = codecs.BOM_UTF8 + b"time (s)"
        with out.open("rb") as file:
            if file.read(len(start)) != start:
                raise
        return doubt
    return None


def _writer(suffix: str, name: str) -> str:
    if suffix.lower() not in WRITERS:
        text = _('"{name}" names no format that Rigwatch writes. It writes {suffixes} files.')
        raise UserError(text.format(name=name, suffixes=", ".join(WRITERS)))
    return WRITERS[suffix.lower()][1]


def _check_place(folder: Path) -> None:
    if folder.is_file():
        raise UserError(_("{path} is a file, not a folder.").format(path=folder))
    if is_session(folder.resolve()):
        text = _("{path} holds a session's own files. Export to another folder.")
        raise UserError(text.format(path=folder.resolve()))
