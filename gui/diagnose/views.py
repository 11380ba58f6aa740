"""The views of a model. Each is shown when the model's card has what it draws.

A view is a widget that is built from the shell, and has `show_model(path, card)`. It may also
have these signals:

- `settings_wanted(dict)` sets the Train panel up as this model with changes;
- `model_wanted(Path)` opens another model, and `view_wanted(str)` another view of this one;
- `diagnosis_wanted(Path)` diagnoses a session;
- `model_changed()` says that what is kept beside the model is new;
- `reviewed(Review)` gives the queue as it now is.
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


def _is_for_rows(card: ModelCard) -> bool:
    """Such rules read the columns of a table, and no signal."""
    return bool(card.rules) and not card.channels


def _is_guarded(card: ModelCard) -> bool:
    """Whether it can say "unknown"."""
    return bool(card.exhibits.boundary_map or (card.evaluation and card.evaluation.guarded))


VIEWS = {
    "rules": View(
        _("Rules"), "gui.diagnose.rule_view:RuleView", lambda card: card.channels and card.rules
    ),
    "row rules": View(_("Rules"), "gui.quality.stored_view:StoredView", _is_for_rows),
    "flags": View(_("Flag rows"), "gui.quality.flag_view:FlagView", _is_for_rows),
    "boundaries": View(
        _("Boundaries"),
        "gui.diagnose.boundary_view:BoundaryView",
        lambda card: card.exhibits.boundary_map,
    ),
    "score": View(
        _("Confusion matrix"), "gui.diagnose.score_view:ScoreView", lambda card: card.evaluation
    ),
    "test": View(_("Test"), "gui.diagnose.assessment_view:AssessmentView", _is_guarded),
    "features": View(
        _("Features"), "gui.diagnose.feature_view:FeatureView", lambda card: card.exhibits.features
    ),
    "training": View(
        _("Training"),
        "gui.diagnose.training_view:TrainingView",
        lambda card: card.exhibits.loss or card.exhibits.search,
    ),
    "images": View(
        _("Images"), "gui.diagnose.image_view:ImageView", lambda card: card.exhibits.images
    ),
    "embedding": View(
        _("t-SNE"),
        "gui.diagnose.embedding_view:EmbeddingView",
        lambda card: card.exhibits.embedding,
    ),
    "diagnosis": View(
        _("One session"),
        "gui.diagnose.diagnosis_view:DiagnosisView",
        lambda card: card.channels,
    ),
    "campaign": View(
        _("Many sessions"), "gui.diagnose.campaign_view:CampaignView", lambda card: card.channels
    ),
    "queue": View(_("Queue"), "gui.diagnose.queue_view:QueueView", _is_guarded),
    "about": View(_("About"), "gui.diagnose.about_view:AboutView", lambda card: card),
}
