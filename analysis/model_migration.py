"""Opening models of format 1, which kept neither an order of classes nor a healthy range."""

from typing import Any

import numpy as np

from analysis.healthy_range import HealthyRange
from analysis.ordering import class_order
from analysis.range_fitting import with_rest
from analysis.range_results import Bounds, ChannelRange
from analysis.results import ModelCard
from configs.units import conversion, size_of
from resources.messages import _

_DEVIATIONS = 3.0
_NOISE_OF_A_DEAD_SENSOR_G = 0.0005


def migrated_card(card: ModelCard) -> ModelCard:
    """Its order is what its settings or its classes' names say. It had guessed the rest."""
    levels = [name for name in card.settings.get("levels", []) if name in card.classes]
    found = class_order(card.classes, levels=levels)
    note = _(
        "This model was trained before models kept their healthy range, so its healthy verdicts "
        "are marked as unchecked. Train it again."
    )
    order = found.model_copy(update={"classes": card.classes})
    return card.model_copy(update={"order": order, "notes": [note, *card.notes]})


def migrated_state(card: ModelCard, values: dict[str, Any]) -> dict[str, Any]:
    """Raises `ValueError` for a state that format 1 cannot have had."""
    if not card.channels:  # Rules mined from a table.
        return values
    try:
        ranges = _ranges(card, values)
        own = values["scheme"] if card.engine == "quality-rules" else values
        # A class that was approved away in training is on the card, but not in the state.
        classes = own.pop("classes", None) or own.get("levels") or card.classes
        order = card.order.among(classes).model_copy(update={"classes": classes})
        if card.engine == "bearing":
            own["signatures"]["healthy"] = classes.index(order.healthy) if order.healthy else None
    except (KeyError, TypeError, IndexError) as error:
        raise ValueError(f"the state is incomplete: {error}") from None
    own["order"] = order.model_dump()
    own["healthy_range"] = HealthyRange(channels=ranges, is_measured=False).model_dump()
    return values


def _ranges(card: ModelCard, values: dict[str, Any]) -> list[ChannelRange]:
    """As much as what it stored gives away."""
    if card.engine != "temporal-rules":
        is_waveform = card.engine != "quality-rules"
        return [
            ChannelRange(
                name=c.name, unit=c.unit, dead_below=_dead(c.unit) if is_waveform else None
            )
            for c in card.channels
        ]
    from analysis.methods.sax import gaussian_breakpoints

    # Its letters were cut about each channel's mean over all classes, by its deviation.
    cuts = np.array(values["breakpoints"])
    means, width = cuts.mean(axis=1), np.ptp(gaussian_breakpoints(cuts.shape[1] + 1))
    deviations = (
        np.ptp(cuts, axis=1) / width if width else np.abs(means)
    )  # Two letters have one cut.
    ranges = with_rest(card.channels, np.stack([means, deviations], axis=1)[None])
    reaches = np.maximum(_DEVIATIONS * deviations, 0.01 * np.abs(means))
    ends = [(mean - reach, mean + reach) for mean, reach in zip(means, reaches, strict=True)]
    return [
        own.model_copy(update={"levels": dict.fromkeys(card.classes, Bounds(seen=e, allowed=e))})
        for own, e in zip(ranges, ends, strict=True)
    ]


def _dead(unit: str) -> float | None:
    found = conversion("g", unit) if size_of(unit, "acceleration") else None
    return found.scale * _NOISE_OF_A_DEAD_SENSOR_G if found else None
