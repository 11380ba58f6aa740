"""Binary arrays, each after its size, as LabVIEW flattens them."""

import numpy as np

from acquisition.sources.decoding.decoder import Decoder, Reject, Rows
from acquisition.sources.decoding.records import RecordLayout
from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.decoding.size_prefix import PrefixFinder, SizePrefix
from resources.messages import _


class ArrayDecoder(Decoder):
    """After a size that does not fit, nothing shows where the next array begins."""

    def __init__(self, settings: DecodedSettings, reject: Reject) -> None:
        self._settings, self._reject = settings, reject
        self._layout = RecordLayout(settings, reject)
        self._prefix = SizePrefix(settings, settings.array_layout)
        self._finder = PrefixFinder(settings)
        self._records: list[bytes] = []
        self.restart(mid_stream=False)

    def restart(self, mid_stream: bool) -> None:
        self._buffer = bytearray()
        self._is_proven = False
        self._misfit = ""

    def feed(self, data: bytes) -> None:
        if self._misfit:
            self._reject(data, self._misfit)
            return
        self._buffer += data
        buffer, prefix, at = self._buffer, self._prefix, 0
        while at + prefix.size <= len(buffer):
            end = prefix.end(buffer, at)
            if end is not None and (end > len(buffer) or self._awaits_next_size(end)):
                break
            if end is None or not self._accept(at + prefix.size, end):
                self._give_up(at)
                return
            at = end
        del buffer[:at]

    def feed_packet(self, data: bytes) -> None:
        super().feed_packet(data)
        self.restart(mid_stream=False)

    def finish(self) -> None:
        if self._buffer:
            self._reject(bytes(self._buffer), _("cut short"))
            self._buffer.clear()

    def take(self) -> Rows:
        values = self._layout.unpack(b"".join(self._records))
        self._records = []
        return Rows(values, np.ones(values.shape[1], np.int64))

    def _awaits_next_size(self, end: int) -> bool:
        return not self._is_proven and 0 < len(self._buffer) - end < self._prefix.size

    def _accept(self, start: int, end: int) -> bool:
        """The first array must hold no size of its own, and be followed by one."""
        records = bytes(self._buffer[start:end])
        if records and not self._is_proven:
            is_followed = end == len(self._buffer) or self._prefix.end(self._buffer, end)
            if not is_followed or self._finder.by_value(records, 0):
                return False
            self._is_proven = True
        if records and self._settings.array_layout == "row-per-channel":
            fields = len(self._settings.binary_types)
            items = np.frombuffer(records, f"V{self._layout.size // fields}")
            records = items.reshape(fields, -1).T.tobytes()
        self._records.append(records)
        return True

    def _give_up(self, at: int) -> None:
        why = _(
            "an array of size {size} does not fit {fields} fields as {layout}; "
            "check array_layout, fields, field_types and byte_order"
        )
        self._misfit = why.format(
            size=" × ".join(map(str, self._prefix.sizes(self._buffer, at))),
            fields=len(self._settings.binary_types),
            layout=self._settings.array_layout,
        )
        self._reject(bytes(self._buffer[at:]), self._misfit)
        self._buffer.clear()
