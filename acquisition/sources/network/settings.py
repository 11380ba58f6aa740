"""Where TCP and UDP data comes from."""

from typing import Literal

from pydantic import Field

from acquisition.sources.decoding.settings import DecodedSettings
from acquisition.sources.device import DeviceSettings
from resources.messages import _


class _Address(DeviceSettings):
    host: str = Field(
        "127.0.0.1",
        min_length=1,
        title=_("Address"),
        description=_("Listening on 127.0.0.1 admits this computer only; on 0.0.0.0, any."),
    )
    port: int = Field(ge=1, le=65535, title=_("Port"))


class _Role(_Address):
    role: Literal["listen", "connect"] = Field(
        "listen",
        title=_("Role"),
        description=_("Wait for the sender to connect, or connect to it at the address."),
    )


class TcpSettings(DecodedSettings, _Role):
    pass


class UdpSettings(DecodedSettings, _Address):
    pass
