"""What a model decides by, drawn with the window's widgets: rules, boundaries and networks."""

import math
from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QWidget

from analysis.bearing_results import Embedding, TimeFrequencyImage
from analysis.exhibits import Exhibits
from analysis.open_set_results import BoundaryMap, FeatureBoxes
from analysis.rule_results import Measure, Rule, RuleTable
from analysis.rule_set import RuleSet
from gui.inspect.search_view import SearchView
from gui.plots.boundary_plot import BoundaryPlot, Capture
from gui.plots.box_plot import BoxPlot
from gui.plots.curve_plot import CurvePlot
from gui.plots.legend import Legend, Sample
from gui.plots.scatter_plot import Mark, ScatterPlot, class_shapes
from gui.plots.stockwell_plot import StockwellPlot
from gui.reports.document import Block, Figure, Text, listing, pairs, section, share
from gui.reports.paper import figure, grid, lay_out
from gui.rules.timeline import Timeline
from resources.messages import _, sentence
from resources.vocabulary import shown

_MOST_RULES = 100
_MOST_MEASURES = 4  # Beside the rule's words. Any others get a table of their own.
_MOST_TIMELINES = 5
_MOST_CAPTURES = 400
_MOST_FEATURES = 12
_MOST_IMAGES = 12


def rules(table: RuleTable) -> Iterator[Block]:
    measures = table.measures[:_MOST_MEASURES]
    yield Text(table.note)
    yield from listing(
        table.rules,
        [_("No."), _("Verdict"), _("Rule"), *(measure.title for measure in measures)],
        lambda r: [str(r.number), shown(r.label), r.text, *(_measured(r, m) for m in measures)],
        "><<>",
        _MOST_RULES,
    )
    if others := table.measures[_MOST_MEASURES:]:
        yield from listing(
            table.rules[:_MOST_RULES],
            [_("No."), _("Verdict"), *(measure.title for measure in others)],
            lambda r: [str(r.number), shown(r.label), *(_measured(r, m) for m in others)],
            "><>",
        )
    yield Text(" ".join(f"{m.title}: {sentence(m.meaning)}" for m in table.measures), "muted")
    first: dict[str, int] = {}
    for row, rule in enumerate(table.rules):
        if rule.events:
            first.setdefault(rule.label, row)
    drawn = (_timeline(table, row) for row in list(first.values())[:_MOST_TIMELINES])
    yield from section(_("The first rule for each verdict"), drawn, is_minor=True)


def _timeline(table: RuleTable, row: int) -> Figure:
    rule, drawing = table.rules[row], Timeline()
    drawing.show_rule(RuleSet.of(table.model_copy(update={"rules": [rule]})), 0)
    height_px = 44 + 48 * min(max(sum(map(len, rule.events)), 1), 8)
    caption = _("Rule {number}: {text}").format(number=rule.number, text=rule.text)
    return figure(drawing, height_px, caption)


def boundary_map(drawn: BoundaryMap, captures: Sequence[Capture] = ()) -> Figure:
    plot = BoundaryPlot()
    sheet = grid([plot], legend=legend(plot.key()))
    lay_out(sheet, 470)
    plot.show_map(drawn)
    caption = drawn.note
    if captures:
        step = math.ceil(len(captures) / _MOST_CAPTURES)
        plot.show_captures(captures[::step])
        if step > 1:
            caption += " " + _("One window in {step} is drawn.").format(step=step)
    return figure(sheet, 470, caption)


def boundaries(exhibits: Exhibits) -> Iterator[Block]:
    if drawn := exhibits.boundary_map:
        yield boundary_map(drawn)
        shapes = drawn.boundaries
        values = {_("radius"): shapes.radius, "μ": shapes.mu, "δ": shapes.delta}
        regions = "; ".join(f"{r.name}: {' + '.join(r.classes)}" for r in shapes.regions)
        text = _("Regions: {regions}. Drawn with {values}.")
        rounded = pairs({name: f"{value:.3g}" for name, value in values.items()})
        yield Text(text.format(regions=regions, values=rounded), "muted")
    if exhibits.features:
        yield _features(exhibits.features)


def network(exhibits: Exhibits, classes: list[str]) -> Iterator[Block]:
    if exhibits.search:
        search = SearchView()
        search.show_search(exhibits.search)
        yield figure(search, 210, _("The search for the decomposition's K and α."))
    if (curve := exhibits.loss) and curve.loss:
        loss, right = CurvePlot(_("Epoch"), hue=1), CurvePlot(_("Epoch"), hue=2)
        loss.title, right.title = _("Loss"), _("Right on its training windows (%)")
        loss.show_curves({"": curve.loss}, curve.epochs)
        right.show_curves({"": [100 * part for part in curve.accuracy]}, curve.epochs, (-3, 104))
        caption = _("Learning. These figures are on training windows, and are no score.")
        yield figure(grid([loss, right], 2), 200, caption)
    if exhibits.images:
        yield _images(exhibits.images)
    if exhibits.embedding and exhibits.embedding.points:
        yield _embedding(exhibits.embedding, classes)


def legend(entries: dict[str, Sample]) -> Legend:
    key = Legend()
    key.show_entries(entries)
    return key


def class_marks(classes: Sequence[str]) -> dict[str, Sample]:
    return {name: Mark(0, 0, "", name, shape=s) for name, s in class_shapes(classes).items()}


def _measured(rule: Rule, measure: Measure) -> str:
    value = rule.measures.get(measure.key)
    return share(value) if value is None or measure.is_share else f"{value:{measure.figure_format}}"


def _features(features: list[FeatureBoxes]) -> Figure:
    best = sorted(features, key=lambda feature: -feature.separation)[:_MOST_FEATURES]
    key = legend(class_marks([box.label for box in best[0].boxes]))
    columns = 2 if len(best) in (2, 4) else 3
    caption = _(
        "The {shown} features that best separate the classes. A box holds the middle "
        "half of a class's training windows."
    )
    return figure(
        grid([BoxPlot(feature) for feature in best], columns, key),
        50 + 165 * math.ceil(len(best) / columns),
        caption.format(shown=len(best)),
    )


def _images(images: list[TimeFrequencyImage]) -> Figure:
    plots: list[QWidget] = []
    for label, image in list({image.label: image for image in images}.items())[:_MOST_IMAGES]:
        plots.append(plot := StockwellPlot())
        plot.show_layer(image, None, label)
        plot.note = ""
    caption = _("A Stockwell image of each class, with its modes laid over each other.")
    return figure(grid(plots, 2), 8 + 140 * math.ceil(len(plots) / 2), caption)


def _embedding(embedding: Embedding, classes: list[str]) -> Figure:
    plot, shapes = ScatterPlot(), class_shapes(classes)
    plot.title, plot.named = _("t-SNE"), classes
    plot.x_title = _("Only nearness has a meaning; the axes have none")
    rings = {True: "", False: "text"}
    plot.show_marks(
        [
            Mark(p.x, p.y, "", p.truth, shape=shapes[p.truth], ring=rings[p.verdict == p.truth])
            for p in embedding.points
        ]
    )
    plot.fit()
    mistaken = {_("Called something else"): Mark(0, 0, "", hue="muted", size_px=5, ring="text")}
    key = legend({**class_marks(classes), **mistaken})
    return figure(grid([plot], legend=key), 420, embedding.note)
