"""Times the serial source beside pyserial's `readline`, over a pseudo-terminal (not on Windows).

Run `python benchmarks/serial_lines.py`. A process of its own writes numbered lines as fast as they
are taken, so a lost line or a shifted column shows. The paced run sends 10,000 lines a second and
rests between reads, as the recorder does.
"""

import multiprocessing
import os
import sys
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import serial

from acquisition.sessions.streams import join
from acquisition.sources.serial_link import SerialSource
from acquisition.sources.serial_link.settings import SerialSettings

TARGET_HZ = 10_000
LINES_A_WRITE = 100
REST_S = 0.02
GIVE_UP_S = 60


def expected(count: int) -> np.ndarray:
    numbers = np.arange(count)
    return np.array([numbers, numbers + 0.25, -numbers - 0.5])


def write(terminal: int, pieces: list[bytes], rate_hz: float) -> None:
    started_s = time.perf_counter()
    with os.fdopen(terminal, "wb") as file:
        for number, piece in enumerate(pieces):
            time.sleep(max(started_s + number * LINES_A_WRITE / rate_hz - time.perf_counter(), 0))
            file.write(piece)
            file.flush()


@contextmanager
def sender(count: int, rate_hz: float) -> Iterator[tuple[str, Callable[[], None]]]:
    """A port's name, and what starts the lines once it is open."""
    lines = [b"%d,%.2f,%.2f\r\n" % tuple(row) for row in expected(count).T.tolist()]
    pieces = [b"".join(lines[i : i + LINES_A_WRITE]) for i in range(0, count, LINES_A_WRITE)]
    far, near = os.openpty()
    tty.setraw(near)
    process = multiprocessing.get_context("fork").Process(
        target=write, args=(far, [b"\n", *pieces], rate_hz), daemon=True
    )
    yield os.ttyname(near), process.start
    process.kill()
    process.join()
    os.close(far)
    os.close(near)


def with_source(count: int, rate_hz: float, rest_s: float) -> tuple[float, float, int]:
    """Lines a second, the share of one core, and the number of gaps."""
    with sender(count, rate_hz) as (port, start):
        channels = [{"name": name} for name in "abc"]
        settings = {"port": port, "rate_hz": TARGET_HZ, "channels": channels}
        source = SerialSource(SerialSettings.model_validate(settings))
        source.open(time.perf_counter)
        start()
        started_s, cpu_s, blocks, received = time.perf_counter(), time.process_time(), [], 0
        while received < count and time.perf_counter() - started_s < GIVE_UP_S:
            for block in source.read(time.perf_counter()):
                blocks.append(block)
                received += len(block)
            time.sleep(rest_s)
        took_s, cpu_s = time.perf_counter() - started_s, time.process_time() - cpu_s
        source.close()
    stream, whole = source.streams[0], join(blocks)
    np.testing.assert_array_equal(whole.values, expected(count))
    gaps = int((np.diff(stream.times_of(whole)) > stream.gap_limit_s).sum())
    return count / took_s, cpu_s / took_s, gaps


def with_readline(count: int) -> float:
    with sender(count, np.inf) as (name, start), serial.Serial(name, timeout=5) as port:
        start()
        port.readline()
        started_s = time.perf_counter()
        rows = [list(map(float, port.readline().split(b","))) for _line in range(count)]
        took_s = time.perf_counter() - started_s
    np.testing.assert_array_equal(np.array(rows).T, expected(count))
    return count / took_s


def main() -> int:
    theirs = with_readline(20_000)
    ours, _share, _gaps = with_source(500_000, np.inf, 0)
    paced, share, gaps = with_source(5 * TARGET_HZ, TARGET_HZ, REST_S)
    print(f"pyserial readline  {theirs:9,.0f} lines/s")
    print(f"serial source      {ours:9,.0f} lines/s, {ours / theirs:.0f}× readline")
    print(f"paced              {paced:9,.0f} lines/s, {share:.1%} of a core, {gaps} gaps")
    print("No line was lost or shifted.")
    return 0 if ours >= TARGET_HZ else 1


if __name__ == "__main__":
    sys.exit(main())
