"""Alarms that are on or latched, in view in every workspace."""

from PySide6.QtWidgets import QFrame

from acquisition.recording.messages import ShownAlarm
from gui import widgets
from gui.shell import Shell
from resources.messages import _

_NAMED = 3


class AlarmBar(QFrame):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.setObjectName("banner")
        self.text = widgets.label(role="title", wrap=True)
        self.acknowledge = widgets.button(_("Acknowledge (F9)"), shell.bench.acknowledge)
        self.acknowledge.setShortcut("F9")
        line = widgets.row(widgets.grows(self.text), self.acknowledge)
        line.setContentsMargins(12, 4, 12, 4)
        self.setLayout(line)
        self.hide()
        shell.bench.changed.connect(self._show)

    def _show(self) -> None:
        alarms = self._shell.bench.status.alarms
        loud = [shown.event.severity for shown in alarms if shown.is_new and shown.sound]
        self._shell.siren.ask("alarm", loud[0] if loud else None)
        self.setVisible(bool(alarms))
        if alarms:
            more = f"  (+{len(alarms) - _NAMED})" if len(alarms) > _NAMED else ""
            self.text.setText("   ·   ".join(map(_describe, alarms[:_NAMED])) + more)
            self.acknowledge.setEnabled(any(shown.is_new for shown in alarms))
            critical = any(shown.event.severity == "critical" for shown in alarms)
            widgets.set_tone(self, "error" if critical else "warning")
            widgets.set_tone(self.text, "error" * critical)  # Or it keeps its colour on the red.


def _describe(shown: ShownAlarm) -> str:
    event = shown.event
    text = _("CRITICAL: {text}") if event.severity == "critical" else _("WARNING: {text}")
    text = text.format(text=event.text)
    if event.end_s is not None:
        return _("{alarm} (over now)").format(alarm=text)
    return text if shown.is_new else _("{alarm} (acknowledged)").format(alarm=text)
