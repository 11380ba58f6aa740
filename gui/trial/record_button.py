"""The Record button. Where Stop is guarded, it must be held, so that a jolt cannot end a run."""

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QPushButton

from gui import widgets
from gui.icons import set_icon
from gui.theme import tint
from resources.messages import _

HOLD_MS = 1200


class RecordButton(QPushButton):
    triggered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("record")
        self.setIconSize(QSize(24, 24))
        self.setToolTip(_("Start or stop recording (Ctrl+R)"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The space bar must not end a run by chance.
        self._is_guarded = self._was_held = False
        self._hold = QTimer(self, singleShot=True, interval=HOLD_MS)
        self._hold.timeout.connect(self._held)
        self.pressed.connect(self._begin_press)
        self.released.connect(self._hold.stop)
        self.clicked.connect(self._end_press)
        QShortcut("Ctrl+R", self, self.triggered.emit, autoRepeat=False)

    def show_state(self, is_recording: bool, guard: bool) -> None:
        self._is_guarded = is_recording and guard
        self.setText(
            _("Hold to stop") if self._is_guarded else _("Stop") if is_recording else _("Record")
        )
        set_icon(self, *(("stop", "white") if is_recording else ("circle", "record")))
        widgets.set_tone(self, "recording" if is_recording else "")
        if self._hold.isActive():
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._hold.isActive():
            share = 1 - self._hold.remainingTime() / HOLD_MS
            with QPainter(self) as painter:
                painter.fillRect(
                    QRectF(0, 0, share * self.width(), self.height()), tint("black", 0.35)
                )

    def _begin_press(self) -> None:
        self._was_held = self._is_guarded  # Letting go afterwards must not start the next run.
        if self._is_guarded:
            self._hold.start()

    def _held(self) -> None:
        if self._is_guarded:
            self.triggered.emit()

    def _end_press(self) -> None:
        if not self._was_held:
            self.triggered.emit()
