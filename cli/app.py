"""The `rigwatch` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option, Typer

from cli import (
    campaign_commands,
    data_commands,
    export_commands,
    model_commands,
    queue_commands,
    report_commands,
    rule_commands,
)
from cli.console import set_output_encoding, warn
from cli.options import with_flag
from cli.paths import PathsCommand, from_home
from resources.log import logging_as
from resources.messages import _, explain
from resources.progress import Cancelled

app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

for _module in (
    data_commands,
    export_commands,
    model_commands,
    rule_commands,
    queue_commands,
    campaign_commands,
    report_commands,
):
    for _name, _command, _help in _module.COMMANDS:
        app.command(_name, cls=PathsCommand, help=_help)(_command)


@app.callback(
    invoke_without_command=True,
    help=_("Stream, record, label and diagnose. With no command, open the window."),
)
def window(
    context: Context,
    rig: Annotated[
        str | None, Option(metavar="NAME_OR_FILE", help=_("The rig to open, or a file to replay."))
    ] = None,
    library: Annotated[Path | None, Option(help=_("The folder of sessions to open."))] = None,
    version: Annotated[bool, Option("--version", help=_("Print the version."))] = False,
) -> None:
    if version:
        from importlib import metadata

        print("Rigwatch", metadata.version("rigwatch"))
        raise Exit
    if context.invoked_subcommand is None:
        from gui.launch import launch

        raise Exit(launch(rig, library and from_home(library)))


@logging_as("main")
def run() -> None:
    set_output_encoding()
    try:
        app(prog_name="rigwatch", windows_expand_args=False)
    except Cancelled:
        warn(_("Cancelled."))
        sys.exit(130)
    except Exception as error:
        if os.environ.get("RIGWATCH_DEBUG"):
            raise
        warn(with_flag(explain(error), getattr(error, "option", None)))
        sys.exit(1)
