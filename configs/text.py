"""Users' text files, whichever editor or spreadsheet saved them."""

from pathlib import Path

from resources.messages import UserError, _

# A few letters among thousands of digits cannot tell all of the world's encodings apart.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]


def encoding_of(content: bytes, path: Path) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if (encoding := found["encoding"]) is None:
        raise UserError(_("{file} is not a text file.").format(file=path.name))
    return encoding


def read_text(path: Path, encoding: str | None = None) -> str:
    content = path.read_bytes()
    encoding = encoding or encoding_of(content, path)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError, LookupError:
        raise UserError(
            _("{file} is not text in {encoding}. Save it as UTF-8.").format(
                file=path.name, encoding=encoding
            )
        ) from None
