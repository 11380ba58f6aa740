"""A source of bytes, joined to a decoder and a timeline."""

from abc import abstractmethod
from collections.abc import Callable

from acquisition.sessions.streams import Block
from acquisition.sources.decoding.arrays import ArrayDecoder
from acquisition.sources.decoding.decoder import Decoder, Reject
from acquisition.sources.decoding.frames import FrameDecoder
from acquisition.sources.decoding.instrument import Instrument
from acquisition.sources.decoding.lines import LineDecoder
from acquisition.sources.decoding.records import RecordDecoder
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.timeline import ClockedTimeline, StampedTimeline
from resources.messages import UserError

DECODERS: dict[str, Callable[[DecodedSettings, Reject], Decoder]] = {
    "lines": LineDecoder,
    "frames": FrameDecoder,
    "records": RecordDecoder,
    "arrays": ArrayDecoder,
}
_SILENT_BURSTS = 2.5


class SenderLeft(Exception):
    """One connection has ended, and the source is ready for the next."""


class DecodedSource(Instrument):
    """A transport adds `_connect`, `_receive` and `close`."""

    _joins_mid_stream = False

    def _set_up(self, settings: DecodedSettings, title: str) -> None:
        if settings.burst_s and settings.silence_s is None:
            silence_s = max(_SILENT_BURSTS * settings.burst_s, 5 / settings.rate_hz, 3.0)
            settings = settings.model_copy(update={"silence_s": silence_s})
        self.settings = settings
        self._describe(title, settings.channels, settings.rate_hz, not settings.hardware_clock)
        self._decoder = DECODERS[settings.format](settings, self._reject)
        timeline = ClockedTimeline if settings.hardware_clock else StampedTimeline
        # Holding samples back for too long would look like silence.
        silence_s = settings.silence_s or max(3.0, 5 / settings.rate_hz * settings.hardware_clock)
        self._timeline = timeline(self.streams[0], settings.burst_s, silence_s / 3)
        self._failure: UserError | None = None

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _receive(self) -> bool:
        """Wait briefly, feed the decoder all that has arrived, and tell whether anything had."""

    def open(self, clock: Callable[[], float]) -> None:
        self.close()
        self._clock, self._failure = clock, None
        self._opened_s = self._heard_s = clock()
        self._connect()
        self._restart()

    def read(self, until_s: float) -> list[Block]:
        if self._failure:
            raise self._failure
        try:
            if self._receive():
                self._heard_s = self._clock()
            else:
                self._decoder.pause()
        except SenderLeft:
            blocks = self._last_samples()
            self._restart()
            return blocks
        except UserError as error:
            self._failure = error
            if blocks := self._last_samples():
                return blocks
            raise
        self._timeline.add(self._decoder.take(), self._heard_s)
        return self._timeline.release(self._clock())

    def _restart(self) -> None:
        self._decoder.restart(self._joins_mid_stream)
        self._timeline.restart(self._opened_s)

    def _last_samples(self) -> list[Block]:
        self._decoder.finish()
        self._timeline.add(self._decoder.take(), self._heard_s)
        return self._timeline.flush()
