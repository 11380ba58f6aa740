"""Printing: results on standard output, progress and problems on standard error."""

import codecs
import io
import json
import os
import signal
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from resources.ending import ending_in_order
from resources.progress import Progress, noting_compiles

Commands = list[tuple[str, Callable[..., None], str]]  # Each with its name and its help.
_PLAIN_SIGNS = str.maketrans("μ·×−–", "u.x--") | str.maketrans({"°": "deg", "Ω": "ohm"})


def set_output_encoding() -> None:
    """Write pipes and files as UTF-8, unless the user has chosen. Windows would use its code
    page, and none of those holds both m/s² and a Chinese folder's name."""
    codecs.register_error("look-alike", _look_alike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="look-alike")


def _look_alike(error: UnicodeError) -> tuple[str, int]:
    """Plain signs for those of units that an encoding lacks, and an escape for anything else."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    plain = unicodedata.normalize("NFKC", sign).translate(_PLAIN_SIGNS)
    shown = plain if plain.isascii() else sign.encode("ascii", "backslashreplace").decode()
    return shown, error.start + 1


def print_json(result: Any) -> None:
    print(json.dumps(result, default=str, allow_nan=False))


def warn(text: str) -> None:
    print(text, file=sys.stderr)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print a table whose first `left` columns are text, and whose others are figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(value) for value in row))
    # Names come from users' files, so nothing in them may be taken for markup.
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show progress on a terminal, and turn the first Ctrl+C into an orderly cancel."""
    cancelled = threading.Event()

    def interrupt(*_details: object) -> None:
        cancelled.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        stack.enter_context(ending_in_order(cancelled.set))
        if not sys.stderr.isatty():
            yield Progress(is_cancelled=cancelled.is_set)
            return
        from rich import progress as bars
        from rich.console import Console

        with bars.Progress(
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            transient=True,
        ) as bar:
            task = bar.add_task("", total=1.0)
            progress = Progress(
                lambda share, activity: bar.update(task, completed=share, description=activity),
                cancelled.is_set,
            )
            with noting_compiles(progress) as noting:
                yield noting


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
