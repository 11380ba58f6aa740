"""Universal files: the time histories among their data sets of type 58."""

import io
import shutil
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
from acquisition.formats.libraries import reading
from acquisition.formats.names import SECONDS_IN, split_unit
from acquisition.formats.opened import OpenedFile, Signals
from acquisition.formats.options import ImportOptions
from acquisition.formats.samples import Spool
from acquisition.formats.timing import Times, own_clock, rate_of_step, signals_at
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

_FUNCTION_SET = 58
_UNKNOWN, _TIME_RESPONSE, _TIME_AXIS = 0, 1, 17
_STEP_DIGITS = 6
_DIRECTIONS = {1: "X", 2: "Y", 3: "Z", 4: "RX", 5: "RY", 6: "RZ"}


def read_uff(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    groups, others, notes, spool = [], [], list[str](), Spool()
    with reading(path, _("a universal file")), _with_last_line_ended(path) as ended:
        file = pyuff.UFF(str(ended))
        numbers = [n for n, kind in enumerate(file.get_set_types()) if kind == _FUNCTION_SET]
        if not numbers:
            text = _("{file} holds no whole data set of type 58, in which signals are stored.")
            raise UserError(text.format(file=path.name))
        for number in progress.each(numbers, _("Reading {file}").format(file=path.name)):
            found = file.read_sets(number)
            channel, values = _channel(found, number), found["data"]
            kind, axis = found["func_type"], found["abscissa_spec_data_type"]
            is_history = kind == _TIME_RESPONSE or (kind == _UNKNOWN and axis == _TIME_AXIS)
            if not is_history or np.iscomplexobj(values):
                others.append(_text(found, "id1") or channel.name)
                continue
            if len(values) < found["num_pts"]:
                notes.append(_("The file is cut short. All its whole samples were read."))
            samples, origin = spool.keep(values), _date(found["id3"])
            unit_s = SECONDS_IN.get(found["abscissa_axis_units_lab"].strip().lower(), 1.0)
            if found["abscissa_spacing"]:
                rate_hz = rate_of_step(found["abscissa_inc"] * unit_s, _STEP_DIGITS)
                clock = own_clock(rate_hz, options.rate_hz, notes)
                own = [Signals([channel], samples, clock, found["abscissa_min"] * unit_s, origin)]
            else:
                times = Times(np.asarray(found["x"], float), unit_s, origin)
                own = signals_at(times, [channel], samples, options.rate_hz, path.name, notes)
            groups += [replace(one, group=_point(found)) for one in own if samples.count]
    notes += left_out({_("each is a spectrum or the like, not a time history"): others})
    # Each set's date may be when it was written, so the sets are laid out by their own axes.
    groups = [replace(group, origin=groups[0].origin) for group in groups]
    return assemble(path, groups, options.channels, notes)


@contextmanager
def _with_last_line_ended(path: Path) -> Iterator[Path]:
    """Otherwise pyuff misses the mark that closes the last set, and so the whole set."""
    with path.open("rb") as file:
        file.seek(-1, io.SEEK_END)
        is_ended = file.read() in b"\r\n"
    if is_ended:
        yield path
        return
    with TemporaryDirectory() as folder:
        with (copy := Path(shutil.copyfile(path, Path(folder, "copy.uff")))).open("ab") as longer:
            longer.write(b"\n")
        yield copy


def _text(found: dict[str, Any], key: str) -> str:
    text = str(found.get(key, "")).strip()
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
