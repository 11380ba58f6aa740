"""What can still be read of a damaged `session.json`."""

import json
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from pydantic_core import from_json

from acquisition.sessions.corrections import streams_under
from acquisition.sessions.metadata import Metadata, validated

_EDITED = ("tags", "labels", "corrections")


def salvaged(text: bytes, base: Metadata) -> Metadata:
    """`base`, with each value, tag, label and correction of `text` that is valid in its place."""
    values = base.model_dump(mode="json")
    found = _readable(text)
    for key, value in found.items():
        meant = get_close_matches(key.casefold(), values.keys() - found.keys(), 1)
        name = key if key in values else next(iter(meant), None)
        if name is None or name == "format_version":
            continue
        if _fits(values, name, value):
            values[name] = value
        elif name == "tags" and isinstance(value, dict):
            values[name] |= {
                k: str(v) for k, v in value.items() if isinstance(v, str | int | float)
            }
        elif name != "streams" and isinstance(value, list):
            values[name] = [item for item in value if _fits(values, name, [item])] or values[name]
    result = validated(values)
    # A unit that came with a lost correction must go with it.
    units = {channel.name: channel.unit for s in streams_under(base, []) for channel in s.channels}
    units |= {correction.channel: correction.unit for correction in result.corrections}
    for stream in values["streams"]:
        for channel in stream["channels"]:
            channel["unit"] = units.get(channel["name"], channel.get("unit", ""))
    return validated(values)


def holds_more(text: bytes, copy: Metadata) -> bool:
    """Whether the damaged text shows edits that never reached the copy."""
    copied = copy.model_dump_json().encode()
    if any(text.count(key) > copied.count(key) for key in (b'"scale"', b'"offset"', b'"label"')):
        return True
    values = copy.model_dump(mode="json")
    with suppress(ValueError, RecursionError, TypeError):
        found = json.loads(text)
        return any(
            name in found and found[name] != values[name] and _fits(values, name, found[name])
            for name in _EDITED
        )
    return False


def _readable(text: bytes) -> dict[str, Any]:
    """Each part of the description that is still JSON, wherever the damage lies."""
    with suppress(ValueError):
        if isinstance(values := from_json(text), dict):
            return values
    found = {}
    for name in Metadata.model_fields:
        # Rigwatch indents the outermost keys by one space.
        rest = text.partition(f'\n "{name}": '.encode())[2].partition(b'\n "')[0]
        with suppress(ValueError):
            found[name] = from_json(rest.rstrip(b"\0\r\n,").removesuffix(b"\n}"))
    return found


def _fits(values: dict[str, Any], name: str, value: object) -> bool:
    # Long lists that have no bearing on this part would make item-by-item checks quadratic.
    others = {key: values[key] for key in ("name", "origin", "streams", "corrections")}
    with suppress(ValueError):
        validated(others | {"tags": {}, "labels": [], name: value})
        return True
    return False
