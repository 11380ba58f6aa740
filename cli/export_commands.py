"""Commands that write sessions in other formats."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from cli import options
from cli.console import Commands, print_json, progress_bar, warn
from resources.messages import UserError, _


def export(
    paths: Annotated[
        list[Path], Argument(metavar="SESSION...", help=_("Sessions, or a library of them."))
    ],
    out: Annotated[
        Path,
        Option(metavar="FILE", help=_("Its suffix gives the format. With --format, a folder.")),
    ],
    kind: Annotated[
        str | None,
        Option(
            "--format",
            metavar="csv|xlsx|tdms|mat|parquet",
            help=_("Write one such file for each session."),
        ),
    ] = None,
    rate: Annotated[
        float | None, Option(metavar="HZ", help=_("Put all channels on one time base."))
    ] = None,
    start: Annotated[float | None, Option(metavar="S", help=_("From this time."))] = None,
    end: Annotated[float | None, Option(metavar="S", help=_("Up to this time."))] = None,
    channel: Annotated[
        list[str] | None, Option(metavar="NAME", help=_("A channel to keep; repeatable."))
    ] = None,
    decimal: Annotated[
        str, Option(metavar=".|,", help=_("For CSV. With a comma, semicolons part the cells."))
    ] = ".",
    json: options.Json = False,
) -> None:
    from acquisition.formats.export import WRITERS, ExportOptions
    from acquisition.formats.export.exporting import export_session, export_sessions
    from acquisition.sessions.library import session_paths
    from acquisition.sessions.session import is_session
    from configs.settings import validate

    values = {"rate_hz": rate, "start_s": start, "end_s": end, "channels": channel or []}
    chosen = validate(ExportOptions, values | {"decimal": decimal}, _("Options"))
    sessions = []
    for path in paths:
        found = session_paths(path) if path.is_dir() and not is_session(path) else [path]
        if not found:
            raise UserError(_("{path} holds no sessions.").format(path=path))
        sessions += found
    names_a_file = out.suffix.lower() in WRITERS and not out.is_dir()
    suffix = "." + kind.lower().lstrip(".") if kind else out.suffix.lower()
    with progress_bar() as progress:
        if kind and not names_a_file:
            result = export_sessions(sessions, out.absolute(), suffix, chosen, progress)
        elif len(sessions) > 1:
            raise UserError(_("For several sessions, name a folder with --out, and give --format."))
        elif suffix != out.suffix.lower():
            raise UserError(_("--format and the suffix of --out disagree. Leave one out."))
        else:
            result = export_session(sessions[0], out.absolute(), chosen, progress)
    for line in [*result.notes, *(failure.message for failure in result.failures)]:
        warn(line)
    if json and result.files:
        print_json({"files": result.files})
    else:
        for file in result.files:
            print(_("Wrote {file}").format(file=file))
    if result.failures:
        raise Exit(1)


COMMANDS: Commands = [
    ("export", export, _("Write sessions as CSV, Excel, TDMS, MATLAB or Parquet files."))
]
