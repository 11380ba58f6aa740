"""Instruments that are unplugged in the middle of a line, while another source records on."""

import os
import socket
import struct
import time
import tty
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from acquisition.sessions.session import Session

from .processes import MAIN, started
from .trial import MOST_LOSS_S, Trial, require, wait_for
from .truth import runs_in

_LOOPBACK = "127.0.0.1"
_RATE_HZ = 50
_PLUGGINGS = 4
_RECONNECTING_S = 1.0

Send = Callable[[bytes], object]
Plug = Callable[[], AbstractContextManager[Send]]


def run(trial: Trial) -> None:
    link, library = trial.folder / "port", trial.folder / "runs"
    tcp, udp = _free_port(socket.SOCK_STREAM), _free_port(socket.SOCK_DGRAM)
    devices: dict[str, tuple[str, Plug]] = {
        "serial": (f"port = '{link}'", partial(_serial, link)),
        "tcp": (f"host = '{_LOOPBACK}'\nport = {tcp}", partial(_network, socket.SOCK_STREAM, tcp)),
        "udp": (f"host = '{_LOOPBACK}'\nport = {udp}", partial(_network, socket.SOCK_DGRAM, udp)),
    }
    rig = "name = 'Unplugged'\n"
    for kind, (place, _plug) in devices.items():
        channels = f"[{{name = '{kind} count'}}, {{name = '{kind} check'}}]"
        rig += f"[[sources]]\nkind = '{kind}'\n{place}\nrate_hz = {_RATE_HZ}\n"
        rig += f"channels = {channels}\n"
    (file := trial.folder / "rig.toml").write_text(rig + "[[sources]]\nkind = 'rail-sim'\n")
    with started(MAIN, "record", "--rig", file, "--out", library) as recorder:
        [folder] = wait_for(lambda: runs_in(library), "the run")
        time.sleep(0.5)
        with ThreadPoolExecutor(len(devices)) as pool:
            sent = list(pool.map(lambda kind: _send(trial, kind, devices[kind][1]), devices))
        recorder.terminate()
        require(recorder.ends() == 0, f"the recorder failed: {recorder.said()[-200:]}")
    session = Session(folder)
    for stream, (kind, pluggings) in enumerate(zip(devices, sent, strict=True)):
        with trial.case(kind):
            _prove(trial, session, stream, pluggings)
    with trial.case("the source beside them"):
        gaps = [gap for gap in session.metadata.gaps if gap.channel.split()[0] not in devices]
        require(not gaps and not session.recovered, f"it has gaps: {gaps[:2]}")
    trial.figures["unpluggings"] = _PLUGGINGS * len(devices)


def _free_port(kind: int) -> int:
    with socket.socket(type=kind) as probe:
        probe.bind((_LOOPBACK, 0))
        return probe.getsockname()[1]


@contextmanager
def _serial(link: Path) -> Iterator[Send]:
    far, near = os.openpty()
    tty.setraw(near)
    link.symlink_to(os.ttyname(near))
    try:
        yield partial(os.write, far)
    finally:
        link.unlink()  # First, since the terminal's name may go to someone else.
        os.close(far)
        os.close(near)


@contextmanager
def _network(kind: int, port: int) -> Iterator[Send]:
    with socket.socket(type=kind) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # Abruptly.
        sender.connect((_LOOPBACK, port))
        yield sender.send


def _send(trial: Trial, kind: str, plug: Plug) -> list[dict[int, float]]:
    """For each plugging: when each count was sent, by the wall clock."""
    rng, pluggings = trial.random(kind), []
    for number in range(_PLUGGINGS):
        sent, began = {}, time.perf_counter()
        with plug() as send:
            for step in range(round(rng.uniform(2.2, 3) * _RATE_HZ)):
                time.sleep(max(began + step / _RATE_HZ - time.perf_counter(), 0))
                count = 1000 * number + step
                send(f"{count},{7 * count + 100}\n".encode())
                sent[count] = time.time()
            if kind != "udp":  # A datagram arrives whole or not at all.
                with suppress(OSError):
                    send(f"{count + 1},{7 * count + 107}"[:-1].encode())
        pluggings.append(sent)
        time.sleep(rng.uniform(0.8, 1.5))
    return pluggings


def _prove(trial: Trial, session: Session, stream: int, pluggings: list[dict[int, float]]) -> None:
    block, data = session.read(stream), session.metadata
    assert block.times_s is not None and data.started_at is not None
    counts, checks = block.values
    require(np.array_equal(checks, 7 * counts + 100), "a wrong value")
    require((np.diff(counts) > 0).all(), "samples are repeated or out of order")
    stored_s = dict(zip(counts.astype(int).tolist(), block.times_s.tolist(), strict=True))
    name, zero = data.streams[stream].channels[0].name, data.started_at.timestamp()
    for sent in pluggings:
        kept = [count for count in sent if count in stored_s]
        require(kept and kept[-1] - kept[0] + 1 == len(kept), "samples are lost while plugged in")
        figures = {
            "worst_reconnection_s": (sent[kept[0]] - sent[min(sent)], _RECONNECTING_S),
            "worst_loss_s": (sent[max(sent)] - sent[kept[-1]], MOST_LOSS_S),
            "worst_time_error_s": (max(abs(zero + stored_s[n] - sent[n]) for n in kept), 0.5),
        }
        for key, (seconds, most_s) in figures.items():
            trial.figures[key] = max(trial.figures.get(key, 0), round(seconds, 3))
            require(seconds <= most_s, f"{key} is {seconds:.2f}")
        if sent is not pluggings[-1]:
            dark_s = sent[max(sent)] - zero + 0.4
            gaps = [gap for gap in data.gaps if gap.channel == name]
            require(any(gap.start_s < dark_s < gap.end_s for gap in gaps), "a gap is not listed")
