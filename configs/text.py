"""Users' text files, whichever editor or spreadsheet saved them."""

from pathlib import Path

from charset_normalizer import from_bytes

from resources.messages import UserError, _

# Left to choose among all encodings, the library takes a Western header with "°C" for Big5.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> str:
    candidates = [encoding] if encoding else _ENCODINGS
    # The candidates are few and all plausible, so odd-looking text is no reason to refuse one.
    match = from_bytes(path.read_bytes(), cp_isolation=candidates, threshold=100).best()
    if match is None:
        raise UserError(
            _("{file} is not text in {encodings}. Save it as UTF-8.").format(
                file=path.name, encodings=", ".join(candidates)
            )
        )
    return str(match)
