"""How each feature is spread within each class."""

import numpy as np

from analysis.guard.training import TrainingFeatures, class_means
from analysis.open_set_results import Box, FeatureBoxes

_MOST_FEATURES, _MOST_OUTLIERS = 24, 12


def feature_boxes(training: TrainingFeatures) -> list[FeatureBoxes]:
    """In the features' own order. Of very many, only those that tell the classes apart best."""
    features, truths = training.features, training.truths
    between = class_means(features, truths)[truths].var(axis=0)
    separations = np.minimum(between / np.maximum(features.var(axis=0), 1e-300), 1)
    return [
        FeatureBoxes(
            name=training.names[column],
            separation=separations[column],
            boxes=[
                _box(label, features[rows, column])
                for label, rows in zip(training.classes, training.members, strict=True)
            ],
        )
        for column in np.sort(np.argsort(-separations, kind="stable")[:_MOST_FEATURES])
    ]


def _box(label: str, values: np.ndarray) -> Box:
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    beyond = np.maximum(lower - values, values - upper) - 1.5 * (upper - lower)
    farthest = np.argsort(-beyond)[:_MOST_OUTLIERS]
    return Box(
        label=label,
        count=len(values),
        low=values[beyond <= 0].min(initial=lower),
        lower_quartile=lower,
        median=median,
        upper_quartile=upper,
        high=values[beyond <= 0].max(initial=upper),
        outliers=values[farthest[beyond[farthest] > 0]].tolist(),
    )
