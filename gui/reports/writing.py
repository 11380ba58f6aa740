"""Making a report: what the window's job and the command line both call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from acquisition.campaigns.plan import SUFFIX as PLAN_SUFFIX
from acquisition.sessions.atomic import replace_file
from acquisition.sessions.metadata import FILE_NAME
from acquisition.sessions.outputs import check_output
from acquisition.sessions.session import is_session
from analysis.model_store import SUFFIX as MODEL_SUFFIX
from gui.reports.document import Document
from gui.reports.identity import NamedModel
from gui.reports.paper import lacking_glyphs, on_paper
from resources.messages import UserError, _, explain
from resources.progress import SILENT, Progress

_SUFFIXES = (".pdf", ".html", ".htm")


@dataclass(frozen=True)
class Written:
    report: Path
    kind: str  # "run", "model" or "campaign".
    simulated: bool
    data_sha256: str | None
    model_version: int | None
    model_sha256: str | None
    notes: list[str]


def write_report(
    paths: Sequence[Path], out: Path, model: Path | None = None, progress: Progress = SILENT
) -> Written:
    """`paths` are a session, a model, a run list, or any sessions and libraries.

    It needs no display. The file appears whole or not at all.
    """
    _check_destination(out)
    check_output(out, [*paths, model] if model else paths)
    paths = [path.parent if path.name == FILE_NAME else path for path in paths]
    kind = _kind(paths)
    if kind == "model" and model is not None and model.resolve() != paths[0].resolve():
        raise UserError(_("A second model adds nothing to a model's report. Leave it out."))
    model = paths[0] if kind == "model" else model
    named = None if model is None else _open_model(model, is_subject=kind == "model")
    with on_paper():
        document = _compose(kind, paths, named, progress.part(0, 0.85))
        if out.suffix.lower() == ".pdf":
            from gui.reports.pdf import pdf

            content = pdf(document, progress.part(0.85, 1))
        else:
            from gui.reports.web_page import web_page

            content = web_page(document).encode()
        lacking = lacking_glyphs(repr(document))
    if named is not None and NamedModel(named.path).sha256 != named.sha256:
        raise UserError(_("The model was replaced meanwhile. Make the report again."))
    progress(1, _("Storing the report"))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        replace_file(out, content)
    except OSError as error:
        problem = _("{file} could not be written ({cause}). If it is open elsewhere, close it.")
        raise UserError(problem.format(file=out, cause=error.strerror or explain(error))) from None
    note = _(
        "No font on this computer has {letters}, so they may show as boxes. For Chinese, install "
        "Microsoft YaHei or Noto Sans CJK, and make the report again."
    )
    return Written(
        out,
        kind,
        document.simulated,
        document.data_sha256,
        named.version.number if named else None,
        named.sha256 if named else None,
        [note.format(letters=lacking[:8])] if lacking else [],
    )


def _check_destination(out: Path) -> None:
    if out.is_dir():
        raise UserError(_("{path} is a folder. Name a file for the report.").format(path=out))
    if out.suffix.lower() not in _SUFFIXES:
        raise UserError(_("End the report's name in .pdf or .html."))
    folder = next(parent for parent in out.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UserError(_("A report cannot be stored in {path}.").format(path=folder))


def _kind(paths: list[Path]) -> str:
    for path in paths:
        if not path.exists():
            raise UserError(_("{path} does not exist.").format(path=path))
        if path.is_file() and len(paths) > 1:
            problem = _("{file} is no session. A model or a run list gets a report to itself.")
            raise UserError(problem.format(file=path.name))
    if len(paths) != 1 or paths[0].name.endswith(PLAN_SUFFIX):
        return "campaign"
    return "model" if paths[0].is_file() else "run" if is_session(paths[0]) else "campaign"


def _open_model(path: Path, is_subject: bool) -> NamedModel:
    try:
        return NamedModel(path)
    except UserError:
        if not is_subject or path.suffix.lower() == MODEL_SUFFIX:
            raise
        problem = _("{file} is no session, library or model. If it holds samples, import it first.")
        raise UserError(problem.format(file=path.name)) from None


def _compose(
    kind: str, paths: list[Path], model: NamedModel | None, progress: Progress
) -> Document:
    if kind == "model" and model is not None:
        from gui.reports.model import model_report

        return model_report(model, progress)
    if kind == "run":
        from gui.reports.run import run_report

        return run_report(paths[0], model, progress)
    from gui.reports.campaign import campaign_report

    return campaign_report(paths, model, progress)
