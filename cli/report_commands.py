"""The command that makes reports."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cli import options
from cli.console import Commands, print_json, progress_bar, warn
from resources.messages import _


def report(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help=_("A session, a model, a library or a run list.")),
    ],
    out: Annotated[Path, Option(metavar="FILE", help=_("Ends in .pdf or .html."))],
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help=_("Add this model's verdicts, with evidence.")),
    ] = None,
    json: options.Json = False,
) -> None:
    from gui.reports.writing import write_report

    with progress_bar() as progress:
        written = write_report([p.absolute() for p in paths], out.absolute(), model, progress)
    for note in written.notes:
        warn(note)
    if json:
        print_json(asdict(written))
    else:
        print(_("Wrote {file}").format(file=written.report))


COMMANDS: Commands = [("report", report, _("Report on a run, a model or a campaign: PDF or HTML."))]
