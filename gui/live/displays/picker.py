"""The list of channels in a display's title bar."""

from collections.abc import Collection

from gui.widgets import ComboBox
from resources.messages import _

_WIDEST_CHARACTERS = 26


class ChannelPicker(ComboBox):
    def __init__(self, role: str) -> None:
        super().__init__(characters=3)
        self._role = role
        self.setToolTip(role)
        self.setAccessibleName(role)
        self.setMaximumWidth(_WIDEST_CHARACTERS * self.fontMetrics().averageCharWidth())

    def show_channels(self, names: Collection[str], chosen: str) -> None:
        """A chosen channel that the rig lacks stays listed, since its device may come back."""
        title = _("{name} (missing)").format(name=chosen) if chosen else f"{self._role}…"
        missing = [] if chosen in names else [(title, chosen)]
        self.offer(missing + [(name, name) for name in names])
        self.blockSignals(True)
        self.setCurrentIndex(self.findData(chosen))
        self.blockSignals(False)
