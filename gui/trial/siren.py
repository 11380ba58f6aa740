"""Alarm sounds."""

import io
import threading
from collections.abc import Generator
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

_RATE_HZ = 22_050
# One period of each sound, as pitches in Hz (0 is silence) and their seconds.
_PATTERNS = {
    "warning": [(660, 0.25), (0, 1.75)],
    "critical": [(960, 0.22), (720, 0.22), (960, 0.22), (720, 0.22), (0, 0.2)],
}


class Siren(QObject):
    """Sounds the most urgent of the severities that have been asked for."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.sounding: str | None = None
        self._reasons: dict[str, str | None] = {}
        self._player: _Player | None = None
        self._bell = QTimer(self, interval=1000)
        self._bell.timeout.connect(self._ring_if_mute)

    def ask(self, reason: str, severity: str | None) -> None:
        self._reasons[reason] = severity
        wanted = next((s for s in ("critical", "warning") if s in self._reasons.values()), None)
        if wanted == self.sounding:
            return
        self.sounding = wanted
        if self._player is not None:
            self._player.stopping.set()
        self._player = _Player(tone(wanted)) if wanted else None
        self._bell.start() if wanted else self._bell.stop()

    def silence(self) -> None:
        for reason in self._reasons:
            self.ask(reason, None)

    def _ring_if_mute(self) -> None:
        if self._player is not None and not self._player.is_alive():
            QApplication.beep()


def tone(severity: str) -> bytes:
    """One period, as 16-bit samples."""
    notes = []
    for pitch_hz, seconds in _PATTERNS[severity]:
        times_s = np.arange(round(seconds * _RATE_HZ)) / _RATE_HZ
        fade = np.minimum(np.minimum(times_s, seconds - times_s) / 0.01, 1)  # Against clicks.
        notes.append(24_000 * fade * np.sin(2 * np.pi * pitch_hz * times_s))
    return np.concatenate(notes).astype(np.int16).tobytes()


class _Player(threading.Thread):
    """Opening a sound card can take a while, so it has a thread, which ends if there is none."""

    def __init__(self, sound: bytes) -> None:
        super().__init__(daemon=True)
        self._sound = sound
        self.stopping = threading.Event()
        self.start()

    def run(self) -> None:
        import miniaudio

        samples = self._loop()
        next(samples)
        try:
            with miniaudio.PlaybackDevice(nchannels=1, sample_rate=_RATE_HZ) as device:
                if device.backend.lower() != "null":
                    device.start(samples)
                    self.stopping.wait()
        except miniaudio.MiniaudioError:
            pass

    def _loop(self) -> Generator[bytes, Any]:
        sound, chunk = io.BytesIO(self._sound), b""
        while True:
            size = 2 * (yield chunk)
            chunk = sound.read(size)
            if len(chunk) < size:
                sound.seek(0)
                chunk += sound.read(size - len(chunk))
