"""One fold of a protocol of bearing.py: what the engine and its baselines say of each window."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import welch
from threadpoolctl import threadpool_limits

from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from analysis.channels import channels_of
from analysis.engines import engine_class, settings_class
from analysis.engines.protocol import Example
from analysis.ordering import class_order
from resources.progress import SILENT


class Protocol(NamedTuple):
    title: str
    goal: str
    sessions: list[Path]
    target: str
    tag: str
    held_out: list[str]  # For each fold, the tag's values, with ";" between.
    settings: dict[str, str] | None = None
    has_speed: bool = True


class Fold(NamedTuple):
    truths: np.ndarray
    best: dict[str, np.ndarray]  # By who said it.
    verdicts: np.ndarray
    about: str


def run_fold(protocol: Protocol, held_out: str) -> Fold:
    threadpool_limits(1)
    sessions = [Session(path) for path in protocol.sessions]
    described = [session.metadata for session in sessions]
    for metadata in [] if protocol.has_speed else described:
        del metadata.tags["rpm"]
    settings = settings_class("bearing").model_validate(protocol.settings or {})
    engine = engine_class("bearing")(settings, channels_of(described[0]), described)
    training: list[Example] = []
    test: list[Example] = []
    for session, metadata in zip(sessions, described, strict=True):
        label = Label(label=metadata.tags[protocol.target], start_s=0, end_s=metadata.duration_s)
        side = test if metadata.tags[protocol.tag] in held_out.split(";") else training
        side.append(Example(engine.read(session, SILENT), [label]))
    order = class_order(example.labels[0].label for example in training)
    began = time.perf_counter()
    model = engine.fit(training, order, True, SILENT)
    fit_s = time.perf_counter() - began

    judgements = model.judge([example.signal for example in test], SILENT)
    windows = [window for judgement in judgements for window in judgement.windows]
    best = {"engine": np.array([window.best for window in windows])}
    if protocol.has_speed and not protocol.settings and protocol.tag != protocol.target:
        opinions = model.opinions([w for e in test for piece in e.signal.pieces() for w in piece])
        for name, scores in [
            ("its network alone", opinions.network),
            ("its spectrum alone", -opinions.distances),
            ("its rhythms alone", opinions.physics.log_likelihoods),
        ]:
            best[name] = np.array(order.classes)[scores.argmax(axis=1)]
        best |= _baselines(training, test)
    imaging, window_s = model.description.imaging, model.description.framing.window_s
    about = (
        f"windows of {window_s:.3f} s, K={imaging.n_modes}, α={imaging.alpha:.0f}, {fit_s:.0f} s"
    )
    return Fold(_truths(test), best, np.array([window.verdict for window in windows]), about)


def _truths(examples: list[Example]) -> np.ndarray:
    return np.repeat([e.labels[0].label for e in examples], [e.signal.count for e in examples])


def _baselines(training: list[Example], test: list[Example]) -> dict[str, np.ndarray]:
    """Unlike the engine, these may use loudness."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def spectra(examples: list[Example]) -> np.ndarray:
        powers = []
        for run in (example.signal for example in examples):
            samples = run.recording.read(0).values[0, : run.count * run.framing.length]
            powers.append(welch(samples.reshape(run.count, -1), nperseg=512)[1])
        return np.concatenate(powers)

    known, truths, new = spectra(training), _truths(training), spectra(test)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    forest = RandomForestClassifier(100, random_state=0)
    return {
        "log spectrum + logistic": logistic.fit(np.log(known), truths).predict(np.log(new)),
        "spectrum + forest": forest.fit(np.sqrt(known), truths).predict(np.sqrt(new)),
    }
