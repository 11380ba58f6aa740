"""The variables of a MAT file of any version, with structs and cells laid out flat."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import matlab

from acquisition.formats import check_channel_count
from acquisition.formats.libraries import reading
from acquisition.formats.names import time_unit
from acquisition.formats.samples import Samples, Spool, Tape
from acquisition.sessions.streams import Channel
from resources.messages import UserError, _
from resources.progress import Progress

Name = tuple[str, ...]  # A variable, then the fields that lead into it.

Value = np.ndarray | str | Samples  # The last for a long array of version 7.3.

LONG_VALUES = 1 << 20
MAX_VALUES = 1_000_000_000  # Compression lets a small file hold any number.
_MAX_DEPTH = 16
_HDF5_VERSION = 2
_HDF5_NUMBERS = {"double", "single", "logical"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def read_variables(
    path: Path, progress: Progress, notes: list[str]
) -> tuple[dict[Name, Value], list[str]]:
    """The texts and real arrays of up to two dimensions, and the names of all the rest."""
    variables: dict[Name, Value] = {}
    unusable = []
    activity = _("Reading {file}").format(file=path.name)
    with path.open("rb") as file, reading(path, _("a MAT file"), notes):
        is_hdf5 = matlab.matfile_version(file)[0] == _HDF5_VERSION
        for name, value in _read_hdf5(file, path) if is_hdf5 else _read_classic(file, path):
            progress(file.tell() / path.stat().st_size / 2, activity)
            if isinstance(value, str | Samples):
                variables[name] = value
            elif value is not None and value.dtype.kind in "biuf" and value.squeeze().ndim <= 2:
                if value.size:
                    variables[name] = value.squeeze()
            else:
                unusable.append(".".join(name))
    return variables, unusable


def _read_classic(file: Any, path: Path) -> Iterator[tuple[Name, Any]]:
    _check_size(_declared_values(file), path)
    for name, value in matlab.loadmat(file).items():
        if not name.startswith("__"):
            yield from _flatten_classic((name,), value)


def _declared_values(file: Any) -> int:
    try:
        return sum(math.prod(shape) for _name, shape, _kind in matlab.whosmat(file))
    except TypeError:  # An object has no shape, so the variables are asked one by one.
        count = 0
        for _name, one in matlab.varmats_from_mat(file):
            with suppress(TypeError):
                count += math.prod(matlab.whosmat(one)[0][1])
        return count


def _flatten_classic(name: Name, value: Any) -> Iterator[tuple[Name, Any]]:
    if type(value) is not np.ndarray or len(name) > _MAX_DEPTH:  # Objects, functions, sparse.
        yield name, None
    elif value.dtype.kind == "U":
        yield name, " ".join(value.ravel()).strip()
    elif value.dtype.names or value.dtype.kind == "O":
        for number, item in enumerate(value.ravel(order="F"), start=1):
            place = _element(name, number, value.size)
            if value.dtype.names:
                for key in value.dtype.names:
                    yield from _flatten_classic((*place, key), item[key])
            else:
                yield from _flatten_classic(place, item)
    else:
        yield name, value


def _read_hdf5(file: Any, path: Path) -> Iterator[tuple[Name, Any]]:
    import h5py

    total, spool = 0, Spool()

    def flatten(name: Name, node: Any, depth: int) -> Iterator[tuple[Name, Any]]:
        nonlocal total
        kind = node.attrs.get("MATLAB_class", b"")
        kind = kind.decode() if isinstance(kind, bytes) else kind
        if isinstance(node, h5py.Group):
            if kind not in ("", "struct") or depth > _MAX_DEPTH:
                yield name, None
                return
            for key in node:
                # Links and external storage lead to other files, and MATLAB writes neither.
                if key[0] != "#" and isinstance(node.get(key, getlink=True), h5py.HardLink):
                    yield from flatten((*name, key), node[key], depth + 1)
        elif node.external or node.is_virtual or depth > _MAX_DEPTH:
            yield name, None
        elif not node.attrs.get("MATLAB_empty"):
            _check_size(total := total + node.size, path)
            is_series = node.ndim == 2 and node.dtype.kind in "biuf" and kind in _HDF5_NUMBERS
            if is_series and node.size > LONG_VALUES and time_unit(Channel(name=name[-1])) is None:
                yield name, _spooled(node, spool, path)
                return
            value = np.asarray(node[()])
            if h5py.check_ref_dtype(node.dtype):
                for number, reference in enumerate(value.ravel(), start=1):
                    if kind == "cell" or len(name) == 1:
                        place = _element(name, number, value.size)
                    else:  # One field of an array of structs.
                        place = (*_element(name[:-1], number, value.size), name[-1])
                    yield from flatten(place, root[reference], depth + 1)
            elif kind == "char":
                yield name, value.T.astype("<u2").tobytes().decode("utf-16-le", "replace").strip()
            else:
                yield name, value.T if not kind or kind in _HDF5_NUMBERS else None

    with h5py.File(file, "r") as root:
        yield from flatten((), root, 0)


def _spooled(node: Any, spool: Spool, path: Path) -> Samples:
    check_channel_count(min(node.shape), path)
    tape, step = Tape(spool), LONG_VALUES // min(node.shape)
    for start in range(0, max(node.shape), step):
        some = slice(start, start + step)
        tape.append(node[:, some] if node.shape[0] <= node.shape[1] else node[some].T)
    return tape.samples()


def _element(name: Name, number: int, count: int) -> Name:
    return (*name[:-1], f"{name[-1]} {number}") if count > 1 else name


def _check_size(count: int, path: Path) -> None:
    if count > MAX_VALUES:
        raise UserError(
            _("{file} holds more than {limit:,} values. Split it into shorter runs.").format(
                file=path.name, limit=MAX_VALUES
            )
        )
