import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Channel, Stream
from acquisition.sources.simulators import campaigns
from analysis.advice import suitable_engine
from analysis.bearing_results import LossCurve, SearchPoint, SearchProgress
from analysis.model_store import read_card
from analysis.results import UNKNOWN
from gui.diagnose.training_view import TrainingView
from gui.theme import theme
from resources.themes import THEMES


def click(widget, place=None):
    assert widget.isVisible()
    QTest.mouseClick(widget, Qt.LeftButton, pos=place or widget.rect().center())


def click_mark(plot, index):
    click(plot, (plot.area.pos() + plot.place_of(index)).toPoint())


def train(window, until, **settings):
    page = window.diagnose
    page.trainer.use_settings(page.trainer.engine.currentData(), settings)
    click(page.trainer.train)
    until(lambda: page.model.isVisible() or window.shell.banners.text("train"))
    assert not window.shell.banners.text("train")
    return page.model


def assert_every_view_fits_and_paints(window):
    model = window.diagnose.model
    for name, look in zip(model.offered, list(THEMES) * 4, strict=False):
        view = model.open(name)
        theme.colours = THEMES[look]  # Restyling the whole window for each would be slow.
        assert view.isVisible()
        assert not view.grab().isNull()
        assert (window.width(), window.height()) == (1366, 768), name
    theme.colours = THEMES[theme.name]
    bar = model.tabs.tabBar()
    assert sum(bar.tabRect(index).width() for index in range(bar.count())) <= model.width()


def test_real_bearings_are_imported_learnt_shown_and_diagnosed(window, until, real_data, tmp_path):
    with (real_data / "cwru" / "manifest.csv").open() as file:
        rows = [
            row | {"file": real_data / "cwru" / row["file"], "end_s": 1.8}
            for row in csv.DictReader(file)
            if row["condition"] in ("normal", "inner-07") and row["load_hp"] in ("0", "1")
        ]
    with (manifest := tmp_path / "manifest.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    window.show_workspace("diagnose")
    page = window.diagnose
    window.intake.offer([manifest])
    dialog = window.intake.dialog
    until(lambda: dialog.go.isVisible() and dialog.go.isEnabled())
    click(dialog.go)
    until(lambda: len(window.shell.library.entries) == 4)
    window.show_workspace("diagnose")
    assert page.trainer.engine.currentData() == "bearing"
    assert page.trainer.target.currentData() == "condition"

    model = train(window, until, bearing="6205", epochs=1, bees=2, cycles=1, n_modes=3)
    assert page.training.fits == 1 + len(model.card.evaluation.folds)
    assert {"score", "training", "images", "embedding"} <= set(model.offered)
    assert "rules" not in model.offered
    assert_every_view_fits_and_paints(window)
    assert model.open("training").loss.curves == {"loss": model.card.exhibits.loss.loss}

    score = model.open("score")
    click(score.unguarded)
    assert UNKNOWN not in score.matrix.verdicts
    inner = score.matrix.truths.index("inner-07")
    click(score.matrix, score.matrix.cell(inner, inner).center().toPoint())
    until(lambda: score.preview.waveform.result)
    assert score.preview.waveform.result.place.name in ("X105_DE_time", "X106_DE_time")
    faulty = score.preview.waveform.session
    click(score.guarded)
    assert UNKNOWN in score.matrix.verdicts

    embedding = model.open("embedding")
    click_mark(embedding.plot, 7)
    until(lambda: embedding.preview.waveform.result)
    point, shown = embedding.points[embedding.plot.selected], embedding.preview.waveform.result
    assert (str(shown.session), shown.start_s) == (point.session, point.start_s)

    window.shell.diagnosis_wanted.emit(faulty)
    diagnosis = model.open("diagnosis")
    until(lambda: diagnosis.evidence.result)
    assert diagnosis.diagnosis.best == "inner-07"
    assert diagnosis.evidence.result.suspect == "inner"
    assert "inner race" in diagnosis.evidence.view.sentence.text()


def test_the_boundary_map_places_new_captures_and_its_sliders_leave_the_model_alone(
    window, until, monkeypatch
):
    runs = campaigns.CAMPAIGNS["rail-sim"]
    few = lambda rng: (run for run in runs(rng) if int(run.tags["capture"]) <= 8)  # noqa: E731
    monkeypatch.setitem(campaigns.CAMPAIGNS, "rail-sim", few)
    campaigns.simulate("rail-sim", window.shell.library.folder)
    window.show_workspace("diagnose")
    trainer = window.diagnose.trainer
    until(lambda: trainer.has_sessions)
    assert trainer.engine.currentData() == "open-set"
    model = train(window, until, method="paper", trials=4)
    view = model.open("boundaries")
    until(lambda: view.plot.captures)
    assert len(view.plot.captures) == 8
    assert all("worn plunger" in capture.session for capture in view.plot.captures)
    assert_every_view_fits_and_paints(window)
    assert len(model.open("features").plots) == len(model.card.exhibits.features) > 0

    model.open("boundaries")
    plot, drawn = view.plot, model.card.exhibits.boundary_map
    assert plot.across.span / plot.area.width() == pytest.approx(plot.up.span / plot.area.height())
    leftmost = min(range(len(drawn.points)), key=lambda index: drawn.points[index].x)
    click_mark(plot, leftmost)
    until(lambda: view.preview.modes.result)
    imfs = view.preview.modes.result
    assert imfs.session == drawn.points[leftmost].session
    assert imfs.method.startswith("EEMD, 4 trials")

    stored = model.path.read_bytes()
    for step in (40, 120, 200):
        view.sliders.dials["mu"].slider.setValue(step)
    until(lambda: plot.boundaries.mu == pytest.approx(drawn.ranges.mu[1], rel=0.01))
    assert [region.classes for region in plot.boundaries.regions] == [drawn.classes]
    assert "preview" in view.note.text()
    click(view.keep)
    assert float(trainer.arguments()["settings"]["mu"]) == plot.boundaries.mu
    assert trainer.arguments()["settings"]["method"] == "paper"
    click(view.sliders.reset)
    assert plot.boundaries == read_card(model.path).exhibits.boundary_map.boundaries
    assert model.path.read_bytes() == stored

    # A capture far beyond the states neither shrinks them nor goes missing.
    before, (session, near) = plot.across.whole, plot.captures[0]
    far = near.model_copy(update={"position": near.position.model_copy(update={"x": 1e6})})
    plot.show_captures([*plot.captures, type(plot.captures[0])(session, far)])
    assert plot.across.whole == before
    assert plot.area.rect().contains(plot.place_of(len(plot.marks) - 1))
    still = plot.grab().toImage()
    plot.follow(far)
    assert plot.grab().toImage() != still

    click(view.preview.review)
    assert window.review.isVisible()


def test_a_watched_training_says_which_fit_it_shows(qtbot):
    qtbot.addWidget(view := TrainingView(None))
    point = SearchPoint(n_modes=4, alpha=900, fitness=3)
    search = SearchProgress(best_fitness=[3], mean_fitness=[2], visited=[point], best=point)
    losses = [LossCurve(epochs=2, loss=[1.0] * n, accuracy=[0.5] * n) for n in (1, 2)]
    headings = []
    for interim in [search, *losses, search, *losses, losses[0]]:
        assert view.follow(interim)
        headings.append(view.heading.text()[:13])
    assert headings == ["The model its"] * 3 + ["Trial model 1"] * 3 + ["Trial model 2"]
    assert view.search.search is None  # The last trial's search is not this one's.
    assert not view.follow("something else")


@pytest.mark.parametrize(
    ("streams", "engine"),
    [
        ({12_000: {"vibration": "g"}, 20: {"shaft speed": "rpm"}}, "bearing"),
        ({20_000: {"data": ""}}, "bearing"),
        ({10_000: {"rail pressure": "MPa"}}, "open-set"),
        ({50: {"torque": "N·m", "speed": "rpm"}}, "temporal-rules"),
        ({5000: {"shake": "g"}, 50: {"a": "N", "b": "N", "c": "N"}}, "temporal-rules"),
    ],
)
def test_the_engine_suits_the_channels(streams, engine):
    streams = [
        Stream(
            name=str(rate_hz),
            rate_hz=rate_hz,
            channels=tuple(Channel(name=name, unit=unit) for name, unit in units.items()),
        )
        for rate_hz, units in streams.items()
    ]
    assert suitable_engine(Metadata(name="run", origin="imported", streams=streams)) == engine
