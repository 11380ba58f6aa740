"""Commands that make and describe sessions. Each imports what it needs only when it runs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from cli import options
from cli.console import Commands, print_json, print_table, progress_bar, warn
from resources.messages import UserError, _, explain, ngettext

if TYPE_CHECKING:
    from acquisition.formats.options import ImportOptions

_LISTED_GAPS = 20


@options.reads_files()
def record(
    rig: Annotated[
        str,
        Option(
            metavar="NAME_OR_FILE",
            help=_("A shipped rig, a rig file, or a session or data file to replay."),
        ),
    ],
    out: options.Library,
    seconds: Annotated[
        float | None, Option(help=_("How long; by default as the rig says, or until Ctrl+C."))
    ] = None,
    tag: options.Tags = None,
    level: Annotated[str | None, Option(help=_("The fault level that labels the run."))] = None,
    name: Annotated[str, Option(help=_("The session's name."), show_default=False)] = "",
    speed: Annotated[float, Option(help=_("How many times faster to replay a file."))] = 1.0,
    model: Annotated[
        list[Path] | None,
        Option("--model", metavar="MODEL", help=_("Diagnose while recording. May be repeated.")),
    ] = None,
    alarm_on: Annotated[
        list[str] | None,
        Option(metavar="VERDICT", help=_("A verdict of --model that raises an alarm.")),
    ] = None,
    *,
    reading: ImportOptions,
    json: options.Json = False,
) -> None:
    from acquisition.recording import headless
    from acquisition.recording.messages import StartRun
    from acquisition.sources.replay import find_rig
    from analysis.live import DIAGNOSER
    from analysis.live.doubts import queue_doubtful
    from cli.live_verdicts import Commentary, as_json
    from configs.trial import AttachedModel

    if alarm_on and not model:
        raise UserError(_("--alarm-on needs --model."))
    if seconds is not None and not seconds > 0:
        raise UserError(_("--seconds must be more than zero."))
    order = StartRun(out.absolute(), name, options.pairs(tag, "--tag"), seconds)
    chosen = find_rig(rig, reading, speed)
    chosen = chosen.watched_by(
        [AttachedModel(file=str(file.absolute()), alarm_on=alarm_on or []) for file in model or []]
    )
    with progress_bar() as progress:
        tell = Commentary().tell
        sessions = headless.record_all(chosen, order, level, progress, warn, DIAGNOSER, tell)
    for session in sessions:
        for problem in queue_doubtful(session, chosen.models):
            warn(problem)
    if json:
        verdicts = {"verdicts": as_json(sessions[-1])} if chosen.models else {}
        print_json({"session": sessions[-1], "sessions": sessions, **verdicts})
    else:
        for session in sessions:
            print(_("Recorded {session}").format(session=session))


def simulate(
    name: Annotated[str, Argument(help="combine-sim, bearing-sim, rail-sim, stress-sim")],
    out: options.Library,
    seed: Annotated[int, Option(min=0, help=_("The same seed gives the same campaign."))] = 0,
    json: options.Json = False,
) -> None:
    from acquisition.sources.simulators import campaigns

    with progress_bar() as progress:
        sessions = campaigns.simulate(name, out.absolute(), seed, progress)
    if json:
        print_json({"sessions": sessions})
    else:
        text = ngettext(
            "Wrote {count} simulated session to {library}",
            "Wrote {count} simulated sessions to {library}",
            len(sessions),
        )
        print(text.format(count=len(sessions), library=out))


@options.reads_files()
def import_(
    out: options.Library,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="PATH...", help=_("Files, or folders to search."), show_default=False),
    ] = None,
    manifest: Annotated[
        Path | None, Option(metavar="CSV", help=_("A table with a row for each session."))
    ] = None,
    tag: options.Tags = None,
    pattern: Annotated[
        str,
        Option(
            metavar="TEXT",
            help=_("Take tags from the names of folders and files, as in {example}").format(
                example="{fault}/{load}hp_{trial}"
            ),
            show_default=False,
        ),
    ] = "",
    *,
    reading: ImportOptions,
    json: options.Json = False,
) -> None:
    from acquisition.formats.importing import import_paths

    if bool(files) == bool(manifest):
        raise UserError(_("Name either the files to import, or --manifest."))
    tags, library = options.pairs(tag, "--tag"), out.absolute()
    with progress_bar() as progress:
        result = import_paths(files or [], library, reading, tags, pattern, progress, manifest)
    for note in result.notes:
        warn(note)
    for failure in result.failures:
        warn(options.with_flag(failure.message, failure.needs))
    if result.sessions and json:
        print_json({"sessions": result.sessions})
    elif count := len(result.sessions):
        text = ngettext(
            "Imported {count} session into {library}",
            "Imported {count} sessions into {library}",
            count,
        )
        print(text.format(count=count, library=out))
    if result.failures:
        raise Exit(1)


@options.reads_files()
def info(
    path: Annotated[Path, Argument(help=_("A session, or an importable file."))],
    *,
    reading: ImportOptions,
    json: options.Json = False,
) -> None:
    from acquisition.formats import open_recording
    from acquisition.sessions.corrections import describe_correction
    from acquisition.sessions.recalculation import tag_problems
    from acquisition.sessions.recording import Recording
    from acquisition.sessions.session import Session, is_session
    from acquisition.sessions.survey import survey
    from cli.live_verdicts import as_json, print_stored

    with progress_bar() as progress:
        if is_session(path):
            recording: Recording = Session(path, to_view=True)
        else:
            recording = open_recording(path, reading, progress.part(0, 0.5))
        found = survey(recording, progress.part(0.5, 1))
    metadata = recording.metadata
    if json:
        shown = {
            "name",
            "origin",
            "simulated",
            "started_at",
            "duration_s",
            "tags",
            "labels",
            "markers",
            "alarms",
            "clipped",
            "corrections",
            "notes",
        }
        print_json(
            metadata.model_dump(mode="json", include=shown)
            | {
                "recovered": recording.recovered,
                "channels": [asdict(channel) for channel in found.channels],
                "gaps": [gap.model_dump() for gap in found.gaps],
                "verdicts": as_json(path),
            }
        )
        return
    print(f"{metadata.name}: {metadata.duration_s:g} s")
    if metadata.simulated:
        print(_("Simulated data."))
    if recording.recovered:
        print(_("Recovered: it was cut short or damaged. Only checked samples are counted."))
    for correction in metadata.corrections:
        print(_("Calibration corrected. {how}").format(how=describe_correction(correction)))
    notes = [*metadata.notes, *tag_problems(metadata)]
    for line in [*notes, *(f"{key} = {value}" for key, value in metadata.tags.items())]:
        print(line)
    print_table(
        [_("Channel"), _("Unit"), _("Rate (Hz)"), _("Samples"), _("Min"), _("Max"), _("Mean")],
        [list(asdict(channel).values()) for channel in found.channels],
        left=2,
    )
    times = [_("From (s)"), _("To (s)")]
    if metadata.labels:
        print_table([_("Label"), *times], [(x.label, x.start_s, x.end_s) for x in metadata.labels])
    if events := sorted(
        [(marker.time_s, marker.text) for marker in metadata.markers]
        + [(alarm.start_s, f"{alarm.severity}: {alarm.text}") for alarm in metadata.alarms]
    ):
        print_table([_("Marker or alarm"), _("At (s)")], [event[::-1] for event in events])
    print_stored(path)
    if found.gaps:
        listed = found.gaps[:_LISTED_GAPS]
        print_table([_("Gap in"), *times], [(x.channel, x.start_s, x.end_s) for x in listed])
        if more := len(found.gaps) - len(listed):
            print(_("And {count} more; --json lists them.").format(count=more))


def repair(
    paths: Annotated[
        list[Path], Argument(metavar="SESSION...", help=_("Sessions, or a library of them."))
    ],
    accept_loss: Annotated[
        bool, Option("--accept-loss", help=_("With no good copy, keep what can still be read."))
    ] = False,
    json: options.Json = False,
) -> None:
    from acquisition.sessions.library import session_paths
    from acquisition.sessions.repair import WouldLose, repair_session
    from acquisition.sessions.session import is_session

    sessions = [
        one for path in paths for one in ([path] if is_session(path) else session_paths(path))
    ]
    done = []
    for session in sessions:
        try:
            done.append(repair_session(session.absolute(), accept_loss))
        except WouldLose as error:
            warn(f"{session.name}: {error} " + _("To go on, add --accept-loss."))
        except (UserError, OSError) as error:
            warn(f"{session.name}: {explain(error)}")
    if json:
        print_json({"sessions": [asdict(one) for one in done]})
    elif repaired := [one for one in done if one.outcome != "undamaged"]:
        for one in repaired:
            kept = one.damaged_file
            text = _("Repaired. The damaged file is kept as {file}.") if kept else _("Repaired.")
            print(f"{one.session.name}: {text.format(file=kept)}")
    elif len(done) == len(sessions):
        print(_("No description is damaged."))
    if len(done) < len(sessions):
        raise Exit(1)


COMMANDS: Commands = [
    ("record", record, _("Record a run with no window.")),
    ("simulate", simulate, _("Write a labelled demo campaign.")),
    ("import", import_, _("Make a session of each file or manifest row.")),
    ("info", info, _("Check and describe a session or an importable file.")),
    ("repair", repair, _("Restore the damaged description of a session.")),
]
