"""Binary samples of a fixed size, with nothing between them."""

import numpy as np

from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.size_prefix import PrefixFinder, Received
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
    """Nothing marks where a record begins, so the first byte of a connection must begin one.

    An array's size among the records would rotate the channels. They are held while one may be.
    """

    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._layout = RecordLayout(settings, reject)
        self._finder = PrefixFinder(settings)
        self._reject = reject
        self._records = bytearray()
        self.restart(mid_stream=False)

    def restart(self, mid_stream: bool) -> None:
        self._records.clear()
        self._held = b""
        self._arrivals: set[int] = set()
        self._zeros = 0  # Bytes before those held. They may be samples, or sizes of empty arrays.
        self._has_sizes: bool | None = None

    def feed(self, data: bytes) -> None:
        if self._has_sizes is None:
            self._held += data
        elif self._has_sizes:
            self._refuse(data)
        else:
            self._records += data

    def feed_packet(self, data: bytes) -> None:
        # Among very many datagrams, one may begin with a reading that equals its length.
        is_first = self._has_sizes is None
        if self._finder.by_value(data, _first_word(data, 0)) or (
            is_first and self._finder.by_spacing(Received(data), 0)
        ):
            self._refuse(data)
        elif len(data) % self._layout.size:
            why = _("{size} bytes are not a whole number of records of {record} bytes")
            self._reject(data, why.format(size=len(data), record=self._layout.size))
        else:
            self._records += data
            if is_first and any(data):
                self._has_sizes = False

    def pause(self) -> None:
        self._decide(is_quiet=True)

    def finish(self) -> None:
        self._decide(is_quiet=True, is_all=True)
        if extra := len(self._records) % self._layout.size:
            self._reject(bytes(self._records[-extra:]), _("cut short"))
            del self._records[-extra:]

    def take(self) -> Rows:
        self._decide()
        count = len(self._records) // self._layout.size
        whole = bytes(self._records[: count * self._layout.size])
        del self._records[: len(whole)]
        return Rows(self._layout.unpack(whole), np.ones(count, np.int64))

    def _decide(self, is_quiet: bool = False, is_all: bool = False) -> None:
        if not (held := self._held):
            return
        at = _first_word(held, self._zeros)
        if not any(held) and not is_all:
            whole = len(held) - len(held) % self._layout.size
            self._records += held[:whole]
            self._held, self._zeros = held[whole:], self._zeros + whole
            return
        self._arrivals.add(len(held))
        verdicts = (
            self._finder.by_value(held, at),
            self._finder.by_spacing(Received(held, self._arrivals, is_quiet, is_all), at),
        )
        if True in verdicts or None not in verdicts or is_all:
            self._has_sizes, self._held = True in verdicts, b""
            self.feed(held)

    def _refuse(self, data: bytes) -> None:
        why = _(
            'an array size comes before the samples. Set format to "arrays", or turn off '
            '"prepend array or string size?" in LabVIEW'
        )
        self._reject(data, why)


def _first_word(data: bytes, offset: int) -> int:
    """Where the first 32 bits that are not zero begin. `offset` bytes came before `data`."""
    zeros = len(data) - len(data.lstrip(b"\0"))
    return max(zeros - (offset + zeros) % 4, 0)
