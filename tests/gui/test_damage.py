"""Damaged descriptions and raw data, as the operator meets them in the window."""

import json

import numpy as np
from PySide6.QtWidgets import QFileDialog

from acquisition.campaigns.plan import load_plan, make_plan, plan_file, save_plan
from acquisition.sessions.description import COPY_NAME
from acquisition.sessions.session import load_metadata
from configs.preferences import Preferences, preferences_file, unsaved_rig_file
from configs.trial_schemes import load_scheme
from gui.review.edits import TOPIC
from gui.rig_control import UNSAVED_TOPIC
from tests.gui.test_review import Evening


def test_a_lost_description_is_viewed_and_repaired_and_its_source_is_guarded(
    open_window, until, tmp_path
):
    evening, source = Evening(open_window(wait=False), until), tmp_path / "run.csv"
    shell, viewer = evening.window.shell, evening.viewer
    source.write_bytes(b"raw")
    run = evening.store(labels=[("severe", 0, 100)], source_file=str(source))
    assert not viewer.repair.isVisible()
    (run / COPY_NAME).unlink()
    damaged = (run / "session.json").read_bytes().replace(b'"simulated": false', b'"simulated": 7')
    (run / "session.json").write_bytes(damaged)
    shell.library.update(run)
    viewer.reload()
    until(viewer.repair.isVisible)
    assert 'damaged at "simulated"' in viewer.warning.text()
    assert np.isfinite(evening.chart.overview.traces[0].extent()).all()
    evening.type(viewer.name, "renamed")
    assert "Not changed" in shell.banners.text(TOPIC)
    assert (run / "session.json").read_bytes() == damaged
    viewer.repair.click()
    until(lambda: not viewer.repair.isVisible())
    assert [label.label for label in load_metadata(run).labels] == ["severe"]
    assert (run / "session.json.damaged-1").read_bytes() == damaged

    chosen = []
    shell.pick("Save", chosen.extend, save_as=source)
    dialog = evening.window.findChild(QFileDialog)
    dialog.accepted.emit()
    dialog.close()
    assert not chosen
    assert "samples came from" in shell.banners.text("saving")


def test_damaged_preferences_and_rigs_are_said_and_kept(open_window, tmp_path):
    preferences_file().parent.mkdir(parents=True)
    values = {"cab_mode": "yes please", "library": str(tmp_path / "mine"), "rig_is_modified": True}
    preferences_file().write_bytes(written := json.dumps(values).encode())
    unsaved_rig_file().write_bytes(b"name = ")
    shell = open_window().shell
    assert "could not be read whole" in shell.banners.text("preferences")
    assert "are not in use" in shell.banners.text(UNSAVED_TOPIC)
    assert preferences_file().with_name("preferences.json.damaged-1").read_bytes() == written
    assert (Preferences.load().library, Preferences.load().is_damaged) == (tmp_path / "mine", False)
    (rig := tmp_path / "rig.toml").write_bytes(slip := b"[[sources]]\nscale = 1,5")
    assert shell.rigs.save(rig)
    assert (tmp_path / "rig.toml.damaged-1").read_bytes() == slip
    (limits := tmp_path / "limits.toml").write_bytes(b"[[columns]]")
    assert not shell.rigs.save(limits)


def test_a_damaged_run_list_is_kept_when_it_is_replaced(tmp_path):
    (file := plan_file(tmp_path, "wheat")).write_bytes(b"{")
    save_plan(tmp_path, plan := make_plan("wheat", load_scheme("rail-states"), [], 1))
    assert load_plan(file) == plan
    assert file.with_name(f"{file.name}.damaged-1").read_bytes() == b"{"
