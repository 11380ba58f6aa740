"""Sends two channels to a Rigwatch TCP source. Needs only Python's standard library.

Run `python sender.py --port 5555`, and replace `read_card` with a call to your own hardware.
The rig file that receives it is in instruments.md.
"""

import argparse
import itertools
import math
import socket
import struct
import time
from collections.abc import Iterator

RATE_HZ = 1000
SAMPLES_A_BLOCK = 50
RECORD = struct.Struct(">ff")  # Two big-endian float32, as LabVIEW flattens them.


def read_card() -> Iterator[list[tuple[float, float]]]:
    """Blocks of samples, each as soon as it is complete: here a 50 Hz sine and a sawtooth."""
    started_s = time.perf_counter()
    for first in itertools.count(0, SAMPLES_A_BLOCK):
        indexes = range(first, first + SAMPLES_A_BLOCK)
        time.sleep(max(started_s + indexes.stop / RATE_HZ - time.perf_counter(), 0))
        yield [(math.sin(2 * math.pi * 50 * i / RATE_HZ), i % 1000) for i in indexes]


def send(host: str, port: int) -> None:
    with socket.create_connection((host, port), timeout=5) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for block in read_card():
            connection.sendall(b"".join(RECORD.pack(*sample) for sample in block))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=5555)
    arguments = parser.parse_args()
    while True:
        try:
            send(arguments.host, arguments.port)
        except OSError as error:
            print(f"Not connected ({error}); trying again.")
            time.sleep(0.5)


if __name__ == "__main__":
    main()
