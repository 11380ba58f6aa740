"""Finding sessions by what the operator types."""

import re
from collections.abc import Iterable

from acquisition.sessions.library import Entry
from resources.vocabulary import shown

_TERM = re.compile(r'(?:"[^"]*"?|[^\s"])+')


def search(entries: Iterable[Entry], query: str) -> list[Entry]:
    """The entries that match every term of `query`, in any letter case.

    `name=value` matches that tag exactly. Any other term may stand anywhere in the name, date, tags
    or labels. Quotes keep words together.
    """
    query = re.sub(r"\s*=\s*", "=", query.casefold())
    found = list(entries)
    for term in _TERM.findall(query):
        key, equals, value = term.replace('"', "").partition("=")
        if equals:
            found = [entry for entry in found if _has_tag(entry, key, value)]
        else:
            found = [entry for entry in found if key in _text(entry)]
    return found


def _has_tag(entry: Entry, key: str, value: str) -> bool:
    tags = entry.metadata.tags if entry.metadata else {}
    return any(k.casefold() == key and value in ("", v.casefold()) for k, v in tags.items())


def _text(entry: Entry) -> str:
    metadata = entry.metadata
    if metadata is None:
        return entry.path.name.casefold()
    words = [
        metadata.name,
        metadata.origin,
        "simulated" if metadata.simulated else "",
        (metadata.started_at or metadata.stored_at).date().isoformat(),
        "proposed" if metadata.proposals else "",
        "corrected" if metadata.corrections else "",
        "" if metadata.labels else "unlabelled",
        *metadata.tags,
        *metadata.tags.values(),
        *(word for label in metadata.labels for word in (label.label, shown(label.label))),
    ]
    return "\n".join(words).casefold()
