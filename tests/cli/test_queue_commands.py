"""The paper's experiment, and then its review, from the command line."""

import json

import pytest
from typer.testing import CliRunner

from cli.app import app
from resources.messages import UserError


def printed(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def result(*arguments):
    return json.loads(printed(*arguments, "--json"))


def test_from_the_experiment_to_a_new_version_and_back(tmp_path):
    folder = tmp_path / "experiment"
    table = result("experiment", "--out", folder, "--seed", 7, "--set", "trials=2")
    assert [row["count"] for row in table["rows"]] == [20] * 4 + [10] * 2
    assert sum(row["singular"] for row in table["rows"]) == 6
    assert table["simulated"]
    assert min(table["known_right"], table["unknown_rejected"]) >= 0.95
    with pytest.raises(UserError, match="in use"):
        printed("experiment", "--out", folder)

    model = table["model"]
    waiting = result("queue", model)["captures"]
    worn = [item["number"] for item in waiting if "worn" in item["session"]]
    singular = next(item for item in waiting if item["kind"] == "singular")
    with pytest.raises(UserError, match="--as STATE"):
        printed("decide", model, "new-state", *worn)
    printed("decide", model, "new-state", *worn[:5], "--as", "worn plunger")
    assert f"approved as {singular['label']}" in printed(
        "decide", model, "accept", singular["number"]
    )

    assert "Before" in printed("update", model)
    listed = result("versions", model)
    assert (listed["current"], len(listed["versions"][1]["learnt"])) == (2, 6)
    assert len(result("queue", model)["captures"]) == len(waiting) - 6
    others = [item["session"] for item in waiting if item["number"] in worn[5:]]
    assert result("assess", listed["versions"][1]["model"], *others)["known_right"] == 1
    assert result("rollback", model)["model"] == model
    assert "1 (in use)" in printed("versions", model)
