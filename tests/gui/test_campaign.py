"""Campaigns in the real window, with a real recorder behind it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from acquisition.campaigns.checksums import verify_copy
from acquisition.campaigns.schemes import read_shelf
from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.sessions.library import list_sessions
from acquisition.sessions.session import Session
from configs.rig import Rig
from tests.gui.driving import button, click, start_run, stop_run


def paste(table, text, row=0, column=0):
    table.setCurrentCell(row, column)
    QApplication.clipboard().setText(text)
    QTest.keyClick(table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


def type_over(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)


def click_cell(view, row, column=0):
    place = view.visualRect(view.model().index(row, column)).center()
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)


def turn_to(window, name):
    click(window.tabs["campaign"])
    window.campaign.tabs.setCurrentWidget(page := getattr(window.campaign, name))
    return page


def test_a_combine_day_from_the_plots_to_the_stick(open_window, until, tmp_path):
    window = open_window()
    form = turn_to(window, "runs").form
    type_over(form.name, "Wheat")
    click(form.make)
    assert "at least one plot" in form.problem.text()
    paste(form.subjects, "A1\t1,5\nA2\t1.4\n\nB1\t1.3\n")
    click(form.make)
    click(window.tabs["live"])
    steps = window.live.steps
    assert steps.run.whole == "Next, 1 of 3: plot A1"
    assert steps.target.text() == "normal · 6 km/h · 1.5 kg/m²"
    start_run(window, until)
    click(window.keys.levels["slight"])
    until(lambda: steps.timing.whole.endswith("then medium · 10 km/h"))
    assert steps.run.whole == "Run 1 of 3: plot A1"
    data = Session(stop_run(window, until)).metadata
    assert data.name == "Wheat, plot A1"
    planned = {"campaign": "Wheat", "scheme": "1", "plot": "A1", "crop_kg_m2": "1.5", "trial": "1"}
    assert data.tags == planned
    assert (steps.run.whole, window.top_bar.level.value) == ("Next, 2 of 3: plot A2", "normal")
    click(button(window.shell.banners, "Repeat"))
    assert steps.run.whole == "Next, 1 of 3: plot A1"
    start_run(window, until)
    stop_run(window, until)
    window.close()

    window = open_window()
    until(lambda: window.live.steps.run.whole == "Next, 2 of 3: plot A2")
    page = turn_to(window, "coverage")
    assert page.model.index(0, 0).data() == "✓ 1 run"
    assert page.model.index(0, 1).data() == "0 runs\n1 lacking"
    click_cell(page.grid, 2)
    click(page.make_next)
    assert window.live.steps.run.whole == "Next, 3 of 3: plot B1"
    click_cell(page.grid, 0)
    assert [entry.path.name for entry in page.sessions.rows] == ["Wheat, plot A1 (2)"]

    page, stick = turn_to(window, "copying"), tmp_path / "stick"
    stick.mkdir()
    click(page.copy_all)
    dialog = window.findChild(QFileDialog)
    dialog.setDirectory(str(stick))
    dialog.accept()
    until(lambda: not page.verdict.text().endswith("…"))
    assert page.verdict.text().startswith("Verified 2 sessions")
    assert verify_copy(stick).files == 7

    real_rig = tmp_path / "rig.toml"
    port = (
        f"port = '{tmp_path / 'unplugged'}'\nrate_hz = 50\nchannels = [{{name = 'x', column = 0}}]"
    )
    real_rig.write_text(f"name = 'Real'\n[[sources]]\nkind = 'serial'\n{port}")
    window.shell.library.open(tmp_path / "spare")
    click(button(window.shell.banners, "Go on with it here"))
    assert window.live.steps.run.whole == "Next, 3 of 3: plot B1"
    click(window.cab_button)
    click(window.tabs["live"])
    window.alarm_bar.show()
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700
    click(window.cab_button)
    window.shell.rigs.open(str(real_rig))
    until(lambda: window.live.steps.run.whole == "Next, 1 of 3: plot A1")
    assert [item.state for item in window.shell.campaign.listed] == ["owed"] * 3


def test_an_own_scheme_takes_a_states_captures_in_one_press(open_window, until):
    window = open_window("rail-sim")
    page = turn_to(window, "schemes")
    paste(page.form.steps, "soon", column=1)
    click(page.save)
    assert page.note.text().startswith("Step 1: Seconds must be a number")
    paste(page.form.steps, "0,2\n0,2", column=1)
    type_over(page.form.fields["repeats"], "3")
    click(page.offer)
    [mine] = read_shelf().own.values()
    until(lambda: mine in window.shell.rigs.rig.trial_schemes())
    form = turn_to(window, "runs").form
    form.scheme.setCurrentText(mine.name)
    click(form.make)
    click(window.tabs["live"])
    click(window.keys.levels["delayed injection"])
    assert window.live.steps.run.whole == "Next, 4 of 12: delayed injection, capture 01"
    until(window.top_bar.record.isEnabled)
    click(window.top_bar.record)
    until(lambda: window.live.steps.run.whole.startswith("Next, 7 of 12"))
    assert window.top_bar.level.value == "rail inlet leak"
    stored = [entry.metadata for entry in list_sessions(window.shell.library.folder)]
    assert [data.tags["capture"] for data in stored] == ["1", "2", "3"]
    for data in stored:
        assert [label.label for label in data.labels] == [data.tags["state"]] == [mine.levels[1]]
        assert data.duration_s == 0.2
        assert mine in Rig.model_validate(data.rig).schemes
    click(window.keys.levels["worn plunger"])
    assert window.live.steps.run.whole == "Not on the run list"
    start_run(window, until)
    click(window.top_bar.record)
    until(lambda: not window.shell.bench.is_recording)
    beside = window.shell.library.entries[0].metadata
    assert (beside.tags, beside.labels[0].label) == ({"scheme": mine.tag}, "worn plunger")
    click(window.keys.levels["normal"])
    assert window.live.steps.run.whole == "Next, 1 of 12: normal, capture 01"
    click(window.tabs["setup"])
    window.setup.show_page("trial")
    window.setup.trial.schemes["combine-1"].click()
    until(lambda: window.shell.rigs.rig.schemes == ["combine-1", "rail-states", mine])


def test_record_takes_up_half_typed_edits_and_is_not_blocked_by_mistakes(window, until):
    click(window.tabs["setup"])
    window.setup.show_page("trial")
    fields = window.setup.trial.form.fields
    type_over(fields["name"], "Half typed")
    start_run(window, until)
    assert Session(stop_run(window, until)).metadata.rig["name"] == "Half typed"
    until(fields["history_s"].isEnabled)
    type_over(fields["history_s"], "long")
    start_run(window, until)
    assert "without the unfinished edits" in window.shell.banners.text("edits left out")


def test_coverage_knows_parts_of_a_run_that_came_in_plain_files(window, until, tmp_path):
    noise, library = np.random.default_rng(0).normal(size=3000), window.shell.library
    files = [tmp_path / f"{name}.csv" for name in "abc"]
    for file, start in zip(files, (0, 500, 2000), strict=True):
        np.savetxt(file, noise[start : start + 1000], header="torque", comments="")
    import_files(files, library.folder, ImportOptions(rate_hz=10), {"plot": "A", "crop": "rice"})
    library.refresh()
    until(lambda: len(library.entries) == 3)
    page = turn_to(window, "coverage")
    page.across.setCurrentText("crop")
    until(lambda: page.model.coverage.at(0, 0).runs == 2)
    assert len(page.model.coverage.at(0, 0).sessions) == 3
