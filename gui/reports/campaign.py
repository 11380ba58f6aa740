"""The report on many runs. What needs attention comes first, and the list of them all last."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from acquisition.campaigns.plan import load_plan, plan_files
from acquisition.sessions.checksum import joint_sha256
from acquisition.sessions.library import Entry, read_entry
from acquisition.sessions.session import is_session
from analysis.cases import expand
from analysis.classes import for_listing
from gui import wording
from gui.reports.campaign_runs import Run, judge_runs, read_runs
from gui.reports.coverage import campaign_entries, conditions, covered, plan_progress
from gui.reports.document import (
    Block,
    Document,
    Headline,
    Text,
    facts,
    listing,
    moment,
    section,
    share,
)
from gui.reports.identity import NamedModel
from gui.reports.live import live_summary
from gui.reports.run import SEVERITIES
from gui.reports.trends import channel_trends, verdict_trend
from resources.messages import UserError, _
from resources.progress import Progress
from resources.vocabulary import shown

_MOST_LISTED_RUNS = 5000
_MOST_NOTED_RUNS = 40


def campaign_report(paths: list[Path], model: NamedModel | None, progress: Progress) -> Document:
    plan = load_plan(paths[0]) if paths and paths[0].is_file() else None
    found = expand([paths[0].parent] if plan else paths)
    entries = [read_entry(path) for path in progress.part(0, 0.05).each(found, _("Listing"))]
    libraries = [] if plan else [path for path in paths if not is_session(path)]
    plans: list[Block] = plan_progress(plan, entries) if plan else []
    for file in (file for library in libraries for file in plan_files(library)):
        try:
            plans += plan_progress(load_plan(file), entries)
        except UserError as error:
            plans.append(Text(str(error), "warning"))
    entries = campaign_entries(plan, entries) if plan else entries
    aside = [entry for entry in entries if _is_set_aside(entry)]
    entries = [entry for entry in entries if not _is_set_aside(entry)]
    runs, left_out = read_runs(entries, progress.part(0.05, 0.35 if model else 0.85))
    if not runs:
        problem = _("There is no finished run to report on.")
        if aside:
            problem += " " + _("Runs that were set aside do not count.")
        raise UserError(" ".join([problem, *(": ".join(pair) for pair in left_out[:1])]))
    if model is not None:
        judge_runs(model.path, runs, progress.part(0.35, 0.85))
    progress(0.85, _("Drawing"))

    read = {run.path for run in runs}
    entries = [entry for entry in entries if entry.path in read]
    checksum = joint_sha256(run.sha256 for run in runs)
    target = model.card.target if model else None
    simulated = sum(run.metadata.simulated for run in runs)
    preferred = [channel.name for channel in model.card.channels] if model else []
    unread = listing(left_out, [_("Session"), _("Problem")], list, most=_MOST_NOTED_RUNS)
    tags = conditions(entries, target)[: 1 if model else 2]
    blocks = [
        Headline(_headline(runs, len(left_out))),
        *section(_("Campaign"), _about(runs, checksum, simulated)),
        *section(_("Left out"), unread),
        *section(_("Set aside"), _set_aside(aside)),
        *section(_("Verdicts"), _verdicts(runs, model) if model else ()),
        *section(_("Verdicts given during the runs"), live_summary([run.live for run in runs])),
        *section(_("Gaps, alarms and other remarks"), _troubles(runs)),
        *section(_("Coverage"), [*covered(entries, target), *plans]),
        *section(_("Trends"), channel_trends(runs, preferred)),
        *section(_("Runs"), _every_run(runs, tags, 0 < simulated < len(runs))),
    ]
    title = paths[0].resolve().name if len(paths) == 1 else wording.sessions(len(runs))
    title = plan.name if plan else title
    return Document(_("Campaign report"), title, simulated > 0, blocks, checksum)


def _is_set_aside(entry: Entry) -> bool:
    return entry.metadata is not None and entry.metadata.is_set_aside


def _set_aside(entries: list[Entry]) -> list[Block]:
    table = listing(
        [entry.metadata for entry in entries if entry.metadata],
        [_("Session"), _("Started"), _("Length")],
        lambda data: [
            data.name,
            moment(data.started_at) if data.started_at else "",
            wording.duration(data.duration_s),
        ],
        "<<>",
        _MOST_NOTED_RUNS,
    )
    note = _("The operator set these runs aside, to be repeated. They are counted nowhere here.")
    return table and [Text(note, "muted"), *table]


def _headline(runs: list[Run], left_out: int) -> dict[str, str]:
    counts = {
        _("With gaps"): sum(bool(run.metadata.gaps) for run in runs),
        _("With alarms"): sum(bool(run.metadata.alarms) for run in runs),
        _("Damaged or left out"): sum(run.is_damaged for run in runs) + left_out,
    }
    return {
        _("Runs"): f"{len(runs):,}",
        _("Length in all"): wording.duration(sum(run.metadata.duration_s for run in runs)),
    } | {name: f"{count:,}" for name, count in counts.items()}


def _about(runs: list[Run], checksum: str, simulated: int) -> list[Block]:
    times = [run.metadata.started_at for run in runs if run.metadata.started_at]
    rigs = dict.fromkeys(run.metadata.rig.get("name", "") for run in runs if run.metadata.rig)
    by_name = _("By their start and, where that is not known, by their name")
    some = _("{part:,} of {count:,} runs").format(part=simulated, count=len(runs))
    return facts(
        {
            _("First run"): moment(times[0]) if times else "",
            _("Last run"): moment(times[-1]) if times else "",
            _("Runs are numbered"): _("By their start") if len(times) == len(runs) else by_name,
            _("Rigs"): ", ".join(rigs),
            _("Simulated"): some if simulated else "",
            _("Data checksum (SHA-256)"): checksum,
        }
    )


def _verdicts(runs: list[Run], model: NamedModel) -> Iterator[Block]:
    given = Counter(run.verdict for run in runs)
    windows = sum((run.windows for run in runs), Counter[str]())
    yield from model.cautions([run.path for run in runs])
    yield from facts(model.facts())
    yield from listing(
        list(dict.fromkeys([*model.card.classes, *for_listing([*given, *windows])])),
        [_("Verdict"), _("Runs"), _("Share of runs"), _("Windows")],
        lambda name: [
            shown(name),
            f"{given[name]:,}",
            share(given[name] / len(runs)),
            f"{windows[name]:,}",
        ],
        "<>",
    )
    yield from section(_("From the first runs to the last"), verdict_trend(runs), is_minor=True)
    examples = listing(
        list({run.verdict: run for run in reversed(runs)}.values())[::-1],
        [_("Verdict"), _("No."), _("Run"), _("Why")],
        lambda run: [shown(run.verdict), str(run.number), run.metadata.name, run.reason],
        "<><",
    )
    yield from section(_("A run with each verdict, and its evidence"), examples, is_minor=True)


def _remarks(run: Run) -> list[str]:
    data = run.metadata
    gaps = _("{gaps}, at most {time} long")
    longest_s = max((gap.end_s - gap.start_s for gap in data.gaps), default=0.0)
    remarks = {
        _("damaged, or not closed properly"): run.is_damaged,
        gaps.format(gaps=wording.gaps(len(data.gaps)), time=wording.duration(longest_s)): data.gaps,
        _("clipped samples"): any(data.clipped.values()),
        _("calibration corrected"): data.corrections,
    }
    alarms = Counter(f"{SEVERITIES[alarm.severity]}: {alarm.text}" for alarm in data.alarms)
    return [text for text, holds in remarks.items() if holds] + [
        text if count == 1 else f"{text} (×{count:,})" for text, count in alarms.most_common(3)
    ]


def _troubles(runs: list[Run]) -> list[Block]:
    def gravity(run: Run) -> tuple[float, ...]:
        data = run.metadata
        is_critical = any(alarm.severity == "critical" for alarm in data.alarms)
        missing_s = sum(gap.end_s - gap.start_s for gap in data.gaps)
        return run.is_damaged, is_critical, len(data.alarms), missing_s

    return listing(
        sorted(filter(_remarks, runs), key=gravity, reverse=True),
        [_("No."), _("Run"), _("Remarks, the gravest runs first")],
        lambda run: [str(run.number), run.metadata.name, "; ".join(_remarks(run))],
        "><",
        _MOST_NOTED_RUNS,
    ) or [Text(_("No run has a gap, an alarm or damage."))]


def _every_run(runs: list[Run], tags: list[str], marks_simulated: bool) -> list[Block]:
    verdict = [_("Verdict")] * bool(runs[0].verdict)

    def row(run: Run) -> list[str]:
        data = run.metadata
        is_marked = marks_simulated and data.simulated
        return [
            str(run.number),
            _("{name} (SIMULATED)").format(name=data.name) if is_marked else data.name,
            *(data.tags.get(tag, "") for tag in tags),
            *(shown(run.verdict) for _header in verdict),
            wording.duration(data.duration_s),
            str(len(data.gaps) or "–"),
            str(len(data.alarms) or "–"),
            run.sha256[:8],
        ]

    headers = [_("No."), _("Run"), *tags, *verdict, _("Length"), _("Gaps"), _("Alarms")]
    align = "><" + "<" * (len(tags) + len(verdict)) + ">"
    return listing(runs, [*headers, _("Checksum")], row, align, _MOST_LISTED_RUNS)
