"""npTDMS, made to keep what it would lose: text that is not UTF-8, earlier properties, and scales.

It offers no public way to any of the three, so all use of its inner parts is gathered here.
"""

import logging
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsFile, scaling, tdms, types
from nptdms.log import log_manager

from acquisition.formats.libraries import encoding_note
from configs.text import encoding_of
from resources.messages import UserError, _

_ESCAPED = "surrogateescape"  # Keeps names apart that differ only in bytes which make no letter.

log_manager.console_handler.setLevel(logging.CRITICAL)  # `reading` makes notes of its warnings.


@dataclass
class _Texts:
    encoding: str
    errors: str
    foreign: dict[bytes, str] = field(default_factory=dict)  # All that are not plain ASCII.


_texts: ContextVar[_Texts | None] = ContextVar("texts", default=None)


def _decode(content: bytes) -> str:
    if content.isascii() or not (texts := _texts.get()):
        return content.decode(errors="replace")
    return texts.foreign.setdefault(content, content.decode(texts.encoding, texts.errors))


types.String._decode = staticmethod(_decode)

Change = tuple[int, dict[str, Any]]  # The sample from which properties hold, and their new values.


class File(TdmsFile):
    """`changes` has, by each object's path, every property that was given another value."""

    changes: dict[str, list[Change]]

    def _read_file(self, reader: Any, *others: Any) -> None:
        self.changes = {}
        read_segment = reader._read_segment_metadata

        def read_and_compare(*arguments: Any) -> Any:
            segment, stated = read_segment(*arguments)
            for path, properties in (stated or {}).items():
                known = reader.object_metadata.get(path)
                old = known.properties if known else {}
                if new := {k: v for k, v in properties if k not in old or _differ(old[k], v)}:
                    first = known.num_values if known else 0
                    self.changes.setdefault(path, []).append((first, self._convert_properties(new)))
            return segment, stated

        reader._read_segment_metadata = read_and_compare
        super()._read_file(reader, *others)

    def pieces(self, channels: list[Any]) -> Iterator[tuple[str, np.ndarray]]:
        """Each write's scaled values by path. `data_chunks` would wrap every channel each time."""
        wanted = {channel.path: channel for channel in channels}
        for chunk in self._reader.read_raw_data() if wanted else ():
            tdms._convert_data_chunk(chunk, raw_timestamps=False)
            for path, raw in chunk.channel_data.items():
                if path in wanted and len(raw):
                    yield path, wanted[path]._scale_data(raw)

    def history(self, channel: Any) -> list[Change]:
        """Properties that changed between a channel's samples, with their first values at 0.

        One that is first stated late, or is corrected after the last sample, holds from the start.
        """
        by_sample: dict[int, dict[str, Any]] = {0: {}}
        for first, new in self.changes.get(channel.path, []):
            for key, value in new.items():
                is_first = key not in by_sample[0]
                by_sample.setdefault(0 if is_first else first, {})[key] = value
        late = by_sample.pop(len(channel), {}) if len(channel) else {}
        changing = {key for first, new in by_sample.items() if first for key in new}
        by_sample[0] |= {key: value for key, value in late.items() if key not in changing}
        return list(by_sample.items())

    def is_scalable(self, channel: Any) -> bool:
        """npTDMS gives the raw values of a channel whose kind of scale it does not know."""
        own = channel.properties
        reciprocals = [
            n for n in range(len(own)) if own.get(f"NI_Scale[{n}]_Scale_Type") == "Reciprocal"
        ]
        own |= {f"NI_Scale[{n}]_Scale_Type": "AdvancedAPI" for n in reciprocals}
        levels = own, self[channel.group_name].properties, self.properties
        if not (nearest := next(filter(_asks_for_scaling, levels), None)):
            return True
        if not scaling.get_scaling(nearest, {}, {}):
            return False
        for n in reciprocals if nearest is own else ():
            source = own.get(f"NI_Scale[{n}]_Reciprocal_Input_Source")
            before = n - 1 if n else scaling.RAW_DATA_INPUT_SOURCE
            channel._scaling.scalings[n] = _Reciprocal(before if source is None else source)
        return True


@dataclass(frozen=True)
class _Reciprocal:
    """As a counter's periods become frequencies."""

    input_source: int

    def scale(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):  # Infinity is a missing value.
            return 1 / values.astype(float)


def _asks_for_scaling(properties: dict[str, Any]) -> bool:
    return (
        properties.get("NI_Scaling_Status") != "scaled"
        and properties.get("NI_Number_Of_Scales") != 0
        and any(key.endswith("]_Scale_Type") for key in properties)
    )


def _differ(old: Any, new: Any) -> bool:
    return bool(old != new) and (old == old or new == new)  # NaN stays NaN.


def open_tdms(raw: Any, path: Path, encoding: str | None, notes: list[str]) -> File:
    """The standard asks for UTF-8, but LabVIEW writes in the code page of its computer."""
    file = _opened(raw, path, texts := _Texts(encoding or "utf-8", _ESCAPED))
    if not any("\udc80" <= letter <= "\udcff" for letter in "".join(texts.foreign.values())):
        return file
    encoding = encoding or encoding_of(b"\n".join(texts.foreign), path)
    notes.append(encoding_note(encoding))
    return _opened(raw, path, _Texts(encoding, "backslashreplace"))


def _opened(raw: Any, path: Path, texts: _Texts) -> File:
    raw.seek(0)
    try:
        with _texts.set(texts):
            # Given an open file, npTDMS does not trust an index beside it, which may be outdated.
            return File(raw, read_metadata_only=True, keep_open=True)
    except ValueError as error:
        if "ExtendedFloat" not in str(error):
            raise
    raise UserError(
        _(
            "{file} holds extended-precision floats (EXT), which cannot be read. "
            "In LabVIEW, convert them to DBL and save the file again."
        ).format(file=path.name)
    )
