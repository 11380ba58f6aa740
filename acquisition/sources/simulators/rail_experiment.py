"""The signals of the common-rail paper's experiment, on the simulated rail."""

from pathlib import Path

import numpy as np

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block
from acquisition.sources.simulators import rail
from resources.messages import UserError, _
from resources.progress import SILENT, Progress

_SINGULAR = {"normal": 2, rail.DELAYED: 1, rail.RAIL_LEAK: 2, rail.INJECTOR_LEAK: 1}
_TRAINING_EACH, _TEST_EACH, _UNTRAINED_EACH = 40, 20, 10
_SINGULAR_VARIATION = 1.5
_MEANINGLESS = "meaningless"
_CAPTURE_S = 1.0


def simulate_experiment(
    folder: Path, seed: int = 0, progress: Progress = SILENT
) -> tuple[list[Path], list[Path]]:
    """Store 160 training captures and the 100 test signals, as two libraries in a new folder.

    The tag `state` holds the truth, and `singular` marks the six captures that lie at one and a
    half times the limit of everything that varies from run to run.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(_("{path} is in use. Name a new folder.").format(path=folder))
    if seed < 0:
        raise UserError(_("The seed must be zero or more."))
    plan = [("training", state, False) for state in _SINGULAR for _n in range(_TRAINING_EACH)]
    for state, count in _SINGULAR.items():
        plan += [("test", state, number >= _TEST_EACH - count) for number in range(_TEST_EACH)]
    for state in (rail.WORN_PLUNGER, _MEANINGLESS):
        plan += [("test", state, False)] * _UNTRAINED_EACH
    rng = np.random.default_rng(seed)
    stored: dict[str, list[Path]] = {"training": [], "test": []}
    for part, state, singular in progress.each(plan, _("Simulating")):
        settings = rail.RailSettings(
            seed=int(rng.integers(2**31)),
            variation=_SINGULAR_VARIATION if singular else 1.0,
            at_limit=singular,
        )
        simulator = rail.RailSimulator(settings)
        simulator.set_condition(None, state)
        [block] = simulator.read(_CAPTURE_S)
        if state == _MEANINGLESS:
            block = Block(0, _meaningless(block.values, rng))
        name = _("Training {number:03d}, {state}")
        if part == "test":
            name = _("Signal {number:03d}, {state}")
        metadata = Metadata(
            name=name.format(number=len(stored[part]) + 1, state=state),
            origin="generated",
            simulated=True,
            streams=simulator.streams,
            tags={"state": state} | ({"singular": "yes"} if singular else {}),
        )
        stored[part].append(store_session(folder / part, metadata, [block]))
    return stored["training"], stored["test"]


def _meaningless(like: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise of a random colour, with the mean and about the ripple of a true capture."""
    terms = np.fft.rfft(rng.normal(size=like.shape))
    terms *= np.arange(1, terms.shape[1] + 1) ** -rng.uniform(0, 1)
    noise = np.fft.irfft(terms, like.shape[1])
    return like.mean() + (noise - noise.mean()) / noise.std() * like.std() * rng.uniform(0.7, 1.4)
