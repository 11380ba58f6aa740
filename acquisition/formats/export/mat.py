"""MATLAB: a struct for each stream, with a column vector for its times and for each channel."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.formats.description import KEY
from acquisition.formats.export.excerpt import Excerpt
from acquisition.formats.names import MAT_CHANNELS, MAT_SESSION
from resources.progress import Progress

# Version 5 opens everywhere, but is written in one piece. Version 7.3 streams.
MAX_CLASSIC_VALUES = 16_000_000
_HEADER = b"MATLAB 7.3 MAT-file, Created by: Rigwatch, HDF5 schema 1.00 .".ljust(116)
_HEADER += bytes(8) + b"\x00\x02IM"
_NAME_CHARS = 56
_CLASSES = {"float64": "double", "float32": "single"}


def write_mat(excerpt: Excerpt, path: Path, progress: Progress) -> None:
    about = excerpt.description
    labels = {
        f"label_{number}": {"label": label.label, "start_s": label.start_s, "end_s": label.end_s}
        for number, label in enumerate(about.labels, start=1)
    }
    tags = dict(zip(_identifiers(list(about.tags), []), about.tags.values(), strict=True))
    session = {
        "name": about.name,
        "simulated": float(about.simulated),
        "started_at": about.started_at.isoformat() if about.started_at else "",
    }
    session |= {key: value for key, value in (("tags", tags), ("labels", labels)) if value}
    variables: dict[str, Any] = {MAT_SESSION: session, KEY: about.model_dump_json()}
    structs = _identifiers([part.stream.name for part in excerpt.parts], list(variables))
    vectors = []
    for struct, part in zip(structs, excerpt.parts, strict=True):
        stream = part.stream
        fields = _identifiers([c.name for c in stream.channels], ["time", "fs", MAT_CHANNELS])
        about_channels = zip(fields, stream.channels, strict=True)
        variables[struct] = {MAT_CHANNELS: {key: c.model_dump() for key, c in about_channels}}
        if not stream.stamped:
            variables[struct]["fs"] = stream.rate_hz
        vectors.append({"time": "float64"} | dict.fromkeys(fields, stream.dtype))

    def fill(arrays: list[list[Any]]) -> None:
        written = [0] * len(arrays)
        for number, block in excerpt.blocks(progress):
            rows = excerpt.parts[number].stream.times_of(block), *block.values
            for array, row in zip(arrays[number], rows, strict=True):
                array[0, written[number] : written[number] + len(row)] = row
            written[number] += len(block)

    wanted = list(zip(structs, excerpt.parts, vectors, strict=True))
    if excerpt.values <= MAX_CLASSIC_VALUES:
        from scipy.io import savemat

        arrays = [[np.empty((1, p.count), kind) for kind in v.values()] for _s, p, v in wanted]
        fill(arrays)
        for struct, names, filled in zip(structs, vectors, arrays, strict=True):
            variables[struct] = {n: a.T for n, a in zip(names, filled, strict=True)} | variables[
                struct
            ]
        with path.open("wb") as file:
            savemat(file, variables, long_field_names=True)
        return
    import h5py

    with h5py.File(path, "w", userblock_size=512, track_order=True) as root:
        _store(root, variables)
        fill([[_vector(root[s], *one, p.count) for one in v.items()] for s, p, v in wanted])
    with path.open("r+b") as written:
        written.write(_HEADER)


def _identifiers(names: list[str], taken: list[str]) -> list[str]:
    """Names that MATLAB accepts. The real ones are stored beside them."""
    found, used = [], set(taken)
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:_NAME_CHARS]
        identifier = plain = plain if plain[:1].isalpha() else f"x{plain}"
        number = 1
        while identifier in used:
            identifier = f"{plain}_{(number := number + 1)}"
        used.add(identifier)
        found.append(identifier)
    return found


def _vector(group: Any, name: str, dtype: str, count: int) -> Any:
    vector = group.create_dataset(name, (1, count), dtype)
    vector.attrs["MATLAB_class"] = np.bytes_(_CLASSES[dtype])
    return vector


def _store(group: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if isinstance(value, dict):
            node = group.create_group(name, track_order=True)
            node.attrs["MATLAB_class"] = np.bytes_("struct")
            _store(node, value)
        elif isinstance(value, str):
            codes = np.frombuffer(value.encode("utf-16-le"), "<u2")[:, None]
            node = group.create_dataset(name, data=codes if value else np.zeros(2, np.uint64))
            node.attrs["MATLAB_class"] = np.bytes_("char")
            node.attrs["MATLAB_int_decode" if value else "MATLAB_empty"] = np.int32(
                2 if value else 1
            )
        else:
            _vector(group, name, "float64", 1)[0, 0] = value
