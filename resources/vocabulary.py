"""Words that are stored in English in every language, and how they are shown."""

from collections.abc import Collection, Iterable

from resources.language import ENGLISH, SPOKEN
from resources.messages import _

_SHOWN = {
    "normal": _("normal"),
    "slight": _("slight"),
    "medium": _("medium"),
    "severe": _("severe"),
    "inner": _("inner race"),
    "outer": _("outer race"),
    "ball": _("rolling element"),
    "delayed injection": _("delayed injection"),
    "rail inlet leak": _("rail inlet leak"),
    "injector inlet leak": _("injector inlet leak"),
    "worn plunger": _("worn plunger"),
    "unknown": _("unknown"),
    "no-data": _("no data"),
    "skipped": _("skipped"),
    "exclude": _("exclude"),
    "operator": _("operator"),
    "warning": _("warning"),
    "critical": _("critical"),
    "plan": _("plan"),
    "markers": _("markers"),
    "marker": _("marker"),
    "trigger": _("trigger"),
    "stone": _("stone"),
    "lodged crop": _("lodged crop"),
    "weeds": _("weeds"),
    # The states of a quality indicator.
    "failed low": _("failed low"),
    "degrading down": _("degrading down"),
    "degrading up": _("degrading up"),
    "failed high": _("failed high"),
    # The shipped rigs and trial schemes.
    "Simulated bearing rig": _("Simulated bearing rig"),
    "Simulated combine": _("Simulated combine"),
    "Example bearing bench": _("Example bearing bench"),
    "Example combine": _("Example combine"),
    "Example common rail": _("Example common rail"),
    "Simulated common rail": _("Simulated common rail"),
    "Simulated stress test": _("Simulated stress test"),
    "Speeds and loads": _("Speeds and loads"),
    "Motor loads, 0 to 3 hp": _("Motor loads, 0 to 3 hp"),
    "1: rising speed": _("1: rising speed"),
    "2: denser crop": _("2: denser crop"),
    "40 captures per state": _("40 captures per state"),
}


def shown(word: str) -> str:
    """For display only. Users' own words stay as they are."""
    if SPOKEN == ENGLISH:
        return word
    column, equals, state = word.rpartition(" = ")  # As in a rule's result.
    return column + equals + _SHOWN.get(state, state)


def label_of(verdict: str, unchecked: Collection[str]) -> str:
    """What a verdict is drawn and counted as. One given without some channels stands apart."""
    return _("{verdict}, unchecked").format(verdict=shown(verdict)) if unchecked else verdict


def shown_verdict(verdict: str, unchecked: Collection[str]) -> str:
    return shown(label_of(verdict, unchecked))


def meant(typed: str, offered: Iterable[str]) -> str:
    """Typing what an offered word is shown as means that word, not a new one that looks alike."""
    words = list(offered)
    return typed if typed in words else next((w for w in words if shown(w) == typed), typed)
