"""TDMS segments with a checksum: how they are built, found and read.

A segment's raw data holds, for each stream in turn, its time channel (if stamped) and its channels.
Two channels of one extra group close it: a table of where each stream's samples belong, and the
CRC-32 of every byte before. So any segment can be checked and placed with no help from the others.
The table is also a tracked stream's clock: its samples lie evenly between the two times given.
"""

import io
import mmap
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Clock, Stream

CHECK_GROUP = "Rigwatch check"
_TAG = b"TDSm"
_LEAD_IN = struct.Struct("<4s8xQQ")  # The tag, the length of the rest, the length of the header.
_CRC = struct.Struct("<I")
_PLACE = struct.Struct("<4d")  # First index, count, first time, end time.
_METADATA_PROPERTY = "rigwatch_session"


@dataclass(frozen=True, slots=True)
class Segment:
    file: Path
    offset: int
    size: int
    places: tuple[tuple[float, ...], ...]  # One `_PLACE` for each stream.


class SegmentBuilder:
    """Builds the segments of one file. The first carries the properties that TDMS readers use."""

    def __init__(self, metadata: Metadata) -> None:
        from nptdms import TdmsWriter

        self._metadata = metadata
        self._buffer = io.BytesIO()
        self._writer = TdmsWriter(self._buffer)
        self._firsts: dict[int, tuple[float, ...]] = {}  # Each stream's first place in the file.
        self._rates_hz: dict[int, float] = {}  # As its properties last gave them.

    def build(self, blocks: list[Block]) -> bytearray:
        """One segment from at most one block of each stream, in the streams' order."""
        from nptdms import ChannelObject, RootObject

        streams = self._metadata.streams
        objects = []
        if not self._firsts:
            description = self._metadata.model_dump_json(exclude={"gaps", "files", "alarms"})
            objects.append(
                RootObject({"name": self._metadata.name, _METADATA_PROPERTY: description})
            )
        places = np.zeros((len(streams), 4))
        for block in blocks:
            stream = streams[block.stream]
            places[block.stream] = place = stream.place_of(block)
            first, timing = self._firsts.setdefault(block.stream, place), None
            if stream.is_tracked:  # TDMS readers go by a property's last value: the mean so far.
                stream = stream.measured(first, place)
            if self._rates_hz.get(block.stream) != stream.rate_hz:
                self._rates_hz[block.stream] = stream.rate_hz
                timing = tdms_timing(stream, first[2], int(first[1]), self._metadata.started_at)
            for name, unit, data in tdms_columns(stream, block):
                properties = None if timing is None else {"unit_string": unit} | timing
                objects.append(ChannelObject(stream.name, name, data, properties))
        objects.append(ChannelObject(CHECK_GROUP, "places", places.ravel()))
        objects.append(ChannelObject(CHECK_GROUP, "crc32", np.zeros(1, np.uint32)))
        self._buffer.seek(0)
        self._buffer.truncate()
        self._writer.write_segment(objects)
        segment = bytearray(self._buffer.getbuffer())
        segment[-_CRC.size :] = _CRC.pack(zlib.crc32(memoryview(segment)[: -_CRC.size]))
        return segment


def tdms_timing(
    stream: Stream, first_s: float, count: int, started_at: datetime | None
) -> dict[str, Any]:
    """The properties that make a clocked stream's channels waveforms."""
    from nptdms.types import TimeStamp

    if stream.stamped:
        return {}
    start = np.datetime64("1904-01-01", "us")  # In TDMS this stands for "no start time".
    if started_at:
        start = np.datetime64(started_at.replace(tzinfo=None), "us")
        start -= np.timedelta64(started_at.utcoffset() or 0, "us")
    return {
        "wf_increment": 1 / stream.rate_hz,
        "wf_start_offset": first_s,
        "wf_samples": count,
        "wf_start_time": TimeStamp(start),
    }


def tdms_columns(stream: Stream, block: Block) -> Iterator[tuple[str, str, np.ndarray]]:
    if stream.stamped:
        name = "time"
        while any(channel.name == name for channel in stream.channels):
            name += "_"
        yield name, "s", np.ascontiguousarray(block.times_s, np.float64)
    for channel, values in zip(stream.channels, block.values, strict=True):
        yield channel.name, channel.unit, np.ascontiguousarray(values, stream.dtype)


def find_segments(file: Path, streams: list[Stream]) -> tuple[list[Segment], bool]:
    """List a file's segments from their lead-ins, and say whether they fill it.

    This is quick because it checks only the sums of segments next to damage or the file's end.
    `read_segment` checks every sum, so nothing unchecked is ever returned as a value.
    """
    if file.stat().st_size == 0:
        return [], True
    segments: list[Segment] = []
    with file.open("rb") as handle, mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def is_sound(segment: Segment) -> bool:
            return _sum_holds(data[segment.offset : segment.offset + segment.size])

        offset = 0
        latest: dict[int, tuple[float, ...]] = {}
        while 0 <= offset < len(data):
            segment = _segment_at(data, offset, file, streams)
            if segment and (_follows(latest, segment) or is_sound(segment)):
                segments.append(segment)
                latest |= {index: place for index, place in enumerate(segment.places) if place[1]}
                offset += segment.size
            else:
                offset, latest = data.find(_TAG, offset + 1), {}
        while segments and not is_sound(segments[-1]):
            segments.pop()
        return segments, sum(segment.size for segment in segments) == len(data)


def read_segment(segment: Segment, streams: list[Stream]) -> dict[int, Block] | None:
    """The segment's blocks by stream, or None if it is damaged."""
    with segment.file.open("rb") as handle:
        handle.seek(segment.offset)
        data = handle.read(segment.size)
    if len(data) != segment.size or not _sum_holds(data):
        return None
    offset = _LEAD_IN.size + _LEAD_IN.unpack_from(data)[2]
    blocks = {}
    for index, (stream, place) in enumerate(zip(streams, segment.places, strict=True)):
        first, count = int(place[0]), int(place[1])
        if count:
            times_s = np.frombuffer(data, np.float64, count, offset) if stream.stamped else None
            start = offset + (8 * count if stream.stamped else 0)
            values = np.frombuffer(data, stream.dtype, count * len(stream.channels), start)
            clock = Clock.spanning(*place) if stream.is_tracked else None
            blocks[index] = Block(index, values.reshape(-1, count), first, times_s, clock)
            offset = start + values.nbytes
    return blocks


def embedded_metadata(file: Path) -> str | None:
    """The copy of `session.json` that a sample file begins with, if its first segment is sound."""
    from nptdms import TdmsFile

    with file.open("rb") as handle:
        data = handle.read(_LEAD_IN.size)
        if len(data) < _LEAD_IN.size or not data.startswith(_TAG):
            return None
        data += handle.read(min(_LEAD_IN.unpack(data)[1], file.stat().st_size))
    if not _sum_holds(data):
        return None
    return TdmsFile.read_metadata(io.BytesIO(data)).properties.get(_METADATA_PROPERTY)


def undescribed_spans(data: mmap.mmap) -> tuple[range, range]:
    """A file's bytes but for the first segment's header and sum, which hold the session's name."""
    _tag, length, header_length = _LEAD_IN.unpack(data[: _LEAD_IN.size].ljust(_LEAD_IN.size))
    end = min(_LEAD_IN.size + length, len(data))
    return range(_LEAD_IN.size + header_length, end - _CRC.size), range(end, len(data))


def _segment_at(data: mmap.mmap, offset: int, file: Path, streams: list[Stream]) -> Segment | None:
    """The segment that starts here, if its lead-in and its table agree about its size."""
    if offset + _LEAD_IN.size > len(data):
        return None
    tag, length, header_length = _LEAD_IN.unpack_from(data, offset)
    end = offset + _LEAD_IN.size + length
    tail = _PLACE.size * len(streams) + _CRC.size
    if tag != _TAG or end > len(data) or length < header_length + tail:
        return None
    places = tuple(_PLACE.iter_unpack(data[end - tail : end - _CRC.size]))
    sample_bytes = sum(
        place[1] * (len(stream.channels) * np.dtype(stream.dtype).itemsize + 8 * stream.stamped)
        for stream, place in zip(streams, places, strict=True)
    )
    if header_length + sample_bytes + tail != length:
        return None
    return Segment(file, offset, end - offset, places)


def _follows(latest: dict[int, tuple[float, ...]], segment: Segment) -> bool:
    """Whether the table is believable without a check: each stream goes on where it left off."""
    for index, (first, count, start_s, end_s) in enumerate(segment.places):
        was = latest.get(index)
        if count and not (
            was and first == was[0] + was[1] and was[2] <= start_s < end_s <= was[3] + 3600
        ):
            return False
    return True


def _sum_holds(data: bytes) -> bool:
    stored = _CRC.unpack_from(data, len(data) - _CRC.size)[0]
    return zlib.crc32(memoryview(data)[: -_CRC.size]) == stored
