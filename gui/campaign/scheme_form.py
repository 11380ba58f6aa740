"""A trial scheme as fields and tables."""

import re
from dataclasses import dataclass

from PySide6.QtWidgets import QLineEdit, QWidget

from acquisition.sessions.tags import typed_number
from configs.settings import validate
from configs.trial_schemes import Scheme
from gui import widgets
from gui.campaign import wording
from gui.campaign.typed_table import TypedTable
from resources.messages import UserError, _


@dataclass(frozen=True)
class Typed:
    """What the form holds, sound or not."""

    fields: dict[str, str]
    steps: list[list[str]]
    grid: list[list[str]]

    @classmethod
    def of(cls, scheme: Scheme) -> Typed:
        keys = list(dict.fromkeys(key for step in scheme.steps for key in step.conditions))
        fields = {"name": scheme.name, "tag": scheme.tag, "repeats": str(scheme.repeats)}
        fields |= {"asks": ", ".join(scheme.asks), "level_tag": scheme.level_tag}
        fields["healthy"] = scheme.healthy
        steps = [
            [step.level, f"{step.seconds:.10g}"]
            + [f"{step.conditions[key]:.10g}" if key in step.conditions else "" for key in keys]
            for step in scheme.steps
        ]
        grid = [[key, "; ".join(values)] for key, values in scheme.grid.items()]
        return cls(fields | {"conditions": ", ".join(keys)}, steps, grid)

    def scheme(self) -> Scheme:
        keys, steps = _words(self.fields["conditions"]), []
        for number, (level, seconds, *values) in enumerate(self.steps, 1):
            try:
                given = {k: typed_number(v, k) for k, v in zip(keys, values, strict=True) if v}
                length_s = typed_number(seconds, _("Seconds"))
            except UserError as error:
                problem = _("Step {number}: {cause}").format(number=number, cause=error)
                raise UserError(problem) from None
            steps.append({"level": level, "seconds": length_s, "conditions": given})
        if not steps:
            raise UserError(_("A scheme needs at least one step."))
        if len({key for key, _values in self.grid}) < len(self.grid):
            raise UserError(_("The grid has two rows for one tag. Make them one."))
        for key, values_text in self.grid:
            if re.search(r"\d,\d", values_text):
                problem = _("Put semicolons between the values of {tag}, and write 1.5, not 1,5.")
                raise UserError(problem.format(tag=key))
        plain = {k: self.fields[k] for k in ("name", "tag", "repeats", "healthy", "level_tag")}
        grid = {key: _words(text) for key, text in self.grid}
        lists = {"asks": _words(self.fields["asks"]), "steps": steps, "grid": grid}
        return validate(Scheme, plain | lists, _("The scheme"))


class SchemeForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        titles = {
            "name": (_("Name"), ""),
            "tag": (_("Tag on its runs"), ""),
            "repeats": (_("Repeats"), ""),
            "healthy": (_("Healthy level"), _("Such as: normal")),
            "asks": (_("Entered before a trial"), _("Such as: plot, crop_kg_m2")),
            "conditions": (_("Conditions of a step"), _("Such as: speed_kmh, load_kn")),
            "level_tag": (_("One capture per step, level in tag"), _("Empty: one run, all steps")),
        }
        self.fields = {k: QLineEdit(placeholderText=hint) for k, (_title, hint) in titles.items()}
        boxes = [widgets.captioned(titles[key][0], field) for key, field in self.fields.items()]
        self.steps, self.grid = TypedTable(_("Steps")), TypedTable(_("Grid"))
        self._keys: list[str] = []
        body = widgets.column(
            widgets.row(*boxes[:4]),
            widgets.row(*boxes[4:]),
            widgets.label(_("Steps, in order"), "caption"),
            self.steps,
            widgets.label(_("Grid: each run is made at every combination of these"), "caption"),
            self.grid,
            spacing=6,
        )
        body.setStretchFactor(self.steps, 3)
        body.setStretchFactor(self.grid, 2)
        self.setLayout(body)
        self.fields["conditions"].editingFinished.connect(self._fit_columns)

    def typed(self) -> Typed:
        self._fit_columns()
        fields = {key: field.text().strip() for key, field in self.fields.items()}
        return Typed(fields, self.steps.rows(), self.grid.rows())

    def show_typed(self, typed: Typed) -> None:
        for key, field in self.fields.items():
            field.setText(typed.fields.get(key, ""))
        self._show_steps(typed.steps)
        self.grid.show_rows([_("Tag"), _("Values, with semicolons between")], typed.grid)

    def _show_steps(self, rows: list[list[str]]) -> None:
        self._keys = _words(self.fields["conditions"].text())
        self.steps.show_rows([_("Level"), _("Seconds"), *map(wording.heading, self._keys)], rows)

    def _fit_columns(self) -> None:
        """A condition keeps its values when it is moved or renamed."""
        old, new = self._keys, _words(self.fields["conditions"].text())
        if new == old:
            return
        gone, come = [k for k in old if k not in new], [k for k in new if k not in old]
        was = dict(zip(come, gone, strict=True)) if len(come) == len(gone) else {}
        rows = []
        for level, seconds, *values in self.steps.rows():
            held = dict(zip(old, values, strict=True))
            rows.append([level, seconds, *(held.get(was.get(key, key), "") for key in new)])
        self._show_steps(rows)


def _words(text: str) -> list[str]:
    words = (word.strip() for word in re.split("[,;\uff0c\uff1b\u3001]", text))
    return list(dict.fromkeys(filter(None, words)))
