"""Verdicts in the window, with a real recorder and a real model behind them."""

import psutil
import pytest

from acquisition.sessions.verdicts import read_verdicts
from analysis.actions import train
from analysis.review.store import read_review
from tests.analysis import rail
from tests.gui.driving import click, start_run, stop_run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rail")
    captures = rail.captures(folder / "captures")
    train("open-set", captures, folder / "rail.rigmodel", "state", rail.QUICK)
    return folder / "rail.rigmodel"


def test_a_model_is_attached_alarms_is_stored_and_survives_a_crash(open_window, until, model):
    window = open_window("rail-sim")
    live, bench = window.live, window.shell.bench
    live.diagnose.watch_with(model)
    until(lambda: live.verdicts.cards and live.verdicts.cards[0].headline.text == "normal")
    [card] = live.verdicts.cards
    until(lambda: card.map is not None and card.map.isVisible() and card.headline.colour)

    window.show_workspace("setup")
    window.setup.show_page("models")
    click(window.setup.models.boxes["alarm_on", "unknown"])
    until(lambda: window.shell.rigs.rig.models[0].alarm_on == ["unknown"])
    window.show_workspace("live")
    click(window.keys.levels[rail.WORN])
    start_run(window, until, 2.2)
    until(lambda: "rail says unknown" in window.alarm_bar.text.text())
    until(lambda: card.headline.text == "unknown")
    live.diagnose.diagnose_now(model)
    until(lambda: "Unlike every trained state" in window.shell.banners.text("diagnose now"))

    children = psutil.Process(bench.process.pid).children()
    [worker] = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    worker.suspend()
    until(lambda: card.flag.text() == "STALE" and not card.headline.colour)
    worker.kill()
    until(lambda: "stopped unexpectedly" in window.shell.banners.text("live diagnosis"))
    until(lambda: card.headline.text == "no-data")
    until(lambda: card.headline.text == "unknown" and card.headline.colour)
    run = stop_run(window, until)
    assert "Verdict: unknown (" in window.shell.banners.text("run")
    [stored] = read_verdicts(run)
    until(lambda: [item for item in read_review(model).items if item.session == str(run)])
    assert [w.end_s for w in stored.windows[:-1]] == [w.start_s for w in stored.windows[1:]]

    window.shell.review_wanted.emit(run, None)
    strip = window.review.viewer.verdicts
    until(lambda: strip.rows)
    [(title, stretches)] = strip.rows
    assert title == "unknown · rail, version 1"
    assert [s.verdict for s in stretches][-3:] == ["unknown", "skipped", "unknown"]


def test_three_models_fit_a_small_screen_in_cab_mode(window, until, tmp_path):
    for name in "abc":
        window.live.diagnose.watch_with(tmp_path / f"{name}.rigmodel")
        until(lambda: not window.shell.bench.is_opening)
    click(window.cab_button)
    until(lambda: all(card.flag.text() == "NOT RUNNING" for card in window.live.verdicts.cards))
    assert [card.headline.text for card in window.live.verdicts.cards] == ["no-data"] * 3
    assert (window.width(), window.height()) == (1366, 768)
    assert len(window.live.chart.lanes) == 11
    click(window.cab_button)
