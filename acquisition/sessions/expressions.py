"""Arithmetic on channels. The text is parsed into a tree of known operations, and never run."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from acquisition.sessions.tags import tag_value, typed_number
from configs.settings import suggest
from configs.trial_schemes import name_and_unit
from resources.messages import UserError, _

Values = Mapping[str, np.ndarray]
_Term = Callable[[Values], np.ndarray]

_CHANNEL = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_CHANNEL_OR_TAG = re.compile(_CHANNEL.pattern + r"|\{([^{}]*)\}")
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "min": np.minimum,
    "max": np.maximum,
}
_AVERAGES = ("mean", "rms")
_MAX_WINDOW_SAMPLES = 300_000


def channels_in(text: str) -> list[str]:
    found = _CHANNEL_OR_TAG.finditer(text)
    return list(dict.fromkeys(each[1].strip() for each in found if each[1] is not None))


def tags_in(text: str) -> list[TagTerm]:
    found = _CHANNEL_OR_TAG.finditer(text)
    return list(dict.fromkeys(TagTerm.read(each[2]) for each in found if each[2] is not None))


@dataclass(frozen=True)
class TagTerm:
    """`{crop_kg_m2}`, or `{crop_kg_m2 or 1.45}` with a default for runs that lack the tag."""

    name: str
    default: float | None

    @classmethod
    def read(cls, text: str) -> TagTerm:
        name, *default = re.split(r"\sor(?:\s|$)", text.strip(), maxsplit=1)
        if not name:
            raise UserError(_("Put a tag's name between the braces."))
        what = _("The default of {name}").format(name=name.strip())
        return cls(name.strip(), typed_number(default[0], what) if default else None)

    def number(self, tags: Mapping[str, str]) -> float:
        """A mistyped tag never falls back on the default, which would hide the mistake."""
        if text := tag_value(tags, self.name):
            unit = name_and_unit(self.name)[1]
            what = _("The tag {name}").format(name=self.name)
            return typed_number(text.removesuffix(unit), what)
        if self.default is None:
            raise UserError(_("The run has no tag {name}.").format(name=self.name))
        return self.default


class Expression:
    """Call it with consecutive stretches of its channels, all at `rate_hz`."""

    def __init__(self, text: str, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._averages: list[_MovingMean] = []
        self._names = {f"_{index}_": name for index, name in enumerate(channels_in(text))}
        self._tags = {f"_tag{index}_": term for index, term in enumerate(tags_in(text))}
        self._numbers: dict[str, np.ndarray] = {}
        self.use_tags({})
        keys = {name: key for key, name in (*self._names.items(), *self._tags.items())}
        plain = _CHANNEL_OR_TAG.sub(
            lambda m: f" {keys[TagTerm.read(m[2]) if m[1] is None else m[1].strip()]} ", text
        )
        for typed, meant in (("^", "**"), ("×", "*"), ("−", "-"), ("\n", " ")):
            plain = plain.replace(typed, meant)
        try:
            self._term = self._compile(ast.parse(plain.strip(), mode="eval").body)
        except SyntaxError, ValueError, RecursionError, MemoryError, OverflowError:
            raise _not_arithmetic() from None

    def __call__(self, values: Values) -> np.ndarray:
        with np.errstate(all="ignore"):
            result = self._term(values)
        return np.where(np.isfinite(result) & (not self.problem), result, np.nan)

    def use_tags(self, tags: Mapping[str, str]) -> None:
        """If they lack a number that it needs, its values are missing, and `problem` says why."""
        self.problem = ""
        for key, term in self._tags.items():
            try:
                self._numbers[key] = np.array(term.number(tags))
            except UserError as error:
                self._numbers[key], self.problem = np.array(np.nan), str(error)

    @property
    def memory_s(self) -> float:
        return sum(average.length for average in self._averages) / self._rate_hz

    def restart(self) -> None:
        """Forget earlier samples, so that no average reaches across a gap."""
        for average in self._averages:
            average.earlier = np.empty(0)

    def _compile(self, node: ast.expr) -> _Term:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                constant = np.array(float(number))
                return lambda _values: constant
            case ast.Name(id=key) if key in self._names:
                return lambda values: values[self._names[key]]
            case ast.Name(id=key) if key in self._tags:
                return lambda _values: self._numbers[key]
            case ast.Name(id=key) if key.lower() == "pi":
                return self._compile(ast.Constant(math.pi))
            case ast.Name(id=key):
                raise UserError(_("Put a channel's name in brackets: [{name}].").format(name=key))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return self._apply(_OPERATORS[type(operator)], [left, right])
            case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
                return self._apply(_OPERATORS[type(operator)], [operand])
            case ast.Call(ast.Name(id=name), arguments, []):
                return self._call(name.lower(), arguments)
        raise _not_arithmetic()

    def _apply(self, function: np.ufunc, operands: list[ast.expr]) -> _Term:
        terms = [self._compile(operand) for operand in operands]
        return lambda values: function(*(term(values) for term in terms))

    def _call(self, name: str, arguments: list[ast.expr]) -> _Term:
        if name in _AVERAGES:
            return self._average(name, arguments)
        if name not in _FUNCTIONS:
            problem = _('There is no function "{name}".').format(name=name)
            raise UserError(f"{problem} {suggest(name, [*_FUNCTIONS, *_AVERAGES])}")
        if len(arguments) != _FUNCTIONS[name].nin:
            problem = _("The number of values that {name}() takes is {count}.")
            raise UserError(problem.format(name=name, count=_FUNCTIONS[name].nin))
        return self._apply(_FUNCTIONS[name], arguments)

    def _average(self, name: str, arguments: list[ast.expr]) -> _Term:
        longest_s = _MAX_WINDOW_SAMPLES / self._rate_hz
        match arguments:
            case [signal, ast.Constant(value=int() | float() as seconds)] if (
                0 < seconds <= longest_s
                and any(isinstance(n, ast.Name) and n.id in self._names for n in ast.walk(signal))
            ):
                term, mean = self._compile(signal), _MovingMean(round(seconds * self._rate_hz) or 1)
                self._averages.append(mean)
                if name == "mean":
                    return lambda values: mean(term(values))
                return lambda values: np.sqrt(np.maximum(mean(term(values) ** 2), 0))
        problem = _("Write {name}([channel], seconds), with at most {seconds:.3g} seconds.")
        raise UserError(problem.format(name=name, seconds=longest_s))


class _MovingMean:
    """The mean of the samples up to each one. It is missing until half its window is there."""

    def __init__(self, length: int) -> None:
        self.length = length
        self.earlier = np.empty(0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        joined = np.concatenate([self.earlier, values])
        present = np.isfinite(joined)
        ends = np.arange(len(self.earlier), len(joined)) + 1
        starts = np.maximum(ends - self.length, 0)
        sums = np.append(0.0, np.cumsum(np.where(present, joined, 0.0)))
        counts = np.append(0, np.cumsum(present))
        count = counts[ends] - counts[starts]
        self.earlier = joined[max(len(joined) - self.length + 1, 0) :]
        usable = present[ends - 1] & (2 * count >= self.length)
        return np.where(usable, (sums[ends] - sums[starts]) / count, np.nan)


def _not_arithmetic() -> UserError:
    return UserError(
        _(
            "An expression holds only numbers such as 1.5, [channels], {tags}, + - * / ^, "
            "and functions."
        )
    )
