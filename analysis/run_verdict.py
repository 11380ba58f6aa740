"""The one rule by which windows make a run's verdict, for every engine, live or afterwards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from analysis.results import NO_DATA, UNKNOWN, WindowVerdict
from configs.class_order import ClassOrder
from resources.messages import _
from resources.vocabulary import shown

# Something counts once it holds for so many windows out of so many in a row...
_LASTING, _OUT_OF = 3, 5
_SCATTERED_SHARE = 0.1  # ...or for as many in all, if they are this share of the run.
_MINOR_SHARE = 0.1  # Of a run: a longer blind stretch could hide a fault.


@dataclass(frozen=True)
class Judgement:
    verdict: str
    best: str
    reason: str
    windows: list[WindowVerdict]
    seconds: dict[str, float] = field(default_factory=dict)  # How long each verdict lasted in all.
    unchecked: list[str] = field(default_factory=list)  # Channels lost for much of a healthy run.


def too_short(window_s: float) -> Judgement:
    reason = _("The run is too short: the model needs {seconds:.3g} s.").format(seconds=window_s)
    return Judgement(NO_DATA, NO_DATA, reason, [])


def judge_run(windows: list[WindowVerdict], order: ClassOrder, tagged: bool) -> Judgement:
    """There is a window at least. `tagged` says that each training run had one class."""
    said = [w.verdict if w.verdict in (*order.classes, UNKNOWN) else NO_DATA for w in windows]
    verdict, remark = _verdict(said, order, tagged)
    # An event too brief to count is no chance if the channels left the healthy range as well.
    strays = [window for window in windows if window.out_of_range]
    struck = [
        w.verdict
        for w in strays
        if w.verdict in order.classes and not order.may_be_healthy(w.verdict)
    ]
    is_calm = verdict in order.classes and order.may_be_healthy(verdict)
    if struck and (is_calm or verdict == NO_DATA or remark):
        verdict, remark = _commonest(struck), ""
    elif is_calm and len(strays) > 1 and (order.healthy or order.ranked):
        verdict, remark = UNKNOWN, _typical(strays)
    own = [window for window, name in zip(windows, said, strict=True) if name == verdict]
    best = verdict
    if verdict == UNKNOWN:
        best = _commonest([w.best for w in own or windows if w.best in order.classes])
    totals: dict[str, float] = defaultdict(float)
    for window, name in zip(windows, said, strict=True):
        totals[name] += window.end_s - window.start_s
    listed = (name for name in [*order.classes, UNKNOWN, NO_DATA] if name in totals)
    seconds = {name: round(totals[name], 6) for name in listed}
    lost = Counter(name for window in own for name in window.unchecked)
    unchecked = [name for name, count in lost.items() if count > _MINOR_SHARE * len(own)]
    telling = [window for window in own if bool(window.unchecked) == bool(unchecked)] or own
    parts = [durations(seconds) + "." if len(windows) > 1 else "", remark or _typical(telling)]
    return Judgement(verdict, best, " ".join(filter(None, parts)), windows, seconds, unchecked)


def durations(seconds: dict[str, float]) -> str:
    each = _("{verdict} for {seconds:g} s")
    return ", ".join(each.format(verdict=shown(n), seconds=round(s, 1)) for n, s in seconds.items())


def _verdict(said: list[str], order: ClassOrder, tagged: bool) -> tuple[str, str]:
    """With a remark, where no window's reason explains it."""
    judged = [name for name in said if name != NO_DATA]
    calm = set(filter(order.may_be_healthy, order.classes))
    faults = set(order.classes) - calm
    # A fault is followed through the windows that say nothing of it.
    named = [name for name in judged if name != UNKNOWN]
    if not tagged:
        for level in range(len(order.ranked) - 1, 0, -1):
            worse = order.ranked[level:]
            if worse[0] in named and _counts(named, worse.__contains__):
                return worse[0], ""
        if _counts(named, faults.__contains__):
            return _commonest([name for name in named if name in faults]), ""
    others = [name for name in judged if name not in calm]
    is_healthy_known = len(calm) == 1
    if _counts(judged, lambda name: name not in calm) and (
        is_healthy_known or faults or len(others) >= _MINOR_SHARE * len(judged)
    ):
        return _commonest(others), ""
    if len(judged) <= len(said) / 2:
        return NO_DATA, ""
    if len(others) >= len(judged) / 2:
        return _commonest(others), ""
    spells = [(name, len(list(spell))) for name, spell in groupby(said)]
    blind = sum(count for name, count in spells if name == NO_DATA and count >= _LASTING)
    if blind > _MINOR_SHARE * len(said):
        return NO_DATA, ""
    if cut := _cut_short(said, calm, faults):
        remark = _('"{name}" had just begun when the signal ended, too briefly to be sure of.')
        return UNKNOWN, remark.format(name=shown(cut))
    return _commonest([name for name in judged if name in calm]), ""


def _counts(said: Sequence[str], is_it: Callable[[str], bool]) -> bool:
    places = [place for place, name in enumerate(said) if is_it(name)]
    if len(places) >= max(_LASTING, _SCATTERED_SHARE * len(said)):
        return True
    spans = zip(places, places[_LASTING - 1 :], strict=False)
    return any(last - first < _OUT_OF for first, last in spans)


def _cut_short(said: list[str], calm: set[str], faults: set[str]) -> str | None:
    """A fault that may have gone on where the run ends, or is blind for long."""
    for place, name in enumerate(said):
        if name in faults and said[place + 1 : place + 1 + _LASTING] == [NO_DATA] * _LASTING:
            return name
    last = said[-2:]
    return next((name for name in last if name in faults and not calm & set(last)), None)


def _commonest(names: list[str]) -> str:
    """Of equals, the latest."""
    return Counter(reversed(names)).most_common(1)[0][0]


def _typical(windows: list[WindowVerdict]) -> str:
    # Figures differ from window to window, so reasons are told apart by their words.
    reasons = Counter(window.reason for window in windows)
    kinds = {reason: "".join(filter(str.isalpha, reason)) for reason in reasons}
    counts: Counter[str] = Counter()
    for reason, count in reasons.items():
        counts[kinds[reason]] += count
    return max(reasons, key=lambda reason: counts[kinds[reason]])
