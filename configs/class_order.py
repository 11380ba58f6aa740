"""What is known of a model's classes besides their names: which is healthy, and which is worse."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field, model_validator

from configs.settings import Settings
from resources.messages import _
from resources.vocabulary import shown

Source = Literal["", "user", "rig", "scheme", "names"]


class ClassOrder(Settings):
    classes: list[str] = Field(default_factory=list)  # As they are listed, which ranks nothing.
    ranked: list[str] = Field(default_factory=list)  # From mild to severe: none, or two or more.
    healthy: str | None = None
    ranked_by: Source = ""
    healthy_by: Source = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not {*self.ranked, self.healthy} <= {*self.classes, None}:
            raise ValueError("the order names a class that there is not")
        return self

    def may_be_healthy(self, name: str) -> bool:
        """Where the healthy class is not known, any may be that is not worse than another."""
        return name == self.healthy if self.healthy else name not in self.ranked[1:]

    def among(self, names: Iterable[str]) -> ClassOrder:
        """For these classes. One that is new has no rank."""
        present = dict.fromkeys(names)
        ranked = [name for name in self.ranked if name in present]
        return self.model_copy(
            update={
                "classes": [*dict.fromkeys([*(n for n in self.classes if n in present), *present])],
                "ranked": ranked if len(ranked) > 1 else [],
                "healthy": self.healthy if self.healthy in present else None,
            }
        )

    def in_words(self, most: int = 100) -> str:
        """Of more than `most` classes, the middle ones are left out."""
        names = list(map(shown, self.ranked))
        if len(names) > most:
            names[most - 2 : -1] = ["…"]
        sources = {
            "user": _("as you chose"),
            "rig": _("from the rig"),
            "scheme": _("from the trial scheme"),
            "names": _("from the names"),
        }
        healthy, order = _("No class is known to be healthy."), _("No order of severity is known.")
        if self.healthy:
            healthy = _("Healthy: {name} ({source}).").format(
                name=shown(self.healthy), source=sources.get(self.healthy_by, "")
            )
            if len(self.classes) == 2:
                return healthy
        if self.ranked:
            order = _("Mild to severe: {names} ({source}).").format(
                names=" < ".join(names), source=sources.get(self.ranked_by, "")
            )
        return f"{healthy} {order}"
