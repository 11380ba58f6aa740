"""What to take from an NMEA receiver."""

from typing import Literal

from pydantic import Field, field_validator, model_validator

from acquisition.formats.nmea.fixes import UNITS
from acquisition.sources.serial_link.settings import PortSettings
from configs.channels import ChannelSettings
from resources.messages import _

Quantity = Literal[
    "speed", "latitude", "longitude", "course", "altitude", "satellites", "quality", "hdop", "utc"
]


class GpsChannel(ChannelSettings):
    quantity: Quantity = Field("speed", title=_("Quantity"))

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: object) -> object:
        """A channel called "latitude" needs neither its quantity nor its unit spelt out."""
        if not isinstance(given, dict):
            return given
        words = str(given.get("name", "")).lower().split()
        quantity = given.get("quantity") or next((w for w in words if w in UNITS), "speed")
        unit = given.get("unit") or UNITS.get(str(quantity), "")
        return given | {"quantity": quantity, "unit": unit}


def _usual_channels() -> list[GpsChannel]:
    return [GpsChannel(name=name) for name in ("travel speed", "latitude", "longitude")]


class GpsSettings(PortSettings):
    rate_hz: float = Field(1.0, ge=0.01, le=100, title=_("Fixes a second"))
    channels: list[GpsChannel] = Field(default_factory=_usual_channels, title=_("Channels"))

    @field_validator("channels")
    @classmethod
    def _never_empty(cls, channels: list[GpsChannel]) -> list[GpsChannel]:
        return channels or _usual_channels()
