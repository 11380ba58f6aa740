"""Playing a session or an importable file as if it were happening now."""

from collections import deque
from pathlib import Path

from pydantic import Field

from acquisition.formats import FORMATS, open_recording
from acquisition.formats.options import ImportOptions
from acquisition.sessions.origins import first_stored, lineage_of
from acquisition.sessions.streams import Block
from acquisition.sources.source import Source
from configs.rig import Rig, load_rig, shipped_rigs
from resources.messages import UserError, _

MAX_SPEED = 1000


class ReplaySettings(ImportOptions):
    file: Path = Field(title=_("Session or file"))
    speed: float = Field(1.0, gt=0, le=MAX_SPEED, title=_("Replay speed (×)"))


class Replay(Source):
    settings_class = ReplaySettings
    replayed = True

    def __init__(self, settings: ReplaySettings) -> None:
        recording = open_recording(settings.file, settings)
        self.streams = recording.metadata.streams
        self.simulated = recording.metadata.simulated
        self.source_file = first_stored(recording.path, recording.metadata)
        self.lineage = lineage_of(recording.path, recording.metadata)
        self.speed = settings.speed
        self.end_s = recording.metadata.duration_s
        self._unread = [recording.blocks(stream=index) for index in range(len(self.streams))]
        self._held: list[deque[Block]] = [deque() for _stream in self.streams]

    def read(self, until_s: float) -> list[Block]:
        due = []
        for stream, unread, held in zip(self.streams, self._unread, self._held, strict=True):
            while block := (held.pop() if held else next(unread, None)):
                played = stream.cut(block, -float("inf"), until_s)
                if len(played):
                    due.append(played)
                if len(played) < len(block):
                    held.append(block.part(len(played), len(block)))
                    break
        return due


def replay_rig(path: Path, options: ImportOptions | None = None, speed: float = 1.0) -> Rig:
    """A rig that plays one session or importable file."""
    path = path.resolve()
    source = {"kind": "replay", "file": str(path), "speed": speed}
    chosen = options.model_dump(exclude_defaults=True) if options else {}
    return Rig(name=path.name, sources=[source | chosen])


def find_rig(name_or_path: str, options: ImportOptions | None = None, speed: float = 1.0) -> Rig:
    """A shipped rig, a rig file, or the replay of a session or importable file."""
    path = Path(name_or_path)
    replayable = path.is_dir() or path.suffix.lower() in FORMATS
    if replayable and name_or_path.lower() not in shipped_rigs():
        return replay_rig(path, options, speed)
    try:
        return load_rig(name_or_path)
    except UserError:
        from acquisition.formats.finding import is_data

        if not (path.is_file() and is_data(path)):  # Such as a logger's ".dat".
            raise
    return replay_rig(path, options, speed)
