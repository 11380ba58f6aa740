"""Which sessions are held out together. A run is divided only if the user's tag divides it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from acquisition.sessions.origins import first_stored, run_numbers
from analysis.cases import Case
from analysis.channels import listed
from analysis.classes import for_listing
from analysis.engines.protocol import Engine
from resources.messages import UserError, _

_MAX_SINGLE_SESSIONS = 8


class NoHeldOutScore(UserError):
    """A model can be fitted to these sessions, but not tested on them."""


@dataclass(frozen=True)
class Split:
    groups: dict[str, list[Case]]  # By the name under which each is reported.
    description: str
    notes: list[str]


def split(cases: list[Case], hold_out: str | None, most_groups: int = Engine.most_groups) -> Split:
    notes = []
    if hold_out is not None:
        values = [case.metadata.tags.get(hold_out, "").strip() for case in cases]
        groups = {
            f"{hold_out} = {name}": [c for c, v in zip(cases, values, strict=True) if v == name]
            for name in for_listing(filter(None, values))
        }
        description = _('Each value of the tag "{tag}" was held out in turn.').format(tag=hold_out)
        if untagged := [c.path.name for c, v in zip(cases, values, strict=True) if not v]:
            note = _('Left out of the score for want of the tag "{tag}": {names}.')
            notes.append(note.format(tag=hold_out, names=listed(untagged)))
    elif len(runs := _runs(cases)) <= _MAX_SINGLE_SESSIONS:
        unique = len({case.path.name for case in cases}) == len(cases)
        groups = {run[0].path.name if unique else str(run[0].path): run for run in runs}
        description = _("Each whole session was held out in turn.")
    else:
        groups = _balanced_groups(runs, most_groups)
        description = _("Whole sessions were held out, in {count} groups.").format(
            count=len(groups)
        )
    notes += _check_classes(groups, hold_out) + _check_sources(groups)
    return Split(groups, description, notes)


def split_specimens(cases: list[Case], tag: str, most_groups: int) -> Split:
    """Hold out whole specimens, in a few groups so that many of them take no longer."""
    specimens = defaultdict(list)
    for case in cases:
        specimens[case.metadata.tags[tag].strip()].append(case)
    most = max(Counter(name for own in specimens.values() for name in _classes(own)).values())
    groups = _balanced_groups(list(specimens.values()), max(2, min(most, most_groups)))
    description = _('Sessions were held out by "{tag}", in {count} groups.')
    notes = _check_classes(groups, tag) + _check_sources(groups)
    return Split(groups, description.format(tag=tag, count=len(groups)), notes)


def _classes(cases: list[Case]) -> set[str]:
    return {name for case in cases for name in case.classes}


def _runs(cases: list[Case]) -> list[list[Case]]:
    runs = defaultdict(list)
    for case, number in zip(cases, run_numbers([case.origins for case in cases]), strict=True):
        runs[number].append(case)
    return list(runs.values())


def _balanced_groups(runs: list[list[Case]], count: int) -> dict[str, list[Case]]:
    """Deal out each class in stretches of neighbours, which are often near copies of each other."""
    classes = [_classes(run) for run in runs]
    counts = Counter(name for names in classes for name in names)
    strata = defaultdict(list)
    for run, names in zip(runs, classes, strict=True):
        strata[min(names, key=lambda name: (counts[name], name))].append(run)
    groups: list[list[Case]] = [[] for _group in range(count)]
    for stratum in strata.values():
        smallest = sorted(groups, key=len)[: len(stratum)]
        for index, run in enumerate(stratum):
            smallest[index * len(smallest) // len(stratum)].extend(run)
    return {
        listed([case.path.name for case in group], 3) + f" ({number})": group
        for number, group in enumerate(groups, 1)
        if group
    }


def _check_classes(groups: dict[str, list[Case]], hold_out: str | None) -> list[str]:
    spread = Counter(name for group in groups.values() for name in _classes(group))
    lonely = for_listing(name for name, count in spread.items() if count == 1)
    if not lonely:
        return []
    if hold_out is None:
        problem = _("These classes occur in one session only: {names}.")
        remedy = _("Record at least two runs of each class.")
    else:
        problem = _('These classes occur with one value of "{tag}" only: {names}.')
        remedy = _("Hold out another tag, or add runs.")
    problem = problem.format(tag=hold_out, names=listed(lonely))
    if len(spread) - len(lonely) < 2:
        raise NoHeldOutScore(" ".join([_("No held-out score is possible."), problem, remedy]))
    effect = _("While held out they cannot be learnt, so they count as wrong.")
    return [" ".join([problem, effect, remedy])]


def _check_sources(groups: dict[str, list[Case]]) -> list[str]:
    group_of = {id(case): name for name, group in groups.items() for case in group}
    runs = _runs([case for group in groups.values() for case in group])
    divided = [run[0] for run in runs if len({group_of[id(case)] for case in run}) > 1]
    if shared := sorted(first_stored(case.path, case.metadata) for case in divided):
        note = _(
            "Sessions from the same file were used both to train and to test, so the score may be "
            "too high: {names}. Give each run a tag, and hold that tag out."
        )
        return [note.format(names=listed(shared, 3))]
    return []
