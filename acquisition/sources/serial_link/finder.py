"""Finding a serial device again, since it may come back under another name."""

import os
from pathlib import Path
from typing import Any

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from acquisition.sources.device import Found
from acquisition.sources.serial_link.settings import PortSettings
from resources.messages import UserError, _


class PortFinder:
    """By vendor, product and serial number, then by socket, then by name. It never guesses."""

    def __init__(self, settings: PortSettings) -> None:
        self._name = settings.port
        self._usb_id = settings.usb_id.upper()
        self._serial = settings.usb_serial
        self._location = settings.usb_location
        self._has_twin = bool(settings.usb_location)

    def find(self) -> str:
        if not self._usb_id and not self._serial:
            return self._name
        alike = self._alike(list_ports.comports())
        if len(alike) == 1 and not self._has_twin:
            return alike[0].device
        in_socket = [port for port in alike if self._location and port.location == self._location]
        if len(in_socket) == 1:
            return in_socket[0].device
        # Once the socket is known, a twin elsewhere may well have been given the old name.
        possible = in_socket if self._location else alike
        if named := [port for port in possible if _same_port(port.device, self._name)]:
            return named[0].device
        if alike:
            problem = _(
                "Cannot tell whether the device that was on {port} is now on {ports}: its adapter "
                "has no serial number of its own. Put it back in its USB socket, or choose it anew."
            )
            ports = ", ".join(port.device for port in alike)
            raise UserError(problem.format(port=self._name, ports=ports))
        problem = _("The USB device {identity}, last on {port}, is not plugged in.")
        identity = f"{self._usb_id} {self._serial}".strip()
        raise UserError(problem.format(identity=identity, port=self._name))

    def remember(self, name: str) -> None:
        """Note what has just been opened, so that a rig that only names a port can follow it."""
        self._name = name
        ports = list_ports.comports()
        for port in ports:
            if _usb_id(port) and _same_port(port.device, name):
                self._usb_id, self._serial = _usb_id(port), port.serial_number or ""
                self._location = port.location or ""
                self._has_twin |= len(self._alike(ports)) > 1

    def _alike(self, ports: list[ListPortInfo]) -> list[ListPortInfo]:
        return [
            port
            for port in ports
            if self._usb_id in ("", _usb_id(port)) and self._serial in ("", port.serial_number)
        ]


def discover_ports(kind: str, with_channel: bool = True) -> list[Found]:
    """Every serial port, USB ones first. None is opened: that alone resets some instruments."""
    ports = sorted(list_ports.comports(), key=lambda port: (not _usb_id(port), port))
    identities = [(_usb_id(port), port.serial_number) for port in ports]
    found = []
    for port, (usb_id, serial) in zip(ports, identities, strict=True):
        table: dict[str, Any] = {"kind": kind, "port": port.device}
        if usb_id:
            table["usb_id"] = usb_id
            if serial:
                table["usb_serial"] = serial
            if port.location and identities.count((usb_id, serial)) > 1:
                table["usb_location"] = port.location
        if with_channel:
            table["channels"] = [{"name": _("{port} value").format(port=port.name)}]
        description = port.description.removesuffix(f" ({port.device})")
        title = port.device if description == "n/a" else f"{port.device}: {description}"
        found.append(Found(title, table))
    return found


def _usb_id(port: ListPortInfo) -> str:
    return "" if port.vid is None or port.pid is None else f"{port.vid:04X}:{port.pid:04X}"


def _same_port(first: str, second: str) -> bool:
    if os.name == "nt":
        return first.upper().removeprefix("\\\\.\\") == second.upper().removeprefix("\\\\.\\")
    return Path(first).resolve() == Path(second).resolve()
