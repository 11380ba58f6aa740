"""The library's sessions to which a model can be applied."""

from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Metadata
from analysis.channels import locate
from analysis.results import ModelCard
from analysis.shelf import learnt_by
from resources.messages import UserError


def fitting(card: ModelCard, entries: Iterable[Entry]) -> dict[Path, Metadata]:
    """A rig's other runs, and not everything else that has a lone channel."""
    return {
        entry.path: data
        for entry in entries
        if (data := entry.metadata)
        and not (entry.is_recording or data.is_set_aside)
        and _fits(card, data)
    }


def unlearnt(card: ModelCard, sessions: Iterable[Path]) -> list[Path]:
    return list(filterfalse(learnt_by(card, at_once=True), sessions))


def _fits(card: ModelCard, data: Metadata) -> bool:
    try:
        locate(card.channels, data)
    except UserError:
        return False
    return data.simulated == card.simulated
