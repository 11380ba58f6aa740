"""What arrives on a wire, or is typed. Each reader is prepared once, and then tried often."""

import math
import random
import re
import struct
import zlib
from collections.abc import Callable
from functools import reduce
from operator import xor
from pathlib import Path

import numpy as np

from acquisition.formats.nmea.fixes import UNITS, FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, read_sentence
from acquisition.sessions.expressions import Expression, channels_in
from acquisition.sessions.library import list_sessions
from acquisition.sessions.search import search
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.source import DECODERS

from .mutations import mutated
from .samples import lessons
from .trial import require

Attempt = Callable[[random.Random], None]
_NUMBER = rb"\s*[-+]?\s*(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan)\s*"


def _decoded(data: bytes, rng: random.Random, **settings: object) -> list[tuple[float, ...]]:
    """Fed in pieces of random size, which must make no difference."""
    stated = DecodedSettings(channels=[{"name": "a"}, {"name": "b"}], fields=2, **settings)
    results = []
    for most in (len(data) + 1, 40):
        decoder, at = DECODERS[stated.format](stated, lambda _what, _why: None), 0
        while at < len(data):
            decoder.feed(data[at : (at := at + rng.randint(most // 2, most))])
        decoder.finish()
        results.append(decoder.take().values)
    require(np.array_equal(*results, equal_nan=True), "the size of the pieces matters")
    return [tuple(row) for row in results[0].T.tolist() if not any(map(math.isnan, row))]


def _lines(rng: random.Random) -> None:
    data = mutated(b"".join(b"%d,%.2f\r\n" % (n, -n / 4) for n in range(30)), rng)
    *lines, _unfinished = re.split(rb"[\r\n]", data)
    sound = [x for x in lines if re.fullmatch(_NUMBER + b"," + _NUMBER, x, re.I)]
    rows = [
        tuple(map(float, b"".join(x.split()).split(b",")))
        for x in sound
        if not re.search(rb"[\v\f]", x)
    ]
    require(_decoded(data, rng) == [r for r in rows if all(map(math.isfinite, r))], "wrong rows")


def _frames(rng: random.Random) -> None:
    bodies = [struct.pack(">Bff", n, n, -n / 4) for n in range(30)]
    frames = [b"\xaa\x55" + body + struct.pack(">I", zlib.crc32(body)) for body in bodies]
    data = mutated(b"".join(frames), rng)
    order = sorted((data.find(frame), n) for n, frame in enumerate(frames) if frame in data)
    # One that comes after a later one is rejected.
    spared = [(n, -n / 4) for at, n in order if all(m < n for was, m in order if was < at)]
    require(_decoded(data, rng, format="frames", checksum="crc32") == spared, "wrong frames")
    _decoded(data, rng, format="records")


def nmea_bodies(count: int) -> list[bytes]:
    kinds = [
        b"GPRMC,1235%02d.00,A,4807.038,N,01131.000,E,022.4,084.4,230324,003.1,W,A",
        b"GPGGA,1235%02d.00,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,",
        b"GPVTG,0%02d.7,T,034.4,M,005.5,N,010.2,K,A",
    ]
    return [kind % second for second in range(count) for kind in kinds]


def nmea_line(body: bytes) -> bytes:
    return b"$%s*%02X" % (body, reduce(xor, body, 0))


def _nmea(rng: random.Random) -> None:
    """Half are harmed before their checksum is made, as by a receiver's own bug."""
    fixes = FixAssembler(list(UNITS), 1.0)
    for number, body in enumerate(nmea_bodies(4)):
        line = rng.choice([nmea_line(mutated(body, rng)), mutated(nmea_line(body), rng)])
        try:
            sentence = read_sentence(rng.choice([line, line, nmea_line(body)]))
        except BadSentence:
            continue
        fixes.add([sentence] if sentence else [], number / 3)
        for block in fixes.take(number / 3):
            values = dict(zip(UNITS, block.values, strict=True))
            wrong = (abs(values["latitude"]) > 90) | (abs(values["longitude"]) > 180)
            require(not (wrong | (values["speed"] < 0)).any(), f"an impossible fix from {line!r}")
            require(not np.isinf(block.values).any(), f"an infinite value from {line!r}")


def _arithmetic(rng: random.Random, depth: int, signal: np.ndarray) -> tuple[str, np.ndarray]:
    if not depth:
        return rng.choice(
            [("[drum torque]", signal), ("2.5", signal**0 * 2.5), ("0", signal**0 * 0)]
        )
    (a, x), (b, y) = (_arithmetic(rng, rng.randrange(depth), signal) for _side in range(2))
    choices = {"({}+{})": x + y, "({} − {})": x - y, "({}×{})": x * y, "({}/{})": x / y}
    choices |= {"max({}, {})": np.maximum(x, y), "(-{})": -x, "SQRT({})": np.sqrt(x)}
    form = rng.choice(list(choices))
    return form.format(a, b), choices[form]


def _expression(rng: random.Random) -> None:
    signal = np.linspace(-2, 3, 11)
    with np.errstate(all="ignore"):
        text, due = _arithmetic(rng, 4, signal)
    found = Expression(text, 10)({"drum torque": signal}) + 0 * signal
    due = np.where(np.isfinite(due), due, np.nan)
    require(np.allclose(found, due, equal_nan=True), f"{text} is wrong")
    typed = mutated(f"{text} + rms([speed], 0.5)^2".encode(), rng).decode(errors="replace")[:1000]
    found = Expression(typed, 10)(dict.fromkeys(channels_in(typed), signal))
    require(not np.isinf(found).any(), f"{typed} is infinite")


def _search(folder: Path) -> Attempt:
    entries = list_sessions(lessons(folder)[0].parent)

    def attempt(rng: random.Random) -> None:
        query = mutated(b'"gener ated" fault = worn unlab', rng).decode(errors="replace")
        found = search(entries, "fault=sound fault=worn word " + query)
        require(not found, f"{query!r} undoes the terms before it")
        search(entries, query)

    return attempt


READERS: dict[str, Callable[[Path], Attempt]] = {
    "lines": lambda _folder: _lines,
    "frames": lambda _folder: _frames,
    "NMEA": lambda _folder: _nmea,
    "expression": lambda _folder: _expression,
    "search": _search,
}
