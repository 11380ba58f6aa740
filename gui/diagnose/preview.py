"""The signal behind a cell or a point, with the ways to look into it."""

from pathlib import Path, PureWindowsPath

from PySide6.QtWidgets import QWidget

from analysis.engines.open_set.settings import USUAL_TRIALS
from analysis.results import ModelCard
from analysis.shelf import is_here
from configs.units import motion_of
from gui import widgets, wording
from gui.inspect.decomposition import DecompositionTool
from gui.inspect.evidence import EvidenceTool
from gui.inspect.tabs import Tabs
from gui.inspect.waveform import WaveformTool
from gui.shell import Shell
from resources.messages import _

_ADVICE = _("Click a result to see its signal.")


def is_about_vibration(card: ModelCard) -> bool:
    """Whether a bearing's physical evidence bears on this model's verdicts."""
    return "bearing" in card.settings or all(motion_of(channel.unit) for channel in card.channels)


def absence(session: str) -> str:
    text = _(
        "This signal is in “{name}”, which is not on this computer, or has moved. "
        "The model diagnoses without it."
    )
    return text.format(name=PureWindowsPath(session).name)  # It takes either kind of slash.


def adopt_model(evidence: EvidenceTool, card: ModelCard) -> None:
    evidence.offer_bearing(card.settings.get("bearing", ""))
    evidence.prefer_channel(card.channels[0].name)


class Preview(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.waveform, self.evidence = WaveformTool(shell), EvidenceTool(shell)
        self.modes = DecompositionTool(shell)
        self._tools = self.waveform, self.evidence, self.modes
        self.caption = widgets.label(role="caption", wrap=True)
        self.review = widgets.icon_button("open-in-new", _("Open in Review"), self._open, "flat")
        self.tabs = Tabs(6, 10)
        self.tabs.setCornerWidget(self.review)
        for tool, title in zip(self._tools, (_("Waveform"), _("Evidence"), ""), strict=True):
            tool.setContentsMargins(0, 4, 0, 0)
            self.tabs.addTab(tool, title)
        self.setLayout(widgets.column(self.tabs, self.caption, spacing=2))

    def show_model(self, card: ModelCard) -> None:
        has_imfs = "trials" in card.settings
        settings = dict(card.settings)
        if has_imfs and settings["trials"] is None:
            settings["trials"] = USUAL_TRIALS[settings["method"]]
        if search := card.exhibits.search:
            settings |= search.best.model_dump()
        self.modes.use("eemd" if has_imfs else "vmd", settings)
        self.tabs.setTabText(2, _("IMFs") if has_imfs else _("Modes"))
        self.tabs.offer(1, is_about_vibration(card))
        adopt_model(self.evidence, card)
        for tool in (self.waveform, self.modes):
            tool.prefer_channel(card.channels[0].name)
        self.clear()

    def clear(self, advice: str = _ADVICE) -> None:
        for tool in self._tools:
            tool.clear(advice)
        self.caption.clear()
        self.review.setEnabled(False)

    def show_stretch(self, session: str, start_s: float, end_s: float) -> None:
        if not is_here(session):
            self.clear(absence(session))
            return
        for tool in self._tools:
            tool.show_stretch(Path(session), start_s, end_s)
        self.caption.setText(
            _("{session}, {start} to {end} s").format(
                session=Path(session).name,
                start=wording.seconds(start_s),
                end=wording.seconds(end_s),
            )
        )
        self.review.setEnabled(True)

    def _open(self) -> None:
        self._shell.review_wanted.emit(self.waveform.session, self.waveform.stretch_s)
