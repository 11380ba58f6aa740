"""Messages that stay until they are dealt with, and never block the window."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from acquisition.formats.options import ImportOptions
from configs.settings import validate
from gui import widgets
from resources.log import log
from resources.messages import UserError, _

_LONGEST_TEXT = 700
_UNLOGGED_TOPIC = "recorder"  # It may quote samples, and the recorder logs its own troubles.


class Banners(QWidget):
    """One banner for each topic: news on a topic replaces its banner."""

    cleared = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._column = widgets.column(spacing=0)
        self.setLayout(self._column)
        self._banners: dict[str, tuple[QFrame, str]] = {}

    def text(self, topic: str) -> str:
        return self._banners[topic][1] if topic in self._banners else ""

    def post(self, topic: str, text: str, tone: str = "error", *controls: QWidget) -> None:
        if self.text(topic) == text and not controls:
            return
        self.clear(topic)
        shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        if tone in ("error", "warning") and topic != _UNLOGGED_TOPIC:
            log.warning("Banner (%s): %s", topic, shown)
        message = widgets.label(shown, wrap=True)
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = widgets.icon_button("close", _("Dismiss"), lambda: self.clear(topic))
        banner = QFrame()
        banner.setObjectName("banner")
        banner.setProperty("tone", tone)
        line = widgets.row(widgets.grows(message), *controls, dismiss)
        line.setContentsMargins(12, 5, 12, 5)
        banner.setLayout(line)
        self._column.addWidget(banner)
        self._banners[topic] = banner, text

    def clear(self, topic: str) -> None:
        if topic in self._banners:
            banner = self._banners.pop(topic)[0]
            banner.hide()
            banner.deleteLater()
            self.cleared.emit(topic)

    def ask_option(
        self,
        topic: str,
        text: str,
        option: str,
        given: ImportOptions,
        retry: Callable[[ImportOptions], None],
    ) -> None:
        """Ask for the option that a file needs until the answer is usable, and go on with it."""
        choices = {
            "date_order": [
                (_("Day first"), "dmy"),
                (_("Month first"), "mdy"),
                (_("Year first"), "ymd"),
            ],
            "decimal": [(_("1.5 is one and a half"), "."), (_("1,5 is one and a half"), ",")],
        }

        def answer(value: str) -> None:
            try:
                options = validate(
                    ImportOptions, given.model_dump() | {option: value}, _("Try again")
                )
            except UserError as error:
                self.ask_option(topic, str(error), option, given, retry)
            else:
                self.clear(topic)
                retry(options)

        def choice(title: str, value: str) -> QWidget:
            return widgets.button(title, lambda: answer(value))

        if option in choices:
            self.post(topic, text, "warning", *(choice(*pair) for pair in choices[option]))
            return
        hints = {"rate_hz": _("Samples a second (Hz)"), "encoding": _("Encoding, such as cp1251")}
        field = widgets.hinted_field(hints.get(option, option))
        field.setFixedWidth(190)
        go = widgets.button(_("Continue"), lambda: answer(field.text().strip()), role="primary")
        field.returnPressed.connect(go.click)
        self.post(topic, text, "warning", field, go)
        field.setFocus()
