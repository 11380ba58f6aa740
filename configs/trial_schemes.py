"""Trial schemes: the fault levels of an experiment, and the steps that bring them about."""

from pathlib import Path

from pydantic import Field

from configs.settings import Settings, read_toml, suggest, validate
from resources.messages import UserError, _

_SHIPPED = Path(__file__).parent / "schemes"


class Step(Settings):
    level: str
    seconds: float = Field(gt=0)
    conditions: dict[str, float] = Field(default_factory=dict)


class Scheme(Settings):
    tag: str  # The value of a session's `scheme` tag.
    name: str
    steps: list[Step] = Field(min_length=1)

    @property
    def levels(self) -> list[str]:
        return list(dict.fromkeys(step.level for step in self.steps))


def load_scheme(name: str) -> Scheme:
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    if name not in shipped:
        raise UserError(
            _('There is no trial scheme "{name}".').format(name=name) + " " + suggest(name, shipped)
        )
    return validate(Scheme, read_toml(shipped[name]), name)
