"""Tags from what a file says of itself: its properties, or its variables of one value."""

import math
import re
from collections.abc import Iterable

import numpy as np

from acquisition.sessions.metadata import KEEP_TAG, Metadata
from resources.messages import _

_MAX_TAGS = 60
_MAX_CHARS = 200
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
# Rigwatch acts on tags of these names, and a file may mean something else by them: its fault
# frequencies may be in Hz and not in orders, and its 转速 in any unit.
_ACTED_ON = {KEEP_TAG, "singular", "untrained", "bpfo", "bpfi", "bsf", "ftf", "转速"}
_ACTED_ON |= {"scheme", "capture", "bearing rpm"}
_RPM_TAGS = {"rpm", "speed rpm", "shaft rpm"}
_SPEED_WORDS = {"speed", "rotation", "rotational", "rotating", "转速", "drehzahl"}
_FILLING_WORDS = {"shaft", "rotor", "x", "in", "mean", "average", "avg"}
_RPM_VALUE = re.compile(r"(\d+(?:\.\d+)?) ?(rpm|r/min)?", re.I)


def words_of(name: str) -> list[str]:
    """In small letters: "X105RPM" gives x, 105 and rpm."""
    return [word.lower() for word in _WORD.findall(name)]


def add_file_tags(metadata: Metadata, properties: Iterable[tuple[str, object]]) -> None:
    """A property that comes twice with different values describes only parts, and is no tag."""
    values: dict[str, set[str]] = {}
    for name, value in properties:
        if name.strip() and (text := _as_text(value)):
            values.setdefault(name.strip(), set()).add(text)
    unused = [n for n, own in values.items() if len(own) > 1 or len(min(own)) > _MAX_CHARS]
    stated = {name: min(own) for name, own in values.items() if name not in unused}
    speeds = {name: rpm for name, text in stated.items() if (rpm := _shaft_rpm(name, text))}
    is_one_speed = len(set(speeds.values())) == 1
    tags = {"rpm": min(speeds.values())} if is_one_speed else {}
    for name, text in stated.items():
        if not (is_one_speed and name in speeds):
            tags[f"file {name}" if _key(name) in _ACTED_ON | _RPM_TAGS else name] = text
    metadata.tags = merged_tags(dict(list(tags.items())[:_MAX_TAGS]), metadata.tags)
    if unused := unused + list(tags)[_MAX_TAGS:]:
        text = _("Not kept as tags, being too long, too many or at odds: {names}.")
        metadata.notes.append(text.format(names=", ".join(unused[:8]) + ", …" * (len(unused) > 8)))


def merged_tags(*layers: dict[str, str]) -> dict[str, str]:
    """Each layer goes before the ones before it, also where it spells a name in other capitals."""
    tags: dict[str, str] = {}
    for layer in layers:
        keys = set(map(_key, layer))
        keys |= _RPM_TAGS if keys & (_RPM_TAGS | {"转速"}) else set()
        tags = {name: value for name, value in tags.items() if _key(name) not in keys} | layer
    return tags


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _shaft_rpm(name: str, text: str) -> str | None:
    """Where the name or the value says rpm, and no word makes it a limit or another shaft's."""
    words = {word for word in words_of(name) if not word.isdecimal()} - _FILLING_WORDS
    match = _RPM_VALUE.fullmatch(text)
    if match and words and words <= _SPEED_WORDS | {"rpm"} and ("rpm" in words or match[2]):
        return match[1]
    return None


def _as_text(value: object) -> str:
    if isinstance(value, np.ndarray):
        value = value[()]
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, "s", "UTC"))
    if isinstance(value, float | np.floating):
        digits = 7 if isinstance(value, np.float32) else 15
        return f"{value:.{digits}g}" if math.isfinite(value) else ""
    if isinstance(value, str | int | np.integer | np.bool):
        return " ".join(str(value).replace("\0", "").split())
    return ""
