"""Records a simulated Modbus device at 200 Hz, over loopback TCP and over a pseudo-terminal.

Run `python benchmarks/modbus_polling.py` on a quiet computer (not on Windows). The device answers
at once with a number that rises by one, so a lost or repeated reply shows.
"""

import itertools
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import tty
from pathlib import Path

import numpy as np
from pymodbus.framer import FramerRTU

from acquisition.sessions.library import session_paths
from acquisition.sessions.session import Session

RATE_HZ = 200
SECONDS = 10
LEAST_SHARE = 0.98
MAIN = Path(__file__).parents[1] / "main.py"
RIG = """name = "Simulated Modbus device"
[[sources]]
{link}
rate_hz = {rate_hz}
channels = [{{ name = "count", type = "float32" }}]
"""


def serve_tcp() -> str:
    server = socket.create_server(("127.0.0.1", 0))

    def answer() -> None:
        client, counts = server.accept()[0], itertools.count()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while request := client.recv(12):
            client.sendall(request[:4] + b"\0\7\1\3\4" + struct.pack(">f", next(counts)))

    threading.Thread(target=answer, daemon=True).start()
    return f'kind = "modbus-tcp"\nhost = "127.0.0.1"\nport = {server.getsockname()[1]}'


def serve_rtu() -> str:
    far, near = os.openpty()
    tty.setraw(near)

    def answer() -> None:
        counts = itertools.count()
        while os.read(far, 8):
            reply = b"\1\3\4" + struct.pack(">f", next(counts))
            os.write(far, reply + FramerRTU.compute_CRC(reply).to_bytes(2))

    threading.Thread(target=answer, daemon=True).start()
    return f'kind = "modbus-rtu"\nport = "{os.ttyname(near)}"\nbaud = 115200'


def measure(name: str, link: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        rig, library = Path(folder, "rig.toml"), Path(folder, "library")
        rig.write_text(RIG.format(link=link, rate_hz=RATE_HZ), encoding="utf-8")
        record = ["record", "--rig", str(rig), "--seconds", str(SECONDS), "--out", str(library)]
        home = os.environ | {"RIGWATCH_HOME": folder}
        subprocess.run([sys.executable, MAIN, *record], check=True, capture_output=True, env=home)
        session = Session(session_paths(library)[0])
        block = session.read(0)
        np.testing.assert_array_equal(np.diff(block.values[0]), 1)
        longest_s = np.diff(session.metadata.streams[0].times_of(block)).max()
    rate_hz, gaps = len(block) / SECONDS, len(session.metadata.gaps)
    print(f"{name}  {rate_hz:.1f} of {RATE_HZ} Hz, {gaps} gaps, longest step {longest_s:.3f} s")
    return rate_hz >= LEAST_SHARE * RATE_HZ and not gaps


def main() -> int:
    reached = [measure("TCP", serve_tcp()), measure("RTU", serve_rtu())]
    print(f"No reply was lost or repeated. Load average {os.getloadavg()[0]:.1f}.")
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
