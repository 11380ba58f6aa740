"""Finding the healthy class and the order of severity in what the user, rig or scheme says."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from acquisition.sessions.metadata import Metadata
from analysis.classes import for_listing, severity_of
from configs.class_order import ClassOrder, Source
from configs.settings import suggest
from configs.trial_schemes import Scheme, comparable, load_scheme
from resources.messages import UserError, _

NOT_KNOWN = "-"  # As `levels` or `healthy`, it sets aside whatever else would give them.

_Stated = tuple[tuple[str, ...], str]  # Levels from mild to severe, and the healthy one.


def class_order(
    names: Iterable[str],
    sessions: Sequence[Metadata] = (),
    levels: Sequence[str] = (),
    healthy: str = "",
) -> ClassOrder:
    """`names` has each spelling as often as it occurs. `levels` has the most severe first."""
    rigs = Counter(_of_rig(data.rig) for data in sessions if data.rig)
    schemes = Counter(filter(None, map(_of_scheme, sessions)))
    counts = Counter(names)
    preferred = [name for stated, _healthy in [*rigs, *schemes] for name in stated]
    spellings = _spellings(counts, preferred)

    def known(names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(spellings[k] for k in map(comparable, names) if k in spellings))

    for key, given in (("levels", levels), ("healthy", [healthy])):
        for name in given:
            if name not in ("", NOT_KNOWN) and not known([name]):
                message = _('"{key}" names "{name}", which is no class.').format(key=key, name=name)
                raise UserError(f"{message} {suggest(name, [*spellings.values()][:20])}")
    classes = for_listing(spellings.values())
    worded = [name for name in classes if severity_of(name) is not None]
    is_worded = len(set(map(severity_of, worded))) == len(worded)
    healthy_ones: dict[Source, list[str]] = {
        "user": known([healthy]),
        "rig": known(name for _levels, name in rigs),
        "scheme": known(name for _levels, name in schemes),
        "names": [name for name in classes if severity_of(name) == 0],
    }
    healthy_by: Source = next((by for by, own in healthy_ones.items() if own), "")
    sole = healthy_ones.get(healthy_by, []) if healthy != NOT_KNOWN else []
    chosen = sole[0] if len(sole) == 1 else None
    orders: dict[Source, list[str]] = {
        "rig": _agreed([known(own) for own, _healthy in rigs], chosen),
        "names": _agreed([worded], chosen) if is_worded else [],
        # A scheme's steps need not climb, so words of severity are believed before it.
        "scheme": _agreed([known(own) for own, _healthy in schemes], chosen),
    }
    ranked_by = max(orders, key=lambda by: len(orders[by]))
    if levels:
        ranked_by, orders["user"] = "user", known(reversed(levels))
    ranked = orders[ranked_by] if len(orders[ranked_by]) > 1 else []
    if chosen in ranked[1:]:
        if healthy_by == "user":
            message = _('"{name}" cannot be healthy and worse than "{other}". {hint}')
            hint = _('In "levels", the most severe comes first.')
            raise UserError(message.format(name=chosen, other=ranked[0], hint=hint))
        chosen = None
    return ClassOrder(
        classes=list(dict.fromkeys([*filter(None, [chosen]), *ranked, *classes])),
        ranked=ranked,
        healthy=chosen,
        ranked_by=ranked_by if ranked else "",
        healthy_by=healthy_by if chosen else "",
    )


def _spellings(counts: Counter[str], preferred: list[str]) -> dict[str, str]:
    """One for each class: the rig's or scheme's, else the commonest, else the one in lower case."""
    ranked = sorted(counts, key=lambda name: (counts[name], name))
    found = {comparable(name): name for name in ranked}
    return found | {key: name for name in reversed(preferred) if (key := comparable(name)) in found}


def _agreed(orders: list[list[str]], healthy: str | None) -> list[str]:
    """The longest, unless another contradicts it. The healthy class tells which way each runs."""
    orders = [own[::-1] if own[-1:] == [healthy] else own for own in orders]
    orders = [sorted(own, key=lambda name: name != healthy) for own in orders]
    longest = max(orders, key=len, default=[])
    if any([n for n in longest if n in own] != [n for n in own if n in longest] for own in orders):
        return []
    return longest


def _of_rig(rig: dict[str, Any]) -> _Stated:
    return tuple(map(str, rig.get("levels") or ())), str(rig.get("healthy") or "")


def _of_scheme(data: Metadata) -> _Stated | None:
    """Of the scheme that the run followed."""
    for given in (data.rig or {}).get("schemes") or () if "scheme" in data.tags else ():
        with suppress(UserError, ValueError):  # One that this version cannot read gives no order.
            scheme = _shipped(given) if isinstance(given, str) else Scheme.model_validate(given)
            if comparable(scheme.tag) == comparable(data.tags["scheme"]):
                return tuple(scheme.levels), scheme.healthy
    return None


_shipped = cache(load_scheme)
