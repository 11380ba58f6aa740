"""Schemes, the run lists that they give, and what a library covers."""

import re
from pathlib import Path

import numpy as np
import pytest

from acquisition.campaigns.coverage import LABELS, coverage
from acquisition.campaigns.plan import load_plan, make_plan, plan_file, planned_runs, save_plan
from acquisition.campaigns.run_list import next_run, series_from, tick_off
from acquisition.campaigns.schemes import read_shelf, save_scheme
from acquisition.sessions.library import Entry
from acquisition.sessions.metadata import Label, Metadata
from acquisition.sources import build_sources
from configs.rig import load_rig, rig_text
from configs.trial_schemes import load_scheme, read_scheme
from resources.messages import UserError

COMBINE, BEARING, RAIL = map(load_scheme, ("combine-1", "bearing-grid", "rail-states"))


def entry(tags, name="s", labels=(), **values):
    labels = [Label(label=label, start_s=0, end_s=1) for label in labels]
    values = {"origin": "recorded", "closed": True, "duration_s": 10} | values
    data = Metadata(name=name, streams=[], tags=tags, labels=labels, **values)
    return Entry(Path("library", name).absolute(), data)


def states(plan, entries, is_rehearsal=False):
    return [item.state for item in tick_off(plan, planned_runs(plan), entries, is_rehearsal)]


def test_the_shipped_schemes_give_the_papers_runs():
    rail = planned_runs(make_plan("r", RAIL, [], RAIL.repeats))
    assert len(rail) == len({run.name for run in rail}) == 160
    assert rail[40].tags["state"] == "delayed injection"
    bearings = [{"bearing_id": "7", "fault": "Inner "}, {}, {"bearing_id": "8", "fault": "ball"}]
    grid = planned_runs(make_plan("b", BEARING, bearings, 1))
    assert len(grid) == 12
    assert grid[1].name == "b, bearing 7, inner, load 1 kN, 1500 rpm"


@pytest.mark.parametrize("typed", ["1.6", "1,6", " 1.60 kg/m²"])
def test_crop_mass_replaces_only_a_condition_that_no_step_changes(typed):
    for name, masses in (("combine-1", [1.6] * 4), ("combine-2", [1.45, 1.75, 2.05, 2.47])):
        plot = {"plot": "A", "crop_kg_m2": typed}
        [run] = planned_runs(make_plan("w", load_scheme(name), [plot], 1))
        assert run.tags["crop_kg_m2"] == "1.6"
        assert [step.conditions["crop_kg_m2"] for step in run.steps] == masses


@pytest.mark.parametrize(
    ("scheme", "subjects", "cause"),
    [
        (COMBINE, [], "at least one plot"),
        (COMBINE, [{"plot": "a1"}, {"plot": "A1"}], "entered twice"),
        (COMBINE, [{"crop_kg_m2": "1"}], "needs its plot"),
        (COMBINE, [{"plot": "A", "crop_kg_m2": "1,450"}], "must be a number"),
        (BEARING, [{"bearing_id": "1", "fault": "iner"}], 'Did you mean "inner"'),
        (BEARING, [{"bearing_id": "1", "fault": "ball"}], "6,000 runs"),
    ],
)
def test_mistakes_in_a_plan_are_named(scheme, subjects, cause):
    with pytest.raises(UserError, match=cause):
        make_plan("x", scheme, subjects, 1000)


def test_only_kept_whole_and_real_runs_are_ticked_off():
    plan = make_plan("r", RAIL, [], 2)
    runs = planned_runs(plan)
    entries = [
        entry(runs[0].tags),
        entry(runs[1].tags | {"keep": "No"}),
        entry(runs[2].tags, closed=False),
        entry(runs[3].tags, duration_s=0.4),
        entry(runs[4].tags, simulated=True),
        entry(runs[5].tags, origin="replayed"),
        entry(runs[6].tags | {"campaign": "other"}),
    ]
    assert states(plan, entries) == ["done", "again", "again", "again", *["owed"] * 4]
    assert states(plan, entries, is_rehearsal=True) == [*["owed"] * 4, "done", *["owed"] * 3]
    listed = tick_off(plan, runs, [*entries, entry(runs[7].tags)], False)
    assert [next_run(listed, number).number for number in (1, 5, 8)] == [2, 5, 2]
    assert [run.number for run in series_from(listed, runs[2])] == [3, 4]


def test_a_stored_plan_can_grow_without_losing_its_progress(tmp_path):
    save_plan(tmp_path, make_plan("a/b", COMBINE, [{"plot": "B", "crop_kg_m2": "1"}], 1))
    file = plan_file(tmp_path, "A/B")
    [run] = planned_runs(load_plan(file))
    grown = make_plan("a/b", COMBINE, [{"plot": "A"}, {"plot": "b", "crop_kg_m2": "2"}], 2)
    assert states(grown, [entry(run.tags)]) == ["owed", "owed", "done", "owed"]
    file.write_text('{"format_version": 2}')
    with pytest.raises(UserError, match="newer Rigwatch"):
        load_plan(file)


def test_cuts_and_replays_of_one_recording_count_once():
    entries = [
        entry({"load": "10 kN"}, "a", ["inner", "exclude"]),
        entry({"load": "10 kN"}, "b", ["inner"], origin="replayed", source_file=r"D:\old\a"),
        entry({"Load": "2.0kn"}, "c", ["inner"], origin="imported", source_file="/x.mat"),
        entry({"load": "2 kN"}, "d", ["inner", "ball"], origin="imported", source_file="/x.mat"),
        entry({"load": "2 kN"}, "e", ["inner"]),
        entry({"load": "10 kN", "keep": "no"}, "f", ["ball"]),
        entry({}, "g", ["ball"]),
    ]
    found = coverage(entries, "load", LABELS)
    assert (found.rows, found.columns) == (["2.0kn", "10 kN"], ["inner", "ball"])
    assert [[found.at(r, c).runs for c in (0, 1)] for r in (0, 1)] == [[2, 1], [1, 0]]
    assert (len(found.at(0, 0).sessions), found.unplaced) == (3, 1)


def test_an_edited_shipped_scheme_is_a_copy_that_a_rig_carries(tmp_path, monkeypatch):
    monkeypatch.setenv("RIGWATCH_HOME", str(tmp_path))
    mine = save_scheme(COMBINE.model_copy(update={"repeats": 3}), COMBINE.tag)
    [(file, stored)] = read_shelf().own.items()
    assert (stored, mine.tag, mine.repeats) == (mine, "1-2", 3)
    with pytest.raises(UserError, match="belongs to"):
        save_scheme(mine)
    (tmp_path / "rig.toml").write_text(rig_text(load_rig("combine-sim").carrying(mine)), "utf-8")
    file.write_text("format_version = 2")
    assert "newer Rigwatch" in read_shelf().problems[0]
    assert load_rig(tmp_path / "rig.toml").trial_schemes()[::2] == [COMBINE, mine]


def test_the_manuals_scheme_works(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "campaigns.md").read_text("utf-8")
    (tmp_path / "s.toml").write_text(re.search("```toml(.*?)```", manual, re.S)[1], "utf-8")
    plan = make_plan("p", read_scheme(tmp_path / "s.toml"), [{"pump": "P1"}], 5)
    assert planned_runs(plan)[-1].title == "pump P1, leak, 185 MPa, capture 05"


def test_the_simulated_bearing_turns_as_the_planned_run_is_tagged():
    run = planned_runs(make_plan("b", BEARING, [{"bearing_id": "B7", "fault": "ball"}], 1))[0]
    [simulator] = build_sources(load_rig("bearing-sim"))
    simulator.set_condition(run.narrow(BEARING), "ball")
    assert np.mean(simulator.read(0.5)[1].values) == pytest.approx(int(run.tags["rpm"]), rel=0.02)
