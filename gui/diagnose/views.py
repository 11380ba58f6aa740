"""The views of a model. Each is shown when the model's card has what it draws.

A view is a widget that is built from the shell, and has `show_model(path, card)`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.results import ModelCard
from resources.messages import _


@dataclass(frozen=True)
class View:
    title: str
    widget: str  # "module:class", loaded when its tab is first opened.
    drawn: Callable[[ModelCard], object]  # What it draws. The tab is hidden while that is empty.


VIEWS = {
    "rules": View(_("Rules"), "gui.diagnose.rule_view:RuleView", lambda card: card.rules),
    "score": View(
        _("Confusion matrix"), "gui.diagnose.score_view:ScoreView", lambda card: card.evaluation
    ),
    "diagnosis": View(
        _("Diagnose a session"), "gui.diagnose.diagnosis_view:DiagnosisView", lambda card: card
    ),
    "about": View(_("About"), "gui.diagnose.about_view:AboutView", lambda card: card),
}
