"""Options that several commands share."""

from annotationlib import Format
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from configs.pairs import pairs as pairs
from resources.messages import _

if TYPE_CHECKING:
    from acquisition.formats.options import ImportOptions

Json = Annotated[bool, Option("--json", help=_("Print the result as JSON, and nothing else."))]
Library = Annotated[
    Path, Option("--out", metavar="LIBRARY", help=_("The folder of sessions; made if missing."))
]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="K=V", help=_("A tag for the session; repeatable."))
]
_EACH = _("CHANNEL is a name in the file, or a number from 1. Repeatable.")
# For each field of `ImportOptions`: its flag, what follows the flag, its type and its help.
_READING: dict[str, tuple[str, str, Any, str]] = {
    "rate_hz": ("--rate", "HZ", float, _("The rate of a file that states none.")),
    "time_column": (
        "--time-column",
        "NAME|NUMBER|none",
        str,
        _("The column or variable that holds the times."),
    ),
    "time_unit": ("--time-unit", "ns|us|ms|s|min|h|d", str, _("What the times count.")),
    "channels": ("--channel", "NAME", list[str], _("Read only this channel; repeatable.")),
    "names": ("--rename", "CHANNEL=NAME", list[str], _("Rename a channel.") + " " + _EACH),
    "units": (
        "--unit",
        "CHANNEL=UNIT",
        list[str],
        _("Declare a channel's unit. Nothing is converted.") + " " + _EACH,
    ),
    "started_at": (
        "--started",
        "DATE",
        str,
        _("When the first sample was taken, such as 2025-05-06T08:00."),
    ),
    "encoding": ("--encoding", "NAME", str, _("The encoding of a file's text.")),
    "date_order": ("--date-order", "dmy|mdy|ymd", str, _("How to read 01/02/2024.")),
    "decimal": ("--decimal", ".|,", str, _("A text file's decimal mark.")),
}


def with_flag(message: str, needs: str | None) -> str:
    """Add to a question about a file the flag that answers it."""
    if needs not in _READING:
        return message
    return message + " " + _("Give it with {flag}").format(flag=" ".join(_READING[needs][:2]))


def reads_files(*fields: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Flags for these fields of `ImportOptions`, or for all, fill a command's `reading`."""
    flags = [_parameter(field) for field in fields or _READING]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        def run(**given: Any) -> None:
            command(reading=_reading({flag.name: given.pop(flag.name) for flag in flags}), **given)

        own = signature(command, annotation_format=Format.FORWARDREF).parameters
        every = [p for name in own for p in (flags if name == "reading" else [own[name]])]
        keywords = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in every]
        run.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return run

    return decorate


def _parameter(field: str) -> Parameter:
    flag, follows, kind, text = _READING[field]
    option = Annotated[kind | None, Option(flag, metavar=follows, help=text)]  # type: ignore[valid-type]
    return Parameter(field, Parameter.KEYWORD_ONLY, default=None, annotation=option)


def _reading(typed: dict[str, Any]) -> ImportOptions:
    from acquisition.formats.options import ImportOptions
    from configs.settings import validate

    values = {field: value for field, value in typed.items() if value is not None}
    for field in values.keys() & {"names", "units"}:
        values[field] = pairs(values[field], _READING[field][0])
    return validate(ImportOptions, values, _("Options"))
