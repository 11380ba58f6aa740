"""The `rigwatch` command."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Context, Exit, Option, Typer

from cli import data_commands, model_commands
from cli.console import warn
from cli.options import with_flag
from resources.messages import _, explain
from resources.progress import Cancelled

app = Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

_COMMANDS: list[tuple[str, Callable[..., None], str]] = [
    ("record", data_commands.record, _("Record a run with no window.")),
    ("simulate", data_commands.simulate, _("Write a labelled demo campaign.")),
    ("import", data_commands.import_, _("Make a session of each file or manifest row.")),
    ("info", data_commands.info, _("Check and describe a session or an importable file.")),
    ("train", model_commands.train, _("Train a model, and score it on held-out sessions.")),
    ("diagnose", model_commands.diagnose, _("Apply a model to sessions or files.")),
    ("evaluate", model_commands.evaluate, _("Score an engine on held-out sessions.")),
]
for _name, _command, _help in _COMMANDS:
    app.command(_name, help=_help)(_command)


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

        raise Exit(launch(rig, library))


def run() -> None:
    # A Windows console or pipe may lack "·" or Chinese. That is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="rigwatch")
    except Cancelled:
        warn(_("Cancelled."))
        sys.exit(130)
    except Exception as error:
        if os.environ.get("RIGWATCH_DEBUG"):
            raise
        warn(with_flag(explain(error), getattr(error, "option", None)))
        sys.exit(1)
