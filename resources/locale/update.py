"""Bring each catalogue up to the source, compile it, and list what is left to translate.

python -m resources.locale.update
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("acquisition", "analysis", "cli", "configs", "gui", "resources")


def po_file(language: str) -> Path:
    return Path(__file__).parent / language / "LC_MESSAGES" / "rigwatch.po"


def stored(language: str) -> Catalog:
    with po_file(language).open("rb") as file:
        return read_po(file, abort_invalid=True)


def refreshed(language: str) -> Catalog:
    """The stored translations of exactly the strings that the source now has."""
    catalogue = stored(language)
    template = Catalog(creation_date=catalogue.creation_date)
    for package in PACKAGES:
        for _file, _line, text, _comments, context in extract_from_dir(ROOT / package):
            template.add(text, context=context)
    catalogue.update(template, no_fuzzy_matching=True)
    return catalogue


def untranslated(catalogue: Catalog) -> list[Message]:
    def is_done(message: Message) -> bool:
        forms = message.string if message.pluralizable else [message.string]
        return bool(forms and all(forms)) and not message.fuzzy

    return [message for message in catalogue if message.id and not is_done(message)]


def store(catalogue: Catalog) -> None:
    for message in catalogue:
        message.flags &= {"fuzzy"}  # Babel takes "80 % as" for a placeholder.
    path = po_file(str(catalogue.locale_identifier))
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)


def main() -> int:
    left = 0
    for folder in Path(__file__).parent.glob("*/LC_MESSAGES"):
        store(catalogue := refreshed(folder.parent.name))
        for message in untranslated(catalogue):
            print(f"{folder.parent.name} lacks: {message.id!r}")
            left += 1
    return int(left > 0)


if __name__ == "__main__":
    sys.exit(main())
