"""The Recording page: what one press of Record does."""

from configs.trial import Capture
from gui import widgets, wording
from gui.setup import outline as outlines
from gui.setup.draft import Draft
from gui.setup.forms import DraftForm, card, say
from gui.setup.list_page import Page
from resources.messages import _

_MODES = {
    "manual": (_("One run, until Stop"), ()),
    "timed": (_("One run of a set length"), ("seconds",)),
    "repeated": (_("Several runs of a set length"), ("seconds", "count", "pause_s")),
    "level": (
        _("A run each time a channel crosses a level"),
        ("channel", "edge", "level", "seconds", "count", "pause_s"),
    ),
    "verdict": (_("A run each time a model finds a fault"), ("seconds", "count", "pause_s")),
}


class RecordingPage(Page):
    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.mode = DraftForm(draft, Capture, ["mode"], columns=1)
        self.mode.offer("mode", [(title, mode) for mode, (title, _keys) in _MODES.items()])
        keys = [*_MODES["level"][1], "pre_trigger_s"]
        self.runs = DraftForm(draft, Capture, keys, listed=["channel"])
        self.runs.offer("edge", [(_("Rises above"), "rising"), (_("Falls below"), "falling")])
        self.disk = DraftForm(draft, Capture, ["split_mb", "reserve_mb"], columns=1)
        self.summary = widgets.label(role="heading", wrap=True)
        self._usage = widgets.label(role="muted", wrap=True)
        self.lockable += [self.mode, self.runs, self.disk]
        cards = widgets.row(spacing=10)
        runs = card(widgets.label(_("Runs"), "title"), self.mode, self.runs, self.summary)
        cards.addWidget(runs, 3)
        cards.addWidget(card(widgets.label(_("Disk"), "title"), self.disk, self._usage), 2)
        self.setLayout(widgets.column(8, cards, spacing=0))

    def refresh(self) -> None:
        capture = self.draft.outline["capture"]
        self.runs.offer("channel", outlines.channel_choices(outlines.units(self.draft.outline)))
        for form in (self.mode, self.runs, self.disk):
            form.edit(capture)
        blamed = [problem.key for problem in self.draft.problems_of(capture)]
        self.mode.notes["mode"].setVisible("mode" in blamed)  # The choices describe themselves.
        self.runs.show_only({*_MODES[capture.get("mode", "manual")][1], "pre_trigger_s", *blamed})
        say(self.summary, "" if blamed else _summary(Capture(**outlines.stated(capture))))
        opened = None if self.draft.is_new else self.draft.shell.bench.opened
        usage = _("This rig writes about {size:,.1f} MB an hour.")
        say(self._usage, usage.format(size=opened.bytes_per_s * 3600 / 1e6) if opened else "")


def _summary(capture: Capture) -> str:
    sentences = {
        "manual": _("Record starts a run, and Stop ends it."),
        "timed": _("Record starts one run of {length}."),
        "repeated": _("Record starts runs of {length}, {pause} apart."),
        "level": _("Record waits. A run of {length} starts whenever {channel} crosses {level:g}."),
        "verdict": _("Record waits. A run of {length} starts whenever a ticked verdict begins."),
    }
    parts = [sentences[capture.mode]]
    if capture.mode in ("repeated", "level", "verdict"):
        parts.append(_("It ends after run {count}.") if capture.count else _("Stop ends them."))
    if capture.pre_trigger_s:
        parts.append(_("The {before} before the start are kept too."))
    return " ".join(parts).format(
        length=wording.duration(capture.seconds),
        pause=wording.duration(capture.pause_s),
        before=wording.duration(capture.pre_trigger_s),
        **capture.model_dump(),
    )
