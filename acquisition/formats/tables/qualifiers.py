"""Columns that say something of the readings beside them: their unit, or that they are void."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from acquisition.formats.samples import Samples
from acquisition.formats.tables.body import Body
from acquisition.formats.tables.cells import is_missing, is_unit
from acquisition.formats.tables.long_form import VALUE_NAME, converter, unit_columns
from acquisition.sessions.streams import Channel
from configs.units import conversion, is_known
from resources.messages import UserError, _

_OUT_OF_RANGE = re.compile(r"(?i)[+-]?(?:ol|ovld?|ovr|(?:over|under)[ _-]?(?:load|range|flow)?)")
_NINES = re.compile(r"9{4,}0*")
_VALIDITY = re.compile(r"(?i)(?:is[ _]?)?valid(?:ity)?|gültig(?:keit)?|有效性?")


def in_one_unit(
    body: Body, samples: Samples, channels: list[Channel], times: list[int]
) -> tuple[Samples, list[int]]:
    """Give `channels` their units from the columns that state one for each row, and name those."""
    used = list[int]()
    readings, sources = sorted(body.numeric - set(times)), unit_columns(body)
    if not readings or not sources:
        return samples, []
    edges = [*sources, len(channels)] if sources[0] < readings[0] else [-1, *sources]
    for source, (left, right) in zip(sources, pairwise(edges), strict=True):
        beside = [place for place in readings if left < place < right]
        named = [place for place in beside if VALUE_NAME.fullmatch(channels[place].name)]
        places = named or [place for place in beside if not channels[place].unit] or beside[-1:]
        codes, texts = body.words[source].rows(), list(body.words[source].codes)
        stated = [texts[code] for code in np.flatnonzero(np.bincount(codes))]
        stated = [text for text in stated if not is_missing(text)]
        # "Unit" may as well be the machine under test.
        known = sum(is_unit(text) or is_known(text) for text in stated)
        if not places or not stated or (2 * known <= len(stated) and not named):
            continue
        if len(places) > 1 and len(stated) > 1:
            problem = _(
                '{file}: the unit in "{name}" changes, and it is not clear which column it is for. '
                'Call that column "value".'
            )
            raise UserError(problem.format(file=body.path.name, name=channels[source].name))
        place, channel = places[0], channels[places[0]]
        if len(places) > 1 or not any(conversion(text, channel.unit) for text in stated):
            continue
        channels[place] = channel = Channel(name=channel.name, unit=channel.unit or stated[0])
        # Where the unit changes, a reading without one is of unknown size.
        blank = converter(stated[0], channel, body.path) if len(stated) == 1 else (np.nan, 0.0)
        found = [converter(text, channel, body.path) if text in stated else blank for text in texts]
        samples = _converted(samples, place, codes, np.array(found))
        used.append(source)
    return samples, used


def without_overloads(body: Body, samples: Samples, notes: list[str]) -> Samples:
    """A balance writes `OL` beside a number of all nines. Alone, it may be a machine's state."""
    for words in body.words.values():
        if not (flags := [code for w, code in words.codes.items() if _OUT_OF_RANGE.fullmatch(w)]):
            continue
        is_flagged = np.isin(words.rows(), flags)
        for place in sorted(body.numeric):
            sizes = np.abs(body.column(place))
            nines = [size for size in np.unique(sizes[is_flagged]) if _is_nines(size)]
            if nines and (is_void := is_flagged & np.isin(sizes, nines)).any():
                scales = np.array([(1.0, 0.0), (np.nan, 0.0)])
                samples = _converted(samples, place, is_void.view(np.int8), scales)
                text = _('"{name}" has readings out of range, from line {line}. They are missing.')
                line = body.line_of(int(is_void.argmax()))
                notes.append(text.format(name=body.columns[place].name or place + 1, line=line))
    return samples


def note_validity(body: Body, notes: list[str]) -> None:
    """Loggers differ in which number means valid, so no reading is dropped on its word."""
    for place in sorted(body.numeric):
        name = body.columns[place].name
        if _VALIDITY.fullmatch(name) and np.nanmin(flags := body.column(place)) < np.nanmax(flags):
            text = _('"{name}" may mark some readings as not valid. All were kept as written.')
            notes.append(text.format(name=name))


def _is_nines(size: float) -> bool:
    return bool(_NINES.fullmatch(f"{size:.12f}"[:13].replace(".", "")))


def _converted(samples: Samples, place: int, codes: np.ndarray, by_code: np.ndarray) -> Samples:
    """`by_code` holds a scale and an offset for each of the rows' `codes`."""

    def fetch(start: int, stop: int, rows: Sequence[int]) -> np.ndarray:
        values = samples.fetch(start, stop, rows)
        if place in rows:
            scales, offsets = by_code[codes[start:stop]].T
            values[rows.index(place)] = values[rows.index(place)] * scales + offsets
        return values

    return replace(samples, fetch=fetch)
