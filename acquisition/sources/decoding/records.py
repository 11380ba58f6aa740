"""Binary samples of a fixed size, with nothing between them."""

import numpy as np

from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.settings import DecodedSettings
from resources.messages import _


class RecordLayout:
    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        fields = [(str(column), kind) for column, kind in enumerate(settings.binary_types)]
        self._dtype = np.dtype(fields).newbyteorder(">" if settings.byte_order == "big" else "<")
        self._columns = settings.columns
        self._reject = reject
        self.size = self._dtype.itemsize

    def unpack(self, data: bytes) -> np.ndarray:
        """The channels' values, (channels, samples), from whole records."""
        records = np.frombuffer(data, self._dtype)
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN would warn.
            values = np.array([records[str(column)] for column in self._columns], float)
        infinite = np.isinf(values)
        for row in np.flatnonzero(infinite.any(axis=0)):
            self._reject(data[row * self.size : (row + 1) * self.size], _("not a number"))
        values[infinite] = np.nan
        return values


class RecordDecoder(Decoder):
    """Nothing marks where a record begins, so the first byte of a connection must begin one."""

    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._layout = RecordLayout(settings, reject)
        self._reject = reject
        self._buffer = bytearray()

    def restart(self, mid_stream: bool) -> None:
        self._buffer.clear()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def feed_packet(self, data: bytes) -> None:
        if len(data) % self._layout.size:
            why = _("{size} bytes are not a whole number of records of {record} bytes")
            self._reject(data, why.format(size=len(data), record=self._layout.size))
        else:
            self.feed(data)

    def finish(self) -> None:
        if extra := len(self._buffer) % self._layout.size:
            self._reject(bytes(self._buffer[-extra:]), _("cut short"))
            del self._buffer[-extra:]

    def take(self) -> Rows:
        count = len(self._buffer) // self._layout.size
        whole = bytes(self._buffer[: count * self._layout.size])
        del self._buffer[: len(whole)]
        return Rows(self._layout.unpack(whole), np.ones(count, np.int64))
