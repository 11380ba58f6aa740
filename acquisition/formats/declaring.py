"""The names, units and start that the user declares for a file, whatever its format."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from acquisition.formats.assembly import choose_channels
from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import ImportOptions, kept_own
from acquisition.sessions.streams import Channel
from configs.units import Conversion, conversion
from resources.messages import UserError, _


def declared(file: OpenedFile, options: ImportOptions, where_present: bool = False) -> OpenedFile:
    if (own := file.metadata.started_at) and "started_at" in options.shared:
        file.metadata.notes.append(kept_own(own, options.started_at))
    else:
        file.metadata.started_at = options.started_at or own
    if not options.names and not options.units:
        return file
    before = file.metadata.channels
    after = declared_channels(before, options, file.path, where_present)
    for place, (old, new) in enumerate(zip(before, after, strict=True)):
        if "units" in options.shared and conversion(old.unit, new.unit) != Conversion():
            file.metadata.notes.append(kept_own(f"{old.name} ({old.unit})", new.unit))
            after[place] = new.model_copy(update={"unit": old.unit})
    file.metadata.notes += overruled_units(before, after)
    rest = iter(after)
    groups = [replace(g, channels=[next(rest) for _old in g.channels]) for g in file.groups]
    return OpenedFile(file.path, file.metadata, groups)


def overruled_units(before: list[Channel], after: list[Channel]) -> list[str]:
    text = _('The file gives "{name}" in {own}. It was declared {unit}, and not converted.')
    return [
        text.format(name=old.name, own=old.unit, unit=new.unit)
        for old, new in zip(before, after, strict=True)
        if conversion(old.unit, new.unit) != Conversion()
    ]


def declared_channels(
    channels: list[Channel], options: ImportOptions, path: Path, where_present: bool = False
) -> list[Channel]:
    """With `where_present`, what is declared for a channel that the file lacks is passed over."""
    changes: list[dict[str, str]] = [{} for _channel in channels]
    new_names = {new: old for old, new in options.names.items()}
    for field, given in ("name", options.names), ("unit", options.units):
        for key, value in given.items():
            is_new = field == "unit" and all(channel.name != key for channel in channels)
            try:
                place = _place(new_names.get(key, key) if is_new else key, channels, options, path)
            except UserError:
                if where_present:
                    continue
                raise
            if value.strip() or field == "unit":
                changes[place][field] = value.strip()
    result = [old.model_copy(update=new) for old, new in zip(channels, changes, strict=True)]
    name, count = Counter(channel.name for channel in result).most_common(1)[0]
    if count > 1:
        text = _('{file}: two channels would be called "{name}". Give each a name of its own.')
        raise UserError(text.format(file=path.name, name=name))
    return result


def _place(key: str, channels: list[Channel], options: ImportOptions, path: Path) -> int:
    """A number counts among the channels that are kept, in the order in which they were chosen."""
    names = [channel.name for channel in channels]
    kept = options.channels or names
    if key not in names and key.isdecimal() and 0 < int(key) <= len(kept):
        key = kept[int(key) - 1]
    return choose_channels(channels, [key], path)[0]
