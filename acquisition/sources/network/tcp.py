"""One TCP sender, which either connects to us or waits to be connected to."""

import socket

from acquisition.sources.decoding.source import DecodedSource, SenderLeft
from acquisition.sources.network import sockets
from acquisition.sources.network.settings import TcpSettings
from resources.messages import UserError, _

_MOST_BYTES_A_READ = 4 << 20
_ABANDONED_AFTER_S = 1.0


class TcpSource(DecodedSource):
    settings_class = TcpSettings
    settings: TcpSettings

    def __init__(self, settings: TcpSettings) -> None:
        self._set_up(settings, f"TCP {settings.host}:{settings.port}")
        self.listens = settings.role == "listen"
        self._listener: socket.socket | None = None
        self._sender: socket.socket | None = None
        # A serial-to-Ethernet converter passes on whatever byte comes next.
        self._joins_mid_stream = settings.role == "connect"

    def _connect(self) -> None:
        host, port = self.settings.host, self.settings.port
        if self.settings.role == "listen":
            self._listener = sockets.listen(host, port, socket.SOCK_STREAM)
        else:
            self._sender = sockets.connect(host, port)

    def _receive(self) -> bool:
        # A second sender waits its turn. One that lost its power never closes, so it is replaced.
        vacant = self._sender is None or self._clock() - self._heard_s > _ABANDONED_AFTER_S
        sockets.wait_for(self._sender, self._listener if vacant else None)
        heard = self._sender is not None and self._drain(self._sender)
        if self._listener and vacant and not heard:
            self._admit(self._listener)
        return heard

    def _drain(self, sender: socket.socket) -> bool:
        received = 0
        while received < _MOST_BYTES_A_READ:
            try:
                data = sender.recv(1 << 18)
            except BlockingIOError:
                break
            except OSError:
                data = b""
            if not data and received:
                break  # The end shows again at the next read.
            if not data:
                self._replace_sender(None)
            self._decoder.feed(data)
            received += len(data)
        return received > 0

    def _admit(self, listener: socket.socket) -> None:
        try:
            newcomer, _address = listener.accept()
        except BlockingIOError, ConnectionError:
            return
        if self._sender is None:
            self._sender, self._heard_s = sockets.prepare(newcomer), self._clock()
        else:
            self._replace_sender(sockets.prepare(newcomer))

    def _replace_sender(self, newcomer: socket.socket | None) -> None:
        sockets.close(self._sender)
        self._sender = newcomer
        if self._listener:
            raise SenderLeft
        raise UserError(_("{host} closed the connection.").format(host=self.settings.host))

    def close(self) -> None:
        sockets.close(self._sender, self._listener)
        self._sender = self._listener = None
