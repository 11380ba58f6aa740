"""Opening sockets, and saying why that failed."""

import errno
import os
import selectors
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acquisition.sources.device import Misconfigured
from resources.messages import UserError, _

_WAIT_S = 0.05
_CONNECT_WAIT_S = 2.0
_RECEIVE_BUFFER_BYTES = 4 << 20


def listen(host: str, port: int, kind: socket.SocketKind) -> socket.socket:
    with _explained(host, port):
        addresses = socket.getaddrinfo(host, port, type=kind)
        # Senders take "localhost" to mean IPv4, which sorts first.
        family, _kind, _protocol, _name, address = min(addresses, key=lambda entry: entry[0])
        listener = socket.socket(family, kind)
        try:
            # On Windows, SO_REUSEADDR would let two programs share the port without a word.
            if hasattr(socket, "SO_EXCLUSIVEADDRUSE") and kind == socket.SOCK_DGRAM:
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            elif os.name != "nt" and kind == socket.SOCK_STREAM:
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            prepare(listener).bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
        except OSError:
            listener.close()
            raise
        return listener


def connect(host: str, port: int, wait_s: float = _CONNECT_WAIT_S) -> socket.socket:
    with _explained(host, port):
        return prepare(socket.create_connection((host, port), wait_s))


def prepare(connection: socket.socket) -> socket.socket:
    connection.setblocking(False)
    with suppress(OSError):  # Some systems refuse a size where others cap it.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER_BYTES)
    return connection


def wait_for(*sockets: socket.socket | None) -> None:
    """Return when one of them has something to read, or after a short while."""
    with selectors.DefaultSelector() as selector:
        for each in filter(None, sockets):
            selector.register(each, selectors.EVENT_READ)
        selector.select(_WAIT_S)


def close(*sockets: socket.socket | None) -> None:
    for each in filter(None, sockets):
        with suppress(OSError):
            each.close()


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise Misconfigured(_('"{host}" is not an address.').format(host=host)) from None
    except OSError as error:
        cause = error.strerror or error
        raise UserError(why_not_opened(error).format(host=host, port=port, cause=cause)) from None


def why_not_opened(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return _('No computer called "{host}" was found. Check the address and the network.')
    if isinstance(error, ConnectionRefusedError):
        return _("{host} refused the connection on port {port}. Is the sender running?")
    if isinstance(error, TimeoutError):
        return _("{host} does not answer on port {port}. Check the cable, address and firewall.")
    if isinstance(error, PermissionError):
        return _("You have no permission to use port {port}. Choose another, above 1024.")
    if error.errno == errno.EADDRINUSE:
        return _("Port {port} is in use by another program or source. Close it, or change port.")
    if error.errno == errno.EADDRNOTAVAIL:
        return _("{host} is not an address of this computer, so it cannot be listened on.")
    return _("{host}, port {port}: {cause}")
