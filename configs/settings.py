"""Settings classes, and mistakes in them put into plain words."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from configs.text import read_text
from resources.messages import UserError, _, sentence

_MAX_TOML_BYTES = 5_000_000
# What a line that TOML refuses may hold, and what to do about it.
_TYPING_HINTS = {
    r'"[^"]*\\': _("Put a Windows path between single quotes: 'C:\\runs\\a.csv'."),
    r"[^\S \t]": _("It holds a no-break or wide space. Type its spaces again."),
    "[\u2018\u2019\u201c\u201d]": _('Use straight quotes: "text".'),
    "[\uff01-\uff5e]": _("It holds full-width signs. Type them again in English mode."),
    r"=\s*[-+]?\d+,\d": _("Write numbers with a decimal point, and no commas: 1250.5."),
    r"=\s*[^\W\d]": _("Put text between quotes, and write true and false in small letters."),
}


class Settings(BaseModel):
    """One class gives a source's or an engine's defaults, validation, form and `--set` options."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _spell_choices(cls, values: Any) -> Any:
        """A choice may be typed in any letter case."""
        if not isinstance(values, dict):
            return values
        spelled = dict(values)
        for key, value in values.items():
            info = cls.model_fields.get(key) if isinstance(value, str) else None
            if info and get_origin(info.annotation) is Literal:
                choices = {str(choice).lower(): choice for choice in get_args(info.annotation)}
                spelled[key] = choices.get(value.strip().lower(), value)
        return spelled


ModelT = TypeVar("ModelT", bound=BaseModel)


def validate[ModelT: BaseModel](
    model: type[ModelT], values: Mapping[str, Any], where: str
) -> ModelT:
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
    is_shipped = path.is_relative_to(Path(__file__).parent)
    lines = re.split(r"\r\n?|\n", read_text(path, "utf-8" if is_shipped else None))
    try:
        return tomllib.loads("\n".join(lines) + "\n")
    except tomllib.TOMLDecodeError as error:
        parts = [_("{file} is not valid TOML: {error}.").format(file=path.name, error=error)]
        place = re.search(r"at line (\d+)", str(error))
        if place and (line := "".join(lines[int(place[1]) - 1 : int(place[1])])[:200]):
            parts.append(_("The line reads: {line}").format(line=line.strip()))
            parts += [hint for sign, hint in _TYPING_HINTS.items() if re.search(sign, line)][:1]
        raise UserError("\n".join(parts)) from None
    except RecursionError, ValueError:
        problem = _("{file} holds a far too long number, or far too many brackets.")
        raise UserError(problem.format(file=path.name)) from None


def _describe(mistake: Mapping[str, Any], model: type[BaseModel]) -> str:
    place = mistake["loc"]
    key = " ".join(str(part + 1) if isinstance(part, int) else part for part in place)
    if mistake["type"] == "missing":
        return _('"{key}" is missing.').format(key=key)
    if mistake["type"] == "extra_forbidden":
        hint = suggest(key, model.model_fields) if len(place) == 1 else ""
        return (_('There is no setting "{key}".').format(key=key) + " " + hint).strip()
    if mistake["type"] == "string_too_short" and mistake["input"] == "":
        return _('"{key}" cannot be empty.').format(key=key)
    reason = mistake["msg"].removeprefix("Value error, ").rstrip(".")
    if not place:
        return sentence(reason)
    return _('"{key}" cannot be {value}: {reason}.').format(
        key=key, value=repr(mistake["input"])[:60], reason=reason[:1].lower() + reason[1:]
    )
