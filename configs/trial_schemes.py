"""Trial schemes: the fault levels of an experiment, and the steps that bring them about."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Self
from unicodedata import normalize

from pydantic import Field, StringConstraints, model_validator

from configs.settings import Settings, read_toml, suggest, validate
from resources.messages import UserError, _

FORMAT_VERSION = 1
RESERVED_TAGS = ("campaign", "scheme", "trial", "capture", "keep")
_SHIPPED = Path(__file__).parent / "schemes"
# A condition's name may end in its unit.
_UNITS = {"kmh": "km/h", "kg_m2": "kg/m²", "kg_s": "kg/s", "rpm": "rpm", "kn": "kN", "hp": "hp"}
_UNITS |= {"mpa": "MPa", "bar": "bar", "nm": "N·m", "mm": "mm", "pct": "%", "degc": "°C"}

Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Step(Settings):
    level: Word
    seconds: float = Field(gt=0, le=1e6)
    conditions: dict[Word, float] = Field(default_factory=dict)


class Scheme(Settings):
    format_version: int = Field(FORMAT_VERSION, ge=1)
    tag: Word  # The value of a session's `scheme` tag.
    name: Word
    steps: list[Step] = Field(min_length=1, max_length=100)
    healthy: str = ""  # The level that is no fault.
    repeats: int = Field(1, ge=1, le=1000)
    # With this, each step is a timed capture of its own, and this tag holds its level.
    level_tag: str = ""
    asks: list[Word] = Field(default_factory=list)  # Tags to enter; the first names the subject.
    grid: dict[Word, Annotated[list[Word], Field(min_length=1)]] = Field(default_factory=dict)

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(step.level for step in self.steps))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(_("This scheme was made for a newer Rigwatch. Update Rigwatch"))
        check_healthy(self.healthy, self.levels)
        own = [self.level_tag] if self.level_tag and self.level_tag not in self.asks else []
        for names, problem in (
            (
                [*RESERVED_TAGS, *self.asks, *self.grid, *own],
                _('The tag "{name}" is already in use. Choose another name'),
            ),
            (
                [step.level for step in self.steps] if self.level_tag else [],
                _('Two captures have the level "{name}". Raise the repeats instead'),
            ),
            *((values, _('The grid holds "{name}" twice')) for values in self.grid.values()),
        ):
            keys = [comparable(name) for name in names]
            if twice := [name for n, name in enumerate(names) if keys[n] in keys[:n]]:
                raise ValueError(problem.format(name=twice[0]))
        return self


def check_healthy(healthy: str, levels: list[str]) -> None:
    if healthy and levels and comparable(healthy) not in map(comparable, levels):
        problem = _('The healthy level "{name}" is not among the levels: {names}')
        raise ValueError(problem.format(name=healthy, names=", ".join(levels)))


@lru_cache(maxsize=20_000)
def comparable(value: str) -> str:
    """The same for values that differ only in letter case, spaces or a trailing ".0"."""
    return re.sub(r"(?<=\d)\.0+(?![\d.])", "", "".join(normalize("NFKC", value).casefold().split()))


def name_and_unit(key: str) -> tuple[str, str]:
    """`speed_kmh` is speed, in km/h."""
    for suffix, unit in _UNITS.items():
        if f"_{key.lower()}".endswith(f"_{suffix}"):
            return key[: -len(suffix)].replace("_", " ").strip(), unit
    return key.replace("_", " "), ""


def shipped_schemes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}


def load_scheme(name: str) -> Scheme:
    shipped = shipped_schemes()
    if name not in shipped:
        raise UserError(
            _('There is no trial scheme "{name}".').format(name=name) + " " + suggest(name, shipped)
        )
    return read_scheme(shipped[name])


def read_scheme(path: Path) -> Scheme:
    values = read_toml(path)
    version = values.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            _("{file} was made for a newer Rigwatch. Update Rigwatch.").format(file=path.name)
        )
    return validate(Scheme, values, path.name)


def scheme_text(scheme: Scheme) -> str:
    """A scheme as its file holds it."""
    import tomli_w

    values = scheme.model_dump(exclude_defaults=True)
    return tomli_w.dumps({"format_version": FORMAT_VERSION} | values)
