"""What a rig file says about running a trial: derived channels, alarms, models, triggers."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from configs.settings import Settings
from resources.messages import _


class Derived(Settings):
    name: str = Field(min_length=1, max_length=200, title=_("Name"))
    unit: str = Field("", title=_("Unit"))
    expression: str = Field(
        min_length=1,
        max_length=1000,
        title=_("Expression"),
        description=_("Such as [drum torque] * [drum speed] / 9549"),
    )


class Alarm(Settings):
    channel: str = Field(title=_("Channel"))
    severity: Literal["warning", "critical"] = Field("warning", title=_("Severity"))
    above: float | None = Field(None, title=_("Above"))
    below: float | None = Field(None, title=_("Below"))
    hysteresis: float = Field(
        0.0,
        ge=0,
        title=_("Hysteresis"),
        description=_("How far the value must come back inside the limit for the alarm to end."),
    )
    delay_s: float = Field(
        0.0,
        ge=0,
        title=_("Delay (s)"),
        description=_("How long the value must stay beyond the limit. It keeps spikes out."),
    )
    latch: bool = Field(
        True, title=_("Latch"), description=_("Keep showing and sounding until acknowledged.")
    )
    when: Literal["always", "recording"] = Field(
        "always",
        title=_("Watch"),
        description=_('With "recording", a machine at rest between runs raises no alarm.'),
    )
    sound: bool = Field(True, title=_("Sound"))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.above is None and self.below is None:
            problem = _('The alarm on {name} needs a limit, "above" or "below"')
            raise ValueError(problem.format(name=self.channel))
        if (
            self.above is not None
            and self.below is not None
            and (self.below + self.hysteresis >= self.above - self.hysteresis)
        ):
            problem = _("The alarm on {name} leaves no good range between its limits")
            raise ValueError(problem.format(name=self.channel))
        return self


def model_name(file: Path) -> str:
    """The name that all of a model's versions share."""
    return re.sub(r"(\.v\d+)?\.rigmodel$", "", file.name)


class AttachedModel(Settings):
    file: str = Field(min_length=1, title=_("Model"))
    alarm_on: list[str] = Field(default_factory=list, title=_("Raise an alarm on"))
    record_on: list[str] = Field(default_factory=list, title=_("Start a run on"))
    windows: int = Field(
        2,
        ge=1,
        le=1000,
        title=_("Windows in a row"),
        description=_("How long a verdict must last to count. It keeps one odd window out."),
    )
    severity: Literal["warning", "critical"] = Field("warning", title=_("Severity"))
    latch: bool = Field(
        True, title=_("Latch"), description=_("Keep showing and sounding until acknowledged.")
    )
    sound: bool = Field(True, title=_("Sound"))

    @property
    def name(self) -> str:
        return model_name(Path(self.file))


class Capture(Settings):
    mode: Literal["manual", "timed", "repeated", "level", "verdict"] = Field(
        "manual",
        title=_("Record starts"),
        description=_(
            "manual: one run, until Stop. timed: one run of a set length. repeated: several such "
            "runs. level: a run each time a channel crosses a level. verdict: a run each time a "
            "model finds a fault."
        ),
    )
    pre_trigger_s: float = Field(
        0.0,
        ge=0,
        le=120,
        title=_("Keep before the start (s)"),
        description=_("The seconds before Record, or before the trigger, that the run also holds."),
    )
    seconds: float = Field(10.0, gt=0, title=_("Length (s)"))
    count: int = Field(
        0, ge=0, title=_("Number of runs"), description=_("0 means until Stop is pressed.")
    )
    pause_s: float = Field(0.0, ge=0, title=_("Pause between runs (s)"))
    channel: str = Field("", title=_("Trigger channel"))
    level: float = Field(0.0, title=_("Trigger level"))
    edge: Literal["rising", "falling"] = Field("rising", title=_("Trigger edge"))
    split_mb: float = Field(
        2000,
        ge=1,
        le=4000,
        title=_("Start a new file after (MB)"),
        description=_("A long run is still one session, in several sample files."),
    )
    reserve_mb: float = Field(
        1,
        ge=0,
        title=_("Leave free on the disk (MB)"),
        description=_("A run is closed properly before the disk is fuller than this."),
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.mode == "level" and not self.channel:
            raise ValueError(_("A level trigger needs a channel"))
        return self
