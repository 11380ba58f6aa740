"""The run list that Record follows."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from acquisition.campaigns.plan import (
    Plan,
    PlannedRun,
    load_plan,
    plan_file,
    planned_runs,
    save_plan,
)
from acquisition.campaigns.run_list import ListedRun, next_run, series_from, tick_off
from acquisition.recording.messages import StartRun
from acquisition.sessions.library import Entry, list_sessions
from configs.preferences import Preferences
from configs.rig import Rig
from configs.trial_schemes import Scheme
from gui.banners import Banners
from gui.bench import Bench
from gui.library import Library
from gui.widgets import button
from resources.messages import UserError, _, explain

TOPIC = "campaign"


class CampaignControl(QObject):
    changed = Signal()

    def __init__(
        self,
        bench: Bench,
        library: Library,
        banners: Banners,
        preferences: Preferences,
        remember: Callable[[], None],
    ) -> None:
        super().__init__(bench)
        self._bench, self._library, self._banners = bench, library, banners
        self._preferences, self._remember = preferences, remember
        self.plan: Plan | None = None
        self.scheme: Scheme | None = None  # The one chosen in the top bar.
        self.listed: list[ListedRun] = []
        self.next: PlannedRun | None = None
        self.series: list[PlannedRun] = []  # The next, and those that need no change to the rig.
        self.is_beside = False  # The operator has chosen a level at which no capture is owed.
        self._runs: list[PlannedRun] = []
        self._ordered: list[PlannedRun] = []
        self._begun = 0  # Of the series.
        self._folder = library.folder
        self._was_rehearsal = False
        self._listed_folder: Path | None = None
        library.changed.connect(self._follow_library)
        library.reader.done.connect(self._note_listing)
        bench.rig_opened.connect(self._follow_rig)
        self._load()

    @property
    def is_rehearsal(self) -> bool:
        return self._bench.opened is not None and self._bench.opened.simulated

    @property
    def is_followed(self) -> bool:
        """Another scheme in the top bar, or a replay, records beside the list."""
        opened = self._bench.opened
        is_live = opened is not None and not opened.replayed
        return is_live and self.plan is not None and self.scheme is self.plan.scheme

    @property
    def present(self) -> PlannedRun | None:
        """The run being recorded or, between runs, the next."""
        status = self._bench.status
        if not self.is_followed or self.is_beside:
            return None
        if not self._bench.is_recording:
            return self.next
        if status.sequence is not None:  # It is gone while the last run closes.
            self._begun = status.sequence.runs_begun
        index = max(self._begun - (status.run is not None), 0)
        return self._ordered[index] if index < len(self._ordered) else None

    def suits(self, rig: Rig) -> bool:
        """The rig that it was begun on, or one like it, such as the real one after a rehearsal."""
        return self.plan is not None and (
            rig.name == self._preferences.campaign_rig
            or not rig.levels
            or set(self.plan.scheme.levels) <= set(rig.levels)
            or self.plan.scheme.tag in [scheme.tag for scheme in rig.trial_schemes()]
        )

    def follow(self, name: str) -> None:
        """Take up this run list of the library; with no name, none."""
        preferences, opened = self._preferences, self._bench.opened
        if name != preferences.campaign:
            preferences.campaign, preferences.campaign_from = name, 1
        preferences.campaign_rig = opened.rig.name if opened else ""
        self._remember()
        self._load()

    def choose_scheme(self, scheme: Scheme | None) -> None:
        if scheme is not self.scheme:
            self.scheme, self.is_beside = scheme, False
            self.changed.emit()

    def make_next(self, run: PlannedRun) -> None:
        self._preferences.campaign_from, self.is_beside = run.number, False
        self._remember()
        self._count(self._library.entries)

    def turn_to_level(self, level: str) -> None:
        """Among captures, the level that the operator chooses decides which comes next."""
        if not (self.next and self.is_followed and self.plan and self.plan.scheme.level_tag):
            return
        owed = [i.run for i in self.listed if i.is_owed and i.run.steps[0].level == level]
        if owed and self.next.steps[0].level != level:
            self.make_next(owed[0])
        elif self.is_beside != (not owed):
            self.is_beside = not owed
            self.changed.emit()

    def catch_up(self) -> None:
        """Record may come before the library has been listed, and must not repeat a run."""
        if self.is_followed and self._listed_folder != self._library.folder:
            with suppress(UserError, OSError):
                self._count(list_sessions(self._library.folder))

    def order(self, tags: dict[str, str]) -> StartRun:
        """What Record does now. `tags` are for a run that is on no list."""
        folder, scheme = self._library.folder, self.scheme
        self._ordered, self._begun = [], 0
        if (run := self.present) is None or scheme is None:
            return StartRun(folder, tags=tags, scheme=scheme)
        self._ordered = self.series
        seconds = run.steps[0].seconds if scheme.level_tag else None
        series = tuple((each.name, each.tags) for each in self._ordered)
        return StartRun(folder, seconds=seconds, scheme=scheme, series=series)

    def _load(self) -> None:
        self._folder, self.plan, self._runs = self._library.folder, None, []
        self._banners.clear(TOPIC)
        if name := self._preferences.campaign:
            try:
                self.plan = load_plan(plan_file(self._folder, name))
                self._runs = planned_runs(self.plan)
            except (UserError, OSError) as error:
                text = _("Record is not following the run list “{name}”. {cause}")
                self._banners.post(TOPIC, text.format(name=name, cause=explain(error)), "warning")
            if self._listed_folder != self._folder:
                self._library.refresh()
        self._count(self._library.entries)

    def _note_listing(self) -> None:
        self._listed_folder = self._library.folder

    def _follow_rig(self) -> None:
        if self._was_rehearsal and not self.is_rehearsal:  # The real trial begins at the top.
            self._preferences.campaign_from = 1
        self._was_rehearsal = self.is_rehearsal
        self._follow_library()

    def _follow_library(self) -> None:
        if self._library.folder == self._folder:
            self._count(self._library.entries)
            return
        plan, number = self.plan, self.next.number if self.next else 1
        self._listed_folder = None
        self._load()
        if plan is not None and not plan_file(self._folder, plan.name).exists():
            self._offer_to_go_on(plan, number)

    def _offer_to_go_on(self, plan: Plan, number: int) -> None:
        """When a disk has failed in the field, the list must not have to be typed again."""

        def go_on() -> None:
            try:
                save_plan(self._folder, plan)
            except (UserError, OSError) as error:
                self._banners.post(TOPIC, explain(error))
            else:
                self._preferences.campaign_from = number
                self.follow(plan.name)

        text = _("The run list “{name}” is not in this folder, so Record is not following it.")
        here = button(_("Go on with it here"), go_on)
        self._banners.post(TOPIC, text.format(name=plan.name), "warning", here)

    def _count(self, entries: list[Entry]) -> None:
        plan = self.plan
        self.listed = tick_off(plan, self._runs, entries, self.is_rehearsal) if plan else []
        self.next = next_run(self.listed, self._preferences.campaign_from)
        self.series = series_from(self.listed, self.next) if self.next else []
        self.changed.emit()
