import gettext
import io
import json
import os
import string
import subprocess
import sys
from pathlib import Path

import pytest
from babel.messages.mofile import write_mo

from acquisition.sessions.session import Session
from resources import language
from resources.locale import update
from resources.messages import translation

ROOT = Path(__file__).resolve().parents[1]


def python(home, *arguments, **environment):
    settings = ("RIGWATCH_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    kept = {name: value for name, value in os.environ.items() if name not in settings}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=kept | {"RIGWATCH_HOME": str(home), "PYTHONUTF8": "1"} | environment,
        cwd=ROOT,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def rigwatch(home, spoken, *arguments):
    return json.loads(python(home, "main.py", *arguments, "--json", RIGWATCH_LANGUAGE=spoken))


def placeholders(text):
    parts = string.Formatter().parse(text)
    return {(name, spec, conversion) for _text, name, spec, conversion in parts if name is not None}


def test_every_string_of_the_source_is_translated():
    catalogue = update.refreshed("zh_CN")
    assert len(catalogue) > 2000
    assert not [message.id for message in update.untranslated(catalogue)]


def test_translations_keep_their_placeholders():
    class Anything:
        def __format__(self, spec):
            return "<value>"

    for message in list(update.stored("zh_CN"))[1:]:
        english, chinese = message.id, message.string
        if message.pluralizable:
            english, [chinese] = english[1], chinese
        assert placeholders(chinese) == placeholders(english), english
        values = {name: Anything() for name, _spec, _conversion in placeholders(english)}
        assert chinese.format(Anything(), **values).count("<value>") >= len(values)


def test_the_compiled_catalogue_is_the_written_one():
    write_mo(compiled := io.BytesIO(), update.stored("zh_CN"))
    shipped = update.po_file("zh_CN").with_suffix(".mo").read_bytes()

    def entries(content):  # Without the header, which names the version of Babel.
        return gettext.GNUTranslations(io.BytesIO(content))._catalog | {"": ""}

    assert entries(shipped) == entries(compiled.getvalue())
    assert translation("zh_CN").ngettext("{count:,} gap", "{count:,} gaps", 2) == "{count:,} 处缺口"


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "zh_CN") for name in ("zh", "zh-CN", "ZH_cn.UTF-8", "zh-Hans-CN", " zh_SG\n")),
        *((name, "en") for name in ("en", "en_GB.UTF-8")),
        *((name, "") for name in ("", "C", "de_DE", "zh_TW", "../zh_CN")),
    ],
)
def test_names_of_languages(name, meant):
    assert language.known(name) == meant


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no LANG")
def test_the_variable_beats_the_choice_which_beats_the_system(tmp_path):
    def record(**environment):
        code = "from resources.messages import _; print(_('Record'))"
        return python(tmp_path, "-c", code, **environment)

    assert record() == record(LANG="de_DE.UTF-8") == "Record"
    assert record(LANG="zh_CN.UTF-8") == "录制"
    (tmp_path / "language.txt").write_text("en")
    assert record(LANG="zh_CN.UTF-8") == "Record"
    assert record(RIGWATCH_LANGUAGE="zh") == "录制"
    (tmp_path / "language.txt").write_bytes(b"\xff\x00")
    assert record(LANG="zh_CN.UTF-8") == "录制"


def test_later_processes_keep_the_language_of_the_first(tmp_path):
    (tmp_path / "language.txt").write_text("zh_CN")
    code = """
import multiprocessing
from resources import language, vocabulary
language.remember("en")
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(vocabulary.shown, ["severe"]))
"""
    assert python(tmp_path, "-c", code) == "严重"


def test_the_choice_is_remembered_and_announced_in_its_language(qtbot, tmp_path, monkeypatch):
    from gui.banners import Banners
    from gui.language import LanguageButton

    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path / "new"))
    monkeypatch.setattr(language, "FORCED", "")
    qtbot.addWidget(banners := Banners())
    qtbot.addWidget(button := LanguageButton(banners))
    system, english, chinese = button.menu().actions()
    assert system.isChecked()
    assert "machine-translated" in chinese.text()
    chinese.trigger()
    assert language.remembered() == "zh_CN"
    assert "下次启动" in banners.text("language")
    english.trigger()
    assert (language.remembered(), banners.text("language")) == ("en", "")


WINDOW = """
import json, time
from PySide6.QtWidgets import QApplication
from acquisition.recording.process import RecorderProcess
from configs.preferences import Preferences
from gui.language import translate_qt
from gui.window import MainWindow

def until(condition):
    end = time.monotonic() + 90
    while not condition() and time.monotonic() < end:
        app.processEvents()
        time.sleep(0.01)

translate_qt(app := QApplication([]))
window = MainWindow(RecorderProcess(), Preferences.load(), "combine-sim")
bench, level = window.shell.bench, window.top_bar.level
window.show()
until(lambda: bench.status.sources and window.keys.levels and window.top_bar.record.isEnabled())
level.list.setCurrentIndex(level.list.count() - 1)
level.field.setText("严重")
level.field.editingFinished.emit()
window.top_bar.toggle_run()
until(lambda: bench.status.run and bench.status.run.elapsed_s > 0.3)
window.keys.markers["stone"].click()
until(lambda: bench.status.run.elapsed_s > 0.8)
texts = [window.keys.levels["severe"].text(), level.list.currentText()]
window.close()
print(json.dumps([*texts, app.translate("QPlatformTheme", "Cancel")]))
"""


def test_the_window_shows_chinese_and_stores_english(tmp_path):
    texts = json.loads(python(tmp_path, "-c", WINDOW, RIGWATCH_LANGUAGE="zh"))
    assert texts == ["4  严重", "严重", "取消"]
    [folder] = (tmp_path / "Sessions").glob("2*")
    stored = Session(folder).metadata
    assert [label.label for label in stored.labels] == ["severe"]
    assert [marker.text for marker in stored.markers] == ["stone"]


def test_a_model_gives_the_same_verdicts_in_the_other_language(tmp_path):
    library, model = tmp_path / "library", tmp_path / "made in Chinese.rigmodel"
    sessions = rigwatch(tmp_path, "zh", "simulate", "combine", "--out", library)["sessions"]
    rigwatch(tmp_path, "zh", "train", "quality-rules", library, "--out", model)

    def verdicts(spoken):
        [said] = rigwatch(tmp_path, spoken, "diagnose", model, sessions[0])
        return [list(said), said["tags"], [window["verdict"] for window in said["windows"]]]

    assert (chinese := verdicts("zh")) == verdicts("en")
    assert {"normal", "severe"} <= set(chinese[2])


def test_mined_rules_are_the_same_in_both_languages(tmp_path):
    table, limits = tmp_path / "tests.csv", tmp_path / "limits.toml"
    table.write_text("line,leak\n" + "".join(f"A,{n}\nB,{100 + n}\n" for n in range(20)))
    limits.write_text('[[columns]]\nname = "leak"\nlimits = { failed_high = 50 }\n')
    order = ["mine", table, "--columns", limits, "--consequent", "failed high"]
    chinese, english = (rigwatch(tmp_path, spoken, *order)["rules"] for spoken in ("zh", "en"))
    assert chinese == english
    assert chinese[0]["consequent"] == ["leak = failed high"]
