"""Which serial port to open, and how."""

from typing import Literal

from pydantic import Field

from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.device import DeviceSettings
from resources.messages import _


class PortSettings(DeviceSettings):
    port: str = Field(min_length=1, title=_("Port"), description=_("Such as COM3."))
    baud: int = Field(9600, ge=50, le=20_000_000, title=_("Baud rate"))
    data_bits: int = Field(8, ge=5, le=8, title=_("Data bits"))
    parity: Literal["none", "even", "odd"] = Field("none", title=_("Parity"))
    stop_bits: int = Field(1, ge=1, le=2, title=_("Stop bits"))
    usb_id: str = Field(
        "",
        pattern=r"^([0-9A-Fa-f]{4}:[0-9A-Fa-f]{4})?$",
        title=_("USB vendor and product"),
        description=_("Such as 0403:6001. If given, the device is found whatever its port."),
    )
    usb_serial: str = Field("", title=_("USB serial number"))
    usb_location: str = Field(
        "",
        title=_("USB socket"),
        description=_("If given, only this socket is used. It tells identical adapters apart."),
    )


class SerialSettings(DecodedSettings, PortSettings):
    # A serial line is joined at any byte, so bare records could never be lined up.
    format: Literal["lines", "frames"] = Field(
        "lines",
        title=_("Format"),
        description=_("Lines of text, or binary frames with a sync word."),
    )
