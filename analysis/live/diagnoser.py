"""A stored model, made ready to judge a rig's samples as they come."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block
from acquisition.sessions.verdicts import ModelIdentity, Verdict
from analysis import model_store
from analysis.engines.protocol import LiveModel
from analysis.live.watching import Watching
from analysis.review.store import read_review
from configs.trial import model_name
from resources.messages import UserError, _

_MOST_REHEARSED_SAMPLES = 2_000_000


class Diagnoser:
    """What a worker of the recorder drives. Each `begin` takes up the version then in use."""

    identity: ModelIdentity
    _model: LiveModel
    _watching: Watching

    def __init__(self, file: Path) -> None:
        self._named = self.file = file
        self._stamps: object = None

    @property
    def window_s(self) -> float:
        return self._watching.window_s

    @property
    def problem(self) -> str:
        return self._watching.problem

    def begin(
        self, metadata: Metadata, from_s: float, held_from_s: float, patience_s: float
    ) -> None:
        try:
            self._load(metadata)
        except UserError, OSError:
            if self._stamps is None:  # Otherwise its file has gone, but the model is at hand.
                raise
        self._watching = Watching(self._model, metadata, from_s, held_from_s, patience_s)

    def add(self, blocks: Sequence[Block], complete_s: Sequence[float]) -> None:
        self._watching.tail.add(blocks, complete_s)

    def finish(self, duration_s: float) -> None:
        self._watching.tail.close(duration_s)

    def work(self) -> list[Verdict]:
        return self._watching.work()

    def _load(self, metadata: Metadata) -> None:
        version = read_review(self._named).in_use
        file = self._named.with_name(version.file)
        if (stamps := (file, version.trained_at)) == self._stamps:
            return
        card, model = model_store.load_model(file)
        self._model = live(model, file)
        self.identity = ModelIdentity(
            name=model_name(file),
            version=version.number,
            checksum=hashlib.sha256(file.read_bytes()).hexdigest(),
            engine=card.engine,
            classes=card.classes,
            order=card.order,
            tagged=card.target is not None,
        )
        self.file, self._stamps = file, stamps
        _rehearse(self._model, metadata)


def live(model: object, file: Path) -> LiveModel:
    if not isinstance(model, LiveModel):
        message = _(
            "{name} judges the rows of a table, not signals, so it cannot watch a rig. "
            "Apply it to a table in Diagnose."
        )
        raise UserError(message.format(name=file.name))
    return model


def _rehearse(model: LiveModel, metadata: Metadata) -> None:
    """Judge a window of noise, so that the first real one waits for no kernel to load."""
    watching, random = Watching(model, metadata), np.random.default_rng(0)
    for index, stream in enumerate(metadata.streams):
        count = min(math.ceil(watching.window_s * stream.rate_hz) + 4, _MOST_REHEARSED_SAMPLES)
        values = np.tile(random.normal(1500, 10, count), (len(stream.channels), 1))
        times_s = np.arange(count) / stream.rate_hz if stream.stamped else None
        watching.tail.add([Block(index, values, 0, times_s)])
    watching.tail.close(watching.window_s)
    watching.work()
