"""Proposing labels for one session or many, and accepting or discarding the proposals."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget, QWidget

from acquisition.sessions.history import Fields
from acquisition.sessions.labels import cleared
from acquisition.sessions.metadata import Metadata
from analysis.feed_rate import FeedRateSettings
from analysis.jobs import Outcome
from analysis.model_store import SUFFIX
from configs.preferences import models_folder
from configs.units import size_of
from gui import widgets
from gui.review.edits import Edits
from gui.review.figures import typed_number
from gui.review.labelling import accepting
from gui.shell import Shell
from resources.messages import UserError, _, ngettext

_JOB = "propose"
_CLASS_COLUMNS = ("anomaly", "label", "class", "fault", "state")


class ProposeTool(QWidget):
    def __init__(
        self,
        shell: Shell,
        edits: Edits,
        stretch_s: Callable[[], tuple[float, float] | None] | None = None,
    ) -> None:
        super().__init__()
        self._shell, self._edits, self._stretch_s = shell, edits, stretch_s
        self._sessions: dict[Path, Metadata] = {}
        self.speed, self.column = widgets.ComboBox(14), widgets.ComboBox(16)
        self.marker, self.model = widgets.ComboBox(14), widgets.ComboBox(40)
        self.model.setPlaceholderText(_("No models yet. Train one in Diagnose."))
        self.fields: dict[str, dict[str, Any]] = {}
        self.source, self._pages = widgets.ComboBox(14), QStackedWidget()
        self._add_sources()
        self.source.currentIndexChanged.connect(self._pages.setCurrentIndex)
        self.between = QCheckBox(_("Only between the cursors"))
        self.run = widgets.button(_("Propose"), self._propose, "auto-fix")
        self.status = widgets.label(role="muted", wrap=True)
        self.accept = widgets.button(_("Accept all"), self._accept, "check", "primary")
        self.accept.setToolTip(_("They replace the labels beneath them, but never an exclusion."))
        self.discard = widgets.button(_("Discard all"), self._discard)
        top = widgets.row(widgets.captioned(_("From"), self.source), self._pages)
        top.setStretchFactor(self._pages, 1)
        buttons = self.run, self.between, 8, widgets.grows(self.status), self.discard, self.accept
        self.setLayout(widgets.column(top, widgets.row(*buttons), widgets.STRETCH))
        self.between.setVisible(stretch_s is not None)

    def show_sessions(self, sessions: dict[Path, Metadata]) -> None:
        self._sessions = sessions
        first = next(iter(sessions.values()), None)
        channels = first.channels if first else []
        by_speed = sorted(
            channels,
            key=lambda c: not (size_of(c.unit, "velocity") or size_of(c.unit, "mass flow")),
        )
        by_class = sorted(channels, key=lambda c: c.name.lower() not in _CLASS_COLUMNS)
        self.speed.offer([(channel.name, channel.name) for channel in by_speed])
        self.column.offer([(channel.name, channel.name) for channel in by_class])
        texts = {marker.text: None for data in sessions.values() for marker in data.markers}
        self.marker.offer([(_("Every marker"), ""), *((text, text) for text in texts)])
        count = sum(len(data.proposals) for data in sessions.values())
        text = ngettext("{count:,} proposal waits.", "{count:,} proposals wait.", count)
        if self._stretch_s is not None:
            text += " " + _("N: next. Enter: accept it.")
        self.status.setText(text.format(count=count) if count else "")
        self.accept.setEnabled(count > 0)
        self.discard.setEnabled(count > 0)

    def showEvent(self, _event: object) -> None:
        models = sorted(models_folder().glob(f"*{SUFFIX}"), reverse=True)
        self.model.offer([(path.stem, str(path)) for path in models])

    def _add_sources(self) -> None:
        usual = FeedRateSettings()
        self._add(
            "feed rate",
            _("Feed rate"),
            {
                "channel": (_("Travel speed"), self.speed),
                "header_m": (_("Header (m)"), _field(f"{usual.header_m:g}")),
                "crop_kg_m2": (_("Crop (kg/m²)"), _field(_("tag, or 1.45"))),
                "rated_kg_s": (_("Rated (kg/s)"), _field(f"{usual.rated_kg_s:g}")),
                "hysteresis_percent": (
                    _("Hysteresis (%)"),
                    _field(f"{usual.hysteresis_percent:g}"),
                ),
                "shortest_s": (_("Shortest (s)"), _field(f"{usual.shortest_s:g}")),
            },
        )
        self._add(
            "markers",
            _("Markers"),
            {
                "marker": (_("Marker"), self.marker),
                "label": (_("Label"), _field(_("the marker's text"))),
                "before_s": (_("Seconds before"), _field("0")),
                "after_s": (_("Seconds after"), _field(_("until the next marker"))),
            },
        )
        self._add(
            "column",
            _("A column"),
            {
                "channel": (_("Column"), self.column),
                "names": (_("Names of its values"), _field(_("such as 0=normal, 1=leak"))),
            },
        )
        self._add("model", _("A model"), {"model": (_("Model"), self.model)})

    def _add(self, source: str, title: str, fields: dict[str, tuple[str, QWidget]]) -> None:
        self.source.addItem(title, source)
        self.fields[source] = {key: field for key, (_caption, field) in fields.items()}
        row = widgets.row(*(widgets.captioned(*pair) for pair in fields.values()))
        self._pages.addWidget(widgets.panel(row))
        self._pages.setMaximumHeight(row.sizeHint().height() + 4)

    def _settings(self, source: str) -> dict[str, Any]:
        """A field left blank takes the default that it shows."""
        settings = {}
        for key, field in self.fields[source].items():
            if isinstance(field, widgets.ComboBox):
                settings[key] = field.currentData() or ""
            elif text := field.text().strip():
                settings[key] = text if key in ("label", "names") else typed_number(text)
        if source == "model" and not settings["model"]:
            raise UserError(self.model.placeholderText())
        return settings

    def _propose(self) -> None:
        source, stretch_s = self.source.currentData(), None
        try:
            settings = self._settings(source)
            if (
                self.between.isChecked()
                and self._stretch_s
                and not (stretch_s := self._stretch_s())
            ):
                raise UserError(_("Select a stretch first: drag in the Labels strip."))
        except UserError as error:
            self._edits.refuse(str(error))
            return
        arguments = {"sessions": list(self._sessions), "source": source, "settings": settings}

        def ended(outcome: Outcome) -> None:
            if outcome.problem:
                self._edits.refuse(outcome.problem)
            elif outcome.result:
                found, problems = outcome.result.labels, outcome.result.problems

                def store(path: Path, data: Metadata) -> Fields:
                    kept = cleared(data.proposals, *stretch_s) if stretch_s else []
                    return {"proposals": sorted(kept + found[path], key=lambda x: x.start_s)}

                self._edits.change(list(found), store)
                self._edits.report(problems, _("Nothing proposed:"), _JOB)

        function = "analysis.proposals:propose"
        arguments["stretch_s"] = stretch_s
        self._shell.jobs.start(_JOB, _("Proposing labels"), function, arguments, ended)

    def _accept(self) -> None:
        self._edits.change(list(self._sessions), lambda _path, data: accepting(data))

    def _discard(self) -> None:
        self._edits.change(list(self._sessions), lambda _path, _data: {"proposals": []})


def _field(default: str) -> QLineEdit:
    return QLineEdit(placeholderText=default)
