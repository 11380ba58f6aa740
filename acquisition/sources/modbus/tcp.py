"""Modbus over TCP, where each reply carries the number of its request."""

from contextlib import suppress

from pymodbus.client import ModbusTcpClient

from acquisition.sources.modbus.poller import Poller
from acquisition.sources.modbus.settings import ModbusTcpSettings
from acquisition.sources.network import sockets
from resources.messages import UserError, _


class ModbusTcpSource(Poller):
    settings_class = ModbusTcpSettings
    settings: ModbusTcpSettings
    _client: ModbusTcpClient

    def __init__(self, settings: ModbusTcpSettings) -> None:
        self._set_up(settings, f"Modbus {settings.host}:{settings.port}")
        self._client = ModbusTcpClient(
            settings.host, port=settings.port, timeout=settings.timeout_s, retries=0
        )

    def _connect(self) -> None:
        with suppress(UnicodeError):
            if self._client.connect():
                return
        # The client only logs the cause, so a plain connection is tried to learn it.
        sockets.close(sockets.connect(self.settings.host, self.settings.port))
        if not self._client.connect():
            raise self._lost()

    def _lost(self) -> UserError:
        return UserError(_("{host} closed the connection.").format(host=self.settings.host))

    def close(self) -> None:
        with suppress(Exception):
            self._client.close()
