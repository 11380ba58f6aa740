"""Rig files: a name, and the sources to read."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from configs.bearings import BearingText
from configs.settings import Settings, read_toml, suggest, validate
from configs.trial import Alarm, AttachedModel, Capture, Derived
from configs.trial_schemes import Scheme, check_healthy, load_scheme
from resources.messages import UserError, _

FORMAT_VERSION = 2
MAX_MODELS = 3  # Each has a process, and a place in the Live view.
_SHIPPED = Path(__file__).parent / "rigs"
# As Setup wrote it in format 1: travel speed, cutting width, and a fixed crop mass.
_FIXED_FEED_RATE = re.compile(r"(\[[^\[\]]+\] / 3\.6 \* (\d+\.?\d*) \* )(\d+\.?\d*)")

# A shipped scheme is named. Any other is written out, so that the rig needs no second file.
_Offered = Annotated[
    Annotated[str, Tag("name")] | Annotated[Scheme, Tag("scheme")],
    Discriminator(lambda value: "name" if isinstance(value, str) else "scheme"),
]


class Rig(Settings):
    format_version: int = Field(FORMAT_VERSION, ge=1)
    name: str = Field(min_length=1, title=_("Name of the rig"))
    # Each kind of source checks its own table when it is built.
    sources: list[dict[str, Any]] = Field(min_length=1)
    derived: list[Derived] = Field(default_factory=list)
    alarms: list[Alarm] = Field(default_factory=list)
    models: list[AttachedModel] = Field(default_factory=list, max_length=MAX_MODELS)
    capture: Capture = Capture()
    markers: list[str] = Field(default_factory=list, max_length=4)  # What F5 to F8 write.
    schemes: list[_Offered] = Field(default_factory=list)
    levels: list[str] = Field(default_factory=list)  # From mild to severe.
    healthy: str = Field("", title=_("Healthy level"))
    bearing: BearingText = Field("", title=_("Bearing"))
    history_s: float | None = Field(
        None, ge=0.01, le=600, title=_("Time shown on the live chart (s)")
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_healthy(self.healthy, self.levels)
        return self

    def trial_schemes(self) -> list[Scheme]:
        return [load_scheme(s) if isinstance(s, str) else s for s in self.schemes]

    def watched_by(self, models: list[AttachedModel]) -> Rig:
        """The rig with these models too, each in place of any that has its file."""
        by_file = {model.file: model for model in (*self.models, *models)}
        if len(by_file) > MAX_MODELS:
            raise UserError(_("At most {count} models can watch a rig.").format(count=MAX_MODELS))
        return self.model_copy(update={"models": list(by_file.values())})

    def carrying(self, scheme: Scheme) -> Rig:
        """The rig with this scheme written out, in place of any with the same tag."""
        offered = zip(self.schemes, self.trial_schemes(), strict=True)
        by_tag = {full.tag: given for given, full in offered} | {scheme.tag: scheme}
        return self.model_copy(update={"schemes": list(by_tag.values())})


def shipped_rigs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}


def example_rigs() -> list[str]:
    """The shipped rigs that read real instruments, to start one's own from."""
    return [name for name in shipped_rigs() if name.startswith("example-")]


def load_rig(name_or_file: str | Path) -> Rig:
    """Read a shipped rig by its name, or any rig file."""
    shipped = shipped_rigs()
    path = shipped.get(str(name_or_file).lower(), Path(name_or_file))
    if not path.is_file():
        raise UserError(
            _('"{name}" is neither a rig file nor a shipped rig.').format(name=name_or_file)
            + " "
            + suggest(str(name_or_file), shipped)
        )
    values = read_toml(path)
    version = values.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            _("{file} was made for a newer Rigwatch. Update Rigwatch.").format(file=path.name)
        )
    rig = validate(Rig, values, path.name)
    rig.trial_schemes()
    for source in rig.sources:
        if isinstance(source.get("file"), str):
            source["file"] = str(path.parent.absolute() / source["file"])
    models = [
        m.model_copy(update={"file": str(path.parent.absolute() / m.file)}) for m in rig.models
    ]
    derived = list(map(_with_crop_tag, rig.derived)) if version in (None, 1) else rig.derived
    return rig.model_copy(update={"models": models, "derived": derived})


def _with_crop_tag(channel: Derived) -> Derived:
    """Format 1's ready-made feed rate reads the run's crop mass, and keeps its own as default."""
    found = _FIXED_FEED_RATE.fullmatch(channel.expression)
    # Where the width is not the larger figure, someone may have typed the two the other way round.
    if not found or channel.unit != "kg/s" or float(found[2]) <= float(found[3]):
        return channel
    return channel.model_copy(update={"expression": f"{found[1]}{{crop_kg_m2 or {found[3]}}}"})


def rig_text(rig: Rig) -> str:
    """A rig as its file holds it."""
    import tomli_w

    def stated(value: Any) -> Any:  # TOML has no word for "none".
        if isinstance(value, dict):
            return {key: stated(item) for key, item in value.items() if item is not None}
        return [stated(item) for item in value] if isinstance(value, list) else value

    values = stated(rig.model_dump(mode="json", exclude_defaults=True))
    return tomli_w.dumps({"format_version": FORMAT_VERSION} | values)
