"""Which runs share a physical bearing, and so what a held-out score does and does not show."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from analysis.channels import listed, name_key
from resources.messages import _

Tags = dict[str, str]
_IDENTITY = re.compile(
    r"(bearing|specimen)[ -]?(id|no\.?|number|serial|name|code)?|serial( number| no\.?)?"
    r"|轴承(编号)?"
)
_CONDITION = re.compile(r"rpm|speed|load|torque|temp|date|time|day|split|file|operator")


def identity_tag(runs: Sequence[Tags]) -> str | None:
    """The tag whose name says that it tells bearings apart, if every run has it and it does."""
    names = [name for name in _shared_tags(runs) if _IDENTITY.fullmatch(name_key(name))]
    # A tag "bearing" may give only the type, so the finest is taken.
    return max(names, key=lambda name: len({tags[name] for tags in runs}), default=None)


def scope(
    runs: Sequence[Tags], classes: Sequence[set[str]], folds: Sequence[int]
) -> tuple[str, bool]:
    """`classes` are those in each run, and `folds` says with which others it was held out."""
    named = identity_tag(runs)
    tag = named or _finer_tag(runs, classes)
    if tag is None:
        return _(
            "No tag says which physical bearing a run used. If the same bearings were in training "
            "and test, this score shows that they are recognised again, not that a new bearing "
            "will be diagnosed. To test that, record two or more bearings of each class, and tag "
            'each run with "bearing_id".'
        ), False
    values = [tags[tag].strip() for tags in runs]
    spread = Counter(value for value, _fold in set(zip(values, folds, strict=True)))
    on_both_sides = sorted(value for value, count in spread.items() if count > 1)
    bearings = defaultdict(set)
    for value, names in zip(values, classes, strict=True):
        for name in names:
            bearings[name].add(value)
    single = sorted(name for name, own in bearings.items() if len(own) == 1)
    if not on_both_sides:
        text = _(
            "Each bearing was tested by a model that never met it, so this score is for new "
            "bearings on this rig. It says nothing of other rigs or sensor positions."
        )
    elif 2 * len(on_both_sides) < len(spread):
        text = _(
            "Most bearings were tested by a model that never met them. These were in both "
            "training and test, so their classes' scores may be too high: {both}."
        )
    elif len(bearings) - len(single) >= 2:
        text = _(
            "The same bearings were in training and test, so this score does not show how a new "
            'bearing will fare. Hold out "{tag}" to test that.'
        )
    else:
        text = _(
            "The same bearings were in training and test. These runs cannot show how a new bearing "
            "will fare, since there is only one bearing of: {single}."
        )
    text = text.format(tag=tag, both=listed(on_both_sides), single=listed(single))
    if named is None:
        text += " " + _('This takes each value of "{tag}" for one bearing.').format(tag=tag)
    return text, not on_both_sides


def _shared_tags(runs: Sequence[Tags]) -> list[str]:
    """Those that every run has, with more than one value."""
    values = {name: {tags.get(name, "").strip() for tags in runs} for name in runs[0]}
    return sorted(name for name, own in values.items() if len(own) > 1 and "" not in own)


def _finer_tag(runs: Sequence[Tags], classes: Sequence[set[str]]) -> str | None:
    """A tag that divides the classes further, as their bearings would, but not into single runs."""
    kinds = [frozenset(names) for names in classes]
    for name in _shared_tags(runs):
        values = [tags[name] for tags in runs]
        count = len(set(values))
        within_classes = len(set(zip(values, kinds, strict=True))) == count
        divides = len(set(kinds)) < count <= len(runs) / 2
        if within_classes and divides and not _CONDITION.search(name_key(name)):
            return name
    return None
