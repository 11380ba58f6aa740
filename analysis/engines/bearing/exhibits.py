"""What a model's card shows of its training windows: their embedding, and example images."""

from itertools import groupby

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.bearing_results import EmbeddedWindow, Embedding, TimeFrequencyImage
from analysis.engines.bearing.imaging import ROWS
from analysis.engines.bearing.model import BearingModel
from analysis.engines.bearing.training_set import TrainingSet
from resources.messages import _
from resources.progress import Progress

_MAX_POINTS, _WINDOWS_AT_ONCE = 400, 32
_PERPLEXITY = 30
_EXAMPLES_EACH, _MAX_EXAMPLES = 2, 24


def embedding(model: BearingModel, learnt: TrainingSet, seed: int, progress: Progress) -> Embedding:
    """t-SNE of what the network's last layer holds."""
    from sklearn.manifold import TSNE

    chosen, classes = learnt.spread(_MAX_POINTS), model.description.classes
    features, verdicts = [], []
    batches = [
        list(batch)
        for _key, batch in groupby(
            enumerate(learnt.windows[index] for index in chosen),
            key=lambda pair: (pair[0] // _WINDOWS_AT_ONCE, pair[1].band_share),
        )
    ]
    for batch in progress.part(0, 0.6).each(batches, _("Laying out the windows")):
        opinions = model.opinions([window for _place, window in batch])
        features += list(opinions.embedding)
        verdicts += [classes[choice] for choice in model.choices(opinions)]
    perplexity = min(_PERPLEXITY, (len(chosen) - 1) / 3)
    layout = TSNE(perplexity=perplexity, init="random", max_iter=500, random_state=seed)
    with threadpool_limits(1):  # Threads would add in an order that varies.
        places = layout.fit_transform(np.array(features))
    return Embedding(
        points=[
            EmbeddedWindow(
                x=x,
                y=y,
                truth=classes[learnt.truths[index]],
                verdict=said,
                **learnt.origin(index)._asdict(),
            )
            for (x, y), index, said in zip(places.tolist(), chosen, verdicts, strict=True)
        ],
        of_training_windows=True,
        note=_(
            "These are training windows, as the network sees them. Clean clusters show that it "
            "has learnt them, not that it will be right about new runs."
        ),
    )


def example_images(
    model: BearingModel, learnt: TrainingSet, progress: Progress
) -> list[TimeFrequencyImage]:
    described = model.description
    chosen = learnt.spread(min(_EXAMPLES_EACH * len(described.classes), _MAX_EXAMPLES))
    images = described.imaging.images([learnt.windows[i].signal for i in chosen], progress)
    nyquist_hz = described.framing.channel.rate_hz / 2
    return [
        TimeFrequencyImage(
            label=described.classes[learnt.truths[index]],
            low_hz=nyquist_hz / ROWS,
            high_hz=nyquist_hz,
            shape=image.shape,
            pixels=image.tobytes(),
            **learnt.origin(index)._asdict(),
        )
        for index, image in zip(chosen, images, strict=True)
    ]
