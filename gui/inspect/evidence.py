"""The physical evidence of a bearing's state in a stretch of a session."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.session import is_session
from acquisition.sessions.tags import with_tag
from analysis.bearing_results import Evidence
from analysis.channels import channels_of
from analysis.engines.bearing.channels import is_speed, vibration_channels
from analysis.engines.bearing.run_facts import bearing_of, bearing_tag, speed_of, speed_tag
from analysis.results import ExpectedChannel
from configs.bearings import find_bearing
from gui import widgets
from gui.inspect.evidence_view import BearingBox, EvidenceView, SpeedBox
from gui.inspect.stretch_tool import StretchTool
from gui.review.edits import Edits
from gui.shell import Shell
from resources.messages import UserError
from resources.progress import Progress


class EvidenceTool(StretchTool):
    """A typed speed or bearing becomes a tag of the run in view, and so reaches no other."""

    def __init__(self, shell: Shell, edits: Edits | None = None) -> None:
        self.view = EvidenceView()
        super().__init__(shell, self.view)
        self._edits = edits or Edits(shell, self)
        self.bearing, self.speed = BearingBox(), SpeedBox()
        controls = widgets.row(self.channel, self.bearing, self.speed, widgets.STRETCH, spacing=4)
        for box in (self.channel, self.bearing):
            box.setMaximumWidth(220)
            controls.setStretchFactor(box, 50)
        self.setLayout(widgets.column(controls, self.pages, spacing=4))
        self._model_bearing = self._shown_bearing = ""
        # For what cannot take tags: a plain file, or a session that refused them.
        self._unsaved_bearings: dict[Path, str] = {}
        self._unsaved_speeds: dict[Path, int] = {}
        self.bearing.entered.connect(self._bearing_entered)
        self.speed.valueChanged.connect(self._speed_entered)

    def offer_bearing(self, bearing: str) -> None:
        """A model's, for runs that name none of their own."""
        self._model_bearing = bearing
        self.reread()

    def show_stretch(self, session: Path, start_s: float, end_s: float) -> None:
        if session != self.session:
            self._fill("", 0)
        super().show_stretch(session, start_s, end_s)
        if is_session(session):  # Its tags may have been edited.
            self.reread()

    def meet(self, metadata: Metadata) -> None:
        assert self.session is not None
        bearing, _source = bearing_of(metadata.tags, metadata.bearing, self._model_bearing)
        rpm, _source = speed_of(metadata.tags, _is_measured(metadata))
        self._fill(
            self._unsaved_bearings.get(self.session) or bearing,
            self._unsaved_speeds.get(self.session) or round(rpm or 0),
        )

    def rank(self, channels: list[ExpectedChannel]) -> list[ExpectedChannel]:
        try:
            return vibration_channels(channels)
        except UserError:
            return super().rank(channels)

    def begin(self, session: Path, channel: str, start_s: float, end_s: float) -> None:
        bearing, of_model = self._unsaved_bearings.get(session, ""), self._model_bearing
        rpm = self._unsaved_speeds.get(session) or None

        def examine(progress: Progress) -> Evidence:
            # Slow to import, so not in the window's thread.
            from analysis.engines.bearing.stretch_evidence import examine_stretch

            return examine_stretch(
                session, start_s, end_s, bearing, channel, rpm, progress, model_bearing=of_model
            )

        self.work(examine)

    def show_result(self, evidence: Evidence) -> None:
        self.view.plot.up.forget()
        self.view.show_evidence(evidence, self.shortfall(evidence.duration_s))

    def _fill(self, bearing: str, rpm: int) -> None:
        self._shown_bearing = bearing
        self.bearing.setEditText(bearing)
        self.speed.show_rpm(rpm)

    def _bearing_entered(self) -> None:
        session, typed = self.session, self.bearing.currentText().strip()
        if session is None or (typed == self._shown_bearing and self.result is not None):
            return
        try:
            find_bearing(typed)
        except UserError as error:
            self.stop()
            self.result = None
            self.say(str(error))
            return
        if typed != self._shown_bearing:
            is_saved = self._save(session, lambda data: bearing_tag(data.tags), typed)
            self._unsaved_bearings[session], self._shown_bearing = "" if is_saved else typed, typed
        self.reread()

    def _speed_entered(self, rpm: int) -> None:
        if (session := self.session) is not None:
            is_saved = self._save(
                session, lambda data: speed_tag(data.tags, _is_measured(data)), str(rpm or "")
            )
            self._unsaved_speeds[session] = 0 if is_saved else rpm
            self.reread()

    def _save(self, session: Path, tag: Callable[[Metadata], str], value: str) -> bool:
        """An empty value takes the tag away."""

        def change(_path: Path, data: Metadata) -> dict[str, dict[str, str]]:
            tags, name = with_tag(data.tags, tag(data), value), tag(data).casefold()
            return {"tags": {k: v for k, v in tags.items() if v or k.casefold() != name}}

        saved: list[Path] = []
        if is_session(session):  # One session is changed at once, not in the background.
            self._edits.run(partial(self._edits.history.change, [session], change), 1, saved.extend)
        return bool(saved)


def _is_measured(metadata: Metadata) -> bool:
    return any(is_speed(channel.name, channel.unit) for channel in channels_of(metadata))
