"""What is known of a model, line by line, so that two can stand side by side."""

from pathlib import Path

from analysis.engines import ENGINES
from analysis.results import ModelCard
from analysis.shelf import Shelved
from gui import wording
from gui.diagnose.shares import shares
from resources.messages import _
from resources.vocabulary import shown

NO_SCORE_OF_MINED = _(
    "These rules describe the table that they were mined from, so there is no held-out "
    "score. To try them on other rows, open another table in Flag rows."
)
ABOUT_RANGES = _("Outside these ranges, the verdict is unknown instead of this class.")
RANGE_TITLES = [
    _("Channel"),
    _("Class"),
    _("Level in training"),
    _("Level allowed"),
    _("Variation allowed"),
]


def range_rows(card: ModelCard) -> list[list[str]]:
    return [
        [
            own.name,
            shown(name),
            *((own.span(level.seen), own.span(level.allowed)) if level else ("–", "–")),
            own.span(spread.allowed) if spread else "–",
        ]
        for name in filter(card.order.may_be_healthy, card.classes)
        for own in card.exhibits.ranges
        for level, spread in [(own.levels.get(name), own.spreads.get(name))]
    ]


def engine_title(card: ModelCard) -> str:
    return ENGINES[card.engine].title if card.engine in ENGINES else card.engine


def share_of(one: Shelved, kind: str) -> float | None:
    """Right, wrong or unknown on held-out sessions, by what the operator is told."""
    scored = one.card and one.card.evaluation
    return shares(scored.guarded or scored)[kind] if scored else None


def side_by_side(models: list[Shelved]) -> list[list[str]]:
    """Each row is a title and then one text for each model. Of settings, those that differ."""
    cards = [one.card for one in models if one.card]
    names = dict.fromkeys(name for card in cards for name in card.classes)
    settings = dict.fromkeys(name for card in cards for name in card.settings)
    kinds = {"right": _("Right, held out"), "wrong": _("Wrong"), "unknown": _("Unknown")}
    rows = [[title, *(_share(share_of(m, k)) for m in models)] for k, title in kinds.items()]
    rows += [
        [_("Recall of {name}").format(name=name), *(_recall(card, name) for card in cards)]
        for name in names
    ]
    facts = list(map(_facts, models))
    rows += [[title, *(own[title] for own in facts)] for title in facts[0]]
    for name in settings:
        values = [_setting(card.settings.get(name)) for card in cards]
        if len(set(values)) > 1:
            rows.append([_("Setting: {name}").format(name=name), *values])
    return rows


def caveat(cards: list[ModelCard]) -> str:
    """Why two scores may not be weighed against each other."""
    if len({(frozenset(card.sessions), card.target, card.hold_out) for card in cards}) > 1:
        return _("They were scored on different sessions or splits, so the scores do not compare.")
    return ""


def _facts(one: Shelved) -> dict[str, str]:
    card = one.card
    assert card is not None
    sessions = wording.sessions(len(card.sessions))
    if one.absent:
        text = _("{sessions}, {count:,} not on this computer")
        sessions = text.format(sessions=sessions, count=len(one.absent))
    return {
        _("Scored by"): card.evaluation.protocol if card.evaluation else "–",
        _("Trained on"): sessions,
        _("Captures added"): f"{len(card.additions):,}",
        _("Data"): _("simulated") if card.simulated else _("real"),
        _("Engine"): engine_title(card),
        _("Learnt"): card.target or (_("interval labels") if card.channels else _("a table")),
        _("Classes"): card.order.in_words() if card.channels else "–",
        _("Needs"): ", ".join(f"{c.name} ({c.rate_hz:g} Hz)" for c in card.channels) or "–",
        _("File"): Path(one.path).name,
    }


def _recall(card: ModelCard, name: str) -> str:
    matrix = card.evaluation and (card.evaluation.guarded or card.evaluation)
    if matrix and name in matrix.classes:
        return _share(matrix.recall[matrix.classes.index(name)])
    return _("not scored") if name in card.classes else "–"


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def _setting(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return "–" if value in (None, "") else str(value)
