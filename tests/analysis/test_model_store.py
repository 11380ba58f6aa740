import json

import numpy as np
import pytest
from safetensors import safe_open

from analysis import model_store
from analysis.actions import diagnose, train
from analysis.engines.protocol import State
from analysis.engines.temporal_rules.engine import RuleEngine
from analysis.model_store import load_model, read_card, save_model
from resources.messages import UserError


class Stored:
    def __init__(self, state):
        self.state = lambda: state


def test_stock_safetensors_opens_the_file(model):
    with safe_open(model, "numpy") as file:
        assert json.loads(file.metadata()["card"])["engine"] == "temporal-rules"


def test_arrays_come_back_and_are_checked(model, out, monkeypatch):
    weights = np.arange(6, dtype=np.float32).reshape(2, 3)
    save_model(out, read_card(model), Stored(State({"k": 1}, {"weights": weights})))
    monkeypatch.setattr(RuleEngine, "restore", lambda state: state)
    np.testing.assert_array_equal(load_model(out)[1].arrays["weights"], weights)
    out.write_bytes(out.read_bytes()[:-1] + b"\x01")
    with pytest.raises(UserError, match="damaged"):
        load_model(out)


def test_any_cut_or_changed_byte_gets_a_message(model, out):
    content = model.read_bytes().rstrip()
    for place in np.random.default_rng(0).integers(len(content), size=100):
        changed = bytearray(model.read_bytes())
        changed[place] ^= 1
        for damaged in (content[:place], changed):
            out.write_bytes(damaged)
            with pytest.raises(UserError, match="damaged"):
                load_model(out)


def test_a_newer_file_asks_for_an_update(model, out, monkeypatch):
    card, fitted = load_model(model)
    with monkeypatch.context() as patch:
        patch.setattr(model_store, "FORMAT_VERSION", model_store.FORMAT_VERSION + 1)
        save_model(out, card, fitted)
    with pytest.raises(UserError, match="newer Rigwatch"):
        read_card(out)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda state: state["rules"][0].update(level=9),
        lambda state: state["rules"][0].update(pattern=[]),
        lambda state: state["rules"][0]["pattern"][0][0]["reading"].update(channel=2),
        lambda state: state["rules"][0]["pattern"][0][0]["reading"].update(last=999),
        lambda state: state["framing"].update(window=0),
        lambda state: state["cleaning"].update(step_s=0),
        lambda state: state["liveness"].update(frozen_limits_s=[]),
    ],
)
def test_contents_that_training_cannot_make_are_refused(model, out, trials, spoil):
    card, fitted = load_model(model)
    state = fitted.state()
    spoil(state.values)
    save_model(out, card, Stored(state))
    with pytest.raises(UserError, match="damaged"):
        diagnose(out, trials)


def test_only_a_model_is_ever_overwritten(model, out, trials):
    out.write_text("field notes")
    with pytest.raises(UserError, match="not a readable model"):
        train("temporal-rules", trials, out)
    assert out.read_text() == "field notes"
    with pytest.raises(UserError, match="is a folder"):
        train("temporal-rules", trials, out.parent)
    with pytest.raises(UserError, match="cannot be stored"):
        train("temporal-rules", trials, out / "inner.rigmodel")
    out.write_bytes(model.read_bytes())
    train("temporal-rules", trials[:2], out)
    assert len(read_card(out).sessions) == 2


def test_a_missing_file_is_named(out):
    with pytest.raises(UserError, match="no model file"):
        read_card(out)
