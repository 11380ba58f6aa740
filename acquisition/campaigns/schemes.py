"""The user's own trial schemes, one file each, beside the shipped ones."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

from pathvalidate import sanitize_filename

from acquisition.sessions.atomic import replace_file
from configs.preferences import schemes_folder
from configs.trial_schemes import (
    Scheme,
    comparable,
    load_scheme,
    read_scheme,
    scheme_text,
    shipped_schemes,
)
from resources.messages import UserError, _, explain


@dataclass
class Shelf:
    shipped: dict[str, Scheme]  # By the name that a rig file gives.
    own: dict[Path, Scheme] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def together_with(self, *others: Scheme) -> list[Scheme]:
        """One scheme for each tag. `others`, such as a rig's, fill in where none is stored."""
        by_tag: dict[str, Scheme] = {}
        for scheme in (*self.shipped.values(), *self.own.values(), *others):
            by_tag.setdefault(comparable(scheme.tag), scheme)
        return list(by_tag.values())

    def file_of(self, tag: str) -> Path | None:
        wanted = comparable(tag)
        return next((path for path, s in self.own.items() if comparable(s.tag) == wanted), None)


def read_shelf() -> Shelf:
    shelf = Shelf({name: load_scheme(name) for name in shipped_schemes()})
    for path in sorted(schemes_folder().glob("*.toml")):
        try:
            shelf.own[path] = read_scheme(path)
        except (UserError, OSError) as error:
            shelf.problems.append(explain(error))
    return shelf


def save_scheme(scheme: Scheme, in_place_of: str = "") -> Scheme:
    """Store a scheme, over the user's own of the tag `in_place_of`, and give it as stored.

    A shipped scheme never changes: an edited one is stored as a copy, under a tag of its own.
    """
    shelf = read_shelf()
    path = shelf.file_of(in_place_of)
    for shipped in shelf.shipped.values():
        if comparable(shipped.tag) == comparable(scheme.tag):
            tags = (f"{scheme.tag}-{number}" for number in itertools.count(2))
            tag = next(tag for tag in tags if shelf.file_of(tag) is None)
            name = scheme.name if scheme.name != shipped.name else f"{scheme.name[:60]} ({tag})"
            scheme = scheme.model_copy(update={"tag": tag, "name": name})
    if (other := shelf.file_of(scheme.tag)) not in (None, path) and other is not None:
        problem = _('The tag "{tag}" belongs to the scheme “{name}”. Choose another.')
        raise UserError(problem.format(tag=scheme.tag, name=shelf.own[other].name))
    if path is None:
        stem = sanitize_filename(scheme.tag, "-", max_len=60).strip(". ") or "scheme"
        names = (f"{stem}.toml" if n == 1 else f"{stem} ({n}).toml" for n in itertools.count(1))
        path = next(file for name in names if not (file := schemes_folder() / name).exists())
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, scheme_text(scheme).encode())
    return scheme
