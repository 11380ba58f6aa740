"""A combine's blockage level, from how far its feed rate exceeds the rated one."""

import numpy as np
from pydantic import Field

from configs.settings import Settings
from configs.units import size_of
from resources.messages import UserError, _

LEVELS = ("normal", "slight", "medium", "severe")
CROP_TAG = "crop_kg_m2"
USUAL_CROP_KG_M2 = 1.45
_LIMITS = np.array([1.0, 1.34, 1.68])  # Of the rated feed rate. Each belongs to the level below it.
# A machine that stands may have stopped because it is blocked, so that is not "normal".
_STANDING = 0.1


class FeedRateSettings(Settings):
    channel: str = "travel speed"  # Or one that holds the feed rate itself, in kg/s.
    header_m: float = Field(2.5, gt=0)
    crop_kg_m2: float | None = Field(None, gt=0)  # None takes the session's tag, or the usual.
    rated_kg_s: float = Field(6.0, gt=0)
    hysteresis_percent: float = Field(4.0, ge=0, le=15)  # Of the rated feed rate.
    shortest_s: float = Field(1.0, ge=0)


def kg_per_s(settings: FeedRateSettings, unit: str, tags: dict[str, str]) -> float:
    """The feed rate that one unit of the channel stands for."""
    if kg_s := size_of(unit, "mass flow"):
        return kg_s
    if not (m_s := size_of(unit, "velocity")):
        message = _(
            '"{name}" must be in km/h, m/s, mph, kn or kg/s. Choose the travel speed, or give it '
            "its unit under Calibration."
        )
        raise UserError(message.format(name=settings.channel))
    return m_s * settings.header_m * (settings.crop_kg_m2 or _tagged_crop(tags))


class LevelFollower:
    """The level changes only once the feed rate has passed a limit by the hysteresis."""

    def __init__(self, settings: FeedRateSettings) -> None:
        self._settings = settings
        self._passed = np.zeros(len(_LIMITS), bool)

    def levels(self, feed_kg_s: np.ndarray) -> np.ndarray:
        """Each sample's place in `LEVELS`, or NaN. After a gap it starts again from below."""
        share, band = feed_kg_s / self._settings.rated_kg_s, self._settings.hysteresis_percent / 100
        absent = ~(share >= _STANDING)
        levels = np.where(absent, np.nan, 0.0)
        for number, limit in enumerate(_LIMITS):
            above = share > limit + band
            decides = np.append(True, above | absent | (share <= limit - band))
            latest = np.maximum.accumulate(np.arange(len(decides)) * decides)[1:]
            passed = np.append(self._passed[number], above)[latest]
            self._passed[number] = passed[-1]
            levels += passed
        return levels


def _tagged_crop(tags: dict[str, str]) -> float:
    text = tags.get(CROP_TAG, "").strip()
    try:
        crop_kg_m2 = float(text.replace(",", ".")) if text else USUAL_CROP_KG_M2
    except ValueError:
        crop_kg_m2 = 0.0
    if not 0 < crop_kg_m2 < 100:
        message = _('The tag {tag} is "{text}". Make it a number, such as 1.45.')
        raise UserError(message.format(tag=CROP_TAG, text=text))
    return crop_kg_m2
