"""One serial port: opening it, reading it in bulk, and saying why that failed."""

import errno
import re
import time
from contextlib import suppress

import serial

from acquisition.sources.device import Misconfigured
from acquisition.sources.serial_link.finder import PortFinder
from acquisition.sources.serial_link.settings import PortSettings
from resources.messages import UserError, _

_WAIT_S = 0.05
_WRITE_WAIT_S = 1.0
_RECEIVE_BUFFER_BYTES = 1 << 20
_BACKLOG_BYTES = 1024  # A read this large suggests that the driver has more on its way.
_PARITIES = {"none": serial.PARITY_NONE, "even": serial.PARITY_EVEN, "odd": serial.PARITY_ODD}


class Port:
    def __init__(self, settings: PortSettings) -> None:
        self._settings = settings
        self._finder = PortFinder(settings)
        self._name = settings.port
        self.connection = serial.Serial()

    def open(self) -> None:
        self.close()
        settings = self._settings
        self._name = self._finder.find()
        try:
            self.connection = serial.Serial(
                self._name,
                settings.baud,
                settings.data_bits,
                _PARITIES[settings.parity],
                settings.stop_bits,
                timeout=_WAIT_S,
                write_timeout=_WRITE_WAIT_S,
                exclusive=True,
            )
            # Only on Windows, where the usual 4 KiB overflow at the first stall.
            if hasattr(self.connection, "set_buffer_size"):
                self.connection.set_buffer_size(rx_size=_RECEIVE_BUFFER_BYTES, tx_size=4096)
        except ValueError as error:
            problem = _("{port} does not accept these settings: {error}")
            raise Misconfigured(problem.format(port=self._name, error=error)) from None
        except Exception as error:  # termios.error is no OSError, and Windows cannot import it.
            raise UserError(why_not_opened(error).format(port=self._name, error=error)) from None
        self._finder.remember(self._name)

    def receive(self) -> bytes:
        """All that has arrived, after a short wait if nothing has."""
        data, deadline = b"", time.perf_counter() + _WAIT_S
        try:
            while True:
                piece = self.connection.read(self.connection.in_waiting or 1)
                data += piece
                more = len(piece) >= _BACKLOG_BYTES or self.connection.in_waiting
                if not more or time.perf_counter() > deadline:
                    return data
        except Exception:  # As in `open`. After an unplug `is_open` stays true.
            if data:
                return data  # The next call fails again.
            raise self.lost() from None

    def lost(self) -> UserError:
        return UserError(_("{port} was unplugged or lost its power.").format(port=self._name))

    def close(self) -> None:
        with suppress(Exception):
            self.connection.close()


def why_not_opened(error: Exception) -> str:
    code = getattr(error, "errno", None)
    # On Windows pyserial keeps only the text of the cause, whose words are in the user's language.
    windows = re.search(r"(FileNotFound|Permission)Error\(", str(error))
    cause = windows[1] if windows else ""
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or cause == "FileNotFound":
        return _("There is no port {port}. Plug the device in, or choose another port.")
    if code in (errno.EBUSY, errno.EAGAIN) or cause == "Permission":
        return _("{port} is held by another program or source. Close that one.")
    if code in (errno.EACCES, errno.EPERM):
        return _('You have no permission to use {port}. On Linux, join the group "dialout".')
    return _("{port} cannot be opened: {error}")
