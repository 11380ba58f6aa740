"""What is wrong with a field, in the words of the form that shows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from gui.settings_form import AMBIGUOUS_NUMBER, as_text, field_title
from resources.messages import _, sentence

_WORDS = {
    "missing": _("Fill this in."),
    "string_too_short": _("Fill this in."),
    "string_too_long": _("Use at most {max_length} characters."),
    "string_pattern_mismatch": _("This is not in the form that is asked for."),
    "int_from_float": _("Type a whole number."),
    "int_parsing": _("Type a whole number."),
    "float_parsing": _("Type a number, such as 2.5 or 2,5."),
    "finite_number": _("Type a number, such as 2.5 or 2,5."),
    "greater_than": _("It must be more than {gt}."),
    "greater_than_equal": _("It must be at least {ge}."),
    "less_than": _("It must be less than {lt}."),
    "less_than_equal": _("It must be at most {le}."),
}


@dataclass(frozen=True)
class Problem:
    page: str
    table_id: int
    key: str  # Empty if no one field is to blame.
    text: str
    place: str  # For showing it away from its field.
    blocks: bool = True  # Otherwise the rest of the rig runs meanwhile.

    def __str__(self) -> str:
        return f"{self.place}: {self.text}" if self.place else self.text


def mistakes_in(model: type[BaseModel], values: Mapping[str, Any]) -> dict[str, str]:
    """By field. Mistakes within a list of tables are left to the check of those tables."""
    try:
        model.model_validate(values)
    except ValidationError as error:
        return {
            str(mistake["loc"][0]) if mistake["loc"] else "": _in_words(mistake, model)
            for mistake in error.errors()
            if len(mistake["loc"]) < 2
        }
    return {}


def not_a_number(text: str) -> str:
    if AMBIGUOUS_NUMBER.fullmatch(text):
        return _("Write {decimal} or {whole}: this comma could mean either.").format(
            decimal=text.replace(",", "."), whole=text.replace(",", "")
        )
    return _WORDS["float_parsing"]


def _in_words(mistake: Mapping[str, Any], model: type[BaseModel]) -> str:
    kind = mistake["type"]
    if kind.endswith("_parsing") and AMBIGUOUS_NUMBER.fullmatch(str(mistake["input"])):
        return not_a_number(mistake["input"])
    if kind in _WORDS:
        return _WORDS[kind].format(**{k: as_text(v) for k, v in mistake.get("ctx", {}).items()})
    text = mistake["msg"].removeprefix("Value error, ").rstrip(".")
    if isinstance(mistake["input"], dict):
        text = text.removeprefix(f"{mistake['input'].get('name')}: ")
    for key, info in model.model_fields.items():
        if "_" in key:
            text = re.sub(rf"\b{key}\b", f"“{field_title(key, info)}”", text)
    return sentence(text[:1].upper() + text[1:])
