"""Telling the operator how a run ended, and when the recorder is in trouble."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from acquisition.recording.messages import RunEnded, RunStatus
from acquisition.recording.readiness import Grade, disk_finding
from acquisition.recording.run_check import RunCheck, check_run, set_aside
from acquisition.sessions.verdicts import read_verdicts
from gui import widgets, wording
from gui.background import Reader
from gui.shell import Shell
from resources.messages import UserError, _, explain
from resources.vocabulary import shown_verdict

_SUMMARY, _FAILURE = "run", "failure"


class RunNotices(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._told = {"recorder": "", "disk": ""}
        self._unchecked: list[RunStatus] = []
        self._checker = Reader(self)
        self._checker.done.connect(self._summarise)
        self._checker.failed.connect(self._check_failed)
        shell.bench.run_started.connect(self._started)
        shell.bench.run_ended.connect(self._ended)
        shell.bench.died.connect(self._died)
        shell.bench.changed.connect(self._watch)
        shell.banners.cleared.connect(lambda topic: shell.siren.ask(topic, None))

    def _started(self, run: RunStatus) -> None:
        sequence = self._shell.bench.status.sequence
        if sequence is None or sequence.runs_begun == 1:
            self._shell.banners.clear(_SUMMARY)
            self._shell.banners.clear(_FAILURE)
        self._shell.library.update(run.folder)

    def _ended(self, ended: RunEnded) -> None:
        shell, run = self._shell, ended.run
        if run is not None:
            shell.library.update(run.folder)
        if ended.problem:
            elsewhere = widgets.button(_("Choose another folder…"), self._choose_folder)
            self._fail(ended.problem, elsewhere)
        elif run is not None:
            if ended.is_last:
                shell.banners.post(_SUMMARY, _("Reading the run back from the disk…"), "note")
            self._unchecked.append(run)
            self._check_next()

    def _check_next(self) -> None:
        if self._unchecked and not self._checker.is_busy:
            run = self._unchecked.pop(0)
            self._checker.start(lambda progress: (check_run(run, progress), _verdicts(run.folder)))

    def _check_failed(self, problem: str) -> None:
        self._shell.banners.clear(_SUMMARY)
        self._fail(_("The run could not be read back. {cause}").format(cause=problem))
        self._check_next()

    def _summarise(self, found: tuple[RunCheck, list[str]]) -> None:
        shell, (check, verdicts) = self._shell, found
        # In a series, the next run's summary must not sweep away a doubt about this one.
        topic = "doubtful run" if check.doubts and shell.bench.is_recording else _SUMMARY

        def review() -> None:
            shell.banners.clear(topic)
            shell.review_wanted.emit(check.folder, None)

        def repeat() -> None:
            try:
                set_aside(check.folder)
            except (UserError, OSError) as error:
                shell.banners.post(topic, explain(error))
                return
            shell.library.update(check.folder)
            text = _(
                "“{name}” is kept, tagged keep=no, and left out of training. Press Record again."
            )
            shell.banners.post(topic, text.format(name=check.folder.name), "note")

        text = _("Saved and verified “{name}”, {length}: {facts}.")
        if not check.is_intact:
            text = _("“{name}” is damaged, {length}: {facts}.")
        text = text.format(
            name=check.folder.name,
            length=wording.duration(check.duration_s),
            facts="; ".join(check.facts),
        )
        tone = "note" if verdicts else "good"  # Green would read as an all-clear.
        keep = widgets.button(_("Keep"), lambda: shell.banners.clear(topic), role="primary")
        again = widgets.button(_("Repeat"), repeat)
        if topic == _SUMMARY:
            widgets.bind(keep, "F3")
            widgets.bind(again, "F4")
        shell.banners.post(
            topic,
            " ".join([text, *check.doubts, *verdicts]),
            "error" if not check.is_intact else "warning" if check.doubts else tone,
            keep,
            again,
            widgets.button(_("Review and tag"), review),
        )
        self._check_next()

    def _choose_folder(self) -> None:
        self._shell.siren.ask(_FAILURE, None)
        self._shell.pick_library()

    def _fail(self, text: str, *buttons: QWidget) -> None:
        self._shell.banners.post(_FAILURE, text, "error", *buttons)
        self._shell.siren.ask(_FAILURE, "critical")

    def _died(self, run: RunStatus | None) -> None:
        text = _("The recorder stopped unexpectedly.")
        if run is None:
            self._shell.banners.post(_FAILURE, text)
            return
        self._shell.library.update(run.folder)
        kept = _(
            "Nothing is being recorded now. “{name}” is kept, but for its last second at most."
        )
        self._fail(f"{text} {kept.format(name=run.folder.name)}")

    def _watch(self) -> None:
        bench, disk = self._shell.bench, self._shell.disk_watch.disk
        trouble, shortage = "\n".join(bench.status.problems), ""
        if bench.is_recording and not bench.is_responding:
            trouble = _("The recorder is not answering, so samples may not be reaching the disk.")
        if bench.is_recording and bench.opened is not None and disk is not None:
            finding = disk_finding(disk, bench.opened)
            shortage = f"{finding.subject}: {finding.text}" if finding.grade == Grade.NO_GO else ""
        self._tell("recorder", trouble)
        self._tell("disk", shortage)

    def _tell(self, topic: str, text: str) -> None:
        """Keep a banner up for as long as its cause lasts, unless the operator dismisses it."""
        shell = self._shell
        if not shell.bench.is_recording:
            shell.siren.ask(topic, None)
        if text == self._told[topic]:
            return
        self._told[topic] = text
        if text:
            shell.banners.post(topic, text)
            shell.siren.ask(topic, "warning" if shell.bench.is_recording else None)
        else:
            shell.banners.clear(topic)


def _verdicts(session: Path) -> list[str]:
    """What each model that watched makes of the whole run."""
    said = []
    for stored in read_verdicts(session):
        from analysis.live.stored import judge_stored
        from analysis.run_verdict import durations

        if whole := judge_stored(stored):
            text = _("Verdict: {verdict} ({durations}).")
            said.append(
                text.format(
                    verdict=shown_verdict(whole.verdict, whole.unchecked),
                    durations=durations(whole.seconds),
                )
            )
    return said
