"""Naming a model so that it cannot be mistaken for an earlier or a later one."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from analysis.engines import ENGINES
from analysis.model_store import read_card
from analysis.review.store import read_review
from analysis.shelf import learnt_by
from gui import wording
from gui.reports.document import Block, Text, moment
from gui.theme import theme
from resources.messages import _, ngettext


class NamedModel:
    def __init__(self, path: Path) -> None:
        self.path, self.card = path, read_card(path)
        theme.adopt(self.card.order)
        self.versions = read_review(path).versions
        self.version = next(version for version in self.versions if version.file == path.name)
        with path.open("rb") as file:
            self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()

    def facts(self) -> dict[str, str]:
        card = self.card
        engine = ENGINES[card.engine].title if card.engine in ENGINES else card.engine
        trained = moment(card.trained_at)
        if card.sessions:
            sessions = wording.sessions(len(card.sessions))
            trained = _("{time}, on {sessions}").format(time=trained, sessions=sessions)
        return {
            _("Model"): _("{file}, version {number} ({engine})").format(
                file=self.path.name, number=self.version.number, engine=engine
            ),
            _("Trained"): trained,
            _("Model checksum (SHA-256)"): self.sha256,
        }

    def cautions(self, sessions: Sequence[Path]) -> list[Block]:
        """What a reader must know before trusting its verdicts on these sessions."""
        cautions = []
        if count := sum(map(learnt_by(self.card), sessions)):
            text = _("The model was trained on this run, so these verdicts are no test of it.")
            if len(sessions) > 1:
                text = ngettext(
                    "The model was trained on {count:,} of these runs. Its verdict is no test.",
                    "The model was trained on {count:,} of these runs. Their verdicts are no test.",
                    count,
                )
            cautions.append(text.format(count=count))
        if self.card.simulated:
            cautions.append(_("The model was trained on SIMULATED data."))
        return [Text(" ".join(cautions), "warning")] if cautions else []
