"""The choice of language in the window, and Qt's own texts in that language."""

from functools import partial

from PySide6.QtCore import QCoreApplication, QLibraryInfo, Qt, QTranslator
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QToolButton

from gui.banners import Banners
from resources import language
from resources.messages import _, explain, translation


def translate_qt(app: QCoreApplication) -> None:
    """File dialogs and the menus of text fields are Qt's."""
    translator = QTranslator(app)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if language.SPOKEN != language.ENGLISH and translator.load(f"qtbase_{language.SPOKEN}", folder):
        app.installTranslator(translator)


class LanguageButton(QToolButton):
    def __init__(self, banners: Banners) -> None:
        super().__init__()
        self._banners, menu = banners, QMenu(self)
        self.setText("Language · 语言")  # It must be found by those who cannot read the rest.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setMenu(menu)
        group, chosen = QActionGroup(self), language.remembered()
        for code, name in {"": _("As the system"), **language.LANGUAGES}.items():
            action = group.addAction(menu.addAction(name, partial(self._choose, code)))
            action.setCheckable(True)
            action.setChecked(code == chosen)

    def _choose(self, code: str) -> None:
        try:
            language.remember(code)
        except OSError as error:
            self._banners.post("language", explain(error))
            return
        coming = code or language.system_language()
        if coming == language.SPOKEN:
            self._banners.clear("language")
        else:
            self._banners.post("language", _notice(coming), "note")


def _notice(coming: str) -> str:
    _ = translation(coming).gettext  # Whoever chose it may read no other.
    if language.FORCED:
        text = _("{name} sets the language. Remove it from the environment, and start again.")
        return text.format(name=language.VARIABLE)
    return _("The language changes when Rigwatch is next started.")
