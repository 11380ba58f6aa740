"""Commands that copy a campaign, and verify the copy."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from cli import options
from cli.console import Commands, print_json, progress_bar, warn
from resources.messages import _

if TYPE_CHECKING:
    from acquisition.campaigns.checksums import Verified
    from acquisition.campaigns.copying import Copied


def copy(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help=_("A library, or sessions of it."))
    ],
    out: Annotated[Path, Option(metavar="FOLDER", help=_("Where the copy goes; made if missing."))],
    json: options.Json = False,
) -> None:
    from acquisition.campaigns.copying import copy_campaign

    with progress_bar() as progress:
        result = copy_campaign(paths, out, progress)
    _report(result, json)


def verify(
    folder: Annotated[Path, Argument(metavar="FOLDER", help=_("A copy of a campaign."))],
    json: options.Json = False,
) -> None:
    from acquisition.campaigns.checksums import verify_copy

    with progress_bar() as progress:
        result = verify_copy(folder.absolute(), progress)
    _report(result, json)


def _report(result: Copied | Verified, json: bool) -> None:
    from acquisition.campaigns.wording import summary

    for problem in result.problems:
        warn(problem)
    if json:
        print_json({"ok": not result.problems} | asdict(result))
    else:
        print(summary(result))
    if result.problems:
        raise Exit(1)


COMMANDS: Commands = [
    ("copy", copy, _("Copy sessions and their run lists elsewhere, and read the copy back.")),
    ("verify", verify, _("Check a copy against the checksums of its originals.")),
]
