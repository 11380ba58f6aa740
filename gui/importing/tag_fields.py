"""Tags for the files being imported: typed for all, or read from their names by a pattern."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from acquisition.formats.file_tags import merged_tags
from acquisition.formats.options import Item
from acquisition.formats.tag_pattern import TagPattern, unfit_note
from configs.pairs import pairs
from gui import widgets
from resources.messages import UserError, _

_EXAMPLE = "{fault}/{load}hp_{trial}"
_SLICE_S = 0.015  # Of matching names, before the window gets its turn.
_SHOWN_VALUES = 6


def as_text(tags: dict[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in tags.items())


class TagFields(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.pattern = QLineEdit(placeholderText=_("Such as: {example}").format(example=_EXAMPLE))
        self.typed = QLineEdit(placeholderText=_("Such as: rig=3; fault=inner"))
        self.outcome = widgets.ShortLine("")
        self._reading: TagPattern | None = None
        self._paths: list[Path] = []
        self._survey: Iterator[None] = iter(())
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._go_on)
        fields = widgets.row(
            widgets.captioned(_("Tags from the names of folders and files"), self.pattern),
            widgets.captioned(_("Tags for all files"), self.typed),
            spacing=14,
        )
        self.setLayout(widgets.column(fields, self.outcome, spacing=4))
        self.pattern.textChanged.connect(self._restart)
        self.typed.textChanged.connect(self.changed)

    def set_paths(self, paths: list[Path]) -> None:
        self._paths = list(dict.fromkeys(paths))
        self._restart()

    def checked(self) -> tuple[dict[str, str], str]:
        """The typed tags and the pattern, or a `UserError` if either is mistyped."""
        pattern = self.pattern.text().strip()
        return self._typed_tags(), pattern and TagPattern(pattern).text

    def tags_of(self, item: Item) -> dict[str, str]:
        typed: dict[str, str] = {}
        with suppress(UserError):  # It may be half typed.
            typed = self._typed_tags()
        read = self._reading.tags(item.path) if self._reading else None
        return merged_tags(read or {}, typed, item.tags)

    def misses(self, item: Item) -> bool:
        return self._reading is not None and self._reading.tags(item.path) is None

    def _typed_tags(self) -> dict[str, str]:
        typed = self.typed.text().replace("；", ";").split(";")
        return pairs([text for text in typed if text.strip()], _("A tag"))

    def _restart(self) -> None:
        self._timer.stop()
        self._reading = None
        if not (text := self.pattern.text().strip()):
            hint = _(
                "Write a file's name with {name} for each tag, * for the rest, / after a folder."
            )
            self._say(hint, "idle")
        else:
            try:
                self._reading = TagPattern(text)
            except UserError as error:
                self._say(str(error), "warning")
            else:
                self._survey = self._surveyed(self._reading)
                self._timer.start()
        self.changed.emit()

    def _go_on(self) -> None:
        until_s = time.perf_counter() + _SLICE_S
        if not any(time.perf_counter() > until_s for _step in self._survey):
            self._timer.stop()

    def _surveyed(self, pattern: TagPattern) -> Iterator[None]:
        values: dict[str, dict[str, None]] = {name: {} for name in pattern.names}
        unfit = []
        for path in self._paths:
            if (tags := pattern.tags(path)) is None:
                unfit.append(path)
            for name, value in (tags or {}).items():
                values[name][value] = None
            yield
        if unfit:
            self._say(unfit_note(pattern, unfit), "warning")
        else:
            found = (
                f"{name}: "
                + ", ".join(list(own)[:_SHOWN_VALUES])
                + ", …" * (len(own) > _SHOWN_VALUES)
                for name, own in values.items()
            )
            self._say("  ·  ".join([_("Every file fits"), *found]), "good")

    def _say(self, text: str, tone: str) -> None:
        self.outcome.show_text(text)
        self.outcome.setToolTip(widgets.tooltip(text))
        widgets.set_tone(self.outcome, tone)
