"""Datagrams, each with one or more whole samples."""

import socket
import time

from acquisition.sources.decoding.source import DecodedSource
from acquisition.sources.network import sockets
from acquisition.sources.network.settings import UdpSettings
from resources.messages import UserError, _, explain

_LARGEST_DATAGRAM_BYTES = 65_535
_LONGEST_DRAIN_S = 0.1


class UdpSource(DecodedSource):
    settings_class = UdpSettings
    listens = True
    settings: UdpSettings

    def __init__(self, settings: UdpSettings) -> None:
        self._set_up(settings, f"UDP {settings.host}:{settings.port}")
        self._socket: socket.socket | None = None

    def _connect(self) -> None:
        self._socket = sockets.listen(self.settings.host, self.settings.port, socket.SOCK_DGRAM)

    def _receive(self) -> bool:
        assert self._socket is not None
        sockets.wait_for(self._socket)
        heard, deadline = False, time.perf_counter() + _LONGEST_DRAIN_S
        while time.perf_counter() < deadline:
            try:
                self._decoder.feed_packet(self._socket.recv(_LARGEST_DATAGRAM_BYTES))
            except BlockingIOError:
                break
            except OSError as error:
                problem = _("The network failed: {cause}").format(cause=explain(error))
                raise UserError(problem) from None
            heard = True
        return heard

    def close(self) -> None:
        sockets.close(self._socket)
        self._socket = None
