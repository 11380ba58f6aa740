"""Tags read from the names of files and folders, by a pattern such as {fault}/{load}hp_{trial}."""

import os
import re
from dataclasses import replace
from pathlib import Path

from acquisition.formats.assembly import listed
from acquisition.formats.file_tags import merged_tags
from acquisition.formats.options import Item
from resources.messages import UserError, _, ngettext

_TOKEN = re.compile(r"(\{[^{}/]*\}|\*+)")
_NUMBER = r"-?\d+(?:[.,]\d+)?"
_LETTER = r"[^\W\d_]"
_LETTERS_MEET_DIGITS = rf"(?:(?<={_LETTER})(?=\d)|(?<=\d)(?={_LETTER}))"
_MAX_PLACES = 8  # In one name. Each further place multiplies the ways in which a name may fit.


class TagPattern:
    """`{name}` takes any text, `{name#}` a number, and `*` what is not wanted."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[str] = []
        levels = text.strip().replace("\\", "/").replace("｛", "{").replace("｝", "}").split("/")
        self._levels = [self._compile(level) for level in levels if level]
        if not self.names:
            raise UserError(
                _("A pattern names its tags in braces, as in {example}").format(
                    example="{fault}/{load}hp_{trial}"
                )
            )

    def tags(self, path: Path) -> dict[str, str] | None:
        """None where the path does not fit, or fits in more than one way."""
        *folders, file = os.path.abspath(path).split(os.sep)[-len(self._levels) :]  # noqa: PTH100, PTH206
        if len(folders) + 1 < len(self._levels):
            return None
        # The suffix is part of no tag, though the pattern may spell it out.
        stem, suffix = os.path.splitext(file)  # noqa: PTH122
        is_spelt = self.text.strip().lower().endswith((suffix.lower(), ".*"))
        names = [*folders, file if is_spelt or suffix[1:2].isdecimal() else stem]
        values: list[str] = []
        for name, (shortest, longest) in zip(names, self._levels, strict=True):
            one, other = shortest.fullmatch(name), longest.fullmatch(name)
            if not one or not other or one.groups() != other.groups():
                return None
            values += one.groups()
        return {name: value.strip() for name, value in zip(self.names, values, strict=True)}

    def compared(self, path: Path) -> str:
        """The end of a path, with as many folders as the pattern has."""
        return "/".join(path.absolute().parts[-len(self._levels) :])

    def _compile(self, level: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """Two readings of one name: with each tag as short as it can be, and as long."""
        parts = _TOKEN.split(level)
        texts, places = parts[::2], [place.strip("{} ") or "*" for place in parts[1::2]]
        if re.search("[{}]", "".join(texts)):
            raise UserError(_("A brace in the pattern has no partner."))
        if len(places) > _MAX_PLACES:
            text = _("A pattern may have at most {count} tags or stars in one name.")
            raise UserError(text.format(count=_MAX_PLACES))
        short = long = re.escape(texts[0])
        for place, text, following in zip(places, texts[1:], [*places[1:], "*"], strict=False):
            is_before_tag = not following.startswith("*")
            if place.startswith("*"):
                forms = ".*", ".*"
            else:
                self._add_name(place.removesuffix("#").strip())
                forms = "(.+?)", "(.+)" if is_before_tag else "(.+?)"
                if place.endswith("#"):
                    forms = (rf"(?<!\d)({_NUMBER})(?!\d)",) * 2
            joint = re.escape(text) or _LETTERS_MEET_DIGITS * (is_before_tag and place[0] != "*")
            short, long = short + forms[0] + joint, long + forms[1] + joint
        return re.compile(short, re.I | re.S), re.compile(long, re.I | re.S)

    def _add_name(self, name: str) -> None:
        if not name or name in self.names:
            raise UserError(_("Each tag in the pattern needs a name of its own."))
        self.names.append(name)


def with_pattern_tags(
    items: list[Item], pattern: TagPattern, typed: dict[str, str]
) -> tuple[list[Item], list[Path]]:
    """The items, and the files that do not fit. Typed tags and a manifest's go before these."""
    tagged, unfit = [], []
    for item in items:
        if (tags := pattern.tags(item.path)) is None:
            unfit.append(item.path)
        tagged.append(replace(item, tags=merged_tags(tags or {}, typed, item.tags)))
    return tagged, list(dict.fromkeys(unfit))


def unfit_note(pattern: TagPattern, unfit: list[Path]) -> str:
    text = ngettext(
        "{count:,} file does not fit the pattern, and gets no tags from it: {names}",
        "{count:,} files do not fit the pattern, and get no tags from it: {names}",
        len(unfit),
    )
    return text.format(count=len(unfit), names=listed([pattern.compared(path) for path in unfit]))
