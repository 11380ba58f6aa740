"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
Rate = Annotated[
    float | None, Option("--rate", metavar="HZ", help=_("The rate of a file that states none."))
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help=_("A text file's encoding."))
]
DateOrder = Annotated[
    str | None, Option("--date-order", metavar="dmy|mdy", help=_("How to read 01/02/2024."))
]
Decimal = Annotated[
    str | None, Option("--decimal", metavar=".|,", help=_("A text file's decimal mark."))
]

_FLAGS = {
    "rate_hz": "--rate HZ",
    "encoding": "--encoding NAME",
    "date_order": "--date-order dmy|mdy",
    "decimal": "--decimal .|,",
}


def with_flag(message: str, needs: str | None) -> str:
    """Add to a question about a file the flag that answers it."""
    if needs not in _FLAGS:
        return message
    return message + " " + _("Give it with {flag}").format(flag=_FLAGS[needs])


def import_options(
    rate_hz: float | None, encoding: str | None, date_order: str | None, decimal: str | None
) -> ImportOptions:
    from acquisition.formats.options import ImportOptions
    from configs.settings import validate

    values = dict(zip(_FLAGS, (rate_hz, encoding, date_order, decimal), strict=True))
    return validate(ImportOptions, values, _("Options"))
