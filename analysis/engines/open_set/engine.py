"""The steps of the method, from labelled sessions to a model."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.origins import runs_of
from acquisition.sessions.recording import Recording
from analysis.channels import listed
from analysis.classes import covering_labels
from analysis.engines.open_set.features import Capture, Measuring
from analysis.engines.open_set.framing import Framing, likeliest_first
from analysis.engines.open_set.model import Description, OpenSetModel
from analysis.engines.open_set.settings import N_IMFS, USUAL_TRIALS, OpenSetSettings
from analysis.engines.protocol import Engine, Example, State
from analysis.exhibits import Exhibits
from analysis.guard.boxes import feature_boxes
from analysis.guard.guard import Guard
from analysis.guard.training import Origin, TrainingFeatures
from analysis.methods.slope_ratio import modes_to_keep
from analysis.methods.svm_votes import Svm
from analysis.range_fitting import fit_range
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from resources.messages import UserError, _
from resources.progress import Progress

_MAX_CLASSES = 100
_FEW_SAMPLES_A_CYCLE = 10


@dataclass
class TrainedModel(OpenSetModel):
    """Fresh from training, it can still show what it learnt."""

    learnt: TrainingFeatures
    settings: OpenSetSettings

    def exhibits(self, progress: Progress) -> Exhibits:
        progress(0, _("Tracing the boundaries"))
        return Exhibits(
            boundary_map=self.guard.boundary_map(self.learnt, self.settings),
            features=feature_boxes(self.learnt),
            ranges=self.description.healthy_range.channels,
        )


class OpenSetEngine(Engine):
    scores_windows = True

    def __init__(
        self, settings: OpenSetSettings, channels: list[ExpectedChannel], sessions: list[Metadata]
    ) -> None:
        self._settings = settings
        channel, *self._unused = likeliest_first(channels)
        self._measuring = Measuring(
            method=settings.method,
            framing=Framing.of(channel, sessions, settings.window_s),
            others=self._unused,
            trials=settings.trials or USUAL_TRIALS[settings.method],
            noise=settings.noise,
            seed=settings.seed,
        )
        self.channels = [self._measuring.framing.channel]

    def read(self, recording: Recording, progress: Progress) -> Capture:
        return self._measuring.read(recording, progress)

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> TrainedModel:
        settings, measuring, classes = self._settings, self._measuring, order.classes
        if len(classes) > _MAX_CLASSES:
            message = _("{count} classes are too many. Learn a tag with at most {most} values.")
            raise UserError(message.format(count=len(classes), most=_MAX_CLASSES))
        progress(0, _("Learning the states"))
        captures: list[Capture] = [example.signal for example in examples]
        truths = np.concatenate([_truths(e, classes)[e.signal.sound] for e in examples])
        kept, notes = truths >= 0, self._unlearnt(examples, classes)
        if lacking := [name for truth, name in enumerate(classes) if truth not in truths]:
            message = _("Each class needs {seconds:.3g} s of sound signal. These lack it: {names}.")
            problem = message.format(seconds=measuring.framing.window_s, names=listed(lacking))
            raise UserError(" ".join([problem, *notes]))
        imfs = settings.imfs or N_IMFS
        if settings.imfs is None and settings.method == "paper":
            imfs = modes_to_keep(np.concatenate([c.crossings for c in captures])[kept].mean(axis=0))
            notes.append(_("The slope ratio kept the first {count} IMFs.").format(count=imfs))
        runs = np.unique(runs_of(captures), return_inverse=True)[1]
        origins = [Origin(str(c.path), *c.edges_s[n : n + 2]) for c in captures for n in c.sound]
        learnt = TrainingFeatures(
            features=np.concatenate([measuring.features(c, imfs) for c in captures])[kept],
            truths=truths[kept],
            runs=np.repeat(runs, [len(capture.powers) for capture in captures])[kept],
            classes=classes,
            origins=[origins[row] for row in np.flatnonzero(kept)],
            names=measuring.names(imfs),
        )
        progress(0.2, _("Setting the limits of the known"))
        guard, svm = Guard.fit(learnt, settings, by_runs=True), None
        if settings.method == "paper":
            places = guard.plane.place(learnt.features[learnt.drawn])[:, :2]
            svm = Svm.fit(places, learnt.truths[learnt.drawn])
        strongest_hz = np.concatenate([capture.strongest_hz for capture in captures])[kept]
        notes += [*self._about_the_signal(strongest_hz), *guard.notes()]
        if learnt.has_few_unlike_runs:
            notes.append(
                _(
                    "Runs of one class differ widely, as at other speeds or loads, so the limits "
                    "of the known are wide, and a new fault may pass for a trained one. "
                    "A model for each speed or load would notice far more."
                )
            )
        healthy_range = fit_range(
            [*self.channels, *measuring.others],
            np.concatenate([capture.figures[capture.sound] for capture in captures])[kept],
            [classes[truth] for truth in learnt.truths],
            learnt.runs,
            order,
            has_waveform=True,
        )
        described = Description(
            measuring=measuring, imfs=imfs, tagged=tagged, order=order, healthy_range=healthy_range
        )
        return TrainedModel(described, guard, svm, notes, learnt, settings)

    @staticmethod
    def restore(state: State) -> OpenSetModel:
        return OpenSetModel.from_state(state)

    def _unlearnt(self, examples: list[Example], classes: list[str]) -> list[str]:
        """Labelled sessions that gave less than they seem to hold, by the reason."""
        short = _("No whole window of {seconds:.3g} s lies within a label.")
        sessions: dict[str, list[str]] = {}
        for example in examples:
            capture: Capture = example.signal
            labelled = np.flatnonzero(_truths(example, classes) >= 0)
            problems = Counter(filter(None, (capture.problems[number] for number in labelled)))
            if not len(labelled):
                problems[short.format(seconds=self._measuring.framing.window_s)] = 1
            for problem, _count in problems.most_common(1):
                sessions.setdefault(problem, []).append(capture.path.name)
        note = _("Some of the signal was not learnt, in {names}. {reason}")
        return [note.format(names=listed(names), reason=why) for why, names in sessions.items()]

    def _about_the_signal(self, strongest_hz: np.ndarray) -> list[str]:
        framing = self._measuring.framing
        hz = float(np.quantile(strongest_hz, 0.5, method="lower"))
        samples = framing.channel.rate_hz / hz
        note = _(
            "Windows last {seconds:.3g} s. The strongest rhythm, at {hz:.4g} Hz, has "
            "{samples:.1f} samples a cycle."
        ).format(seconds=framing.window_s, hz=hz, samples=samples)
        if samples < _FEW_SAMPLES_A_CYCLE:
            warning = _("Fewer than {least} cannot show a cycle's shape. Sample faster if you can.")
            note += " " + warning.format(least=_FEW_SAMPLES_A_CYCLE)
        if not self._unused:
            return [note]
        choice = _('The model reads "{name}" and not {others}. Set "channels" to choose another.')
        others = listed([channel.name for channel in self._unused])
        return [note, choice.format(name=framing.channel.name, others=others)]


def _truths(example: Example, classes: list[str]) -> np.ndarray:
    """Each window's class, or -1 if no one label covers it."""
    edges_s = example.signal.edges_s
    named = np.array([*(classes.index(label.label) for label in example.labels), -1])
    return named[covering_labels(example.labels, edges_s[:-1], edges_s[1:])]
