"""Tags, of one session or of many at once."""

from collections.abc import Sequence

from resources.messages import UserError, _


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
