"""Instruments on a serial port that send lines or frames unasked."""

from acquisition.sources.decoding.source import DecodedSource
from acquisition.sources.device import Found
from acquisition.sources.serial_link.finder import discover_ports
from acquisition.sources.serial_link.port import Port
from acquisition.sources.serial_link.settings import SerialSettings
from resources.messages import _


class SerialSource(DecodedSource):
    settings_class = SerialSettings
    resets_on_opening = True
    _joins_mid_stream = True

    def __init__(self, settings: SerialSettings) -> None:
        self._set_up(settings, _("Serial {port}").format(port=settings.port))
        self._port = Port(settings)

    def _connect(self) -> None:
        self._port.open()

    def _receive(self) -> bool:
        data = self._port.receive()
        self._decoder.feed(data)
        return bool(data)

    def close(self) -> None:
        self._port.close()

    @classmethod
    def discover(cls) -> list[Found]:
        return discover_ports("serial")
