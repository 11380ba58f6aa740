"""Whole lines from bytes that arrive in pieces."""

from acquisition.sources.decoding.decoder import Reject
from resources.messages import _

LONGEST_LINE_BYTES = 16_384


class LineSplitter:
    """CR, LF and CRLF all end a line, as does a closing */. Blank lines are left out."""

    def __init__(self, reject: Reject) -> None:
        self._reject = reject
        self.restart(mid_stream=False)

    def restart(self, mid_stream: bool) -> None:
        self._rest = b""
        # The tail of a line still parses, with its values in the wrong columns.
        self._discarding = mid_stream

    def split(self, data: bytes) -> list[bytes]:
        text = (self._rest + data).replace(b"\r", b"\n").replace(b"*/", b"*/\n")
        *lines, self._rest = text.split(b"\n")
        if self._discarding and lines:
            del lines[0]
            self._discarding = False
        whole = [line for line in lines if self._fits(line) and line.strip()]
        if self._discarding or not self._fits(self._rest):
            self._rest, self._discarding = b"", True
        return whole

    def finish(self) -> None:
        if self._rest.strip():
            self._reject(self._rest, _("cut short"))
        self.restart(mid_stream=False)

    def _fits(self, line: bytes) -> bool:
        if len(line) <= LONGEST_LINE_BYTES:
            return True
        self._reject(line, _("too long; check the baud rate and the format"))
        return False
