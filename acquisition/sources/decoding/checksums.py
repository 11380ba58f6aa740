"""The checksums that a binary frame may carry."""

import binascii
import operator
import zlib
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple


class Checksum(NamedTuple):
    size: int
    compute: Callable[[bytes], int]
    byte_order_is_fixed: bool = False  # Then the value is sent high byte first.


def _crc16_modbus(data: bytes) -> int:
    from pymodbus.framer import FramerRTU  # Slow to import, and few rigs need it.

    # This comes with its bytes swapped, since Modbus sends the low byte first.
    return FramerRTU.compute_CRC(data)


CHECKSUMS = {
    "none": Checksum(0, lambda data: 0),
    "sum8": Checksum(1, lambda data: sum(data) & 0xFF),
    "xor": Checksum(1, lambda data: reduce(operator.xor, data, 0)),
    "crc16-modbus": Checksum(2, _crc16_modbus, byte_order_is_fixed=True),
    "crc16-ccitt": Checksum(2, lambda data: binascii.crc_hqx(data, 0xFFFF)),
    "crc16-xmodem": Checksum(2, lambda data: binascii.crc_hqx(data, 0)),
    "crc32": Checksum(4, zlib.crc32),
}
