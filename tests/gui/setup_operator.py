"""Working the Setup workspace with keys and clicks, as an operator does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QMenu, QPushButton

from gui.settings_form import SettingsForm


class Operator:
    def __init__(self, window, until):
        self.window, self.until = window, until
        window.tabs["setup"].click()
        self.setup, self.draft = window.setup, window.setup.draft

    def press(self, text, entry=None, within=None):
        """Click the button that is on show, and then an entry of its menu."""

        def shown():
            buttons = (within or self.setup).findChildren(QPushButton)
            return [button for button in buttons if button.text() == text and button.isVisible()]

        self.until(shown)
        button = shown()[0]
        assert button.isEnabled()
        button.click()
        if entry is not None:
            menu = button.findChild(QMenu)
            menu.close()
            next(action for action in menu.actions() if action.text() == entry).trigger()

    def form_with(self, key):
        forms = self.setup.findChildren(SettingsForm)
        return next(form for form in forms if key in form.fields and form.fields[key].isVisible())

    def fill(self, **values):
        for key, value in values.items():
            field = self.form_with(key).fields[key]
            assert field.isEnabled()
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            elif isinstance(field, QComboBox):
                assert field.findData(value) >= 0
                field.setCurrentIndex(field.findData(value))
            else:
                self.type(field, value)

    def type(self, field, value):
        field.selectAll()
        field.insert(str(value))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def note(self, key):
        return self.form_with(key).notes[key].text()

    def calibrate_by(self, method):
        choices = self.setup.channels.calibration.method
        choices.setCurrentIndex(choices.findData(method))

    def rows(self):
        table = self.setup.tabs.currentWidget().list
        return [
            [table.item(row, column).text() for column in range(table.columnCount())]
            for row in range(table.rowCount())
        ]

    def choose(self, name):
        self.setup.tabs.currentWidget().list.selectRow([row[0] for row in self.rows()].index(name))

    def sees(self, name, *cells):
        """Wait until the list's row for `name` shows all of these."""

        def is_shown():
            is_settled = self.draft.is_applied or self.draft.is_held_up
            self.setup.tabs.currentWidget().show_readings()
            return is_settled and any(r[0] == name and set(cells) <= set(r) for r in self.rows())

        try:
            self.until(is_shown)
        except Exception as error:
            said = self.setup.strip.detail.text(), self.window.shell.banners.text("rig")
            raise AssertionError((self.rows(), said)) from error

    def waits_for(self, state):
        self.until(lambda: self.setup.strip.state.text() == state)

    def pick_file(self, path):
        dialog = next(d for d in self.window.findChildren(QFileDialog) if d.isVisible())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
