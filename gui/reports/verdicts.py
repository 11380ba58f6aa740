"""A model's verdicts on one run, and the signal behind each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from acquisition.sessions.metadata import Label
from acquisition.sessions.session import Session
from analysis.channels import channels_of, name_key
from analysis.results import NO_DATA, Diagnosis, ModelCard, WindowVerdict
from gui import wording
from gui.diagnose.verdicts import verdict_runs
from gui.reports.charts import strip_charts
from gui.reports.document import Block, Heading, Text, listing, section, share
from gui.reports.paper import figure
from gui.reports.samples import traces_of
from resources.messages import UserError, _
from resources.progress import Progress
from resources.vocabulary import shown

_MOST_STRETCHES = 40
_MOST_EXAMPLES = 6
_MOST_EXAMPLE_CHANNELS = 4
_EXAMPLE_WINDOWS = 12


def verdict_tables(windows: list[WindowVerdict]) -> list[Block]:
    """How the run divides among the verdicts, and their course."""
    by_verdict = defaultdict(list)
    for window in windows:
        by_verdict[window.label].append(window)
    blocks = listing(
        list(by_verdict.items()),
        [
            _("Verdict"),
            _("Seconds"),
            _("Windows"),
            _("Share"),
            _("Borderline"),
            _("First given at (s)"),
        ],
        lambda item: [
            shown(item[0]),
            wording.seconds(sum(window.end_s - window.start_s for window in item[1])),
            f"{len(item[1]):,}",
            share(len(item[1]) / len(windows)),
            f"{sum(window.singular for window in item[1]):,}",
            wording.seconds(item[1][0].end_s),
        ],
        "<>",
    )
    return blocks + listing(
        verdict_runs(windows, by_reason=False),
        [_("From (s)"), _("To (s)"), _("Verdict"), _("Why, at its start")],
        lambda run: [
            *map(wording.seconds, (run.start_s, run.end_s)),
            shown(run.label),
            run.reason,
        ],
        ">><",
        _MOST_STRETCHES,
    )


def evidence(
    session: Session, card: ModelCard, diagnosis: Diagnosis, progress: Progress
) -> Iterator[Block]:
    """For each verdict, the start of its longest stretch. The run's own verdict comes first."""
    # A report without a model need not wait for these.
    from gui.diagnose.preview import is_about_vibration
    from gui.plots.boundary_plot import Capture
    from gui.reports.exhibits import boundary_map

    windows = diagnosis.windows
    longest: dict[str, WindowVerdict] = {}
    for run in sorted(verdict_runs(windows, by_reason=False), key=lambda r: r.start_s - r.end_s):
        longest.setdefault(run.verdict, run)
    longest.pop(NO_DATA, None)
    runs = sorted(longest.values(), key=lambda run: (run.verdict != diagnosis.verdict, run.start_s))
    for run in progress.each(runs[:_MOST_EXAMPLES], _("Drawing the evidence")):
        first = next(k for k, window in enumerate(windows) if window.start_s >= run.start_s)
        own = [w for w in windows[first : first + _EXAMPLE_WINDOWS] if w.end_s <= run.end_s] or [
            run
        ]
        yield Heading(
            _("Evidence for “{verdict}”").format(verdict=shown(run.verdict)), is_minor=True
        )
        if is_about_vibration(card) and card.rules is None:
            yield from _envelope(session, card, run)
        else:
            yield from _signal(session, card, own, windows, progress)
    captures = [Capture(diagnosis.session, window) for window in windows if window.position]
    if captures and card.exhibits.boundary_map:
        drawn = [boundary_map(card.exhibits.boundary_map, captures)]
        yield from section(_("This run among the trained states"), drawn, is_minor=True)


def _channel_names(session: Session, wanted: Sequence[str]) -> list[str]:
    here = {name_key(channel.name): channel.name for channel in channels_of(session.metadata)}
    return [here[key] for key in map(name_key, wanted) if key in here]


def _envelope(session: Session, card: ModelCard, run: WindowVerdict) -> Iterator[Block]:
    """Of the whole stretch, as the window shows it."""
    from analysis.engines.bearing.stretch_evidence import examine_stretch
    from gui.inspect.evidence_view import EvidenceView

    start_s, bearing = run.start_s, card.settings.get("bearing", "")
    channel = next(iter(_channel_names(session, [card.channels[0].name])), "")
    try:
        found = examine_stretch(
            session.path, start_s, run.end_s, channel=channel, model_bearing=bearing
        )
    except UserError as error:
        yield Text(str(error))
        return
    view = EvidenceView()
    view.show_evidence(found)
    caption = _("The envelope spectrum from {start} to {end} s. No model was used.")
    start, end = map(wording.seconds, (start_s, start_s + found.duration_s))
    yield figure(view, 260, caption.format(start=start, end=end))


def _signal(
    session: Session,
    card: ModelCard,
    own: list[WindowVerdict],
    windows: list[WindowVerdict],
    progress: Progress,
) -> Iterator[Block]:
    data, rules = session.metadata, card.rules.rules if card.rules else []
    [(number, _count)] = Counter(window.rule for window in own).most_common(1)
    rule = next((rule for rule in rules if rule.number == number), None)
    example = next(window for window in own if window.rule == number)
    wanted = rule.channels if rule else [channel.name for channel in card.channels]
    # What a rule tests may lie before the window that it decides.
    terms = [term for event in rule.events for term in event] if rule else []
    spans_s = [span for term in terms for span in (term.span_s, term.base_span_s) if span]
    before_s = max([example.end_s - example.start_s, *(-span[0] for span in spans_s)])
    start_s = max(own[0].start_s - 2 * before_s, 0.0)
    span_s = start_s, min(own[-1].end_s + before_s, data.duration_s)
    near = [w for w in windows if w.end_s > span_s[0] and w.start_s < span_s[1]]
    verdicts = [
        Label(label=run.label, start_s=run.start_s, end_s=run.end_s)
        for run in verdict_runs(near, by_reason=False)
    ]
    caption = _("At {time} s, rule {number}: {reason}") if rule else _("At {time} s: {reason}")
    yield from strip_charts(
        data,
        traces_of(session, span_s, progress),
        span_s,
        {_("Verdicts"): verdicts},
        caption.format(
            time=wording.seconds(example.end_s),
            number=number,
            reason=example.reason or example.verdict,
        ),
        _channel_names(session, wanted)[:_MOST_EXAMPLE_CHANNELS],
    )
