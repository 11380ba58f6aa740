"""Reading a device's channels in as few requests as it allows."""

import struct
from dataclasses import dataclass

import numpy as np

from acquisition.sources.modbus.settings import ModbusSettings, RegisterChannel

_MOST_REGISTERS = 125  # What one reply can hold.


@dataclass(frozen=True)
class Entry:
    row: int
    address: int
    channel: RegisterChannel

    @property
    def end(self) -> int:
        return self.address + self.channel.words

    def value(self, registers: list[int], first_address: int) -> float:
        words = registers[self.address - first_address : self.end - first_address]
        order = self.channel.word_order
        if order in ("CDAB", "DCBA"):
            words.reverse()
        data = struct.pack(f"{'<' if order in ('BADC', 'DCBA') else '>'}{len(words)}H", *words)
        return float(np.frombuffer(data, np.dtype(self.channel.type).newbyteorder(">"))[0])


@dataclass(frozen=True)
class Request:
    entries: tuple[Entry, ...]  # In order of address, all in one kind of register.

    @property
    def registers(self) -> str:
        return self.entries[0].channel.registers

    @property
    def address(self) -> int:
        return self.entries[0].address

    @property
    def count(self) -> int:
        return max(entry.end for entry in self.entries) - self.address

    def split(self) -> list[Request]:
        """Two requests, parted where most registers lie unused, or else near the middle."""
        entries = self.entries
        cut = max(
            range(1, len(entries)),
            key=lambda i: (entries[i].address - entries[i - 1].end, -abs(2 * i - len(entries))),
        )
        return [Request(entries[:cut]), Request(entries[cut:])]


def plan_requests(settings: ModbusSettings, most_unused: float) -> list[Request]:
    """`most_unused` registers in a row cost as much time as one more request."""
    entries = map(Entry, range(len(settings.channels)), settings.addresses, settings.channels)
    requests: list[Request] = []
    for entry in sorted(entries, key=lambda entry: (entry.channel.registers, entry.address)):
        if (
            requests
            and requests[-1].registers == entry.channel.registers
            and entry.end - requests[-1].address <= _MOST_REGISTERS
            and entry.address - requests[-1].address - requests[-1].count <= most_unused
        ):
            requests[-1] = Request((*requests[-1].entries, entry))
        else:
            requests.append(Request((entry,)))
    return requests
