"""The steps of the method, from labelled sessions to a model."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.bearing_results import LossCurve, SearchProgress
from analysis.channels import listed
from analysis.engines.bearing import exhibits, specimens
from analysis.engines.bearing.channels import vibration_channels, wiring_for
from analysis.engines.bearing.evidence import orders_of
from analysis.engines.bearing.fingerprint import Fingerprints, log_spectra
from analysis.engines.bearing.housing import guard_training
from analysis.engines.bearing.imaging import SEARCH_SAMPLES, Imaging, search
from analysis.engines.bearing.impacts import Impacts, Speed
from analysis.engines.bearing.model import BearingModel, Description
from analysis.engines.bearing.settings import BearingSettings
from analysis.engines.bearing.signatures import Physics, Signatures
from analysis.engines.bearing.training_set import TrainingSet
from analysis.engines.bearing.trust import Trust
from analysis.engines.bearing.windows import LEAST_RATE_SHARE, Framing, Run
from analysis.engines.protocol import Engine, Example, State
from analysis.exhibits import Exhibits
from analysis.guard.guard import Guard
from analysis.guard.settings import GuardSettings
from analysis.guard.training import TrainingFeatures
from analysis.methods.image_classifier import ImageClassifier
from analysis.range_fitting import fit_range
from analysis.results import ExpectedChannel
from configs.bearings import find_bearing
from configs.class_order import ClassOrder
from resources.messages import UserError, _
from resources.progress import Progress

_MAX_RATE_HZ = 25_600.0
_MAX_CLASSES = 100
_EPOCHS = {"default": 8, "paper": 20}
_TILES_EACH, _MAX_TILES = 4, 1536  # In an epoch: for each window, and in all.
_SEARCH_WINDOWS = 12
_WINDOWS_AT_ONCE = 64


@dataclass
class TrainedModel(BearingModel):
    """Fresh from training, it can still show how that went."""

    learnt: TrainingSet
    housings: TrainingFeatures
    search: SearchProgress | None
    loss: LossCurve
    seed: int

    def exhibits(self, progress: Progress) -> Exhibits:
        drawn = None
        if self.description.guarded:
            drawn = self.guard.boundary_map(self.housings, GuardSettings(seed=self.seed))
            drawn.note = _(
                "The map is a flat picture of how each housing rings. Impacts count as well: a "
                "window far outside is named if its rhythm is plain, and one inside may be unknown."
            )
        return Exhibits(
            boundary_map=drawn,
            ranges=self.description.healthy_range.channels,
            search=self.search,
            loss=self.loss,
            images=exhibits.example_images(self, self.learnt, progress.part(0, 0.1)),
            embedding=exhibits.embedding(self, self.learnt, self.seed, progress.part(0.1, 1)),
        )


class BearingEngine(Engine):
    scores_windows = True
    most_groups = 3
    specimen_tag = staticmethod(specimens.identity_tag)
    scope = staticmethod(specimens.scope)

    def __init__(
        self, settings: BearingSettings, channels: list[ExpectedChannel], sessions: list[Metadata]
    ) -> None:
        self._settings, self.says_unknown = settings, settings.guard
        vibration, *self._unused = vibration_channels(channels)
        rate_hz = settings.rate_hz or _common_rate_hz(vibration, sessions)
        self.channels = [vibration.model_copy(update={"rate_hz": rate_hz})]
        others = [channel for channel in channels if channel != vibration]
        self._framing = Framing.of(self.channels[0], others, settings.window_s)

    def read(self, recording: Recording, progress: Progress) -> Run:
        return self._framing.open(recording)

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> TrainedModel:
        settings, classes = self._settings, order.classes
        if len(classes) > _MAX_CLASSES:
            message = _("{count} classes are too many. Learn a tag with at most {most} values.")
            raise UserError(message.format(count=len(classes), most=_MAX_CLASSES))
        learnt = TrainingSet.of(examples, classes, settings.max_windows, progress.part(0, 0.05))
        signals = [window.signal for window in learnt.windows]
        spectra = np.concatenate([log_spectra(signal[None]) for signal in signals])
        signatures, trust = self._physics(learnt, spectra, order, progress.part(0.05, 0.15))
        imaging, searched = self._imaging(learnt, progress.part(0.15, 0.25))
        images = imaging.images(signals, progress.part(0.25, 0.45))
        network, loss = self._network(images, learnt.truths, len(classes), progress.part(0.45, 1))
        origins = [learnt.origin(index) for index in range(len(signals))]
        housings = guard_training(spectra, learnt.truths, learnt.groups, classes, origins)
        guard = Guard.fit(housings, GuardSettings())
        remarks = learnt.notes + self._notes(signatures, classes)
        if settings.guard:
            remarks += guard.description.calibration.notes()
        return TrainedModel(
            description=Description(
                method=settings.method,
                order=order,
                healthy_range=fit_range(
                    [*self.channels, *self._framing.others],
                    np.stack([window.figures for window in learnt.windows]),
                    [classes[truth] for truth in learnt.truths],
                    learnt.groups,
                    order,
                    has_waveform=True,
                ),
                tagged=tagged,
                guarded=settings.guard,
                framing=self._framing,
                imaging=imaging,
                layout=settings.network,
                signatures=signatures,
                trust=trust,
            ),
            network=network,
            fingerprints=Fingerprints.fit(spectra, learnt.truths, learnt.groups),
            guard=guard,
            remarks=remarks,
            housings=housings,
            learnt=learnt,
            search=searched,
            loss=loss,
            seed=settings.seed,
        )

    @staticmethod
    def restore(state: State) -> BearingModel:
        return BearingModel.from_state(state)

    def _physics(
        self, learnt: TrainingSet, spectra: np.ndarray, order: ClassOrder, progress: Progress
    ) -> tuple[Signatures, Trust]:
        windows, rate_hz = learnt.windows, self._framing.channel.rate_hz
        speed = Speed.of(windows)
        firsts = range(0, len(windows), _WINDOWS_AT_ONCE)
        impacts = Impacts.joined(
            [
                Impacts.of(windows[first : first + _WINDOWS_AT_ONCE], rate_hz, speed)
                for first in progress.each(firsts, _("Looking for rhythms of impacts"))
            ]
        )
        geometry = orders_of(find_bearing(self._settings.bearing))
        signatures = Signatures.fit(impacts, learnt.truths, order, speed, geometry)

        def physics(kept: np.ndarray) -> Physics:
            progress(1, _("Weighing the evidence"))
            truths = np.where(kept, learnt.truths, -1)
            return Signatures.counted(impacts, truths, order, speed, signatures.lines).physics(
                impacts
            )

        return signatures, Trust.fit(
            spectra,
            learnt.truths,
            learnt.groups,
            learnt.bearings(),
            order.classes,
            signatures.healthy,
            physics,
        )

    def _imaging(
        self, learnt: TrainingSet, progress: Progress
    ) -> tuple[Imaging, SearchProgress | None]:
        settings = self._settings
        n_modes, alpha, searched = settings.n_modes, settings.alpha, None
        if n_modes is None or alpha is None:
            chosen = learnt.spread(_SEARCH_WINDOWS)
            signals = np.stack([learnt.windows[i].signal[:SEARCH_SAMPLES] for i in chosen])
            searched = search(
                signals, progress, settings.bees, settings.cycles, settings.seed, n_modes, alpha
            )
            n_modes, alpha = searched.best.n_modes, searched.best.alpha
        return Imaging(n_modes=n_modes, alpha=alpha, ranking=settings.ranking), searched

    def _network(
        self, images: np.ndarray, truths: np.ndarray, classes: int, progress: Progress
    ) -> tuple[ImageClassifier, LossCurve]:
        settings = self._settings
        curve = LossCurve(epochs=settings.epochs or _EPOCHS[settings.method], loss=[], accuracy=[])

        def on_epoch(loss: float, accuracy: float) -> None:
            curve.loss.append(loss)
            curve.accuracy.append(accuracy)
            progress.show(curve.model_copy(deep=True))

        network = ImageClassifier(classes, settings.network, settings.seed)
        network.fit(
            images,
            truths,
            curve.epochs,
            min(_TILES_EACH * len(images), _MAX_TILES),
            lambda share: progress(share, _("Training the network")),
            on_epoch,
        )
        return network, curve

    def _notes(self, signatures: Signatures, classes: list[str]) -> list[str]:
        notes = []
        if self._unused:
            note = _('The model reads "{name}" and not {others}. Set "channels" to choose another.')
            others = listed([channel.name for channel in self._unused])
            notes.append(note.format(name=self.channels[0].name, others=others))
        if not signatures.speed.measured:
            notes.append(
                _(
                    "Most runs have no speed channel and no rpm tag, so fault frequencies cannot "
                    "be worked out, and rhythms of impacts are known only at the speeds trained."
                )
            )
        if self._settings.method == "paper":
            return notes
        for index, line in enumerate(signatures.lines):
            if names := [classes[k] for k in signatures.classes_showing(index)]:
                note = _("Impacts at {hz:.0f} Hz point to: {names}.")
                if signatures.speed.measured:
                    note = _("Impacts at {order:.2f} times the shaft speed point to: {names}.")
                hz = line.order * signatures.speed.usual_rpm / 60
                notes.append(note.format(hz=hz, order=line.order, names=listed(names)))
        return notes


def _common_rate_hz(vibration: ExpectedChannel, sessions: list[Metadata]) -> float:
    """The lowest, so that the rate at which a class was recorded cannot give it away."""
    rates_hz = []
    for metadata in sessions:
        with suppress(UserError):  # Reading that session will say what is wrong with it.
            rates_hz.append(wiring_for(metadata, vibration, "").vibration.rate_hz)
    rates_hz = rates_hz or [vibration.rate_hz]
    usual_hz = min(float(np.median(rates_hz)), _MAX_RATE_HZ)
    return min(_MAX_RATE_HZ, *(rate for rate in rates_hz if rate >= LEAST_RATE_SHARE * usual_hz))
