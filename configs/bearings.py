"""A bearing's geometry, from the shipped catalogue or as typed."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from configs.settings import Settings, read_toml, suggest, validate
from resources.messages import UserError, _

_TYPED_ORDER = ("balls", "ball_mm", "pitch_mm", "angle_deg")


class Geometry(Settings):
    balls: int = Field(ge=3, le=200)  # Or rollers, in one row.
    ball_mm: float = Field(gt=0)
    pitch_mm: float = Field(gt=0)  # The diameter of the circle through their centres.
    angle_deg: float = Field(0.0, ge=0, le=90)
    maker: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.ball_mm >= self.pitch_mm:
            raise ValueError(_("The ball diameter must be less than the pitch diameter"))
        return self


@cache
def catalogue() -> dict[str, Geometry]:
    entries = read_toml(Path(__file__).with_suffix(".toml"))
    return {name: validate(Geometry, entry, name) for name, entry in entries.items()}


def find_bearing(text: str) -> Geometry | None:
    """Read "6205", "SKF 6205-2RS", "9, 7.94, 39.04" or "balls=9 ball_mm=7.94 pitch_mm=39.04"."""
    if not text.strip():
        return None
    if "=" in text:
        return _typed(text, dict(re.findall(r"(\w+)\s*=\s*([^\s,;]*)", text)))
    numbers = re.split(r"[\s,;，×]+", text.strip())
    if len(numbers) in (3, 4) and all(re.fullmatch(r"[\d.]+", number) for number in numbers):
        return _typed(text, dict(zip(_TYPED_ORDER, numbers, strict=False)))
    for name, geometry in catalogue().items():
        if re.search(rf"(?<!\d){name.replace('-', '[- ]?')}(?!\d)", text, re.IGNORECASE):
            return geometry
    message = _(
        'There is no bearing "{name}" in the catalogue, which has {names}. Type the number of '
        "balls, their diameter and the pitch diameter in mm, and any contact angle: 9, 7.94, 39.04"
    )
    raise UserError(message.format(name=text.strip(), names=", ".join(catalogue())))


def _typed(text: str, values: dict[str, str]) -> Geometry:
    try:
        return Geometry.model_validate(values)
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "pitch_mm")
    needs = {
        "balls": _("The number of balls must be a whole number from 3 to 200."),
        "ball_mm": _("The ball diameter must be a number of mm above 0."),
        "pitch_mm": _("The ball diameter must be less than the pitch diameter, both in mm."),
        "angle_deg": _("The contact angle must be from 0 to 90 degrees."),
    }
    need = needs.get(str(field), suggest(str(field), _TYPED_ORDER))
    message = _('"{text}" is no bearing. {need} For example: 9, 7.94, 39.04')
    raise UserError(message.format(text=text.strip(), need=need))


def _known(text: str) -> str:
    try:
        find_bearing(text)
    except UserError as error:
        raise ValueError(str(error)) from None
    return text


BearingText = Annotated[str, AfterValidator(_known)]
