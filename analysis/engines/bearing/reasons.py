"""Why a window got its verdict."""

import numpy as np

from analysis.engines.bearing.opinions import Opinions
from analysis.engines.bearing.rhythms import CLEAR_DB
from analysis.engines.bearing.signatures import Line, Signatures
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS, PARTS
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
        elif nearest == choice:
            likeness = _('The spectrum is nearest to that of "{name}".').format(
                name=classes[nearest]
            )
        else:
            likeness = _("The spectrum is unlike any training run.")
        found.append(f"{evidence} {likeness}")
    return found


def of_doubt(nearest: str, unlike: bool) -> str:
    text = _('No trained class fits well enough. The nearest is "{name}".')
    if unlike:
        text = _('The nearest class is "{name}", but it never showed such impacts.')
    return text.format(name=nearest)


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
