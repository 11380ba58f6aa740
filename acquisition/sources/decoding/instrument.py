"""The bookkeeping that serial, network, Modbus and GPS sources share."""

from collections.abc import Sequence

from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.device import Device
from configs.channels import ChannelSettings

_SHOWN_BYTES = 48


class Instrument(Device):
    """A device with one stream."""

    def _describe(
        self, title: str, channels: Sequence[ChannelSettings], rate_hz: float, stamped: bool = True
    ) -> None:
        self.title = self.settings.name or title
        named = tuple(Channel(name=channel.name, unit=channel.unit) for channel in channels)
        stream = Stream(name=self.title, rate_hz=rate_hz, channels=named, stamped=stamped)
        self.streams = [stream if stamped else stream.model_copy(update={"nominal_hz": rate_hz})]

    def _reject(self, what: bytes, why: str) -> None:
        self.rejected += 1
        self.last_rejected = f"{_printable(what)}: {why}" if what else why


def _printable(data: bytes) -> str:
    head = data[:_SHOWN_BYTES]
    text = head.decode("ascii", "replace").replace("\t", " ")
    if head.isascii() and text.isprintable():
        return text + "…" * (len(data) > len(head))
    return head[: _SHOWN_BYTES // 3].hex(" ").upper() + "…" * (len(data) > _SHOWN_BYTES // 3)
