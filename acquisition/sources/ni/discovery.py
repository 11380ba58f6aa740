"""Offering what is plugged in as `[[sources]]` tables."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from nidaqmx.constants import TerminalConfiguration
from nidaqmx.errors import DaqError
from nidaqmx.system import PhysicalChannel

from acquisition.sources.device import Found
from acquisition.sources.ni.errors import plain_errors
from acquisition.sources.ni.inventory import Product, connected_names, describe
from acquisition.sources.ni.settings import RAW_UNITS, Measure
from resources.messages import _

# Voltage comes first, so that no sensor is powered until somebody asks for it.
_FIRST_CHOICES: tuple[Measure, ...] = ("voltage", "current", "bridge", "iepe")


def discover() -> list[Found]:
    """One table for each card, and one for each chassis with all its modules."""
    titles: dict[str, list[str]] = defaultdict(list)
    channels: dict[str, list[dict[str, Any]]] = defaultdict(list)
    with plain_errors():
        for name in connected_names():
            with suppress(DaqError):  # One that is listed but out of reach must not hide the rest.
                product = describe(name)
                if offered := _channels(product):
                    titles[product.clock_owner].append(_title(product))
                    channels[product.clock_owner] += offered
    return [
        Found("; ".join(titles[owner]), {"kind": "ni", "name": owner, "channels": channels[owner]})
        for owner in titles
    ]


def _channels(product: Product) -> list[dict[str, Any]]:
    usable = [measure for measure in _FIRST_CHOICES if measure in product.measures]
    wired = [(terminal, usable[0]) for terminal in _offered_inputs(product) if usable]
    wired += [(terminal, "counter") for terminal in _offered_counters(product)]
    return [
        {
            "name": terminal.replace("/", " "),
            "unit": RAW_UNITS[measure],
            "terminal": terminal,
            "measure": measure,
        }
        for terminal, measure in wired
    ]


def _offered_inputs(product: Product) -> list[str]:
    """Where inputs are paired for differential wiring, the first of each pair."""
    paired = [
        terminal
        for terminal in product.inputs
        if TerminalConfiguration.DIFF in PhysicalChannel(terminal).ai_term_cfgs
    ]
    return paired or product.inputs


def _offered_counters(product: Product) -> list[str]:
    """With no analog input to time them, the last counter is left to be the clock."""
    return product.counters if product.inputs else product.counters[:-1]


def _title(product: Product) -> str:
    words = {
        "voltage": _("voltage"),
        "current": _("current"),
        "iepe": _("IEPE"),
        "bridge": _("bridge"),
    }
    offers = [
        (product.inputs, ", ".join(words[measure] for measure in product.measures)),
        (product.counters, _("counter")),
    ]
    parts = [f"{_span(terminals)} {what}" for terminals, what in offers if terminals and what]
    model = _("{model}, simulated") if product.simulated else "{model}"
    return f"{product.name} ({model.format(model=product.model)}): {', '.join(parts)}"


def _span(terminals: list[str]) -> str:
    ends = dict.fromkeys(terminal.partition("/")[2] for terminal in (terminals[0], terminals[-1]))
    return "–".join(ends)
