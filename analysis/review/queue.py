"""Queueing singular and unknown captures, and the operator's decisions on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from acquisition.sessions.metadata import sets_aside
from analysis.classes import is_class
from analysis.results import UNKNOWN, Diagnosis, WindowVerdict
from analysis.review import captures
from analysis.review.records import Item, Review, Status
from analysis.review.store import editing, read_review
from configs.settings import suggest
from resources.messages import UserError, _

MOST_FROM_A_SESSION = 20
_LONGEST_NAME = 80


def enqueue(
    model: Path, diagnoses: Sequence[Diagnosis], options: Mapping[str, Any] | None = None
) -> list[Item]:
    """Queue what is doubtful, and return what is new. `options` are those for importable files.

    A stretch that was decided stays so. One that waits follows its latest diagnosis.
    """
    kept = [d for d in diagnoses if not sets_aside(d.tags)]
    guarded = [d for d in kept if any(w.novelty is not None or _kind(w) for w in d.windows)]
    found = [(d, _doubtful(d, dict(options or {}))) for d in map(_with_checksum, guarded)]
    if not found or not (any(items for _d, items in found) or read_review(model).items):
        return []
    with editing(model) as review:
        last = review.last_item
        by_session: dict[str, list[Item]] = {}
        for item in review.items:
            by_session.setdefault(item.session, []).append(item)
        for diagnosis, items in found:
            own = by_session.setdefault(_session_of(diagnosis), [])
            same, earlier = _parted(model, review, own, diagnosis)
            merged_items = _merged(review, same, items, diagnosis.windows)
            own[:] = earlier + merged_items
            if merged_items:
                captures.keep_copy(model, merged_items[0])
            elif same:
                captures.drop_copy(model, same[0])
        merged = (item for own in by_session.values() for item in own)
        review.items = sorted(merged, key=lambda item: item.number)
    return [item for item in review.items if item.number > last]


def accept(model: Path, numbers: Sequence[int]) -> Review:
    """Approve each as the class that the model suggested."""

    def suggested(_review: Review, item: Item) -> str:
        if item.kind == "unknown":  # Its nearest class may well be "normal".
            message = _("Capture {number} is unknown. Relabel it, or name a new state.")
            raise UserError(message.format(number=item.number))
        return item.suggested

    return _decide(model, numbers, "approved", suggested)


def relabel(model: Path, numbers: Sequence[int], label: str) -> Review:
    """Approve them as a class that exists, so that a slip of the hand cannot make a new one."""

    def existing(review: Review, _item: Item) -> str:
        if found := _spelling(review, label):
            return found
        message = _('There is no state "{name}".').format(name=label)
        raise UserError(f"{message} {suggest(label, review.states)}")

    return _decide(model, numbers, "approved", existing)


def name_state(model: Path, numbers: Sequence[int], name: str) -> Review:
    """Approve them as a state that the model does not know yet."""
    name = " ".join(name.split())
    if not is_class(name) or len(name) > _LONGEST_NAME:
        message = _('"{name}" cannot name a state. Give another name, of at most {most} letters.')
        raise UserError(message.format(name=name[:_LONGEST_NAME], most=_LONGEST_NAME))

    def new(review: Review, _item: Item) -> str:
        found = _spelling(review, name) or name
        if found in review.in_use.classes:
            message = _('The model already knows "{name}". Relabel the captures instead.')
            raise UserError(message.format(name=found))
        return found

    return _decide(model, numbers, "approved", new)


def reject(model: Path, numbers: Sequence[int]) -> Review:
    """They are not queued again, and the next version leaves them out, even if learnt."""
    return _decide(model, numbers, "rejected", lambda review, item: item.suggested)


def undo(model: Path, numbers: Sequence[int]) -> Review:
    """They wait again."""
    return _decide(model, numbers, "waiting", lambda review, item: item.suggested)


def _decide(
    model: Path, numbers: Sequence[int], status: Status, label_of: Callable[[Review, Item], str]
) -> Review:
    with editing(model) as review:
        items, checked = {item.number: item for item in review.items}, set()
        for number in numbers:
            if number not in items:
                raise UserError(_("The queue has no capture {number}.").format(number=number))
            item = items[number]
            if status == "approved" and (item.session, item.checksum) not in checked:
                captures.as_diagnosed(model, review, item)
                checked.add((item.session, item.checksum))
            item.label, item.status = label_of(review, item), status
            if status == "approved" and item.addition() in review.in_use.learnt:
                item.status = "learnt"
    return review


def _spelling(review: Review, name: str) -> str | None:
    alike = [state for state in review.states if state.casefold() == name.strip().casefold()]
    return max(alike, key=lambda state: state == name.strip(), default=None)


def _kind(window: WindowVerdict) -> tuple[str, str] | None:
    # An unknown state's nearest class may flicker, and that must not cut it into pieces.
    if window.verdict == UNKNOWN:
        return "unknown", ""
    return ("singular", window.verdict) if window.singular else None


def _session_of(diagnosis: Diagnosis) -> str:
    return str(Path(diagnosis.session).resolve())


def _with_checksum(diagnosis: Diagnosis) -> Diagnosis:
    checksum = diagnosis.checksum or captures.capture_checksum(Path(diagnosis.session))
    return diagnosis.model_copy(update={"checksum": checksum})


def _parted(
    model: Path, review: Review, items: list[Item], diagnosis: Diagnosis
) -> tuple[list[Item], list[Item]]:
    """A path's items that are of the signal just diagnosed, and those of what it held before.

    One of the latter that waits, but can no longer be shown, is dropped.
    """
    same, earlier = [], []
    for item in items:
        is_same = item.checksum == diagnosis.checksum
        if item.checksum is None:
            with suppress(UserError):
                is_same = bool(captures.as_diagnosed(model, review, item))
        if is_same:
            same.append(item)
        elif item.status != "waiting" or captures.has_copy(model, item):
            earlier.append(item)
    return same, earlier


def _doubtful(diagnosis: Diagnosis, options: dict[str, Any]) -> list[Item]:
    items, session, now = [], _session_of(diagnosis), datetime.now().astimezone()
    for kind, windows in _spells(diagnosis.windows):
        worst = max(windows, key=lambda window: window.novelty or 0)
        bests = [window.best for window in windows]
        suggested = kind[1] or max(dict.fromkeys(bests), key=bests.count)
        items.append(
            Item(
                number=0,
                session=session,
                start_s=windows[0].start_s,
                end_s=windows[-1].end_s,
                label=suggested,
                options=options,
                checksum=diagnosis.checksum,
                kind=kind[0],
                suggested=suggested,
                windows=len(windows),
                novelty=worst.novelty,
                position=worst.position,
                reason=worst.reason,
                simulated=diagnosis.simulated,
                found_at=now,
            )
        )
    return items


def _spells(windows: list[WindowVerdict]) -> Iterator[tuple[tuple[str, str], list[WindowVerdict]]]:
    return ((kind, list(spell)) for kind, spell in groupby(windows, _kind) if kind)


def _merged(
    review: Review, old: list[Item], new: list[Item], windows: list[WindowVerdict]
) -> list[Item]:
    """One session's items. A long run must not flood the queue, so only its weightiest wait."""
    decided = [item for item in old if item.status != "waiting"]
    waiting = [item for item in old if item.status == "waiting"]
    known = {(item.start_s, item.end_s, item.kind, item.suggested): item for item in waiting}
    candidates = [
        *(i for i in waiting if i.end_s <= windows[0].start_s or i.start_s >= windows[-1].end_s),
        *(i for i in new if not any(map(i.shares_time, decided))),
    ]
    candidates.sort(key=lambda i: (i.kind == "unknown", i.windows, i.novelty or 0), reverse=True)
    kept = sorted(candidates[:MOST_FROM_A_SESSION], key=lambda item: item.start_s)
    for item in kept:
        if same := known.get((item.start_s, item.end_s, item.kind, item.suggested)):
            item.number, item.found_at = same.number, same.found_at
        else:
            item.number = review.last_item = review.last_item + 1
    return decided + kept
