"""The model file: safetensors, with the card and the engine's state as JSON in its header."""

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from acquisition.sessions.atomic import replace_file
from acquisition.sessions.outputs import check_output
from analysis.engines import ENGINES, engine_class
from analysis.results import ModelCard
from resources.messages import UserError, _

if TYPE_CHECKING:
    from analysis.engines.protocol import Model

SUFFIX = ".rigmodel"
FORMAT_VERSION = 2
_VERSION_KEY = "rigwatch_model"
_LENGTH_BYTES = 8
_MAX_HEADER_BYTES = 100_000_000  # The limit of safetensors itself.


def check_destination(path: Path) -> None:
    """Refuse a place where a model cannot go, before any time is spent on training."""
    if path.is_dir():
        raise UserError(_("{path} is a folder. Name a file for the model.").format(path=path))
    if path.exists():
        try:
            _read_header(path)
        except UserError:
            message = _("{path} exists and is not a readable model. Choose another name.")
            raise UserError(message.format(path=path)) from None
    check_output(path, kind="model")  # Inputs need no naming: only a model is ever replaced.
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UserError(_("A model cannot be stored in {path}.").format(path=folder))


def save_model(path: Path, card: ModelCard, model: Model) -> None:
    from safetensors.numpy import save

    state = model.state()
    header = {
        _VERSION_KEY: str(FORMAT_VERSION),
        "card": card.model_dump_json(),
        "state": json.dumps(state.values, allow_nan=False),
        "arrays_sha256": _digest(_array_bytes(save(state.arrays))),
    }
    header["sha256"] = _header_digest(header)
    check_destination(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, save(state.arrays, header))


def read_card(path: Path) -> ModelCard:
    return _open(path)[0]


def load_model(path: Path) -> tuple[ModelCard, Model]:
    from safetensors import SafetensorError
    from safetensors.numpy import load

    from analysis.engines.protocol import State

    card, header = _open(path)
    if card.engine not in ENGINES:
        raise _newer(path)
    content = path.read_bytes()
    if _digest(_array_bytes(content)) != header["arrays_sha256"]:
        raise _damaged(path)
    try:
        values = json.loads(header["state"])
        if card.format_version == 1:
            from analysis.model_migration import migrated_state

            values = migrated_state(card, values)
        return card, engine_class(card.engine).restore(State(values, load(content)))
    except ValueError, RecursionError, SafetensorError:
        raise _damaged(path) from None


def _open(path: Path) -> tuple[ModelCard, dict[str, str]]:
    header = _read_header(path)
    try:
        if int(header[_VERSION_KEY]) > FORMAT_VERSION:
            raise _newer(path)
        if header["sha256"] == _header_digest(header):
            card = ModelCard.model_validate_json(header["card"])
            if card.format_version == 1 and card.channels:
                from analysis.model_migration import migrated_card

                card = migrated_card(card)
            return card, header
    except ValueError, KeyError, TypeError:
        pass
    raise _damaged(path)


def _read_header(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise UserError(_("There is no model file {path}.").format(path=path))
    with path.open("rb") as file:
        length = int.from_bytes(file.read(_LENGTH_BYTES), "little")
        text = file.read(length) if length <= _MAX_HEADER_BYTES else b""
    try:
        header = json.loads(text)["__metadata__"]
        if isinstance(header, dict) and _VERSION_KEY in header:
            return header
    except ValueError, KeyError, TypeError, RecursionError:
        pass
    message = _("{name} is not a Rigwatch model, or is damaged. Copy it again, or train anew.")
    raise UserError(message.format(name=path.name))


def _array_bytes(content: bytes) -> bytes:
    return content[_LENGTH_BYTES + int.from_bytes(content[:_LENGTH_BYTES], "little") :]


def _header_digest(header: dict[str, str]) -> str:
    return _digest((header["card"] + header["state"] + header["arrays_sha256"]).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _damaged(path: Path) -> UserError:
    return UserError(_("{name} is damaged. Copy it again, or train anew.").format(name=path.name))


def _newer(path: Path) -> UserError:
    message = _("{name} was made by a newer Rigwatch. Update Rigwatch to open it.")
    return UserError(message.format(name=path.name))
