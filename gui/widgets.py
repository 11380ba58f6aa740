"""Small building blocks, so that every workspace is put together the same way."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent, QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
    QTableView,
    QToolButton,
    QWidget,
)

from gui.icons import set_icon

STRETCH = None
Part = QWidget | QLayout | int | None  # A number is empty space of that size.


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Always plain text, since so much of it comes from users' files."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:  # A long path must not widen the window.
        widget.setMinimumWidth(1)
    return widget


def tooltip(text: str) -> str:
    """Qt reads a tooltip as markup, and wraps it only then."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def button(
    text: str, on_click: Callable[[], object], icon: str = "", role: str = ""
) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.clicked.connect(lambda: on_click())
    if icon:
        set_icon(widget, icon, "on_accent" if role == "primary" else "muted")
    return widget


def icon_button(icon: str, tip: str, on_click: Callable[[], object], role: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setProperty("role", role)
    widget.setToolTip(tip)
    widget.setAccessibleName(tip)
    widget.clicked.connect(lambda: on_click())
    set_icon(widget, icon)
    return widget


def bind(button: QAbstractButton, key: str) -> None:
    """Give a button a key, and say so in its tooltip."""
    button.setShortcut(key)
    button.setToolTip(f"{button.toolTip() or button.text()} ({key})")


def hinted_field(hint: str) -> QLineEdit:
    """A field without a caption. Its hint is its name too, since typing hides it."""
    field = QLineEdit(placeholderText=hint)
    field.setToolTip(hint)
    field.setAccessibleName(hint)
    return field


class ComboBox(QComboBox):
    """A list that a stray turn of the wheel cannot change, and that long entries cannot widen."""

    def __init__(self, characters: int = 8) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(18)
        self.setItemDelegate(QStyledItemDelegate(self))

    def offer(self, choices: Sequence[tuple[str, object]]) -> None:
        """Replace the entries, silently, and keep the chosen one if it is still there."""
        chosen = self.currentData()
        self.blockSignals(True)
        self.clear()
        for text, value in choices:
            self.addItem(text, value)
        self.setCurrentIndex(max(self.findData(chosen), 0))
        self.blockSignals(False)

    def setToolTip(self, text: str) -> None:
        """A list without a caption goes by its tooltip, for screen readers."""
        super().setToolTip(text)
        plain = QTextDocumentFragment.fromHtml(text).toPlainText()
        self.setAccessibleName(self.accessibleName() or plain)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Shorten a name in the middle: names often differ only at the end."""
        if self.currentIndex() < 0 or self.isEditable():
            super().paintEvent(event)
            return
        painter, option = QStylePainter(self), QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        field = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, field.width()
        )
        painter.drawComplexControl(control, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 700))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ShortLine(QLabel):
    """Text too long for it loses its middle, since what tells it apart stands at its ends."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self.whole = ""
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_text(self, text: str) -> None:
        self.whole = text
        self.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.whole)


def set_tone(widget: QWidget, tone: str) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margin)


def captioned(caption: str, widget: QWidget) -> QBoxLayout:
    for part in (widget, *widget.findChildren(QComboBox), *widget.findChildren(QLineEdit)):
        part.setAccessibleName(caption)
    return column(label(caption, "caption"), widget, spacing=2)


def panel(layout: QLayout, role: str = "") -> QWidget:
    widget = QWidget()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def grows(widget: QWidget) -> QWidget:
    """Let a widget take the spare width of its row."""
    policy = widget.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Expanding)
    widget.setSizePolicy(policy)
    return widget


def empty_view(title: str, advice: str, *buttons: QWidget) -> QWidget:
    """What a view shows while it has nothing: what to do about it."""
    texts = label(title, "title"), label(advice, "muted", wrap=True)
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return panel(column(STRETCH, *texts, 6, row(STRETCH, *buttons, STRETCH), STRETCH, margin=40))


def style_table(table: QTableView, wide_column: int) -> None:
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(26)
    table.setShowGrid(False)
    table.setAlternatingRowColors(True)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    header = table.horizontalHeader()
    header.setHighlightSections(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setResizeContentsPrecision(50)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(wide_column, QHeaderView.ResizeMode.Stretch)


def _box(
    direction: QBoxLayout.Direction, parts: Sequence[Part], spacing: int, margin: int
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
