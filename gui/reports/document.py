"""What a report is made of. All text here is plain; the page and the PDF each set it their way."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar

from resources.messages import _

T = TypeVar("T")
_LONGEST_TEXT = 2000
MOST_ROWS = 200


@dataclass(frozen=True)
class Heading:
    text: str
    is_minor: bool = False


@dataclass(frozen=True)
class Text:
    text: str
    tone: Literal["plain", "muted", "warning"] = "plain"


@dataclass(frozen=True)
class Headline:
    figures: dict[str, str]  # By caption.


@dataclass(frozen=True)
class Table:
    """Without headers it is a list of facts, each a name and its value."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""  # "<" or ">" for each column. Any further columns are as the last.

    def is_figure(self, column: int) -> bool:
        return (self.align[column:] or self.align[-1:]).startswith(">")


@dataclass(frozen=True)
class Figure:
    png: bytes = field(repr=False)
    height_share: float  # Of its width.
    caption: str


Block = Heading | Text | Headline | Table | Figure


@dataclass(frozen=True)
class Document:
    kind: str  # Such as "Run report".
    title: str
    simulated: bool
    blocks: list[Block]
    data_sha256: str | None  # None if the data is no longer at hand.
    made_at: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @property
    def imprint(self) -> str:
        from importlib.metadata import version

        text = _("Made {time} by Rigwatch {version}")
        return text.format(time=moment(self.made_at), version=version("rigwatch"))

    @property
    def caution(self) -> str:
        text = _("SIMULATED DATA. It shows that the software works, not how a machine behaves.")
        return text if self.simulated else ""


def facts(values: Mapping[str, str]) -> list[Block]:
    rows = [(name, value) for name, value in values.items() if value]
    return [Table((), rows)] if rows else []


def listing[T](
    items: Sequence[T],
    headers: Sequence[str],
    row: Callable[[T], Sequence[str]],
    align: str = "",
    most: int = MOST_ROWS,
) -> list[Block]:
    """A table that says so when it leaves rows out."""
    blocks: list[Block] = [Table(headers, list(map(row, items[:most])), align)] if items else []
    if len(items) > most:
        text = _("These are the first {shown:,} of {count:,}.")
        blocks.append(Text(text.format(shown=most, count=len(items)), "muted"))
    return blocks


def section(title: str, blocks: Iterable[Block], is_minor: bool = False) -> list[Block]:
    """Nothing, if there is nothing to put under the heading."""
    content = list(blocks)
    return [Heading(title, is_minor), *content] if content else []


def printable(text: object) -> str:
    """One paragraph, free of control characters, and never longer than a page."""
    line = " ".join(str(text).split())
    if not line.isprintable():
        line = "".join(filter(str.isprintable, line))
    return line if len(line) <= _LONGEST_TEXT else line[:_LONGEST_TEXT] + "…"


def moment(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M %z}".strip() if time else ""


def number(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:z.4g}"


def share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"


def pairs(values: Mapping[str, object]) -> str:
    stated = {key: value for key, value in values.items() if value not in (None, "", [], {})}
    return "; ".join(f"{key} = {_in_words(value)}" for key, value in stated.items())


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
