"""The report on one model."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from acquisition.sessions.checksum import joint_sha256
from analysis.model_store import load_model
from analysis.results import UNKNOWN, Evaluation, Matrix, ModelCard
from gui.diagnose.confusion_matrix import ConfusionMatrix
from gui.diagnose.model_facts import ABOUT_RANGES, NO_SCORE_OF_MINED, RANGE_TITLES, range_rows
from gui.diagnose.shares import shares
from gui.reports import exhibits
from gui.reports.document import (
    Block,
    Document,
    Heading,
    Headline,
    Text,
    facts,
    listing,
    moment,
    number,
    pairs,
    section,
    share,
)
from gui.reports.identity import NamedModel
from gui.reports.paper import WIDTH_PX, figure, grid
from resources.messages import _
from resources.progress import Progress

_MOST_SESSIONS = 40
_TALLEST_MATRIX_PX, _MARGINS_PX = 900, 8


def model_report(model: NamedModel, progress: Progress) -> Document:
    card, _fitted = load_model(model.path)  # So that a damaged file is given no clean report.
    checksums = [card.checksums[session].sha256 for session in card.sessions]
    checksum = joint_sha256(checksums) if checksums else None
    learnt = _("The tag “{name}”").format(name=card.target) if card.target else _("Interval labels")
    about = model.facts()
    if checksum:
        about |= {_("Data checksum (SHA-256)"): checksum, _("It learnt"): learnt}
    about[_("Classes")] = ", ".join(card.classes)
    if card.channels:
        about[_("Health and severity")] = card.order.in_words()
    ranges = listing(range_rows(card), RANGE_TITLES, list, "<<<<<")
    progress(0.5, _("Drawing"))
    why = _("These sessions allow no held-out score.") if card.sessions else NO_SCORE_OF_MINED
    no_score = [Text(why, "warning")]
    blocks = [
        Headline(_headline(model)),
        *section(_("Model"), [*facts(about), *(Text(note, "muted") for note in card.notes)]),
        *section(_("Held-out score"), _score(card.evaluation) if card.evaluation else no_score),
        *section(_("Healthy range"), [Text(ABOUT_RANGES), *ranges] if ranges else ()),
        *section(_("Rules"), exhibits.rules(card.rules) if card.rules else ()),
    ]
    progress(0.75, _("Drawing"))
    blocks += [
        *section(_("Boundaries"), exhibits.boundaries(card.exhibits)),
        *section(_("Network"), exhibits.network(card.exhibits, card.classes)),
        *section(_("Versions"), _versions(model)),
        *section(_("Data"), _data(card)),
        *section(_("Settings"), [Text(pairs(card.settings))]),
    ]
    return Document(_("Model report"), model.path.stem, card.simulated, blocks, checksum)


def _headline(model: NamedModel) -> dict[str, str]:
    card, figures = model.card, {}
    if card.evaluation:
        parts = shares(card.evaluation.guarded or card.evaluation)
        figures = {_("Right, held out"): share(parts["right"]), _("Wrong"): share(parts["wrong"])}
        if card.evaluation.guarded:
            figures[_("Called unknown")] = share(parts["unknown"])
    figures[_("Classes")] = str(len(card.classes))
    if card.sessions:
        figures[_("Sessions")] = f"{len(card.sessions):,}"
    return figures | {_("Version"): str(model.version.number)}


def _score(evaluation: Evaluation) -> Iterator[Block]:
    is_flattering = evaluation.is_for_new_specimens is False
    yield Text(evaluation.protocol, "warning") if is_flattering else Text(evaluation.protocol)
    yield Text(
        _(
            "The score comes from trial models, each judged on sessions that it had not seen. It "
            "does not show how the model does on another machine, with other sensors, or in "
            "conditions and faults that these sessions lack."
        )
    )
    yield from (Text(note, "warning") for note in evaluation.notes)
    if guarded := evaluation.guarded:
        none = {UNKNOWN: [0] * len(guarded.classes)}  # That nothing was unknown is a result too.
        yield Heading(_("With the guard: what the operator is told"), is_minor=True)
        yield from _matrix(guarded.model_copy(update={"undecided": none | guarded.undecided}))
        yield Heading(_("Without the guard: always the nearest trained class"), is_minor=True)
    yield from _matrix(evaluation)
    folds = listing(
        evaluation.folds,
        [_("Held out"), _("Cases"), _("Right")],
        lambda fold: [fold.held_out, f"{fold.cases:,}", share(fold.accuracy)],
        "<>",
        _MOST_SESSIONS,
    )
    title = _("The split, scored without the guard") if guarded else _("The split")
    yield from section(title, folds, is_minor=True)


def _matrix(matrix: Matrix) -> list[Block]:
    parts, drawn = shares(matrix), ConfusionMatrix()
    drawn.show_matrix(matrix)
    text = _("{right:.1%} right, {wrong:.1%} wrong.")
    if UNKNOWN in matrix.undecided:
        text = _("{right:.1%} right, {wrong:.1%} wrong, {unknown:.1%} unknown.")
    meaning = _(
        "Recall is the share of a class that was found; precision, the share of a verdict that "
        "was true."
    )
    caption = f"{text.format(**parts)} {meaning}"
    height_px = max(drawn.minimumHeight(), min(80 + 38 * len(matrix.classes), 440))
    if drawn.minimumWidth() + _MARGINS_PX <= WIDTH_PX and height_px <= _TALLEST_MATRIX_PX:
        return [figure(grid([drawn]), height_px + _MARGINS_PX, caption)]

    def row(index: int) -> list[str]:  # For more classes than a page has columns.
        said = sorted(zip(drawn.counts[index], drawn.verdicts, strict=True), reverse=True)
        return [
            matrix.classes[index],
            share(matrix.recall[index]),
            share(matrix.precision[index]),
            ", ".join(f"{verdict}: {count:,}" for count, verdict in said if count),
        ]

    headers = [_("Truth"), _("Recall"), _("Precision"), _("Verdicts")]
    return [*listing(range(len(matrix.classes)), headers, row, "<>><"), Text(caption, "muted")]


def _versions(model: NamedModel) -> Iterator[Block]:
    if len(model.versions) < 2:
        return
    yield from listing(
        model.versions,
        [_("Version"), _("Made from"), _("File"), _("Trained"), _("Classes")],
        lambda v: [
            str(v.number),
            str(v.parent or "–"),
            v.file,
            moment(v.trained_at),
            ", ".join(v.classes),
        ],
        ">><",
    )
    yield from listing(
        model.version.comparisons,
        [_("Right before"), _("Right now"), _("Compared")],
        lambda c: [*(share(x.right / (x.total or 1)) for x in (c.before, c.after)), c.protocol],
        ">><",
    )


def _data(card: ModelCard) -> Iterator[Block]:
    def name(session: str) -> str:
        return PureWindowsPath(session).name  # It reads either kind of path.

    yield from listing(
        card.channels,
        [_("Channel that it needs"), _("Unit"), _("Rate (Hz)")],
        lambda channel: [channel.name, channel.unit, number(channel.rate_hz)],
        "<<>",
    )
    yield from listing(
        card.sessions,
        [_("Training session"), _("Checksum begins")],
        lambda session: [name(session), card.checksums[session].sha256[:12]],
        most=_MOST_SESSIONS,
    )
    additions = listing(
        card.additions,
        [_("Session"), _("Learnt as"), _("From (s)"), _("To (s)")],
        lambda added: [
            name(added.session),
            added.label,
            *map(number, (added.start_s, added.end_s)),
        ],
        "<<>",
        _MOST_SESSIONS,
    )
    yield from section(_("Approved in review"), additions, is_minor=True)
