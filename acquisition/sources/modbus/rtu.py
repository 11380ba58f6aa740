"""Modbus on a serial line, where a reply does not say which request it answers."""

import time

from pymodbus.client import ModbusSerialClient
from pymodbus.pdu import ModbusPdu

from acquisition.sources.device import Found
from acquisition.sources.modbus.poller import NoReply, Poller
from acquisition.sources.modbus.requests import Request
from acquisition.sources.modbus.settings import ModbusRtuSettings
from acquisition.sources.serial_link.finder import discover_ports
from acquisition.sources.serial_link.port import Port
from resources.messages import UserError, _

_OTHER_BYTES = 20  # The request, the reply's head and checksum, and the silence after each.
_USUAL_DELAY_S = 0.02  # In a device and a USB adapter.


class _Client(ModbusSerialClient):
    def recv(self, size: int | None) -> bytes:
        """Wakes as soon as bytes arrive. The library naps, which costs 2 ms or more a request."""
        port, deadline = self.socket, time.perf_counter() + self.comm_params.timeout_connect
        data = b""
        while port and not data and time.perf_counter() < deadline:
            data = port.read(port.in_waiting or 1)
        return data + port.read(port.in_waiting) if port else data


class ModbusRtuSource(Poller):
    """After a timeout: stay quiet and drain, ask once and discard the answer, and drain again.

    The first silence absorbs a reply that is a little late. One that is later still would pass for
    the answer to the next request, and shift every answer after it; the discarded one absorbs that.
    """

    settings_class = ModbusRtuSettings
    resets_on_opening = True
    settings: ModbusRtuSettings

    def __init__(self, settings: ModbusRtuSettings) -> None:
        request_s = _OTHER_BYTES * settings.byte_s + _USUAL_DELAY_S
        self._set_up(settings, f"Modbus {settings.port}", request_s / (2 * settings.byte_s))
        # `timeout_s` is for the device to think. The bytes take their own time.
        longest = _OTHER_BYTES + 2 * max(request.count for request in self._requests)
        self._timeout_s = settings.timeout_s + longest * settings.byte_s
        self._port = Port(settings)
        self._quiet_until_s: float | None = None
        self._reply_is_owed = False  # It outlasts reopening the port, as a late reply does.
        # Frames are told apart by a silence of 3.5 characters, and never less than 1.75 ms.
        self._between_frames_s = max(3.5 * 11 / settings.baud, 0.00175)
        self._line_free_at = 0.0

    def _connect(self) -> None:
        self._port.open()
        settings = self.settings
        client = _Client(settings.port, baudrate=settings.baud, timeout=self._timeout_s, retries=0)
        # Left to open the port itself, the client would only log why it could not.
        client.socket = self._port.connection
        self._client = client

    def _line_is_ready(self) -> bool:
        if self._quiet_until_s is not None:
            if stray := self._port.receive():
                self._reject(stray, _("came too late"))
                self._stay_quiet()
            elif self._clock() >= self._quiet_until_s:
                self._quiet_until_s = None
            return False
        if self._reply_is_owed:
            self._ask(self._requests[0])
            self._reply_is_owed = False
            self._stay_quiet()
            return False
        return True

    def _ask(self, request: Request) -> ModbusPdu:
        time.sleep(max(self._line_free_at - time.perf_counter(), 0.0))
        try:
            return super()._ask(request)
        except NoReply:
            self._reply_is_owed = True
            self._stay_quiet()
            raise
        finally:
            self._line_free_at = time.perf_counter() + self._between_frames_s

    def _stay_quiet(self) -> None:
        self._quiet_until_s = self._clock() + self._timeout_s

    def _lost(self) -> UserError:
        return self._port.lost()

    def close(self) -> None:
        self._port.close()

    @classmethod
    def discover(cls) -> list[Found]:
        return discover_ports("modbus-rtu")
