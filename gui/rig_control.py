"""The rig in use: opening one, changing it, and saving it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from acquisition.formats.options import ImportOptions
from acquisition.recording.calibration import tared
from acquisition.recording.messages import RigOpened, RigRefused
from acquisition.sessions.atomic import keep_aside, replace_file
from acquisition.sessions.outputs import check_output
from acquisition.sources.replay import find_rig
from configs.preferences import Preferences, unsaved_rig_file
from configs.rig import Rig, load_rig, rig_text, shipped_rigs
from gui.banners import Banners
from gui.bench import Bench
from gui.trial.motion import signs_of_motion
from gui.widgets import button
from resources.messages import UserError, _, explain

TOPIC = "rig"
UNSAVED_TOPIC = "unsaved rig"
_REMEMBERED_FILES = 5


@dataclass(frozen=True)
class _Choice:
    name: str = ""  # A shipped rig's name, or a path; empty for a new rig.
    is_modified: bool = False
    options: ImportOptions = field(default_factory=ImportOptions)


class RigControl(QObject):
    """Changes that are applied but not saved, a tare among them, outlive a restart."""

    changed = Signal()

    def __init__(
        self, bench: Bench, banners: Banners, preferences: Preferences, remember: Callable[[], None]
    ) -> None:
        super().__init__(bench)
        self._bench, self._banners = bench, banners
        self._preferences, self._remember = preferences, remember
        self._current = self._wanted = _Choice()
        bench.rig_opened.connect(self._opened)
        bench.rig_adjusted.connect(self._opened)
        bench.rig_refused.connect(self._refused)
        bench.run_started.connect(lambda: banners.clear(TOPIC))  # The traces need the room.

    @property
    def rig(self) -> Rig | None:
        return self._bench.opened.rig if self._bench.opened else None

    @property
    def name(self) -> str:
        return self._current.name

    @property
    def path(self) -> Path | None:
        """The user's own file that the rig came from."""
        return Path(self.name) if self.name.lower().endswith(".toml") else None

    @property
    def is_modified(self) -> bool:
        return self._current.is_modified

    def resume(self) -> None:
        """Open the rig that was last used, with the changes that it had."""
        if self._preferences.rig_is_modified:
            try:
                self._send(load_rig(unsaved_rig_file()), _Choice(self._preferences.rig, True))
                return
            except (UserError, OSError) as error:
                text = _("The rig's unsaved changes, such as a tare, are not in use. {cause}")
                self._banners.post(UNSAVED_TOPIC, text.format(cause=explain(error)), "warning")
        self.open(self._preferences.rig)

    def open(self, name_or_path: str, options: ImportOptions | None = None) -> None:
        try:
            rig = find_rig(name_or_path, options)
        except (UserError, OSError) as error:
            self._banners.post(TOPIC, explain(error))
            return
        if name_or_path not in shipped_rigs():
            name_or_path = str(Path(name_or_path).absolute())
        self._send(rig, _Choice(name_or_path, False, options or ImportOptions()))

    def apply(self, rig: Rig, is_new: bool = False) -> None:
        """Run this version of the rig. Devices reconnect only if their wiring has changed."""
        choice = _Choice("", True) if is_new else replace(self._current, is_modified=True)
        self._send(rig, choice, keep_running=True)

    def save(self, path: Path) -> bool:
        if self.rig is None:
            return False
        try:
            check_output(path, kind="rig")
            _write(path, self.rig)
        except (UserError, OSError) as error:
            text = _("The rig was not saved. {cause}").format(cause=explain(error))
            self._banners.post(TOPIC, text)
            return False
        self._wanted = _Choice(str(path.absolute()))
        self._settle(self.rig)
        return True

    def tare(self) -> None:
        self._tare(asks=True)

    def _tare(self, asks: bool) -> None:
        if (opened := self._bench.opened) is None:
            return
        channels = self._bench.status.channels
        values = {name: channel.steady_value for name, channel in channels.items()}
        try:
            rig, names = tared(opened.rig, values)
        except UserError as error:
            self._banners.post(TOPIC, str(error), "warning")
            return
        signs = signs_of_motion(opened.streams, channels)
        if signs and asks and not self._bench.is_recording:
            text = _(
                "Nothing was tared: the machine may be running ({signs}). A tare now would take "
                "its load off every later reading."
            )
            anyway = button(_("Tare anyway"), lambda: self._tare(asks=False))
            self._banners.post(TOPIC, text.format(signs=", ".join(signs[:3])), "warning", anyway)
        elif self._adjust(rig):
            text = _("Tared, though not at rest: {changes}.") if signs else _("Tared: {changes}.")
            moved = ", ".join(f"{name} {-values[name]:+.4g}" for name in names)
            undo = button(_("Undo the tare"), lambda: self._undo_tare(opened.rig))
            tone = "warning" if signs else "good"
            self._banners.post(TOPIC, text.format(changes=moved), tone, undo)

    def _undo_tare(self, before: Rig) -> None:
        """Any other change to the rig clears the offer, so nothing else is taken back."""
        if self._adjust(before):
            self._banners.post(TOPIC, _("The tare was undone."), "note")

    def _adjust(self, rig: Rig) -> bool:
        return self._send(rig, replace(self._current, is_modified=True), keep_running=True)

    def _send(self, rig: Rig, choice: _Choice, keep_running: bool = False) -> bool:
        if self._bench.is_recording:
            self._banners.post(TOPIC, _("Stop the run before changing the rig."), "warning")
            return False
        self._banners.clear(TOPIC)
        if self.is_modified and not choice.is_modified and (lost := self.rig) is not None:
            self._offer_return(lost, self._current)
        self._wanted = choice
        self._bench.open_rig(rig, keep_running)
        return True

    def _offer_return(self, rig: Rig, choice: _Choice) -> None:
        def go_back() -> None:
            self._banners.clear(UNSAVED_TOPIC)
            self._send(rig, choice)

        text = _("“{name}” had changes that were not saved.").format(name=rig.name)
        self._banners.post(UNSAVED_TOPIC, text, "warning", button(_("Go back to it"), go_back))

    def _opened(self, opened: RigOpened) -> None:
        self._settle(opened.rig, is_passing=opened.replayed)

    def _settle(self, rig: Rig, is_passing: bool = False) -> None:
        self._current, preferences = self._wanted, self._preferences
        if self.path is not None:
            files = dict.fromkeys([self.name, *preferences.rig_files])
            preferences.rig_files = list(files)[:_REMEMBERED_FILES]
        if self.path is not None or not is_passing:
            preferences.rig, preferences.rig_is_modified = self.name, self.is_modified
            if self.is_modified:
                with suppress(OSError):
                    _write(unsaved_rig_file(), rig)
            self._remember()
        self.changed.emit()

    def _refused(self, refused: RigRefused) -> None:
        wanted, self._wanted = self._wanted, self._current
        if refused.needs and not wanted.name.lower().endswith(".toml"):

            def retry(options: ImportOptions) -> None:
                self.open(wanted.name, options)

            self._banners.ask_option(TOPIC, refused.problem, refused.needs, wanted.options, retry)
        else:
            self._banners.post(TOPIC, refused.problem)


def _write(path: Path, rig: Rig) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        try:
            load_rig(path)
        except UserError:  # It may hold a calibration, and one slip in typing.
            keep_aside(path)
    replace_file(path, rig_text(rig).encode())
