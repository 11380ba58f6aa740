"""Tabs that come and go with what there is to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget


class Tabs(QTabWidget):
    def __init__(self, above_px: int, beside_px: int) -> None:
        super().__init__(usesScrollButtons=True, elideMode=Qt.TextElideMode.ElideRight)
        self.tabBar().setStyleSheet(f"QTabBar::tab {{ padding: {above_px}px {beside_px}px; }}")

    def offer(self, index: int, is_offered: bool) -> None:
        # Told what it already knows, Qt forgets that earlier changes still need laying out.
        if self.isTabVisible(index) != is_offered:
            self.setTabVisible(index, is_offered)
