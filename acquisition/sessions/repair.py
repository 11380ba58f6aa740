"""Making a session with a damaged description usable again. The damaged bytes are kept."""

from dataclasses import dataclass
from pathlib import Path

from acquisition.sessions import lock
from acquisition.sessions.corrections import describe_correction
from acquisition.sessions.description import save_metadata
from acquisition.sessions.metadata import FILE_NAME, Damaged, Metadata
from acquisition.sessions.session import Session, load_metadata, salvage_metadata
from resources.messages import UserError, _


class WouldLose(UserError):
    """A repair needs the user's consent, as nobody else knows what the session held."""


@dataclass(frozen=True)
class Repaired:
    session: Path
    outcome: str  # "undamaged", "restored" or "salvaged".
    damaged_file: Path | None = None


def repair_session(path: Path, accept_loss: bool = False) -> Repaired:
    """From its last good copy or, with `accept_loss`, from whatever can still be read."""
    if lock.is_held(path):
        raise UserError(_("This session is still being recorded. Stop the run first."))
    try:
        if not load_metadata(path).restored:
            return Repaired(path, "undamaged")
    except Damaged:
        if not accept_loss:
            raise WouldLose(what_is_left(Session(path, to_view=True).metadata)) from None
    with lock.editing(path):
        try:
            metadata, outcome = load_metadata(path), "restored"
        except Damaged:
            metadata, outcome = salvage_metadata(path), "salvaged"
            note = _("{file} was repaired after damage. Labels and corrections may have been lost.")
            metadata.notes.append(note.format(file=FILE_NAME))
        return Repaired(path, outcome, save_metadata(path, metadata))


def what_is_left(metadata: Metadata) -> str:
    text = _(
        "A repair keeps what can still be read. Labels: {labels}. Tags: {tags}. Corrections: "
        "{corrections}. Anything else must be entered again before the session is used."
    )
    return text.format(
        labels=len(metadata.labels),
        tags=len(metadata.tags),
        corrections="; ".join(map(describe_correction, metadata.corrections)) or 0,
    )
