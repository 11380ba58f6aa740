"""Tags, of one session or of many at once."""

import math
from collections.abc import Mapping, Sequence

from resources.messages import UserError, _


def tag_value(tags: Mapping[str, str], key: str) -> str:
    """In any letter case; empty if there is no such tag."""
    return next((v.strip() for k, v in tags.items() if k.casefold() == key.casefold()), "")


def typed_number(text: str, what: str) -> float:
    """With a decimal point or a decimal comma. "1,500" could be either, and is refused."""
    whole, comma, part = text.strip().partition(",")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (comma and len(part) == 3 and whole.strip("-0")):
        problem = _('{name} must be a number such as 1.45 or 1500, not "{text}".')
        raise UserError(problem.format(name=what[:1].upper() + what[1:], text=text.strip()))
    return number


def with_tag(tags: dict[str, str], key: str, value: str) -> dict[str, str]:
    """Set a tag. One that differs only in letter case is the same tag."""
    key = _checked(key)
    key = next((old for old in tags if old.casefold() == key.casefold()), key)
    return tags | {key: value.strip()}


def renamed_tag(tags: dict[str, str], old: str, new: str) -> dict[str, str]:
    new = _checked(new)
    if old in tags and any(key != old and key.casefold() == new.casefold() for key in tags):
        raise UserError(_('There is already a tag "{name}".').format(name=new))
    return {new if key == old else key: value for key, value in tags.items()}


def without_tag(tags: dict[str, str], key: str) -> dict[str, str]:
    return {other: value for other, value in tags.items() if other != key}


def shared_tags(all_tags: Sequence[dict[str, str]]) -> dict[str, str | None]:
    """Every tag in use with its value, or None where the sessions differ."""
    keys = dict.fromkeys(key for tags in all_tags for key in tags)
    values = {key: {tags.get(key) for tags in all_tags} for key in keys}
    return {key: found.pop() if len(found) == 1 else None for key, found in values.items()}


def _checked(key: str) -> str:
    if not key.strip():
        raise UserError(_("A tag needs a name."))
    return key.strip()
