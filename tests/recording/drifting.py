"""A rig of drifting clocks on simulated time. Only the card's driver and the sockets are made up.

Every instrument measures the true time, so a stored sample shows by how much it is misplaced.
"""

import math
from contextlib import ExitStack
from dataclasses import dataclass, field
from unittest import mock

import numpy as np

from acquisition.recording.diagnosis.panel import Panel
from acquisition.recording.feed import Feed
from acquisition.recording.messages import RunEnded, StartRun
from acquisition.recording.station import Station
from acquisition.sessions.session import Session
from acquisition.sources.network import TcpSource
from analysis.stretch_spectra import stretch_spectrum
from configs.rig import Rig
from tests.sources.ni.stand_in import DrivenClock, StandIn, multifunction

FACE_S = 100.0  # The time that is measured starts again after this, to fit a card's range.
TONE_HZ = 37.0
READ_EVERY_S = 0.02
_DAY_S = 86_400


def tone(times_s):
    return np.sin(2 * np.pi * TONE_HZ * times_s)


@dataclass
class Sender:
    name: str
    drift: float
    rate_hz: float = 200.0
    batch_s: float = 0.01
    jitter_s: float = 0.004  # The mean of delays that are spread exponentially.
    wander: float = 5e-6  # Its rate swings by this share each day, as a crystal's does with heat.
    outages_s: list = field(default_factory=list)  # In these stretches, samples are lost ...
    stalls_s: list = field(default_factory=list)  # ... and in these they are only held up.
    seed: int = 0
    hum = staticmethod(tone)

    def __post_init__(self):
        self._sent, self._zero_s = 0, 0.0
        self._random = np.random.default_rng([self.seed, *self.name.encode()])

    def change_drift(self, drift):
        self._zero_s += self._sent / self.rate_hz * (1 / (1 + self.drift) - 1 / (1 + drift))
        self.drift = drift

    def table(self, number):
        channels = [{"name": f"{self.name} time"}, {"name": f"{self.name} tone"}]
        table = {"kind": "tcp", "name": self.name, "port": 50_000 + number, "channels": channels}
        table |= {"format": "records", "field_types": "float64"}
        return table | {"rate_hz": self.rate_hz, "hardware_clock": True}

    def bytes_by(self, now_s):
        if any(start_s <= now_s < end_s for start_s, end_s in self.stalls_s):
            return b""
        now_s -= self._random.exponential(self.jitter_s)
        true_hz, batch = self.rate_hz * (1 + self.drift), max(round(self.batch_s * self.rate_hz), 1)
        taken = math.floor((now_s - self._swing_s(now_s) - self._zero_s) * true_hz) + 1
        indexes = np.arange(self._sent, taken - taken % batch)
        self._sent += len(indexes)
        times_s = self._zero_s + indexes / true_hz
        times_s += self._swing_s(times_s)
        for start_s, end_s in self.outages_s:
            times_s = times_s[(times_s < start_s) | (times_s >= end_s)]
        return np.column_stack([times_s % FACE_S, self.hum(times_s)]).astype(">f8").tobytes()

    def _swing_s(self, times_s):
        return self.wander * _DAY_S / (2 * np.pi) * np.sin(2 * np.pi * times_s / _DAY_S)


class DriftingRig:
    """Use it in `with`. The card is called "card", and is left out unless it has a drift."""

    def __init__(self, library, senders, card_drift=None, card_hz=200.0, **settings):
        self.library, self.senders = library, {sender.name: sender for sender in senders}
        self.clock, self.events = DrivenClock(), []
        self.driver = StandIn(multifunction(drift=card_drift or 0.0), clock=self.clock)
        self.driver.sleep = lambda seconds: None  # Its waits would hold up the other sources.
        self.driver.signals = {"Dev1/ai0": lambda t: t % FACE_S / 10 - 5, "Dev1/ai1": tone}
        channels = [
            {"name": "card time", "terminal": "Dev1/ai0", "scale": 10, "offset": 50},
            {"name": "card tone", "terminal": "Dev1/ai1"},
        ]
        card = {"kind": "ni", "rate_hz": card_hz, "buffer_s": 600, "channels": channels}
        sources = [sender.table(number) for number, sender in enumerate(senders)]
        sources += [card] * (card_drift is not None)
        self._rig = Rig(name="Drifting", sources=sources, **settings)

    def __enter__(self):
        def receive(source):
            source._decoder.feed(data := self.senders[source.title].bytes_by(self.clock()))
            return bool(data)

        with ExitStack() as stack:
            stack.enter_context(self.driver.installed())
            stack.enter_context(mock.patch("acquisition.sources.ni.readers._LONGEST_READ_S", 600))
            stack.enter_context(
                mock.patch.multiple(TcpSource, _connect=lambda source: None, _receive=receive)
            )
            self.feed = Feed(self._rig, real_s=self.clock)
            self.panel = Panel(self.events.append)
            self.station = Station(self.feed, self.panel, self.events.append)
            stack.callback(self.feed.stop)
            stack.callback(self.panel.stop)
            self.feed.run_clock()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_error):
        self._stack.close()

    def wait(self, seconds, every_s=READ_EVERY_S):
        """Reading less often makes days pass quickly, and gives fewer arrivals to go by."""
        for _read in range(round(seconds / every_s)):
            for index in range(len(self.feed.links)):
                self.station.add(self.feed.read(index, self.clock()))
            self.station.work(is_behind=False, is_hurried=False)
            self.driver.calls.clear()
            self.clock.sleep(every_s)

    def start(self, seconds):
        self.station.start(StartRun(self.library, seconds=seconds), self.clock())

    def finish(self):
        """The run's session, and the true time at which it began."""
        while self.station.is_busy:
            self.wait(READ_EVERY_S)
        ended = [event for event in self.events if isinstance(event, RunEnded)][-1]
        assert not ended.problem, ended.problem
        return Session(ended.run.folder), ended.run.start_s

    def record(self, seconds, every_s=READ_EVERY_S):
        self.start(seconds)
        self.wait(seconds, every_s)
        return self.finish()


@dataclass(frozen=True)
class Audit:
    """One instrument in a stored run. All times are from the run's start."""

    times_s: np.ndarray  # As stored.
    errors_s: np.ndarray  # Stored less true.
    missed_s: list  # The stretches in which samples were taken but are not stored.
    gaps_s: list  # Those that the session lists.

    @property
    def worst_s(self):
        return float(np.abs(self.errors_s).max())


def audit(session, zero_s, name):
    index = _stream_of(session, name)
    stream, blocks = session.metadata.streams[index], list(session.blocks(stream=index))
    times_s = np.concatenate([stream.times_of(block) for block in blocks])
    faces_s = np.concatenate([block.values[0] for block in blocks]).astype(float)
    times_s, faces_s = times_s[np.isfinite(faces_s)], faces_s[np.isfinite(faces_s)]
    errors_s = (zero_s + times_s - faces_s + FACE_S / 2) % FACE_S - FACE_S / 2
    true_s = times_s - errors_s
    steps_s = np.diff(true_s)
    assert steps_s.min() > 0 and np.diff(times_s).min() > 0, "samples are repeated or out of order"
    breaks = np.flatnonzero(steps_s > 1.5 * np.median(steps_s))
    missed_s = [(true_s[at] + np.median(steps_s), true_s[at + 1]) for at in breaks]
    # A sample near either end may belong to the run beside this one.
    edge_s, duration_s = 0.05 + 1 / stream.rate_hz, session.metadata.duration_s
    missed_s = [(0.0, true_s[0])] * bool(true_s[0] > edge_s) + missed_s
    missed_s += [(true_s[-1], duration_s)] * bool(duration_s - true_s[-1] > edge_s)
    gaps = [gap for gap in session.metadata.gaps if gap.channel == f"{name} time"]
    return Audit(times_s, errors_s, missed_s, [(gap.start_s, gap.end_s) for gap in gaps])


def apart_s(audits):
    """How far one moment lies apart in different instruments' samples, at worst."""
    errors_s = [np.interp(audits[0].times_s, one.times_s, one.errors_s) for one in audits]
    return float(np.ptp(errors_s, axis=0).max())


def tone_error(session, name, stretch_s=None):
    """By what share the spectrum misplaces the tone."""
    stretch_s = stretch_s or (0.0, session.metadata.duration_s)
    spectrum, _frames = stretch_spectrum(session, (_stream_of(session, name), 1), stretch_s)
    return abs(spectrum.peaks(1)[0].frequency_hz / TONE_HZ - 1)


def _stream_of(session, name):
    return [stream.channels[0].name for stream in session.metadata.streams].index(f"{name} time")
