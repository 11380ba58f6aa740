"""Ways for a sound input to go wrong: in its bytes, in what was typed, or in its structure."""

import json
import random
import re
import tomllib
from typing import Any

import tomli_w

_NUMBERS = [0, -1, 1, 2, 0.5, 1e-9, 1e-320, 1e9, 1e18, 1e308, -1e308, 2**31, 2**63, 10**30]
_VALUES = [*_NUMBERS, float("nan"), float("inf"), True, "", " ", "x", "1", "\0", "{0}", "扭矩"]
_VALUES += ["a" * 5000, "../x", "0001-01-01T00:00:00+08:00", [], {}, [[]], [{}], [1], {"a": 1}]
_WORDS = [str(number) for number in _NUMBERS] + ["nan", "inf", "9" * 5000, "1e999", "1,5", "²"]
_WORDS += [
    "",
    "",
    '"',
    "'",
    "\0",
    "\r",
    "\n",
    "\t",
    ",",
    ";",
    "=",
    "{",
    "}",
    "[",
    "(",
    "扭矩",
    "\\",
]
_WORDS += ["[" * 3000, "(" * 400, "-" * 900, "," * 5000, "2024-02-30", "25:61:61", "9999-12-31"]
_TOKEN = re.compile(rb"[\w.+-]+|\W")


def mutated(content: bytes, rng: random.Random) -> bytes:
    for _change in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(len(content) + 1)
        end = at + rng.choice([1, 1, 2, 8, 64])
        kind = rng.randrange(9)
        if kind < 3 and (tokens := list(_TOKEN.finditer(content))):
            at, end = rng.choice(tokens).span()
        if kind < 4:
            piece = rng.choice(_WORDS).encode()
        else:
            old = content[at:end]
            flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in old[:1]) + old[1:]
            piece = [b"", old * 2, bytes(len(old)), rng.randbytes(len(old)), flipped][kind - 4]
        content = content[:at] + piece + content[end:] * (rng.random() > 0.05)
    return content


def mutated_json(content: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.4:
        return mutated(content, rng)
    return json.dumps(_restructured(json.loads(content), rng, [*_VALUES, None])).encode()


def mutated_toml(content: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.4:
        return mutated(content, rng)
    return tomli_w.dumps(_restructured(tomllib.loads(content.decode()), rng, _VALUES)).encode()


def _restructured(tree: Any, rng: random.Random, values: list[Any]) -> Any:
    holder, key = rng.choice(_places(tree))
    if rng.random() < 0.15:
        del holder[key]
    elif isinstance(holder, list) and rng.random() < 0.3:
        holder.append(holder[key])
    else:
        is_number = isinstance(holder[key], int | float) and rng.random() < 0.6
        holder[key] = rng.choice(_NUMBERS if is_number else values)
    return tree


def _places(tree: Any) -> list[tuple[Any, Any]]:
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    return [place for key in keys for place in [(tree, key), *_places(tree[key])]]
