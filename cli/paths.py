"""Wildcards and ~ in the paths of a command, since Windows' shells leave them to the program."""

import glob
from pathlib import Path
from typing import Any

from typer.core import TyperArgument, TyperCommand

from resources.messages import UserError, _


class PathsCommand(TyperCommand):
    """Expands paths only: names, tags and other text stay as they were typed."""

    def invoke(self, ctx: Any) -> Any:
        for parameter in self.params:
            name, value = parameter.name, ctx.params.get(parameter.name)
            if isinstance(value, Path):
                # An option may name a file to write, which a wildcard must not choose.
                is_read = isinstance(parameter, TyperArgument)
                ctx.params[name] = _only_match(value) if is_read else from_home(value)
            elif isinstance(value, list | tuple) and value and isinstance(value[0], Path):
                ctx.params[name] = [match for path in value for match in _matches(path)]
        return super().invoke(ctx)


def from_home(path: Path) -> Path:
    """Only a lone ~ is the home folder: "~5 km" is a name, and so is Excel's "~$run.xlsx"."""
    return path.expanduser() if path.parts[:1] == ("~",) and not path.exists() else path


def _matches(path: Path) -> list[Path]:
    """Brackets are no wildcard, or a missing run[1].csv would be read from run1.csv."""
    path = from_home(path)
    if path.exists():
        return [path]
    found = glob.glob(str(path).replace("[", "[[]"), recursive=True)  # noqa: PTH207
    return sorted(map(Path, found)) or [path]


def _only_match(path: Path) -> Path:
    first, *others = _matches(path)
    if others:
        raise UserError(
            _("{pattern} matches {count} paths, such as {first}. Name one.").format(
                pattern=path, count=len(others) + 1, first=first
            )
        )
    return first
