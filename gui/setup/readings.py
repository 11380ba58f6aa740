"""Live readings and health, in figures and words."""

import math

from acquisition.recording.messages import ChannelStatus, SourceStatus
from gui import wording
from gui.setup.checks import source_title
from gui.setup.draft import Draft
from gui.setup.outline import Table, unit_of
from resources.messages import _

_NOT_RUNNING = _("Not running"), "idle"
_SOURCE_STATES = {
    "connecting": (_("Connecting"), "idle"),
    "live": (_("Live"), "good"),
    "failing": (_("Retrying"), "warning"),
    "refused": (_("Failed"), "error"),
}


def figure(value: float, steady_value: float, unit: str) -> str:
    """The steadier mean sets the decimals, so that the point does not dance."""
    if not math.isfinite(value):
        return "–"
    return f"{wording.reading(value, max(abs(steady_value), 0.1))} {unit}".strip()


def raw_text(status: ChannelStatus | None) -> str:
    return figure(status.raw, status.steady_raw, status.raw_unit) if status else "–"


def value_text(draft: Draft, channel: Table) -> str:
    status = draft.reading(channel)
    if status and math.isfinite(status.rms):  # Its mean is zero, whatever its sensitivity.
        return figure(status.rms, status.rms * 10, unit_of(channel)) + " " + _("rms")
    return figure(status.value, status.steady_value, unit_of(channel)) if status else "–"


def channel_state(status: ChannelStatus | None) -> tuple[str, str]:
    if status is None:
        return _NOT_RUNNING
    if not status.alive:
        return _("No signal"), "error"
    if status.clipped:
        return _("Clipped"), "error"
    return (_("Flat"), "warning") if status.flat else (_("Live"), "good")


def source_name(draft: Draft, source: Table) -> str:
    status = draft.source_status(source)
    return status.title if status and not source.get("name") else source_title(source)


def source_state(status: SourceStatus | None) -> tuple[str, str]:
    return _SOURCE_STATES[status.state] if status else _NOT_RUNNING


def rates(rates_hz: list[float | None], digits: int = 6) -> str:
    known = sorted({rate_hz for rate_hz in rates_hz if rate_hz}, reverse=True)
    texts = dict.fromkeys(f"{float(f'{rate_hz:.{digits}g}'):.10g}" for rate_hz in known)
    return _("{rate} Hz").format(rate=" / ".join(texts)) if texts else "–"
