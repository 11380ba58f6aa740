"""WAV files. Their samples are read from the file itself, as they are wanted."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import soundfile

from acquisition.formats.assembly import assemble
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import reading
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Samples
from acquisition.formats.timing import own_clock
from acquisition.sessions.streams import Channel
from resources.messages import _
from resources.progress import Progress


def read_wav(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    notes, started_at = [], None
    with reading(path, _("a WAV file")), soundfile.SoundFile(path) as file:
        count, width, rate_hz, subtype = file.frames, file.channels, file.samplerate, file.subtype
        if any(x.startswith("data") and "should be" in x for x in file.extra_info.splitlines()):
            notes.append(_("The file is cut short. All its whole samples were read."))
        about = {key: text for key, text in file.copy_metadata().items() if key != "date"}
        with suppress(ValueError):
            started_at = datetime.fromisoformat(file.date) if ":" in file.date else None
    if subtype not in ("FLOAT", "DOUBLE"):
        notes.append(_("A WAV file has no units. Its full scale is 1."))
    dtype = "float64" if subtype in ("DOUBLE", "PCM_32") else "float32"

    def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
        with reading(path, _("a WAV file")):
            frames = soundfile.read(path, start=start, stop=stop, dtype=dtype, always_2d=True)[0]
        return np.ascontiguousarray(frames.T[list(rows)])

    channels = [Channel(name=f"channel {number + 1}") for number in range(width)]
    clock = own_clock(rate_hz, options.rate_hz, notes)
    signals = Signals(channels, Samples(count, range(width), dtype, fetch), clock, 0.0, started_at)
    recording = assemble(path, [signals] if count else [], options.channels, notes)
    add_file_tags(recording.metadata, about.items())
    return recording
