"""The steps of the method, from labelled sessions to a list of rules."""

from collections import defaultdict

import numpy as np

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.recording import Recording
from analysis.classes import for_listing
from analysis.engines.protocol import Engine, Example, State
from analysis.engines.rule_lists import stalling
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
from analysis.range_fitting import fit_range
from analysis.results import ExpectedChannel
from configs.class_order import ClassOrder
from configs.trial_schemes import comparable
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

    def read(self, recording: Recording, progress: Progress) -> Steps:
        return self._cleaning.read(recording, progress)

    def fit(
        self, examples: list[Example], order: ClassOrder, tagged: bool, progress: Progress
    ) -> RuleModel:
        settings, step_s, classes = self._settings, self._cleaning.step_s, order.classes
        if len(classes) - 1 > settings.max_rules:
            message = _(
                "{count} classes are too many for {most} rules. Learn a tag with fewer values, or "
                "raise max_rules."
            )
            raise UserError(message.format(count=len(classes), most=settings.max_rules))
        progress(0, _("Preparing windows"))
        levels = _order_of_testing(order, examples, settings.levels)
        framing = choose_framing(settings, step_s, [e.signal for e in examples], tagged)
        windows = TrainingSet.of(examples, levels, framing, step_s, settings.settle_s)
        liveness = Liveness.fit(
            windows.still, windows.sessions, windows.truths, len(levels), self._cleaning
        )
        zeroed = liveness.zeroed(windows.still, windows.truths, stalling(levels, order))
        alive = np.all(~(zeroed | liveness.frozen(windows.still)), axis=1)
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
            order=order,
            levels=levels,
            healthy_range=fit_range(
                self.channels,
                windows.figures[chosen],
                [levels[truth] for truth in truths],
                windows.sessions[chosen],
                order,
            ),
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


def _order_of_testing(order: ClassOrder, examples: list[Example], chosen: list[str]) -> list[str]:
    """The worst first, and what may be healthy last. No class gets its place by its spelling."""
    seconds: dict[str, float] = defaultdict(float)
    for label in (label for example in examples for label in example.labels):
        seconds[label.label] += label.end_s - label.start_s
    # Numbers are tested in their order, so that one threshold can part each from the rest.
    is_graded = all(name.replace(".", "", 1).lstrip("-").isdecimal() for name in seconds)
    commonest_first = sorted(seconds, key=lambda name: -seconds[name])
    others = (for_listing(seconds) if is_graded else commonest_first)[::-1]
    names = list(dict.fromkeys([*order.ranked[:0:-1], *others]))
    names.sort(key=lambda name: (order.may_be_healthy(name), [name] == order.ranked[:1]))
    first = [name for key in map(comparable, chosen) for name in names if comparable(name) == key]
    return list(dict.fromkeys([*first, *names]))
