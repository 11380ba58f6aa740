"""What a rig file says about one channel: its name, and how raw readings become values."""

from itertools import pairwise
from typing import Self

from pydantic import Field, field_validator, model_validator

from configs.settings import Settings
from resources.messages import _


class ChannelSettings(Settings):
    """value = scale × sensor(raw) + offset − tare

    `sensor` is the table, the sensitivity or the pulses per revolution, if one of them is given.
    Each kind of source adds where its channels are wired.
    """

    name: str = Field(min_length=1, max_length=200, title=_("Name"))
    unit: str = Field("", title=_("Unit"))
    scale: float = Field(1.0, title=_("Slope"))
    offset: float = Field(0.0, title=_("Offset"))
    table: list[tuple[float, float]] = Field(
        default=[],
        title=_("Calibration table"),
        description=_("Pairs of raw reading and true value, joined by straight lines."),
    )
    sensitivity_mv: float | None = Field(
        None,
        gt=0,
        title=_("Sensitivity (mV per unit)"),
        description=_("From the sensor's certificate, for a raw reading in volts."),
    )
    pulses_per_rev: float | None = Field(
        None,
        gt=0,
        title=_("Pulses per revolution"),
        description=_("Turns pulses a second into rpm."),
    )
    zero_at_rest: bool = Field(
        False,
        strict=True,  # Tare reads the file's own value, where the text "false" would be true.
        title=_("Zeroed by Tare"),
        description=_("For what should read 0 at rest."),
    )
    tare: float = Field(0.0, title=_("Tare"))
    raw_min: float | None = Field(
        None, title=_("Lowest raw reading"), description=_("At or below this, it is clipped.")
    )
    raw_max: float | None = Field(
        None, title=_("Highest raw reading"), description=_("At or above this, it is clipped.")
    )

    @field_validator("table")
    @classmethod
    def _sort_table(cls, table: list[tuple[float, float]]) -> list[tuple[float, float]]:
        table = sorted(table)
        if len(table) == 1 or any(a[0] == b[0] for a, b in pairwise(table)):
            raise ValueError(_("it needs two or more points, each at a different raw reading"))
        return table

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.table, self.sensitivity_mv, self.pulses_per_rev))) > 1:
            problem = _("{name}: give only one of table, sensitivity_mv and pulses_per_rev")
            raise ValueError(problem.format(name=self.name))
        if self.scale == 0:
            raise ValueError(
                _("{name}: a scale of 0 would erase the signal").format(name=self.name)
            )
        return self


# Changing these leaves the device and the names of its channels as they are.
CALIBRATION_KEYS = set(ChannelSettings.model_fields) - {"name", "unit"}
