"""Sources of live samples. A new kind is one module, and one row in `KINDS`."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import Field

from acquisition.sources.source import Source
from configs.channels import ChannelSettings
from configs.rig import Rig
from configs.settings import Settings, suggest, validate
from resources.messages import UserError, _

MAX_SOURCES = 64  # Each is read by a thread of its own.


@dataclass(frozen=True)
class Kind:
    title: str
    source: str  # "module:class", within this package.


KINDS = {
    "ni": Kind(_("NI-DAQmx"), "ni:NiSource"),
    "serial": Kind(_("Serial port"), "serial_link:SerialSource"),
    "tcp": Kind(_("TCP"), "network:TcpSource"),
    "udp": Kind(_("UDP"), "network:UdpSource"),
    "modbus-rtu": Kind(_("Modbus RTU"), "modbus:ModbusRtuSource"),
    "modbus-tcp": Kind(_("Modbus TCP"), "modbus:ModbusTcpSource"),
    "gps": Kind(_("GPS receiver"), "gps:GpsSource"),
    "combine-sim": Kind(_("Simulated combine"), "simulators.combine:CombineSimulator"),
    "bearing-sim": Kind(_("Simulated bearing"), "simulators.bearing:BearingSimulator"),
    "rail-sim": Kind(_("Simulated common rail"), "simulators.rail:RailSimulator"),
    "stress-sim": Kind(_("Simulated stress test"), "simulators.stress:StressSimulator"),
    "replay": Kind(_("Replay"), "replay:Replay"),
}


@dataclass(frozen=True)
class SourcePlan:
    """One `[[sources]]` table, checked. No device has been touched."""

    kind: str
    settings: Settings
    channels: list[ChannelSettings]

    def build(self) -> Source:
        return source_class(self.kind)(self.settings)


class _Calibrations(Settings):
    channels: list[ChannelSettings] = Field(default_factory=list)


def source_class(kind: str) -> type[Source]:
    return resolve_name(f"{__name__}.{KINDS[kind].source}")


def plan_source(table: dict[str, Any], where: str) -> SourcePlan:
    table = dict(table)
    kind = str(table.pop("kind", "")).strip().lower()
    if kind not in KINDS:
        problem = _('There is no kind of source "{kind}".') if kind else _('"kind" is missing.')
        raise UserError(f"{where}: {problem.format(kind=kind)} {suggest(kind, KINDS)}")
    settings_class = source_class(kind).settings_class
    if "channels" in settings_class.model_fields:
        settings = validate(settings_class, table, where)
        listed = getattr(settings, "channels", [])
        return SourcePlan(kind, settings, [c for c in listed if isinstance(c, ChannelSettings)])
    # A simulator's channels are fixed, but an operator may rehearse calibrating them.
    channels = validate(_Calibrations, {"channels": table.pop("channels", [])}, where).channels
    return SourcePlan(kind, validate(settings_class, table, where), channels)


def plan_sources(rig: Rig) -> list[SourcePlan]:
    """Check a rig's sources, and report all that is wrong with them at once."""
    if len(rig.sources) > MAX_SOURCES:
        raise UserError(_("A rig may have at most {count} sources.").format(count=MAX_SOURCES))
    plans, problems = [], []
    for number, table in enumerate(rig.sources, start=1):
        where = rig.name
        if len(rig.sources) > 1:
            where = _("{rig}, source {number}").format(rig=rig.name, number=number)
        try:
            plans.append(plan_source(table, where))
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join(problems))
    return plans


def build_sources(rig: Rig) -> list[Source]:
    return [plan.build() for plan in plan_sources(rig)]
