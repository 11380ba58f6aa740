"""A campaign's plan: a scheme, what it is tried on, and the runs that follow from the two."""

import itertools
import json
import math
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import sanitize_filename
from pydantic import Field

from acquisition.sessions.atomic import keep_aside, replace_file
from acquisition.sessions.library import make_library
from acquisition.sessions.tags import typed_number
from configs.settings import Settings, suggest, validate
from configs.trial_schemes import Scheme, Step, Word, comparable, name_and_unit
from resources.messages import UserError, _

FORMAT_VERSION = 1
SUFFIX = ".campaign.json"
MOST_RUNS = 5000


class Plan(Settings):
    format_version: int = FORMAT_VERSION
    name: Word  # The value of a session's `campaign` tag.
    scheme: Scheme  # A copy, so that later edits of the scheme leave this campaign as it was.
    subjects: list[dict[str, str]] = Field(default_factory=list)  # Answers to the scheme's `asks`.
    repeats: int = Field(1, ge=1, le=1000)

    @property
    def repeat_tag(self) -> str:
        return "capture" if self.scheme.level_tag else "trial"

    @property
    def telling_tags(self) -> list[str]:
        """Those that tell one run from another. A corrected crop mass leaves it the same run."""
        scheme = self.scheme
        keys = ["campaign", "scheme", *scheme.asks[:1], scheme.level_tag, *scheme.grid]
        return [*dict.fromkeys(filter(None, keys)), self.repeat_tag]


@dataclass(frozen=True)
class PlannedRun:
    number: int
    title: str
    name: str
    tags: dict[str, str]
    steps: list[Step]
    setting: dict[str, str]  # Its tags that the operator must bring about, or has entered.

    def narrow(self, scheme: Scheme) -> Scheme:
        """The scheme with this run's conditions alone, for a simulator to act out."""
        grid = {key: [value] for key, value in self.setting.items()}
        return scheme.model_copy(update={"steps": self.steps, "grid": grid, "asks": []})


def make_plan(name: str, scheme: Scheme, subjects: list[dict[str, str]], repeats: int) -> Plan:
    """Check what the operator has typed. Empty rows are left out."""
    rows = [_checked(scheme, row) for row in subjects if any(v.strip() for v in row.values())]
    if scheme.asks:
        key, seen = scheme.asks[0], set()
        if not rows:
            raise UserError(_("Enter at least one {name}.").format(name=name_and_unit(key)[0]))
        for row in rows:
            if comparable(row[key]) in seen:
                problem = _('"{value}" is entered twice. For more runs, raise the repeats.')
                raise UserError(problem.format(value=row[key]))
            seen.add(comparable(row[key]))
    values = {"name": name, "scheme": scheme, "subjects": rows, "repeats": repeats}
    plan = validate(Plan, values, _("Run list"))
    _limit(plan)
    return plan


def planned_runs(plan: Plan) -> list[PlannedRun]:
    """In the order that needs the fewest changes to the rig."""
    scheme, runs = plan.scheme, list[PlannedRun]()
    for subject in plan.subjects or [{}]:
        for steps, point in itertools.product(
            _step_groups(scheme, subject), itertools.product(*scheme.grid.values())
        ):
            level = {scheme.level_tag: steps[0].level} if scheme.level_tag else {}
            setting = subject | level | dict(zip(scheme.grid, point, strict=True))
            words = [in_words(k, setting[k], scheme) for k in plan.telling_tags if k in setting]
            for repeat in range(1, plan.repeats + 1):
                counted = _("capture {number:02}") if scheme.level_tag else _("trial {number:02}")
                needed = plan.repeats > 1 or not words
                title = ", ".join(words + [counted.format(number=repeat)] * needed)
                tags = {"campaign": plan.name, "scheme": scheme.tag} | setting
                tags[plan.repeat_tag] = str(repeat)
                name = f"{plan.name}, {title}"
                runs.append(PlannedRun(len(runs) + 1, title, name, tags, steps, setting))
    return runs


def in_words(key: str, value: str, scheme: Scheme) -> str:
    name, unit = name_and_unit(key)
    if key == scheme.level_tag:
        return value
    return f"{value} {unit}" if unit else f"{name.removesuffix(' id')} {value}"


def plan_file(library: Path, name: str) -> Path:
    stem = sanitize_filename(name.strip().casefold(), "-", max_len=100).strip(". ")
    return library / f"{stem or 'campaign'}{SUFFIX}"


def plan_files(library: Path) -> list[Path]:
    return sorted(library.glob(f"*{SUFFIX}"))


def save_plan(library: Path, plan: Plan) -> None:
    make_library(library)
    if (file := plan_file(library, plan.name)).exists():
        try:
            load_plan(file)
        except UserError:
            keep_aside(file)
    replace_file(file, plan.model_dump_json(indent=1).encode())


def load_plan(path: Path) -> Plan:
    try:
        values = json.loads(path.read_bytes())
        version = int(values["format_version"])
    except ValueError, KeyError, TypeError, OverflowError, RecursionError:
        raise UserError(_("{file} is damaged.").format(file=path)) from None
    if version > FORMAT_VERSION:
        raise UserError(
            _("{file} was made for a newer Rigwatch. Update Rigwatch.").format(file=path.name)
        )
    plan = validate(Plan, values, path.name)
    _limit(plan)
    return plan


def _limit(plan: Plan) -> None:
    groups = sum(len(_step_groups(plan.scheme, subject)) for subject in plan.subjects or [{}])
    count = groups * plan.repeats * math.prod(map(len, plan.scheme.grid.values()))
    if count > MOST_RUNS:
        problem = _("That makes {count:,} runs. A list holds {most:,} at most; split it.")
        raise UserError(problem.format(count=count, most=MOST_RUNS))


def _checked(scheme: Scheme, typed: dict[str, str]) -> dict[str, str]:
    row = {key: value for key in scheme.asks if (value := typed.get(key, "").strip())}
    for key in scheme.asks:
        (name, unit), value = name_and_unit(key), row.get(key, "")
        if not value and key in (scheme.asks[0], scheme.level_tag):
            raise UserError(_("Every row needs its {name}.").format(name=name or key))
        if key == scheme.level_tag:
            levels = {comparable(level): level for level in scheme.levels}
            if comparable(value) not in levels:
                problem = _('The scheme has no level "{name}".').format(name=value)
                raise UserError(f"{problem} {suggest(value, scheme.levels)}")
            row[key] = levels[comparable(value)]
        elif value and unit:
            row[key] = f"{typed_number(value.removesuffix(unit), name or key):.10g}"
    return row


def _step_groups(scheme: Scheme, subject: dict[str, str]) -> list[list[Step]]:
    """The steps of each run. What was entered replaces a condition that no step changes."""
    entered = {
        key: typed_number(value, key)
        for key, value in subject.items()
        if name_and_unit(key)[1]
        and len(held := {step.conditions.get(key) for step in scheme.steps}) == 1
        and None not in held
    }
    steps = [s.model_copy(update={"conditions": s.conditions | entered}) for s in scheme.steps]
    if not scheme.level_tag:
        return [steps]
    return [[step] for step in steps if subject.get(scheme.level_tag, step.level) == step.level]
