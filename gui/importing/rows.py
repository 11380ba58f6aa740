"""A file in the import list, with what the user has said about it."""

from dataclasses import dataclass, field, replace
from typing import Any

from acquisition.formats.options import NO_OPTIONS, ImportOptions, Item
from acquisition.formats.preview import Preview
from resources.messages import _

_ABOUT_COLUMNS = {"time_column", "time_unit"}


@dataclass(eq=False)
class Row:
    listed: Item
    answers: ImportOptions = NO_OPTIONS
    preview: Preview | None = None
    columns: list[str] = field(default_factory=list)  # As first seen, before any answer.
    # By the channels' names in the file. They need no second reading, and so are no answers.
    names: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)

    @property
    def key(self) -> tuple[object, ...]:
        own = self.listed.options
        return self.listed.path, own.start_s, own.end_s, *own.channels, *self.listed.tags.items()

    @property
    def item(self) -> Item:
        """The rate that a manifest gives for a file goes before the answers."""
        if self.answers is NO_OPTIONS and not self.names and not self.units:
            return self.listed
        own, given = self.listed.options, self.answers.model_dump(exclude_defaults=True)
        given["rate_hz"] = own.rate_hz or self.answers.rate_hz
        given |= {"names": own.names | self.names, "units": own.units | self.units}
        where_present = self.listed.where_present or bool(self.names or self.units)
        return replace(
            self.listed, options=own.model_copy(update=given), where_present=where_present
        )

    @property
    def state(self) -> tuple[str, str]:
        """In a word, and in a colour of the theme."""
        if self.preview is None:
            return _("not read yet"), "muted"
        if self.preview.needs:
            return _("needs an answer"), "orange"
        if self.preview.metadata is None:
            return _("cannot be read"), "red"
        return (_("ready, see notes") if self.preview.metadata.notes else _("ready")), "green"

    def take(self, preview: Preview) -> None:
        self.preview = preview
        channels = preview.metadata.channels if preview.metadata else []
        self.columns = self.columns or preview.columns or [channel.name for channel in channels]

    def follow(self, chosen: Row, changes: dict[str, Any]) -> None:
        """Take those of another file's new answers that can be meant for this one too."""
        if self is not chosen:
            is_alike = self.listed.path.suffix.lower() == chosen.listed.path.suffix.lower()
            is_alike &= self.columns == chosen.columns or not (self.columns or self.preview)
            has_own_rate = self.preview and self.preview.metadata and not self.answers.rate_hz
            apart = {"started_at", *(() if is_alike else _ABOUT_COLUMNS)}
            apart |= {"rate_hz"} if has_own_rate else set()
            changes = {name: value for name, value in changes.items() if name not in apart}
        if changes:
            self.answers, self.preview = self.answers.model_copy(update=changes), None
