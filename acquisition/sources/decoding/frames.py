"""Binary frames: sync word, header, counter, samples, checksum, trailer."""

import numpy as np

from acquisition.sources.decoding.checksums import CHECKSUMS
from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.records import RecordLayout
from acquisition.sources.decoding.settings import DecodedSettings
from resources.messages import _

_COUNTER_BYTES = {"none": 0, "uint8": 1, "uint16": 2, "uint32": 4}
# A counter that is further behind than this has started again, or gone all the way round.
_MOST_FRAMES_LATE = 16


class FrameDecoder(Decoder):
    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._settings = settings
        self._reject = reject
        self._layout = RecordLayout(settings, reject)
        self._checksum = CHECKSUMS[settings.checksum]
        self._sync = bytes.fromhex(settings.sync)
        self._counter_at = len(self._sync) + settings.header_bytes
        self._samples_at = self._counter_at + _COUNTER_BYTES[settings.counter]
        self._checksum_at = self._samples_at + self._layout.size * settings.samples_per_frame
        self._size = self._checksum_at + self._checksum.size + settings.trailer_bytes
        self._payloads: list[bytes] = []
        self._losses: list[tuple[int, int]] = []  # Before which sample, and how many were lost.
        self.restart(mid_stream=False)

    def restart(self, mid_stream: bool) -> None:
        self._buffer = b""
        self._counter: int | None = None
        self._noise = b""
        self._excused = self._size - 1 if mid_stream else 0  # The tail of a frame is not noise.
        self._unread = 0

    def feed(self, data: bytes) -> None:
        self._buffer += data
        self._scan(more_is_coming=True)

    def pause(self) -> None:
        self._scan(more_is_coming=False)

    def finish(self) -> None:
        self.pause()
        self._skip(self._buffer)
        self._buffer = b""
        self._report_noise()

    def take(self) -> Rows:
        values = self._layout.unpack(b"".join(self._payloads))
        steps = np.ones(values.shape[1], np.int64)
        if self._losses:
            # One missing value opens each loss, so that even one lost sample is a gap.
            places, counts = np.array(self._losses).T
            steps[places] = counts
            values, steps = np.insert(values, places, np.nan, axis=1), np.insert(steps, places, 1)
        self._payloads, self._losses = [], []
        return Rows(values, steps)

    def _scan(self, more_is_coming: bool) -> None:
        buffer, sync, at = self._buffer, self._sync, 0
        while True:
            start = buffer.find(sync, at)
            if start < 0:
                start = max(at, len(buffer) - len(sync) + 1)
            if start > at:
                self._skip(buffer[at:start])
            at, end = start, start + self._size
            if end > len(buffer):
                break
            frame = buffer[start:end]
            sound = self._checksum_holds(frame)
            if sound and self._needs_confirming(frame):
                following = buffer[end : end + len(sync)]
                sound = sync.startswith(following)
                if sound and more_is_coming and following != sync:
                    break
            if sound:
                self._accept(frame)
                at = end
            else:
                # The sync word may have been chance, with a true frame just behind it.
                self._skip(frame[:1])
                at += 1
        self._buffer = buffer[at:]

    def _checksum_holds(self, frame: bytes) -> bool:
        begin = 0 if self._settings.checksum_covers_sync else len(self._sync)
        sent = frame[self._checksum_at : self._checksum_at + self._checksum.size]
        order = "big" if self._checksum.byte_order_is_fixed else self._settings.byte_order
        return int.from_bytes(sent, order) == self._checksum.compute(
            frame[begin : self._checksum_at]
        )

    def _needs_confirming(self, frame: bytes) -> bool:
        """A frame cut short and filled up by the next passes an 8-bit check once in 256 times."""
        if self._checksum.size != 1:
            return self._checksum.size == 0
        sync = self._sync
        return sync in frame[1:] or any(frame.endswith(sync[:n]) for n in range(1, len(sync)))

    def _accept(self, frame: bytes) -> None:
        lost = round(self._unread / self._size)
        self._report_noise()
        self._excused = self._unread = 0
        if counter_bytes := frame[self._counter_at : self._samples_at]:
            counter = int.from_bytes(counter_bytes, self._settings.byte_order)
            modulus, lost = 256 ** len(counter_bytes), 0
            if self._counter is not None:
                if (self._counter - counter) % modulus <= _MOST_FRAMES_LATE:
                    self._reject(frame, _("repeated or out of order"))
                    return
                lost = (counter - self._counter - 1) % modulus
            self._counter = counter
        if lost:
            samples = self._settings.samples_per_frame
            self._losses.append((len(self._payloads) * samples, lost * samples))
        self._payloads.append(frame[self._samples_at : self._checksum_at])

    def _skip(self, noise: bytes) -> None:
        excused = min(self._excused, len(noise))
        self._excused -= excused
        self._unread += len(noise) - excused
        self._noise += noise[excused:]
        # Counted a frame's length at a time, so that a wrong setting shows while nothing decodes.
        whole = len(self._noise) - len(self._noise) % self._size
        for start in range(0, whole, self._size):
            self._reject_noise(self._noise[start : start + self._size])
        self._noise = self._noise[whole:]

    def _report_noise(self) -> None:
        if self._noise:
            self._reject_noise(self._noise)
        self._noise = b""

    def _reject_noise(self, noise: bytes) -> None:
        damaged = noise.startswith(self._sync)
        self._reject(noise, _("wrong checksum or length") if damaged else _("no sync word"))
