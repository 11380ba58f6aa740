"""Universal files: the time histories among their data sets of type 58."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyuff
from dateutil import parser

from acquisition.formats.assembly import assemble, left_out
from acquisition.formats.file_tags import add_file_tags
from acquisition.formats.libraries import encoding_note, reading
from acquisition.formats.names import SECONDS_IN, split_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool
from acquisition.formats.timing import Times, clock_from_rate, own_clock, rate_of_step, signals_at
from acquisition.sessions.streams import Channel
from configs.text import encoding_of
from resources.messages import UserError, _
from resources.progress import Progress

_FUNCTION_SET = 58
_UNKNOWN, _TIME_RESPONSE, _TIME_AXIS = 0, 1, 17
_OTHER_AXES = {18, 19, 20}  # Frequency, rpm and order.
_STEP_DIGITS = 6
# A set's first thirteen lines, and its numbers unless they are binary.
_SET = re.compile(
    rb"^(?P<head> {4}-1 *\r?\n +58(?P<binary>[bB])?(?:.*\n){12})"
    rb"(?P<body>(?(binary)|(?:(?! {4}-1\s).*\n)*+))",
    re.M,
)
_PADDED_MARK = re.compile(rb"\n {4}-1 +(?=[\r\n]|\Z)")
_FOREIGN = re.compile(rb"(?<!\S)[!-~]*+[\x80-\xff]\S*")
_D_EXPONENT = re.compile(rb"(\.\d+)[dD](?=[-+]\d\d)")
_EXPONENT_LETTERS = bytes.maketrans(b"dD", b"EE")
_BLANK_FIELDS = re.compile(rb" {13,}+(?=\r?\n)")
_DIRECTIONS = {1: "X", 2: "Y", 3: "Z", 4: "RX", 5: "RY", 6: "RZ"}


def read_uff(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    groups, others, notes, spool = [], [], list[str](), Spool()
    titles: set[str] = set()
    with (
        reading(path, _("a universal file"), notes),
        _as_pyuff_reads_it(path, options.encoding, notes) as plain,
    ):
        file = pyuff.UFF(str(plain))
        numbers = [n for n, kind in enumerate(file.get_dataset_types()) if kind == _FUNCTION_SET]
        if not numbers:
            text = _("{file} holds no whole data set of type 58, in which signals are stored.")
            raise UserError(text.format(file=path.name))
        for number in progress.each(numbers, _("Reading {file}").format(file=path.name)):
            found = file.read_datasets(number)
            channel, values = _channel(found, number), found["data"]
            kind, axis = found["func_type"], found["abscissa_spec_data_type"]
            is_history = kind == _TIME_RESPONSE or (kind == _UNKNOWN and axis == _TIME_AXIS)
            if not is_history or axis in _OTHER_AXES or np.iscomplexobj(values):
                others.append(_text(found, "id1") or channel.name)
                continue
            titles.add(_text(found, "id1"))
            count = found["num_pts"]
            if len(values) < count:
                notes.append(_("The file is cut short. All its whole samples were read."))
            elif values[count:].any():  # Zeros only fill the last line.
                text = _('"{name}" is said to have {count} samples. What follows was left out.')
                notes.append(text.format(name=channel.name, count=count))
            values = values[:count]
            samples, origin = spool.keep(values), _date(found["id3"])
            unit_s = SECONDS_IN.get(found["abscissa_axis_units_lab"].strip().lower(), 1.0)
            if found["abscissa_spacing"] and not found["abscissa_inc"] > 0:
                own = [
                    Signals(
                        [channel],
                        samples,
                        clock_from_rate(None, options.rate_hz, path, notes),
                        0.0,
                        origin,
                    )
                ]
            elif found["abscissa_spacing"]:
                rate_hz = rate_of_step(found["abscissa_inc"] * unit_s, _STEP_DIGITS)
                clock = own_clock(rate_hz, options.rate_hz, notes)
                own = [Signals([channel], samples, clock, found["abscissa_min"] * unit_s, origin)]
            else:
                times = Times(np.asarray(found["x"][:count], float), unit_s, origin)
                own = signals_at(times, [channel], samples, options.rate_hz, path.name, notes)
            groups += [replace(one, group=_point(found)) for one in own if samples.count]
    notes += left_out({_("each is a spectrum or the like, not a time history"): others})
    # Each set's date may be when it was written, so the sets are laid out by their own axes.
    groups = [replace(group, origin=groups[0].origin) for group in groups]
    recording = assemble(path, groups, options.channels, notes)
    add_file_tags(recording.metadata, [("title", titles.pop())] if len(titles) == 1 else [])
    return recording


@contextmanager
def _as_pyuff_reads_it(path: Path, encoding: str | None, notes: list[str]) -> Iterator[Path]:
    """It knows only UTF-8 and E before exponents, and misses a last set whose line has no end."""
    content = path.read_bytes()
    heads = [found["head"] for found in _SET.finditer(content)]
    if words := b"\n".join(dict.fromkeys(w for head in heads for w in _FOREIGN.findall(head))):
        encoding = encoding or encoding_of(words, path)
    is_legacy = bool(words) and not codecs.lookup(encoding or "").name.startswith("utf")
    notes += [encoding_note(encoding or "")] * is_legacy

    def in_utf8(word: re.Match[bytes]) -> bytes:
        # Columns were counted in bytes, and pyuff counts them in letters.
        return word[0].decode(encoding or "", "replace").ljust(len(word[0])).encode()

    def mended(found: re.Match[bytes]) -> bytes:
        head = _FOREIGN.sub(in_utf8, found["head"]) if is_legacy else found["head"]
        body = _BLANK_FIELDS.sub(b"  ", found["body"]).translate(_EXPONENT_LETTERS)
        return _D_EXPONENT.sub(rb"\1E", head) + body

    plain = _SET.sub(mended, _PADDED_MARK.sub(b"\n    -1", b"\n" + content)[1:])
    plain += b"" if plain.endswith((b"\r", b"\n")) else b"\n"
    if plain == content:
        del plain, content
        yield path
        return
    with TemporaryDirectory() as folder:
        (copy := Path(folder, "copy.uff")).write_bytes(plain)
        del plain, content
        yield copy


def _text(found: dict[str, Any], key: str) -> str:
    text = " ".join(str(found.get(key, "")).split())
    return "" if text.upper() == "NONE" else text


def _channel(found: dict[str, Any], number: int) -> Channel:
    axis = split_unit(_text(found, "ordinate_axis_lab"))
    name = _text(found, "rsp_ent_name") or axis.name or _text(found, "id1") or f"set {number + 1}"
    return Channel(name=name, unit=_text(found, "ordinate_axis_units_lab") or axis.unit)


def _point(found: dict[str, Any]) -> str:
    """Such as "12+Z"."""
    node, direction = found["rsp_node"], found["rsp_dir"]
    axis = _DIRECTIONS.get(abs(direction))
    return f"{node}{'+' if direction > 0 else '-'}{axis}" if axis else str(node)


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        # The standard spells the month out, so only such a date is sure.
        if ":" in text and any(map(str.isalpha, text[:7])):
            return parser.parse(text, dayfirst=True)
    return None
