"""Ready-made derived channels. Each is a settings class, whose fields are what it asks for."""

from typing import Any, ClassVar

from pydantic import Field

from configs.settings import Settings
from resources.messages import _


def _channel(title: str, unit: str = "") -> Any:
    return Field(title=title, json_schema_extra={"unit": unit})


class Template(Settings):
    title: ClassVar[str]
    name: ClassVar[str]
    unit: ClassVar[str]  # Empty for that of its first channel.
    formula: ClassVar[str]

    @classmethod
    def channel_units(cls) -> dict[str, str]:
        """The fields that name a channel, each with the unit that the formula takes it in."""
        extras = {key: info.json_schema_extra for key, info in cls.model_fields.items()}
        return {key: str(extra["unit"]) for key, extra in extras.items() if isinstance(extra, dict)}


class Power(Template):
    title = _("Power from torque and speed")
    name, unit = _("power"), "kW"
    formula = "[{torque}] * [{speed}] / 9549.3"
    torque: str = _channel(_("Torque (N·m)"), "N·m")
    speed: str = _channel(_("Shaft speed (rpm)"), "rpm")


class FeedRate(Template):
    title = _("Feed rate")
    name, unit = _("feed rate"), "kg/s"
    formula = "[{travel}] / 3.6 * {width_m:.10g} * {{crop_kg_m2 or {crop_kg_m2:.10g}}}"
    travel: str = _channel(_("Travel speed (km/h)"), "km/h")
    width_m: float = Field(gt=0, title=_("Cutting width (m)"))
    crop_kg_m2: float = Field(
        gt=0,
        title=_("Usual crop mass (kg/m²)"),
        description=_("Grain and straw, as cut. A run's own tag crop_kg_m2 takes its place."),
    )


class BeltSlip(Template):
    title = _("Belt slip")
    name, unit = _("belt slip"), "%"
    formula = "100 * (1 - [{driven}] / ([{driving}] * {ratio:.10g}))"
    driving: str = _channel(_("Driving shaft (rpm)"), "rpm")
    driven: str = _channel(_("Driven shaft (rpm)"), "rpm")
    ratio: float = Field(
        gt=0, title=_("Speed ratio"), description=_("Driven speed ÷ driving speed, with no load.")
    )


class WheelSlip(Template):
    title = _("Wheel slip")
    name, unit = _("wheel slip"), "%"
    formula = "100 * (1 - [{travel}] / ([{wheel}] * {circumference_m:.10g} * 0.06))"
    wheel: str = _channel(_("Wheel speed (rpm)"), "rpm")
    travel: str = _channel(_("Travel speed (km/h)"), "km/h")
    circumference_m: float = Field(gt=0, title=_("Rolling circumference (m)"))


class Rms(Template):
    title = _("RMS")
    name, unit = _("{signal} RMS"), ""
    formula = "rms([{signal}], {seconds:.10g})"
    signal: str = _channel(_("Channel"))
    seconds: float = Field(1.0, gt=0, title=_("Over (s)"))


TEMPLATES: list[type[Template]] = [Power, FeedRate, BeltSlip, WheelSlip, Rms]
