import csv
import json
import pickle
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from analysis import actions
from analysis.engines.protocol import State
from analysis.quality import mining
from analysis.quality.columns import Column, Limits, read_columns, write_columns
from analysis.quality.flags import flag_rows
from analysis.quality.items import states
from analysis.quality.mining import TooManyRules, mine
from analysis.quality.reading import open_table
from analysis.quality.rules import rows_of
from analysis.quality.settings import MiningSettings
from analysis.quality.stored import load_rules, rules_from, state_of, store_rules
from analysis.quality.table import Series, Table
from cli.app import app
from resources.messages import UserError


def table_of(**columns):
    series = [
        Series(name, words=pa.array(cells.tolist()))
        if cells.dtype.kind == "U"
        else Series(name, numbers=cells.astype(float))
        for name, cells in columns.items()
    ]
    return Table(series, np.arange(len(next(iter(columns.values())))) + 2)


def planted(seed=0, rows=4000):
    """Parts fail when they are both hot and damp."""
    rng = np.random.default_rng(seed)
    heat, damp, noise = rng.integers(0, 100, (3, rows))
    lot = rng.choice(["a", "b", "=c"], rows)
    return {
        "heat": heat,
        "damp": damp,
        "noise": noise,
        "lot": lot,
        "failed": (heat >= 90) & (damp >= 80),
    }


def texts(rules):
    return {(frozenset(left), frozenset(right)) for left, right, _figures in rules.records()}


def command(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("consequents", [[], ["d"]])
def test_the_papers_rules_and_the_kept_ones_agree_with_brute_force(seed, consequents):
    rng = np.random.default_rng(seed)
    columns = {name: rng.choice(["p", "q"], 50, p=[0.7, 0.3]) for name in "abcd"}
    masks = {f"{k} = {word}": cells == word for k, cells in columns.items() for word in "pq"}

    def count(items):
        return np.all([np.ones(50, bool), *(masks[item] for item in items)], axis=0).sum()

    def subsets(items, sizes):
        return [frozenset(part) for size in sizes for part in combinations(items, size)]

    strong = {
        (left, whole - left)
        for whole in subsets(masks, [2, 3, 4])
        if count(whole) >= 7
        for left in subsets(whole, range(1, len(whole)))
        if count(whole) / count(left) >= 0.6
        and (not consequents or whole - left in ({"d = p"}, {"d = q"}))
    }
    values = {"min_support": 0.14, "min_confidence": 0.6, "consequents": consequents}
    rules = mine(table_of(**columns), MiningSettings(method="paper", **values))
    assert (texts(rules), len(rules)) == (strong, len(strong))
    for left, right, (support, confidence, lift, *_rest) in rules.records():
        both, x, y = count(left + right), count(left), count(right)
        assert (support, confidence, lift) == pytest.approx(
            (both / 50, both / x, both * 50 / x / y)
        )
    kept = texts(mine(table_of(**columns), MiningSettings(**values)))
    assert kept <= strong
    for left, right in strong:
        simpler = [count(part | right) / count(part) for part in subsets(left, range(len(left)))]
        if max(simpler) >= count(left | right) / count(left):
            assert (left, right) not in kept
        elif len(right) == 1 and max(simpler[1:], default=0) < 0.6:
            assert (left, right) in kept


def test_the_defaults_find_a_rare_cause_and_its_rows():
    table = table_of(**planted())
    rules = pickle.loads(pickle.dumps(mine(table, MiningSettings())))
    assert rules.words(0) == ("heat ≥ 90 and damp ≥ 80", "failed = 1")
    assert rules.is_key.tolist() == [True] + [False] * (len(rules) - 1)
    assert rules.p[0] < 1e-100
    assert not rules.with_antecedent("failed").any()
    rows, holds = rows_of(rules, 0, table)
    assert rows.tolist() == np.flatnonzero(planted()["failed"]).tolist()
    assert holds.all()


@pytest.mark.parametrize("seed", range(3))
def test_rules_in_noise_are_never_significant(seed):
    columns = planted(seed, 1000) | {"failed": np.random.default_rng(9).random(1000) < 0.05}
    values = {"min_support": 0.003, "min_confidence": 0.1}
    rules = mine(table_of(**columns), MiningSettings(**values))
    assert len(rules) > 10
    assert "may be chance" in rules.notes[-1]
    assert not len(mine(table_of(**columns), MiningSettings(max_p=0.05, **values)))


def test_filters_keep_only_what_was_asked_for():
    table, values = table_of(**planted()), {"min_support": 0.005, "min_confidence": 0.05}
    every = mine(table, MiningSettings(**values))
    some = mine(table, MiningSettings(min_lift=6, antecedents=["HEAT"], **values))
    wanted = {
        (frozenset(left), frozenset(right))
        for left, right, figures in every.records()
        if figures[2] >= 6 and any("heat" in item for item in left)
    }
    assert set() < texts(some) == wanted < texts(every)
    with pytest.raises(UserError, match='Did you mean "failed"'):
        mine(table, MiningSettings(consequents=["faild"]))


def test_limits_give_five_states_and_a_limit_belongs_to_the_milder():
    series = Series("x", numbers=np.array([0.9, 1, 2, 3, 4, 4.1, np.nan]))
    column = Column(name="x", limits=Limits(failed_low=1, low=2, high=3, failed_high=4))
    assert {
        i.text[4:]: np.flatnonzero(i.holds(series)).tolist() for i in states(column, series)
    } == {
        "failed low": [0],
        "degrading down": [1],
        "normal": [2, 3],
        "degrading up": [4],
        "failed high": [5],
    }


def test_columns_are_stored_and_used_as_given(tmp_path):
    columns = planted()
    table = table_of(**columns, leak=columns["damp"] * 1.5)
    given = [Column(name="Damp", cuts=[70, 10]), Column(name="leak", limits=Limits(high=104))]
    rules = mine(table, MiningSettings(), given)
    assert ({"damp ≥ 70"}, {"leak = degrading up"}) in [tuple(map(set, r)) for r in texts(rules)]
    write_columns(path := tmp_path / "columns.toml", rules.columns)
    assert read_columns(path) == rules.columns
    assert texts(mine(table, MiningSettings(), read_columns(path))) == texts(rules)
    path.write_text("[[columns]]\nname = 'heat'\nlimits = {low = 5, high = 1}")
    with pytest.raises(UserError, match="limits that rise"):
        read_columns(path)


def test_an_explosion_stops_and_suggests_a_support_that_works(monkeypatch):
    monkeypatch.setattr(mining, "MAX_CANDIDATES", 20_000)
    rng = np.random.default_rng(0)
    table = table_of(**{f"x{k}": rng.random(500) for k in range(12)})
    with pytest.raises(TooManyRules, match="20,000 combinations") as caught:
        mine(table, MiningSettings(min_support=0.002))
    support = pickle.loads(pickle.dumps(caught.value)).suggested_support
    assert f"to {support} (" in str(caught.value)
    assert len(mine(table, MiningSettings(min_support=support, min_confidence=0.1))) > 0


def test_stored_rules_flag_new_rows_and_never_clear_an_incomplete_one(out):
    store_rules(mine(table_of(**planted()), MiningSettings()).fit_to_flag(), out)
    new = planted(1, 1000)
    heat = np.where(np.arange(1000) == 5, np.nan, new["heat"])
    flags = flag_rows(load_rules(out), table_of(HEAT=heat, damp=new["damp"]))
    assert flags.at_risk.tolist() == np.flatnonzero(new["failed"]).tolist()
    assert (flags.unchecked.tolist(), flags.came_true) == ([5], None)
    assert flag_rows(load_rules(out), table_of(**new)).came_true.tolist() == new["failed"].tolist()
    with pytest.raises(UserError, match="missing: damp"):
        flag_rows(load_rules(out), table_of(heat=heat))


def test_a_state_that_points_outside_its_items_is_refused():
    state = state_of(mine(table_of(**planted()), MiningSettings()))
    with pytest.raises(ValueError, match="do not fit"):
        rules_from(
            State(state.values, state.arrays | {"antecedents": state.arrays["antecedents"] + 999})
        )


def test_the_commands_mine_export_store_and_flag(tmp_path, out):
    columns = {name.replace("heat", "=heat"): cells for name, cells in planted().items()}
    with (table := tmp_path / "parts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    sheet, low = tmp_path / "rules.csv", ["--min-support", 0.005, "--min-confidence", 0.05]
    rules = command("mine", table, *low, "--export", sheet, "--out", out, "--json")["rules"]
    assert rules[0]["antecedent"] == ["=heat ≥ 90", "damp ≥ 80"]
    assert (rules[0]["consequent"], rules[0]["confidence"]) == (["failed = True"], 1)
    written = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))
    assert len(written) == len(rules) + 1 > 31
    assert written[1][2] == "'=heat ≥ 90 and damp ≥ 80"
    flagged = command("flag", out, table, "--export", tmp_path / "flags.xlsx", "--json")["flagged"]
    assert [row["line"] - 2 for row in flagged] == np.flatnonzero(columns["failed"]).tolist()
    flags = open_table(tmp_path / "flags.xlsx").get("Flag")
    assert flags.rows_with("at risk").tolist() == columns["failed"].tolist()
    assert "came true" in command("flag", out, table)
    assert "No rule was found" in command("mine", table, "--ignore", "damp")
    with pytest.raises(UserError, match="would be lost"):
        command("mine", table, "--export", table)


def test_rules_from_a_library_judge_new_sessions(bench, out):
    bench.steady_runs(6)
    rules = mine(open_table(bench.library), MiningSettings(consequents=["state = severe"]))
    store_rules(rules.fit_to_flag(), out)
    new = [bench.store(bench.signal([level], 99)) for level in ("normal", "severe")]
    assert [one.verdict for one in actions.diagnose(out, new)] == ["not flagged", "state = severe"]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_engine_learns_a_tag_at_a_row_for_each_run(bench, out, method):
    card = actions.train("quality-rules", bench.steady_runs(4), out, "state", {"method": method})
    assert card.evaluation.accuracy > 0.8
    new = [bench.store(bench.signal([level], 98)) for level in bench.LEVELS]
    assert [one.verdict for one in actions.diagnose(out, new)] == list(bench.LEVELS)
    [diagnosis] = actions.diagnose(out, [bench.store(bench.signal(["slight"], 99))])
    [window] = diagnosis.windows
    assert (window.verdict, window.end_s) == ("slight", 10)
    assert card.rules.rules[window.rule - 1].text == diagnosis.reason


@pytest.mark.parametrize(
    ("result", "causes"),
    [
        ("OSF", {"Torque", "Tool wear"}),
        ("HDF", {"Air temperature", "Process temperature", "Rotational speed"}),
    ],
)
def test_the_known_causes_of_failure_are_rediscovered(real_data, result, causes):
    table = open_table(real_data / "quality" / "ai4i2020.csv")
    rules = mine(table, MiningSettings(min_support=0.002, min_confidence=0.5, consequents=[result]))
    used = [{s for item in rules.sides(n)[0] for s in item.sources} for n in range(len(rules))]
    assert causes in used[:5]
    assert not set.union(*used) & {"UDI", "Product ID", "Machine_failure", "TWF", "PWF"}


def test_steel_plates_have_a_short_list_of_key_rules(real_data):
    rules = mine(open_table(real_data / "quality" / "steel_plates.csv"), MiningSettings())
    key = list(rules.take(rules.is_key).records())
    assert len(key) < 30
    assert {"K_Scatch_Fault = 1", "Z_Scratch_Fault = 1", "Stains_Fault = 1"} <= {
        r[1][0] for r in key
    }


@pytest.mark.parametrize(("name", "bad"), [("failed", 1), ("Test passed", 0)])
@pytest.mark.parametrize("bad_rows", [10, 40])
def test_only_the_bad_side_of_an_outcome_is_a_risk(name, bad, bad_rows):
    is_bad = np.arange(50) < bad_rows
    table = table_of(lot=np.where(is_bad, "a", "b"), **{name: is_bad == bad})
    flags = flag_rows(mine(table, MiningSettings()).fit_to_flag(), table)
    assert flags.at_risk.tolist() == list(range(bad_rows))
