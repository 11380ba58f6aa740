"""A layout as the text that is kept for each rig."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass

from gui.live.displays.kinds import KINDS


@dataclass(frozen=True)
class StoredDisplay:
    kind: str
    name: str  # By which Qt's dock state knows it.
    channels: list[str]
    options: dict[str, str]


def write_layout(displays: list[StoredDisplay], dock_state: bytes) -> str:
    # Compressing adds a checksum, so damaged bytes never reach Qt, which trusts them.
    packed = base64.b64encode(zlib.compress(dock_state)).decode()
    return json.dumps({"displays": [asdict(display) for display in displays], "docks": packed})


def read_layout(text: str) -> tuple[list[StoredDisplay], bytes] | None:
    """All that can be understood of a layout; None if the text is not one."""
    try:
        stored = json.loads(text)
    except ValueError, RecursionError:
        return None
    if not isinstance(stored, dict) or not isinstance(stored.get("displays"), list):
        return None
    displays = {display.name: display for display in map(_display, stored["displays"]) if display}
    try:
        dock_state = zlib.decompress(base64.b64decode(stored.get("docks", "")))
    except ValueError, TypeError, zlib.error:
        dock_state = b""
    return list(displays.values()), dock_state


def _display(entry: object) -> StoredDisplay | None:
    match entry:
        case {
            "kind": str(kind),
            "name": str(name),
            "channels": list(names),
            "options": dict(given),
        }:
            if kind in KINDS:
                options = {key: str(value) for key, value in given.items()}
                return StoredDisplay(kind, name, [str(channel) for channel in names], options)
    return None
