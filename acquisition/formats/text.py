"""Files of text. What they hold decides how they are read, since their suffixes tell little."""

import codecs
import re
from pathlib import Path
from pkgutil import resolve_name

from acquisition.formats.opened import OpenedFile
from acquisition.formats.options import ImportOptions
from resources.progress import Progress

_HEAD_BYTES = 4096
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_READERS = {
    rb"\A\W*LabVIEW Measurement": "acquisition.formats.lvm:read_lvm",
    rb"\$[A-Z]{2}(?:RMC|GGA|VTG|GSV),": "acquisition.formats.nmea.log:read_nmea",
    b"": "acquisition.formats.tables.reader:read_table",
}


def read_text_file(path: Path, options: ImportOptions, progress: Progress) -> OpenedFile:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).replace(b"\0", b"")
    if "encoding" in options.shared and head.startswith(_BYTE_ORDER_MARKS):
        options = options.model_copy(update={"encoding": None})
    reader = next(name for sign, name in _READERS.items() if re.search(sign, head))
    return resolve_name(reader)(path, options, progress)
