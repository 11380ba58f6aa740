"""Telling the operator how a run ended, and when the recorder is in trouble."""

from PySide6.QtCore import QObject

from acquisition.recording.messages import RunEnded, RunStatus
from gui import widgets, wording
from gui.shell import Shell
from resources.messages import _


class RunNotices(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._trouble = ""
        shell.bench.run_started.connect(self._started)
        shell.bench.run_ended.connect(self._ended)
        shell.bench.died.connect(self._died)
        shell.bench.changed.connect(self._watch)

    def _started(self, run: RunStatus) -> None:
        self._shell.banners.clear("run")
        self._shell.library.update(run.folder)

    def _ended(self, ended: RunEnded) -> None:
        shell, run = self._shell, ended.run
        if run is not None:
            shell.library.update(run.folder)
        if ended.problem or run is None:
            elsewhere = widgets.button(_("Choose another folder…"), shell.pick_library)
            shell.banners.post("run", ended.problem, "error", elsewhere)
            return

        def review() -> None:
            shell.banners.clear("run")
            shell.review_wanted.emit(run.folder, None)

        text = _("Saved “{name}”: {length}, {samples:,} samples, {gaps}.").format(
            name=run.folder.name,
            length=wording.duration(run.elapsed_s),
            samples=run.samples_on_disk,
            gaps=wording.gaps(run.gaps),
        )
        shell.banners.post("run", text, "good", widgets.button(_("Review and tag"), review))

    def _died(self, run: RunStatus | None) -> None:
        text = _("The recorder stopped unexpectedly.")
        if run is not None:
            self._shell.library.update(run.folder)
            text += " " + _(
                "Nothing is being recorded now. “{name}” is kept, but for its last second at most."
            ).format(name=run.folder.name)
        self._shell.banners.post("run", text)

    def _watch(self) -> None:
        bench = self._shell.bench
        trouble = "\n".join(bench.status.problems)
        if bench.is_recording and not bench.is_responding:
            trouble = _("The recorder is not answering, so samples may not be reaching the disk.")
        if trouble != self._trouble:
            self._trouble = trouble
            if trouble:
                self._shell.banners.post("recorder", trouble)
            else:
                self._shell.banners.clear("recorder")
