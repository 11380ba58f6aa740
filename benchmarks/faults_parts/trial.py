"""What every part keeps: its folder, its random numbers, and what it has found."""

import random
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from resources.messages import UserError

T = TypeVar("T")
MOST_LOSS_S = 1.0
_PATIENCE_S = 90


class Fault(Exception):
    """Rigwatch broke a promise."""


@dataclass
class Trial:
    folder: Path
    options: Namespace
    cases: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)

    def random(self, *case: object) -> random.Random:
        """Each case has its own numbers, so it repeats whichever others are run."""
        return random.Random(repr((self.options.seed, *case)))

    @contextmanager
    def case(self, name: str, counts: bool = True) -> Iterator[None]:
        self.cases += [name] * counts
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [f for f in frames if "site-packages" not in f.filename][-1]
            place = f" ({type(error).__name__} at {Path(last.filename).name}:{last.lineno})"
            self.failures.append(f"{name}: {str(error)[:300]}{place * (type(error) is not Fault)}")
            print("FAILED", self.failures[-1], flush=True)

    def summary(self) -> dict[str, Any]:
        return {"cases": len(self.cases), "failures": len(self.failures)} | self.figures


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


def refusal(action: Callable[[], object], *also: type[Exception]) -> str:
    try:
        action()
    except (UserError, *also) as error:
        return str(error)
    raise Fault("it was not refused")


def wait_for[T](condition: Callable[[], T], what: str, patience_s: float = _PATIENCE_S) -> T:
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        require(time.monotonic() < deadline, f"waited in vain for {what}")
        time.sleep(0.01)
    return result
