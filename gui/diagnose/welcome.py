"""What Diagnose shows before there is a model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gui import widgets
from gui.diagnose.demos import Demos
from gui.intake import Intake
from gui.library import Library
from resources.messages import _


class Welcome(QWidget):
    def __init__(self, library: Library, intake: Intake, demos: Demos) -> None:
        super().__init__()
        self._library = library
        self.experiment, self.benches = demos.experiment_button(), demos.bench_buttons()
        self._advice = widgets.label(role="muted", wrap=True)
        texts = widgets.label(_("No model yet"), "title"), self._advice
        practise = widgets.label(_("Or practise on simulated trials"), "caption")
        for text in (*texts, practise):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        rows = [intake.import_button()], self.benches, [self.experiment]
        own, benches, paper = (widgets.row(widgets.STRETCH, *r, widgets.STRETCH) for r in rows)
        parts = *texts, 6, own, 28, practise, benches, paper
        self.setLayout(widgets.column(widgets.STRETCH, *parts, widgets.STRETCH, margin=40))
        library.changed.connect(self._advise)
        self._advise()

    def _advise(self) -> None:
        self._advice.setText(
            _("Choose what to learn on the left, and press Train.")
            if self._library.entries
            else _("There is nothing to learn from. Record and label some runs, or import files.")
        )
