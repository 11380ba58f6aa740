"""Running jobs, each with its progress and a way to cancel it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from analysis.jobs import Job, Outcome
from gui import widgets
from resources.messages import _

_STEPS = 1000


@dataclass(frozen=True)
class _Running:
    job: Job
    title: str
    on_end: Callable[[Outcome], None]
    view: QWidget
    text: QLabel
    bar: QProgressBar


class JobBar(QWidget):
    """At most one job runs under each name."""

    changed = Signal()
    interim = Signal(str, object)  # A job's name, and a result so far.

    def __init__(self) -> None:
        super().__init__()
        self._row = widgets.row()
        self.setLayout(self._row)
        self._running: dict[str, _Running] = {}
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._poll)

    def is_running(self, name: str) -> bool:
        return name in self._running

    def start(
        self,
        name: str,
        title: str,
        function: str,
        arguments: dict[str, Any],
        on_end: Callable[[Outcome], None],
    ) -> None:
        """Start a job. One still running under this name is cancelled, and not heard from again."""
        self.drop(name)
        job = Job(function, arguments)
        text, bar = widgets.label(title), QProgressBar(textVisible=False, maximum=0)
        text.setMaximumWidth(340)
        bar.setFixedWidth(120)
        cancel = widgets.icon_button("close", _("Cancel"), job.cancel, "flat")
        view = widgets.panel(widgets.row(text, bar, cancel, spacing=2))
        self._row.addWidget(view)
        self._running[name] = _Running(job, title, on_end, view, text, bar)
        self._timer.start()
        self.changed.emit()

    def cancel(self, name: str) -> None:
        if name in self._running:
            self._running[name].job.cancel()

    def drop(self, name: str) -> None:
        if running := self._running.pop(name, None):
            running.job.cancel()
            running.view.hide()
            running.view.deleteLater()
            self.changed.emit()

    def shut_down(self) -> None:
        jobs = [running.job for running in self._running.values()]
        for name in list(self._running):
            self.drop(name)
        for job in jobs:
            job.wait()

    def _poll(self) -> None:
        for name, running in list(self._running.items()):
            job = running.job
            while job.interim:
                self.interim.emit(name, job.interim.popleft())
            if job.outcome is not None:
                self.drop(name)
                running.on_end(job.outcome)
            elif job.share or job.activity:
                running.bar.setMaximum(_STEPS)
                running.bar.setValue(round(job.share * _STEPS))
                running.text.setText(job.activity or running.title)
        if not self._running:
            self._timer.stop()
