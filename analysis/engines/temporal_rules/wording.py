"""Rules in plain words, in the names and units of their channels."""

import numpy as np

from analysis.engines.temporal_rules.frames import Framing
from analysis.engines.temporal_rules.items import Band, Item, Pattern, Reading
from analysis.engines.temporal_rules.steps import Cleaning
from analysis.rule_results import Measure, Span, Term
from analysis.rule_set import in_words
from resources.messages import _


class Wording:
    def __init__(self, cleaning: Cleaning, framing: Framing) -> None:
        self._channels, self._step_s, self._framing = cleaning.channels, cleaning.step_s, framing

    def rule(self, pattern: Pattern) -> str:
        return in_words(self.events(pattern))

    def events(self, pattern: Pattern) -> list[list[Term]]:
        return [[self._term(item) for item in event] for event in pattern]

    def _term(self, item: Item) -> Term:
        reading, band = item.reading, item.band
        is_timed, is_relative = reading.first == reading.last, reading.base_length is not None
        is_high = band.low is not None
        if item.before is not None:
            is_high = _floor(band) > _floor(item.before)
        base = self._span_s(reading.last - reading.base_lag, reading.base_length or 1)
        return Term(
            subject=self._name(reading),
            text=self._item(item),
            sense="" if band == item.before else "high" if is_high else "low",
            limits=() if is_relative else tuple(x for x in (band.low, band.high) if x is not None),
            span_s=self._span_s(reading.last, reading.length) if is_timed else None,
            base_span_s=base if is_timed and is_relative else None,
        )

    def _name(self, reading: Reading) -> str:
        return " + ".join(self._channels[channel].name for channel in reading.channels)

    def _span_s(self, last: int, length: int) -> Span:
        end = last + 1 - (0 if self._framing.cycles else self._framing.span)
        return (end - length) * self._step_s, end * self._step_s

    def _item(self, item: Item) -> str:
        if item.before is not None:
            return self._letters(item, item.before)
        reading, band = item.reading, item.band
        above = band.low is not None
        threshold = (band.low if above else band.high) or 0.0
        channel = self._channels[reading.channel]
        relative = reading.base_length is not None
        value = _quantity(abs(threshold) if relative else threshold, channel.unit)
        if self._framing.cycles:
            phrase = _phrase_in_a_cycle(above, threshold > 0, relative)
        else:
            phrase = _phrase_up_to_now(above, threshold > 0, relative, reading.length)
        return phrase.format(
            channel=self._name(reading),
            value=value,
            length=_quantity(reading.length * self._step_s, _("s")),
            time=self._stretch(reading.last, reading.length),
            base=self._stretch(reading.last - reading.base_lag, reading.base_length or 1),
        )

    def _letters(self, item: Item, before: Band) -> str:
        channel = self._channels[item.reading.channel]
        old, new = _floor(before), _floor(item.band)
        phrase = _("{channel} stays {new} ({code})")
        if new > old:
            phrase = _("{channel} rises from {old} to {new} ({code})")
        elif new < old:
            phrase = _("{channel} falls from {old} to {new} ({code})")
        return phrase.format(
            channel=channel.name,
            old=_band(before, channel.unit),
            new=_band(item.band, channel.unit),
            code=item.code,
        )

    def _stretch(self, last: int, length: int) -> str:
        start_s, end_s = self._span_s(last, length)
        return _("{start}–{end} s").format(start=_quantity(start_s), end=_quantity(end_s))


def _phrase_in_a_cycle(above: bool, positive: bool, relative: bool) -> str:
    if not relative:
        if above:
            return _("{channel} is above {value} at {time}")
        return _("{channel} is below {value} at {time}")
    return {
        (True, True): _("{channel} at {time} is over {value} higher than at {base}"),
        (True, False): _("{channel} at {time} is at most {value} lower than at {base}"),
        (False, True): _("{channel} at {time} is at most {value} higher than at {base}"),
        (False, False): _("{channel} at {time} is over {value} lower than at {base}"),
    }[above, positive]


def _phrase_up_to_now(above: bool, positive: bool, relative: bool, length: int) -> str:
    if relative:
        return {
            (True, True): _("{channel} rises by more than {value} in {length}"),
            (True, False): _("{channel} falls by no more than {value} in {length}"),
            (False, True): _("{channel} rises by no more than {value} in {length}"),
            (False, False): _("{channel} falls by more than {value} in {length}"),
        }[above, positive]
    if length == 1:
        return _("{channel} is above {value}") if above else _("{channel} is below {value}")
    if above:
        return _("{channel} averages above {value} over {length}")
    return _("{channel} averages below {value} over {length}")


def _floor(band: Band) -> float:
    return -np.inf if band.low is None else band.low


def _band(band: Band, unit: str) -> str:
    if band.low is None:
        return _("below {value}").format(value=_quantity(band.high or 0.0, unit, 4))
    if band.high is None:
        return _("above {value}").format(value=_quantity(band.low, unit, 4))
    return _("between {low} and {high}").format(
        low=_quantity(band.low, "", 4), high=_quantity(band.high, unit, 4)
    )


def _quantity(value: float, unit: str = "", digits: int = 9) -> str:
    number = np.format_float_positional(value, digits, fractional=False, trim="-")
    return f"{number} {unit}".strip()


def measures() -> list[Measure]:
    shares = {"support", "confidence"}
    columns = {
        "windows": (
            _("Windows"),
            _("Training windows that the rule matches, of those that it was chosen on."),
        ),
        "support": (
            _("Support"),
            _("Windows that match the rule and are of its class, as a share of all windows."),
        ),
        "confidence": (
            _("Confidence"),
            _("Of the training windows that the rule matches, the share that is of its class."),
        ),
        "lift": (_("Lift"), _("How many times likelier the class is where the rule matches.")),
        "re_support": (
            _("Re-support"),
            _("The paper's D(X∪Y) / (D(X) + D(Y)), for a rule X and its class Y. At most 0.5."),
        ),
        "re_confidence": (
            _("Re-confidence"),
            _("The paper's D(X) / (D(X) + D(Y)). It ignores whether Y goes with X."),
        ),
        "re_lift": (_("Re-lift"), _("The paper's re-confidence, divided by the class's share.")),
    }
    return [
        Measure(
            key=key,
            title=title,
            meaning=meaning,
            is_share=key in shares,
            figure_format=",.0f" if key == "windows" else ".2f",
        )
        for key, (title, meaning) in columns.items()
    ]
