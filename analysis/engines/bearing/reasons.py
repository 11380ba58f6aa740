"""Why a window got its verdict, and what the windows make of their session."""

from collections import Counter

import numpy as np

from analysis.classes import prevailing
from analysis.engines.bearing.opinions import Opinions
from analysis.engines.bearing.rhythms import CLEAR_DB
from analysis.engines.bearing.signatures import Line, Signatures
from analysis.engines.bearing.windows import Run
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS, PARTS
from analysis.engines.protocol import Judgement
from analysis.results import NO_DATA, UNKNOWN, WindowVerdict
from resources.messages import _

_ALIKE = 2.5  # Times the ordinary squared distance of a spectrum from its run.


def of_windows(
    opinions: Opinions, choices: np.ndarray, classes: list[str], signatures: Signatures, method: str
) -> list[str]:
    impacts = opinions.impacts
    strengths_db, orders = signatures.strengths(impacts)
    found = []
    for index, choice in enumerate(choices):
        if strengths_db[index].max(initial=0) >= CLEAR_DB:
            best = strengths_db[index].argmax()
            evidence = _rhythm(
                signatures.lines[best],
                orders[index, best],
                strengths_db[index, best],
                impacts.rpm[index],
                impacts.assumed[index],
            )
        elif np.isnan(impacts.rpm[index]):
            evidence = _("Without a speed, fault frequencies cannot be checked.")
        elif impacts.kurtosis[index] > IMPULSIVE_KURTOSIS:
            evidence = _("There are impacts, but in no rhythm that the model knows.")
        else:
            evidence = _("No known rhythm of impacts shows.")
        nearest = opinions.distances[index].argmin()
        if method == "paper":
            likeness = _('The network gives "{name}" {share:.0%}.').format(
                name=classes[choice], share=np.exp(opinions.network[index, choice])
            )
        elif opinions.distances[index, nearest] < _ALIKE:
            likeness = _('The spectrum is like that of training runs of "{name}".')
            likeness = likeness.format(name=classes[nearest])
        else:
            likeness = _("The spectrum is unlike any training run.")
        found.append(f"{evidence} {likeness}")
    return found


def of_doubt(nearest: str, unlike: bool) -> str:
    text = _('No trained class fits well enough. The nearest is "{name}".')
    if unlike:
        text = _('The nearest class is "{name}", but it never showed such impacts.')
    return text.format(name=nearest)


def of_session(
    run: Run, windows: list[WindowVerdict], classes: list[str], healthy: int, tagged: bool
) -> Judgement:
    """Its commonest verdict; or, where classes change within a run, the worst one that lasts."""
    channel = run.wiring.vibration.name
    if not windows:
        reason = _('"{name}" is too short: the model needs {seconds:.2f} s.')
        reason = reason.format(name=channel, seconds=run.framing.window_s)
        return Judgement(NO_DATA, NO_DATA, reason, windows)
    counts = Counter(window.verdict for window in windows)
    verdict = best = NO_DATA
    if 2 * counts[NO_DATA] <= len(windows):
        ranked = [classes[healthy], UNKNOWN, *classes[:healthy], *classes[healthy + 1 :]]
        verdict = prevailing([window.verdict for window in windows], ranked, tagged)
        best = verdict
        if verdict == UNKNOWN:
            best = prevailing([window.best for window in windows], ranked, tagged)
    agreeing = [window.reason for window in windows if window.verdict == verdict]
    # Figures differ from window to window, so reasons are told apart by their words.
    kinds = ["".join(filter(str.isalpha, reason)) for reason in agreeing]
    typical = agreeing[kinds.index(Counter(kinds).most_common(1)[0][0])]
    tally = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    reason = _('Windows of "{name}": {tally}.').format(name=channel, tally=tally)
    return Judgement(verdict, best, f"{reason} {typical}", windows)


def _rhythm(line: Line, order: float, strength_db: float, rpm: float, assumed: bool) -> str:
    if line.part is not None:
        text = _("Impacts repeat at {hz:.0f} Hz ({db:.0f} dB), the {symbol} of the {part}.")
    elif assumed:
        text = _("Impacts repeat at {hz:.0f} Hz ({db:.0f} dB).")
    else:
        text = _("Impacts repeat at {hz:.0f} Hz ({db:.0f} dB), {order:.2f} times a turn.")
    part, symbol = PARTS[line.part] if line.part else ("", "")
    text = text.format(hz=order * rpm / 60, db=strength_db, order=order, part=part, symbol=symbol)
    if assumed and line.part is not None:
        text += " " + _("The speed is taken as in training, {rpm:.0f} rpm.").format(rpm=rpm)
    return text
