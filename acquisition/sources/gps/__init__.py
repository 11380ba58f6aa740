"""An NMEA 0183 receiver on a serial port."""

import math
from collections.abc import Callable

from acquisition.formats.nmea.fixes import UNITS, FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, read_sentence
from acquisition.sessions.streams import Block
from acquisition.sources.decoding.instrument import Instrument
from acquisition.sources.decoding.splitter import LineSplitter
from acquisition.sources.device import Found
from acquisition.sources.gps.settings import GpsSettings
from acquisition.sources.serial_link.finder import discover_ports
from acquisition.sources.serial_link.port import Port
from resources.messages import UserError


class GpsSource(Instrument):
    settings_class = GpsSettings
    resets_on_opening = True
    settings: GpsSettings

    def __init__(self, settings: GpsSettings) -> None:
        self.settings = settings
        self._describe(f"GPS {settings.port}", settings.channels, settings.rate_hz)
        self._port = Port(settings)
        self._splitter = LineSplitter(self._reject)
        self._fixes = FixAssembler([c.quantity for c in settings.channels], settings.rate_hz)

    def open(self, clock: Callable[[], float]) -> None:
        self._port.open()
        self._clock = clock
        self._splitter.restart(mid_stream=False)
        self._is_first_line = True  # It may be the tail of one, which is no fault.
        self._fixes.restart(clock())

    def read(self, until_s: float) -> list[Block]:
        try:
            data = self._port.receive()
        except UserError:
            if blocks := self._fixes.take(math.inf):
                return blocks
            raise
        now_s, sentences = self._clock(), []
        for line in self._splitter.split(data):
            try:
                if sentence := read_sentence(line):
                    sentences.append(sentence)
            except BadSentence as why:
                if not self._is_first_line:
                    self._reject(line, str(why))
            self._is_first_line = False
        if data:
            self._fixes.add(sentences, now_s)
        return self._fixes.take(now_s)

    def close(self) -> None:
        self._port.close()

    def raw_unit(self, channel: str) -> str:
        return next((UNITS[c.quantity] for c in self.settings.channels if c.name == channel), "")

    @classmethod
    def discover(cls) -> list[Found]:
        return discover_ports("gps", with_channel=False)
