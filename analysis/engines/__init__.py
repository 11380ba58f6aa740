"""The table of engines. Choosing one loads it; listing them and their settings loads none."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from analysis.engines.settings import EngineSettings, default_channels
from configs.settings import suggest
from resources.messages import UserError, _

if TYPE_CHECKING:
    from analysis.engines.protocol import Engine

__all__ = ["ENGINES", "default_channels", "engine_class", "settings_class"]


@dataclass(frozen=True)
class EngineRow:
    title: str
    settings: str  # Each is "module:class".
    engine: str


ENGINES = {
    "temporal-rules": EngineRow(
        _("Temporal rules"),
        "analysis.engines.temporal_rules.settings:RuleSettings",
        "analysis.engines.temporal_rules.engine:RuleEngine",
    ),
    "bearing": EngineRow(
        _("Bearing"),
        "analysis.engines.bearing.settings:BearingSettings",
        "analysis.engines.bearing.engine:BearingEngine",
    ),
    "open-set": EngineRow(
        _("Open set"),
        "analysis.engines.open_set.settings:OpenSetSettings",
        "analysis.engines.open_set.engine:OpenSetEngine",
    ),
    "quality-rules": EngineRow(
        _("Quality rules"),
        "analysis.engines.quality_rules.settings:QualitySettings",
        "analysis.engines.quality_rules.engine:QualityEngine",
    ),
}


def settings_class(engine: str) -> type[EngineSettings]:
    return resolve_name(_row(engine).settings)


def engine_class(engine: str) -> type[Engine]:
    return resolve_name(_row(engine).engine)


def _row(engine: str) -> EngineRow:
    if engine not in ENGINES:
        raise UserError(
            _('There is no engine "{name}".').format(name=engine) + " " + suggest(engine, ENGINES)
        )
    return ENGINES[engine]
