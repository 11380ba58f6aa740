"""Settings classes, and mistakes in them put into plain words."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from configs.text import read_text
from resources.messages import UserError, _

_MAX_TOML_BYTES = 5_000_000


class Settings(BaseModel):
    """One class gives a source's or an engine's defaults, validation, form and `--set` options."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


ModelT = TypeVar("ModelT", bound=BaseModel)


def validate(model: type[ModelT], values: Mapping[str, Any], where: str) -> ModelT:
    """Check `values`, and name every mistake at once."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        mistakes = [_describe(mistake, model) for mistake in error.errors()]
        raise UserError(f"{where}: {' '.join(mistakes)}") from None


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or else all of them."""
    known = list(choices)
    if close := difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7):
        return _('Did you mean "{name}"?').format(name=close[0])
    return _("Choose from: {names}.").format(names=", ".join(known))


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_TOML_BYTES:
        raise UserError(_("{file} is too large to be a settings file.").format(file=path.name))
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        message = _("{file} is not valid TOML: {error}.").format(file=path.name, error=error)
        if "hex value" in str(error) or "Unescaped" in str(error):
            message += " " + _("Put a Windows path between single quotes: 'C:\\runs\\a.csv'.")
        raise UserError(message) from None


def _describe(mistake: Mapping[str, Any], model: type[BaseModel]) -> str:
    place = mistake["loc"]
    key = " ".join(str(part + 1) if isinstance(part, int) else part for part in place)
    if mistake["type"] == "missing":
        return _('"{key}" is missing.').format(key=key)
    if mistake["type"] == "extra_forbidden":
        hint = suggest(key, model.model_fields) if len(place) == 1 else ""
        return (_('There is no setting "{key}".').format(key=key) + " " + hint).strip()
    reason = mistake["msg"].removeprefix("Value error, ").rstrip(".")
    if not place:
        return f"{reason}."
    return _('"{key}" cannot be {value}: {reason}.').format(
        key=key, value=repr(mistake["input"])[:60], reason=reason[:1].lower() + reason[1:]
    )
