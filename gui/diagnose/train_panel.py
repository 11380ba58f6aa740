"""Choosing what to train on, and how."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QScrollArea, QWidget

from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.search import search
from analysis.advice import suitable_channels, suitable_engine
from analysis.cases import labels_of, order_of
from analysis.channels import listed
from analysis.engines import ENGINES, settings_class
from analysis.engines.bearing.specimens import identity_tag
from analysis.ordering import NOT_KNOWN
from configs.class_order import ClassOrder
from configs.trial_schemes import comparable
from gui import widgets, wording
from gui.diagnose.class_dialog import ClassDialog
from gui.diagnose.shortcomings import Shortcomings
from gui.library import Library
from gui.session_list import search_field
from gui.settings_form import SettingsForm
from gui.theme import theme
from resources.messages import _, ngettext
from resources.vocabulary import shown

_LISTED = 4  # Classes named in the panel. Its tooltip has them all.


class TrainPanel(QWidget):
    train_wanted = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._groups: dict[str, list[Entry]] = {}
        self._chosen: list[tuple[Path, Metadata]] = []
        self._wanted: Path | None = None
        self._tags: list[str] = []  # Those that differ among the chosen sessions.
        self._listed_group: str | None = None
        self.group, self.target, self.hold_out, self.engine = (
            widgets.ComboBox() for _i in range(4)
        )
        self.group.setPlaceholderText(_("No sessions yet"))
        self.hold_out.setToolTip(_("The score comes only from sessions that training did not see."))
        self.query = search_field()
        self.query.setPlaceholderText(_("Narrow down, such as: load=2"))
        self.classes = widgets.label(role="caption", wrap=True)
        self.order, self._chosen_order = ClassOrder(), dict[str, Any]()
        self.order_text = widgets.label(role="caption", wrap=True)
        self.change_order = widgets.button(_("Change…"), self.ask_order)
        self.change_order.setToolTip(
            _("Say which class is healthy, and which is worse than which.")
        )
        self._order_row = widgets.panel(
            widgets.row(widgets.grows(self.order_text), self.change_order)
        )
        self.channels, self.lacking = QListWidget(), Shortcomings()
        self.channels.setSpacing(2)
        self.engine.offer([(row.title, name) for name, row in ENGINES.items()])
        self.more = widgets.button(_("Settings"), self._show_settings, "tune")
        self.more.setCheckable(True)
        self.train = widgets.button(_("Train"), self.train_wanted.emit, "school", "primary")
        self.train.setMinimumHeight(36)
        self._settings = QScrollArea(widgetResizable=True)
        self._settings.hide()
        self._channel_box = widgets.panel(widgets.captioned(_("Channels"), self.channels))
        engine = widgets.panel(widgets.row(widgets.grows(self.engine), self.more, spacing=4))
        self.setLayout(
            widgets.column(
                widgets.captioned(_("Sessions to train on"), self.group),
                self.query,
                widgets.captioned(_("Learn"), self.target),
                self.classes,
                self._order_row,
                widgets.captioned(_("Test on held-out"), self.hold_out),
                widgets.captioned(_("Engine"), engine),
                self._channel_box,
                self._settings,
                self.lacking,
                self.train,
                spacing=6,
            )
        )
        library.changed.connect(self._find_groups)
        self.group.currentIndexChanged.connect(self._choose_sessions)
        self.query.textChanged.connect(self._choose_sessions)
        self.target.currentIndexChanged.connect(self._describe_classes)
        self.engine.currentIndexChanged.connect(self._build_form)
        self.engine.currentIndexChanged.connect(self._list_channels)
        self.engine.currentIndexChanged.connect(self._offer_hold_outs)
        self.hold_out.currentIndexChanged.connect(self._check)
        self.channels.itemChanged.connect(self._check)
        self._build_form()
        self._find_groups()

    @property
    def group_name(self) -> str:
        return _group_name(self._chosen[0][1], self._chosen[0][0])

    @property
    def has_sessions(self) -> bool:
        return bool(self._chosen)

    def arguments(self) -> dict[str, Any]:
        """What `analysis.actions.train` needs, but for where to store the model."""
        return {
            "engine": self.engine.currentData(),
            "sessions": sorted(path for path, _data in self._chosen),
            "target": self.target.currentData(),
            "hold_out": self.hold_out.currentData(),
            "settings": self.form.values() | {"channels": self._ticked} | self._order_settings,
        }

    def prefer(self, session: Path) -> None:
        """Switch to this session's group, as soon as the library lists it."""
        self._wanted = session
        self._find_groups()

    def use_settings(self, engine: str, settings: Mapping[str, Any]) -> None:
        self.engine.setCurrentIndex(self.engine.findData(engine))
        self.form.show_values(settings)
        self.choose_order(settings.get("levels", []), settings.get("healthy", ""))
        self.more.setChecked(True)
        self._show_settings()

    def ask_order(self) -> ClassDialog:
        dialog = ClassDialog(self, self.order)
        dialog.chosen.connect(self.choose_order)
        dialog.show()
        return dialog

    def choose_order(self, levels: list[str], healthy: str) -> None:
        self._chosen_order[self._subject] = {"levels": levels, "healthy": healthy}
        self._describe_classes()

    @property
    def _subject(self) -> str:
        return repr((self.group.currentData(), self.target.currentData()))

    @property
    def _order_settings(self) -> dict[str, Any]:
        """What was chosen for these sessions and this target, of the classes still there."""
        chosen = self._chosen_order.get(self._subject, {"levels": [], "healthy": ""})
        present = set(map(comparable, ["", NOT_KNOWN, *self.order.classes]))
        return {
            "levels": [name for name in chosen["levels"] if comparable(name) in present],
            "healthy": chosen["healthy"] if comparable(chosen["healthy"]) in present else "",
        }

    @property
    def _ticked(self) -> list[str]:
        items = [self.channels.item(row) for row in range(self.channels.count())]
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]

    def _check(self) -> None:
        entries = [Entry(path, data) for path, data in self._chosen] * self.train.isEnabled()
        channels = self._ticked * (self.channels.count() > 1)
        target, hold_out = self.target.currentData(), self.hold_out.currentData()
        self.lacking.check(
            self.engine.currentData(), entries, target, channels, hold_out, **self._order_settings
        )

    def _find_groups(self) -> None:
        """Sessions train together if they have the same channels. Simulated never joins real."""
        self._groups, names = defaultdict(list), {}
        wanted = None
        for entry in self._library.entries:
            if (data := entry.metadata) and not (entry.is_recording or data.is_set_aside):
                channels = sorted((channel.name, channel.unit) for channel in data.channels)
                key = repr((data.simulated, channels if len(channels) > 1 else channels[0][1]))
                self._groups[key].append(entry)
                if key not in names or data.origin == "generated":
                    names[key] = _group_name(data, entry.path)
                if entry.path == self._wanted:
                    wanted, self._wanted = key, None
        largest_first = sorted(self._groups.items(), key=lambda group: -len(group[1]))
        self.group.offer([(f"{names[key]} ({len(found):,})", key) for key, found in largest_first])
        if wanted is not None:
            self.group.setCurrentIndex(self.group.findData(wanted))
        self._choose_sessions()

    def _choose_sessions(self) -> None:
        group = self.group.currentData()
        found = search(self._groups.get(group, []), self.query.text())
        self._chosen = [(entry.path, entry.metadata) for entry in found if entry.metadata]
        values = defaultdict(set)
        for _path, data in self._chosen:
            for key, value in data.tags.items():
                values[key].add(value)
        tags = [key for key in values if len(values[key]) > 1]
        targets: list[tuple[str, str | None]] = [(_("Tag: {name}").format(name=t), t) for t in tags]
        if any(data.labels for _path, data in self._chosen) or not targets:
            targets.insert(0, (_("Interval labels"), None))
        self.target.offer(targets)
        self._tags = tags
        if group != self._listed_group:
            self._listed_group = group
            if (entries := self._groups.get(group, [])) and (first := entries[0].metadata):
                self.engine.setCurrentIndex(self.engine.findData(suitable_engine(first)))
                self._build_form()
                # A lone channel leaves nothing to choose, so the settings take its place.
                self.more.setChecked(len(first.channels) == 1)
                self._show_settings()
            self._list_channels()
        self._describe_classes()

    def _offer_hold_outs(self) -> None:
        target = self.target.currentData()
        runs = [data.tags for _path, data in self._chosen if labels_of(data, target)]
        by_bearing = runs and self.engine.currentData() == "bearing" and identity_tag(runs)
        each = [(_("Each value of {name}").format(name=tag), tag) for tag in self._tags]
        usual = _("Whole bearings") if by_bearing else _("Whole sessions")
        self.hold_out.offer([(usual, None), *each])

    def _list_channels(self) -> None:
        sessions = [
            e.metadata for e in self._groups.get(self.group.currentData(), []) if e.metadata
        ]
        names = [channel.name for channel in sessions[0].channels] if sessions else []
        inputs = suitable_channels(self.engine.currentData(), sessions) if sessions else []
        self.channels.clear()
        for name in names:
            item = QListWidgetItem(name, self.channels)
            item.setCheckState(Qt.CheckState.Checked if name in inputs else Qt.CheckState.Unchecked)

    def _describe_classes(self) -> None:
        tag, runs, usable = self.target.currentData(), Counter[str](), 0
        described = [data for _path, data in self._chosen]
        self.order = order_of(described, tag)
        if any((chosen := self._order_settings).values()):
            self.order = order_of(described, tag, **chosen)
        theme.adopt(self.order)
        for data in described:
            keys = {comparable(label.label) for label in labels_of(data, tag)}
            runs.update(keys)
            usable += bool(keys)
        counted = [f"{shown(name)} ({runs[comparable(name)]:,})" for name in self.order.classes]
        self.order_text.setText(self.order.in_words(_LISTED))
        self._order_row.setVisible(len(runs) > 1)
        text = ngettext("{sessions} has: {classes}", "{sessions} have: {classes}", usable).format(
            sessions=wording.sessions(usable), classes=listed(counted, _LISTED)
        )
        self.classes.setToolTip(widgets.tooltip("\n".join(counted[:100])))
        self.classes.setText(
            text if runs else _("Nothing to learn yet. Label or tag runs in Review.")
        )
        self.train.setEnabled(bool(runs))
        self._offer_hold_outs()
        self._check()

    def _build_form(self) -> None:
        self.form = SettingsForm(
            settings_class(self.engine.currentData()), {"channels", "levels", "healthy"}
        )
        bearings = {data.bearing for _path, data in self._chosen} - {""}
        if len(bearings) == 1 and "bearing" in self.form.fields:
            self.form.show_values({"bearing": bearings.pop()})
        self._settings.setWidget(self.form)

    def _show_settings(self) -> None:
        self._settings.setVisible(self.more.isChecked())
        self._channel_box.setVisible(not self.more.isChecked())


def _group_name(data: Metadata, path: Path) -> str:
    if data.rig and data.origin != "replayed":
        return str(data.rig.get("name", path.name))
    names = [channel.name for channel in data.channels]
    if len(names) == 1:
        return _("One channel")
    return ", ".join(names[:3]) + ("…" if len(names) > 3 else "")
