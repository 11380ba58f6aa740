"""Asking every kind of source what is plugged into this computer."""

from dataclasses import dataclass, field

from acquisition.sources import KINDS, source_class
from acquisition.sources.device import Device, Found
from resources.messages import _, explain
from resources.progress import Progress


@dataclass(frozen=True)
class Discovery:
    found: list[Found] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # Why a kind could not be looked for.


def discover_devices(progress: Progress) -> Discovery:
    """A missing or broken driver hides only its own devices."""
    discovery = Discovery()
    for done, (name, kind) in enumerate(KINDS.items()):
        progress.report(done / len(KINDS), _("Looking for devices"))
        try:
            source = source_class(name)
            if issubclass(source, Device):
                discovery.found.extend(source.discover())
        except Exception as error:
            remark = explain(error)
            discovery.remarks.append(remark if kind.title in remark else f"{kind.title}: {remark}")
    return discovery
