"""The most that each class's training windows showed, and so what would be out of character."""

import numpy as np
from pydantic import BaseModel, Field
from scipy.ndimage import maximum_filter1d

from analysis.engines.bearing.impacts import ORDER_STEP, ORDERS, Impacts
from analysis.engines.bearing.rhythms import CLEAR_DB, FAINT_DB
from analysis.engines.bearing.wording import IMPULSIVE_KURTOSIS

_SPANS = np.arange(0, len(ORDERS), round(0.07 / ORDER_STEP))  # Wide, as a tagged speed may be off.
_MOST_QUANTILE = 0.99
_SLACK_DB, _SLACK_KURTOSIS = 4.0, 3.0  # Added, and multiplied.
_STRUCK_SHARE = 0.9
_FOREIGN_DB = 15.0  # Weaker rhythms come and go with the load.


class Habits(BaseModel):
    """Each has an entry for each class."""

    strongest_db: list[float]
    kurtosis: list[float]
    by_span_db: list[list[float]]  # The strongest rhythm in and beside each span of orders.
    # Whether nearly every window showed impacts. Format 1 does not say.
    always_struck: list[bool] = Field(default_factory=list)

    @classmethod
    def fit(cls, impacts: Impacts, truths: np.ndarray) -> Habits:
        def most(values: np.ndarray) -> np.ndarray:
            classes = range(truths.max() + 1)
            return np.array([np.quantile(values[truths == k], _MOST_QUANTILE, 0) for k in classes])

        spans_db = _by_span(impacts)
        # Well clear of calm, so that a class near the limit is not refused at another load.
        struck = (spans_db.max(axis=1) >= CLEAR_DB + _SLACK_DB) | (
            impacts.kurtosis >= IMPULSIVE_KURTOSIS
        )
        return cls(
            strongest_db=np.maximum(most(spans_db.max(axis=1)), FAINT_DB).tolist(),
            kurtosis=np.maximum(most(impacts.kurtosis), IMPULSIVE_KURTOSIS / 2).tolist(),
            by_span_db=maximum_filter1d(most(spans_db), 3, axis=1).tolist(),
            always_struck=[
                struck[truths == k].mean() >= _STRUCK_SHARE for k in range(truths.max() + 1)
            ],
        )

    def too_rough(self, impacts: Impacts) -> np.ndarray:
        rhythmic = impacts.strengths_db.max(axis=1, keepdims=True) - _SLACK_DB > self.strongest_db
        return rhythmic | (impacts.kurtosis[:, None] / _SLACK_KURTOSIS > self.kurtosis)

    def too_calm(self, impacts: Impacts) -> np.ndarray:
        has_rhythm = impacts.strengths_db.max(axis=1) >= CLEAR_DB
        is_calm = ~has_rhythm & (impacts.kurtosis < IMPULSIVE_KURTOSIS / 2)
        return is_calm[:, None] & (self.always_struck or [False] * len(self.kurtosis))

    def foreign(self, impacts: Impacts) -> np.ndarray:
        spans_db = _by_span(impacts)
        usual_db = np.array(self.by_span_db).T[spans_db.argmax(axis=1)]
        return spans_db.max(axis=1, keepdims=True) > np.maximum(usual_db + _SLACK_DB, _FOREIGN_DB)

    def fits(self, classes: int) -> bool:
        counts = len(self.strongest_db), len(self.kurtosis), *np.shape(self.by_span_db)
        return len(self.always_struck) in (0, classes) and counts == (
            classes,
            classes,
            classes,
            len(_SPANS),
        )


def _by_span(impacts: Impacts) -> np.ndarray:
    return np.maximum.reduceat(impacts.strengths_db, _SPANS, axis=1)
