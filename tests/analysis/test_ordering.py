"""Where the order of classes and the healthy class come from."""

import pytest

from acquisition.sessions.metadata import Metadata
from analysis.actions import diagnose, evaluate, train
from analysis.ordering import class_order
from configs.rig import Rig
from configs.settings import validate
from resources.messages import UserError


def run(tags=None, **rig):
    return Metadata(name="run", origin="recorded", streams=[], rig=rig, tags=tags or {})


def said(order):
    return order.healthy, order.ranked


@pytest.mark.parametrize(
    "names", [["no fault", "fault"], ["inner", "outer"], ["low", "medium", "high"], ["0", "1"]]
)
def test_nothing_is_assumed(names):
    assert said(class_order(names)) == (None, [])


def test_the_manuals_own_words_say_what_a_class_is():
    found = class_order(["severe", "stone", "OK", "slight"])
    assert said(found) == ("OK", ["OK", "slight", "severe"])
    assert not found.may_be_healthy("stone")
    assert class_order(["ok", "good", "worn"]).healthy is None


def test_the_rig_gives_the_order_but_its_first_level_is_not_taken_for_healthy():
    levels = ["low", "medium", "high"]
    assert said(class_order(["High", "low"], [run(levels=levels)])) == (None, ["low", "high"])
    found = class_order(levels, [run(levels=levels[::-1], healthy="low")])
    assert said(found) == ("low", levels)
    assert (found.healthy_by, found.ranked_by) == ("rig", "rig")


def test_the_scheme_that_a_run_followed_gives_them_too():
    steps = [{"level": name, "seconds": 5} for name in ("running", "blocked")]
    scheme = {"tag": "A", "name": "feed", "steps": steps, "healthy": "running"}
    found = class_order(["blocked", "running"], [run({"scheme": "A"}, schemes=[scheme])])
    assert said(found) == ("running", ["running", "blocked"])
    assert said(class_order(found.classes, [run({"scheme": "B"}, schemes=[scheme])])) == (None, [])


def test_rigs_that_contradict_each_other_give_nothing():
    runs = [run(levels=["a", "b"], healthy="a"), run(levels=["b", "a"], healthy="b")]
    assert said(class_order(["a", "b"], runs)) == (None, [])


def test_the_user_overrules_the_rest():
    names, runs = ["normal", "a", "b"], [run(levels=["normal", "a", "b"])]
    assert said(class_order(names, runs, ["A", "b"])) == ("normal", ["b", "a"])
    assert said(class_order(names, runs, ["-"], "-")) == (None, [])
    assert class_order(names, runs, healthy="b").healthy == "b"
    with pytest.raises(UserError, match="most severe comes first"):
        class_order(names, runs, ["a", "b"], "a")
    with pytest.raises(UserError, match='"healthy" names "fine", which is no class'):
        class_order(names, healthy="fine")


def test_a_rigs_healthy_level_must_be_one_of_its_levels():
    values = {"name": "rig", "sources": [{}], "levels": ["a", "b"], "healthy": "c"}
    with pytest.raises(UserError, match='"c" is not among the levels: a, b'):
        validate(Rig, values, "rig.toml")


@pytest.mark.parametrize("engine", ["temporal-rules", "quality-rules"])
@pytest.mark.parametrize(
    "names",
    [("no fault", "fault"), ("running", "blocked"), ("无故障", "堵塞"), ("low", "medium", "high")],
)
def test_a_faulty_run_gets_the_fault_however_it_is_spelt(bench, out, engine, names):
    levels = bench.LEVELS if len(names) == 3 else bench.LEVELS[::2]
    train(engine, [bench.store(bench.signal(levels, k), levels=names) for k in range(3)], out)
    values = bench.signal(["normal", *["severe"] * 5], seed=9)[:, 250:]
    assert diagnose(out, [bench.store(values)])[0].verdict == names[-1]


def test_tags_that_differ_in_case_or_spaces_are_one_class(bench):
    for k, name in enumerate(["Normal", "normal", "normal ", "worn out", "Worn  out", "worn out"]):
        bench.store(bench.signal([bench.LEVELS[k // 3]], k), tags={"state": name})
    assert evaluate("temporal-rules", [bench.library], "state").classes == ["normal", "worn out"]
