"""The steps of the method, from labelled sessions to a list of rules."""

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.engines.protocol import Engine, Example, State
from analysis.engines.temporal_rules.covering import Covering
from analysis.engines.temporal_rules.frames import Frames, Framing
from analysis.engines.temporal_rules.items import Pattern, matches
from analysis.engines.temporal_rules.layout import choose_framing, choose_step_s
from analysis.engines.temporal_rules.liveness import Liveness
from analysis.engines.temporal_rules.mining import BreakpointMiner, LetterMiner
from analysis.engines.temporal_rules.model import LevelRule, RuleModel
from analysis.engines.temporal_rules.settings import RuleSettings
from analysis.engines.temporal_rules.steps import SPIKE_SAMPLES, Cleaning, Steps
from analysis.engines.temporal_rules.training_set import TrainingSet
from analysis.engines.temporal_rules.variants import Variants, jittered, spliced
from analysis.engines.temporal_rules.vocabulary import Readings, letter_breakpoints
from analysis.methods.rule_measures import rule_measures
from analysis.results import ExpectedChannel
from configs.settings import suggest
from resources.messages import UserError, _
from resources.progress import Progress

# More windows than these limits allow are sampled.
_MAX_WINDOWS = {"default": 20_000, "paper": 3000}
_MAX_FEATURE_VALUES = 45_000_000
_MAX_FRAME_VALUES = 5_000_000


class RuleEngine(Engine):
    def __init__(
        self, settings: RuleSettings, channels: list[ExpectedChannel], sessions: list[Metadata]
    ) -> None:
        self._settings, self._paper = settings, settings.method == "paper"
        self.channels = channels
        spike_samples = settings.spike_samples
        self._cleaning = Cleaning(
            channels=channels,
            step_s=choose_step_s(settings, channels, sessions),
            spike_samples=SPIKE_SAMPLES if self._paper and spike_samples is None else spike_samples,
            fill_samples=settings.fill_samples,
            bounded_fill=not self._paper,
        )
        names = {label.label for metadata in sessions for label in metadata.labels}
        names |= {value.strip() for metadata in sessions for value in metadata.tags.values()}
        for name in settings.levels:
            if name not in names:
                message = _('"levels" names "{name}", which is no class.').format(name=name)
                raise UserError(message + " " + suggest(name, sorted(names)[:20]))

    def read(self, recording: Recording, progress: Progress) -> Steps:
        return self._cleaning.read(recording, progress)

    def fit(
        self, examples: list[Example], classes: list[str], tagged: bool, progress: Progress
    ) -> RuleModel:
        settings, step_s = self._settings, self._cleaning.step_s
        if len(classes) - 1 > settings.max_rules:
            message = _(
                "{count} classes are too many for {most} rules. Learn a tag with fewer values, or "
                "raise max_rules."
            )
            raise UserError(message.format(count=len(classes), most=settings.max_rules))
        progress(0, _("Preparing windows"))
        levels = [name for name in settings.levels if name in classes] + classes[::-1]
        levels = list(dict.fromkeys(levels))
        framing = choose_framing(settings, step_s, [e.signal for e in examples], tagged)
        windows = TrainingSet.of(examples, levels, framing, step_s, settings.settle_s)
        liveness = Liveness.fit(
            windows.still, windows.sessions, windows.truths, len(levels), self._cleaning
        )
        alive = np.all(~liveness.dead(windows.still, windows.truths), axis=1)
        chosen = windows.sample(np.asarray(alive), self._most_windows(framing), settings.seed)
        frames, truths = windows.frames(examples, framing, chosen), windows.truths[chosen]
        progress(0.1, _("Preparing windows"))
        if self._paper:
            covering = Covering(LetterMiner(frames, framing, settings), truths, settings)
        else:
            variants, their_truths = self._variants(frames, framing, windows, chosen)
            varied = Frames(np.concatenate([frames.values, variants]))
            miner = BreakpointMiner(
                varied, len(examples), self._readings(framing), framing, settings
            )
            covering = Covering(miner, np.append(truths, their_truths), settings, framing.cycles)
        rules = covering.rules(len(levels), progress.part(0.3, 1))
        return RuleModel(
            cleaning=self._cleaning,
            framing=framing,
            levels=levels,
            rules=self._measured(rules, frames, framing, truths),
            liveness=liveness,
            breakpoints=letter_breakpoints(frames, framing, settings.letters).tolist(),
            tagged=tagged,
        )

    @staticmethod
    def restore(state: State) -> RuleModel:
        return RuleModel.model_validate(state.values)

    def _readings(self, framing: Framing) -> Readings:
        return Readings([channel.unit for channel in self._cleaning.channels], framing)

    def _variants(
        self, frames: Frames, framing: Framing, windows: TrainingSet, chosen: np.ndarray
    ) -> Variants:
        room = max(self._most_windows(framing) - frames.count, 0)
        random, truths = np.random.default_rng(self._settings.seed), windows.truths[chosen]
        if framing.cycles:
            return jittered(frames.values, truths, room, random)
        before = windows.steps_before[chosen], windows.truths_before[chosen]
        return spliced(frames.values, truths, *before, max(room, frames.count // 4), random)

    def _most_windows(self, framing: Framing) -> int:
        channels = len(self._cleaning.channels)
        return min(
            _MAX_WINDOWS[self._settings.method],
            _MAX_FEATURE_VALUES // len(self._readings(framing)),
            _MAX_FRAME_VALUES // (channels * framing.span),
        )

    def _measured(
        self, rules: list[tuple[int, Pattern]], frames: Frames, framing: Framing, truths: np.ndarray
    ) -> list[LevelRule]:
        """Each rule with its measures, over the real windows that it was chosen on."""
        measured, still_open = [], np.ones(frames.count, bool)
        found = matches([pattern for _level, pattern in rules], frames, framing)
        for (level, pattern), matched in zip(rules, found, strict=True):
            among = (truths >= level) & (self._paper | still_open)
            x, y = matched & among, (truths == level) & among
            with np.errstate(all="ignore"):  # It may have been chosen for variants alone.
                figures = rule_measures((x & y).sum(), x.sum(), y.sum(), int(among.sum()))
            measures = {"windows": x.sum(), **figures}
            measured.append(
                LevelRule(
                    level=level,
                    pattern=pattern,
                    measures={
                        key: float(value) if np.isfinite(value) else None
                        for key, value in measures.items()
                    },
                )
            )
            still_open &= ~matched
        return measured
