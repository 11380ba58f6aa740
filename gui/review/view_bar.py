"""Beside the overview bar: zooming, the choice of channels, and images of the plots."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from pathvalidate import sanitize_filename
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from acquisition.sessions.corrections import describe_correction
from gui import widgets
from gui.review.chart import ReviewChart
from gui.review.figures import exact_seconds
from gui.review.pictures import picture_of, save_picture
from gui.review.tools import Tools
from gui.shell import Shell
from gui.theme import theme
from resources.messages import UserError, _, explain

_TOPIC = "image"


class ViewBar(QWidget):
    def __init__(self, shell: Shell, chart: ReviewChart, tools: Tools) -> None:
        super().__init__()
        self._shell, self._chart, self._tools = shell, chart, tools
        self.channels = _menu_button("format-list-checks", _("Channels"), self._list_channels)
        self.images = _menu_button("camera-outline", _("Save as an image"), self._list_images)
        buttons = (
            widgets.icon_button(
                "magnify-minus-outline", _("Zoom out (−)"), lambda: chart.zoom_by(2)
            ),
            widgets.icon_button(
                "magnify-plus-outline", _("Zoom in (+)"), lambda: chart.zoom_by(0.5)
            ),
            widgets.icon_button(
                "magnify-scan", _("Zoom to the selection (Z)"), chart.zoom_to_selection
            ),
            widgets.icon_button("arrow-expand-horizontal", _("Show all (Home)"), chart.show_all),
        )
        self.setLayout(
            widgets.row(*buttons, widgets.STRETCH, self.channels, self.images, spacing=4)
        )
        self.setFixedWidth(236)

    def picture(self, widget: QWidget) -> QImage:
        chart, colours = self._chart, theme.colours
        assert chart.session is not None
        data, overlays = chart.session.metadata, chart.overlays if widget is chart else {}
        others = [other.overview.session.metadata for other in overlays.values()]
        notes = [_("SIMULATED")] if any(each.simulated for each in (data, *others)) else []
        if widget is not chart:
            start, end = (exact_seconds(t, data) for t in chart.stretch_s or (0, data.duration_s))
            notes.append(_("{start} to {end} s").format(start=start, end=end))
        if data.corrections:
            corrections = "; ".join(map(describe_correction, data.corrections))
            notes.append(_("Corrected: {corrections}").format(corrections=corrections))
        captions = [(data.name, colours.series[0] if overlays else colours.text)]
        captions += [
            (f"{other.name}  ({overlays[hue].shift_s:+g} s)", colours.series[hue])
            for hue, other in zip(overlays, others, strict=True)
        ]
        return picture_of(widget, captions + [("  ·  ".join(notes), colours.muted)] * bool(notes))

    def _list_channels(self, menu: QMenu) -> None:
        chart = self._chart
        names = [c.name for c in chart.session.metadata.channels] if chart.session else []
        menu.addAction(_("Show all"), lambda: chart.hide_channels(set()))
        only = menu.addMenu(_("Show only"))
        menu.addSeparator()
        for name in names:
            title = name.replace("&", "&&")
            only.addAction(title, partial(chart.hide_channels, set(names) - {name}))
            action = menu.addAction(title, partial(chart.hide_channels, chart.hidden ^ {name}))
            action.setCheckable(True)
            action.setChecked(name not in chart.hidden)

    def _list_images(self, menu: QMenu) -> None:
        if self._chart.session is None:
            return
        plots: dict[str, QWidget] = {_("Traces"): self._chart}
        if hasattr(tool := self._tools.built[self._tools.name], "show_stretch"):
            plots[self._tools.tabText(self._tools.currentIndex())] = tool
        for title, widget in plots.items():
            menu.addAction(
                _("{plot}: save…").format(plot=title), partial(self._save, title, widget)
            )
            menu.addAction(_("{plot}: copy").format(plot=title), partial(self._copy, widget))

    def _copy(self, widget: QWidget) -> None:
        QGuiApplication.clipboard().setImage(self.picture(widget))

    def _save(self, title: str, widget: QWidget) -> None:
        assert self._chart.session is not None
        shell, image = self._shell, self.picture(widget)

        def save(paths: list[Path]) -> None:
            try:
                save_picture(image, paths[0])
            except (UserError, OSError) as error:
                shell.banners.post(_TOPIC, explain(error))
            else:
                shell.banners.post(_TOPIC, _("Saved {path}.").format(path=paths[0]), "good")

        name = sanitize_filename(f"{self._chart.session.path.name} - {title}.png", "-")
        where = Path(shell.preferences.last_folder) / name
        shell.pick(_("Save the image"), save, _("Images") + " (*.png *.jpg)", save_as=where)


def _menu_button(icon: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    button = widgets.icon_button(icon, tip, lambda: None)
    menu = QMenu(button)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setStyleSheet("QToolButton::menu-indicator { image: none; }")
    return button
