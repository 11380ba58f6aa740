"""Options that were given for many files, as far as one table leaves room for them."""

import re
from pathlib import Path

from acquisition.formats.options import NO_TIME_COLUMN, ImportOptions, kept_own
from acquisition.formats.tables.cells import is_stamp, shown_decimal
from acquisition.formats.tables.layout import Layout
from acquisition.formats.tables.title import stated_rate_hz
from acquisition.formats.time_choice import chosen_place, is_plain_time
from resources.messages import _

_DATE_WITH_POINTS = re.compile(r"\d\d?\.\d\d?\.\d\d")


def as_meant_for(
    layout: Layout, options: ImportOptions, path: Path, notes: list[str]
) -> ImportOptions:
    cells, own = [cell for row in layout.probed for cell in row], dict[str, str | None]()
    if "decimal" in options.shared:
        is_plain = layout.separator == "," and not any("," in cell for cell in cells)
        own["decimal"] = shown_decimal(cells) or ("." if is_plain else options.decimal)
    if options.date_order == "mdy" and any(map(_DATE_WITH_POINTS.match, layout.examples)):
        notes.append(_("Dates with points mostly begin with the day. Check the date order given."))
    typed = options.time_column
    if typed and typed != NO_TIME_COLUMN and "time_column" in options.shared:
        timing = {
            str(place + 1): column.name or example
            for place, (column, example) in enumerate(
                zip(layout.columns, layout.examples, strict=True)
            )
            if is_plain_time(column) or is_stamp(example)
        }
        if not timing and (rate_hz := stated_rate_hz(layout.title, options.decimal)):
            timing[""] = f"{rate_hz:g} Hz"
        if timing and (typed.isdecimal() or chosen_place(layout.columns, options, path) is None):
            own["time_column"] = None
            notes += [] if typed in timing else [kept_own(next(iter(timing.values())), typed)]
    return options.model_copy(update=own)
