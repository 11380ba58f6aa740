"""The welcome, the help panel, keys, and the names of controls."""

from importlib import metadata

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QAccessible, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTabWidget,
    QWidget,
)

from acquisition.sessions.session import Session
from gui.help_panel import KEYS
from resources.log import log_file
from tests.gui.driving import button, click, start_run, stop_run

CONTROLS = QAbstractButton, QComboBox, QLineEdit, QAbstractSpinBox
COMPOUND = QComboBox, QLineEdit, QAbstractSpinBox, QTabBar, QAbstractItemView


def press(window, until, keys):
    window.activateWindow()
    until(window.isActiveWindow)
    QTest.keySequence(window.focusWidget() or window, QKeySequence(keys))


def area(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def test_the_welcome_blocks_nothing_and_comes_once(open_window, until):
    window = open_window()
    assert window.welcome.isVisible()
    assert area(window.live.chart).contains(area(window.welcome))
    start_run(window, until)
    assert not window.welcome.isVisible()
    stop_run(window, until)
    window.close()

    window = open_window(wait=False)
    assert not window.welcome.isVisible()
    press(window, until, "F1")
    until(window.help.isVisible)
    texts = [label.text() for label in window.help.findChildren(QLabel)]
    assert f"Rigwatch {metadata.version('rigwatch')}" in texts
    assert str(log_file()) in texts
    click(window.help.welcome)
    assert window.welcome.isVisible()
    assert not window.help.isVisible()
    press(window, until, "Esc")
    assert not window.welcome.isVisible()
    assert window.live.hasFocus()


def test_the_welcome_leads_to_a_bench_its_campaign_and_a_new_rig(window, until):
    click(window.welcome.benches["rail-sim"])
    until(lambda: window.shell.rigs.name == "rail-sim")
    click(window.status_bar.help)
    click(window.help.welcome)
    click(window.welcome.benches["combine-sim"])
    click(button(window.shell.banners, "Load demo campaign"))
    until(lambda: window.shell.banners.text("added") and window.shell.library.entries)
    assert window.live.isVisible()
    click(button(window.shell.banners, "Review"))
    until(lambda: window.review.viewer.draft.session)
    assert window.review.viewer.draft.session.metadata.rig["sources"][0]["kind"] == "combine-sim"

    click(window.status_bar.help)
    click(window.help.welcome)
    click(window.welcome.instruments)
    assert window.setup.devices.isVisible()
    assert window.setup.draft.is_new


def test_a_run_is_marked_from_any_workspace_and_repeated_by_key(window, until):
    start_run(window, until)
    window.show_workspace("check")
    press(window, until, "F6")
    until(lambda: window.shell.bench.status.markers)
    run = stop_run(window, until)
    button(window.shell.banners, "Repeat")
    press(window, until, "F4")
    until(lambda: Session(run).metadata.is_set_aside)
    assert [marker.text for marker in Session(run).metadata.markers] == ["stone"]

    window.shell.banners.post("news", "News")
    dismiss = window.shell.banners.findChildren(QAbstractButton)[-1]
    until(dismiss.isVisible)
    dismiss.setFocus()
    click(dismiss)
    assert window.check.isAncestorOf(window.focusWidget())  # An arrow key must not change the rig.


def test_every_control_has_a_name_and_every_key_is_listed(window, until):
    start_run(window, until)
    run = stop_run(window, until)
    nameless = set(unnamed(window))
    window.toggle_help()
    nameless.update(unnamed(window))
    for name in window.tabs:
        window.show_workspace(name)
        if name == "review":
            window.review.open(run)
            until(lambda: window.review.viewer.draft.session)
        nameless.update(unnamed(window))
        for tabs in getattr(window, name).findChildren(QTabWidget):
            for index in range(tabs.count()):
                tabs.setCurrentIndex(index)
                nameless.update(unnamed(window))
    assert not nameless, "\n".join(sorted(nameless))

    bound = [shortcut.key() for shortcut in window.findChildren(QShortcut)]
    bound += [control.shortcut() for control in window.findChildren(QAbstractButton)]
    aliases = {"", "Return", "Ctrl+Shift+Z"}
    assert {key.toString() for key in bound} - aliases - listed_keys() == set()


def unnamed(window):
    """Controls that a screen reader cannot name, and icons that a pointer cannot ask."""
    QTest.qWait(1)
    for control in window.findChildren(QWidget):
        is_part = isinstance(control.parent(), COMPOUND)
        if is_part or not (isinstance(control, CONTROLS) and control.isVisible()):
            continue
        name = QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
        if isinstance(control, QComboBox) and name == control.currentText():
            name = control.accessibleName()  # Qt's stand-in tells the value, not the meaning.
        is_icon = isinstance(control, QAbstractButton) and not control.text()
        if not name or (is_icon and not control.toolTip()):
            yield whereabouts(control)


def whereabouts(widget):
    owners, part = [], widget
    while part := part.parentWidget():
        owners += [
            f"{type(part).__name__}.{name}" for name, value in vars(part).items() if value is widget
        ] or [type(part).__name__] * type(part).__module__.startswith("gui.")
    return f"{type(widget).__name__} in {' in '.join(owners)}"


def listed_keys():
    listed = set()
    for keys in (keys for group in KEYS.values() for keys in group):
        for key in keys.replace("←", "Left").replace("→", "Right").split(", "):
            first, _dots, last = key.partition(" … ")
            numbers = range(int(first[-1]), int(last[-1]) + 1) if last else [first[-1]]
            listed.update(f"{first[:-1]}{number}" for number in numbers)
    return listed


def test_the_window_fits_a_laptop_at_150_percent_in_cab_mode_with_banners(window):
    window.cab_button.click()
    for name in window.tabs:
        window.show_workspace(name)
    window.shell.banners.post("first", "One")
    window.shell.banners.post("second", "Two")
    QTest.qWait(1)
    assert window.cab_button.isChecked()
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 650  # What a title bar and a task bar leave.
    window.cab_button.click()
