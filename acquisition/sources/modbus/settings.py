"""Which registers to poll, and where."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from acquisition.sources.device import DeviceSettings
from acquisition.sources.serial_link.settings import PortSettings
from configs.channels import ChannelSettings
from resources.messages import _

_ADDRESSES = 65536


def numbering_hint(number: int) -> str:
    """For a register's number as manuals give it, which holds its kind and counts from 1."""
    digits = str(number)
    kind = {"3": "input", "4": "holding"}.get(digits[0])
    if not kind or len(digits) not in (5, 6) or not 0 < int(digits[1:]) <= _ADDRESSES:
        return ""
    hint = _('A manual\'s {number} is address = {address} with registers = "{kind}".')
    return hint.format(number=number, address=int(digits[1:]) - 1, kind=kind)


class RegisterChannel(ChannelSettings):
    address: int | None = Field(
        None,
        ge=0,
        lt=_ADDRESSES,
        title=_("Register address"),
        description=_("From 0: a manual's 40001 is 0. Automatic: after the channel before."),
    )
    registers: Literal["holding", "input"] = Field("holding", title=_("Kind of register"))
    type: Literal["int16", "uint16", "int32", "uint32", "float32"] = Field("int16", title=_("Type"))
    word_order: Literal["ABCD", "CDAB", "BADC", "DCBA"] = Field(
        "ABCD",
        title=_("Byte order"),
        description=_("As sent; A is the highest byte. BADC and DCBA also swap a 16-bit value."),
    )

    @property
    def words(self) -> int:
        return 1 if self.type.endswith("16") else 2

    @field_validator("address", mode="before")
    @classmethod
    def _explain_six_digits(cls, given: object) -> object:
        if len(digits := str(given)) == 6 and digits.isdecimal() and numbering_hint(int(digits)):
            raise ValueError(numbering_hint(int(digits)))
        return given

    @field_validator("word_order", mode="before")
    @classmethod
    def _spell_order(cls, given: object) -> object:
        return {"big": "ABCD", "little": "CDAB"}.get(str(given).strip().lower(), given)


class ModbusSettings(DeviceSettings):
    device_id: int = Field(
        1, ge=0, le=255, title=_("Device ID"), description=_("Also called slave or unit ID.")
    )
    rate_hz: float = Field(5.0, ge=1e-4, le=200, title=_("Polls a second"))
    timeout_s: float = Field(0.5, ge=0.01, le=5, title=_("Wait for a reply (s)"))
    channels: list[RegisterChannel] = Field(min_length=1, title=_("Channels"))

    @property
    def addresses(self) -> list[int]:
        addresses, following = [], 0
        for channel in self.channels:
            addresses.append(following if channel.address is None else channel.address)
            following = addresses[-1] + channel.words
        return addresses

    @model_validator(mode="after")
    def _check_addresses(self) -> Self:
        for channel, address in zip(self.channels, self.addresses, strict=True):
            if address + channel.words > _ADDRESSES:
                raise ValueError(
                    _("{name} lies beyond the last register").format(name=channel.name)
                )
        return self


class ModbusRtuSettings(ModbusSettings, PortSettings):
    @property
    def byte_s(self) -> float:
        """How long one byte takes on the line."""
        return (1 + self.data_bits + (self.parity != "none") + self.stop_bits) / self.baud

    @model_validator(mode="after")
    def _check_device_id(self) -> Self:
        if self.device_id == 0:
            raise ValueError(_("On a serial line device_id 0 is a broadcast, which gets no reply"))
        return self


class _Server(DeviceSettings):
    host: str = Field(min_length=1, title=_("Address"))
    port: int = Field(502, ge=1, le=65535, title=_("Port"))


class ModbusTcpSettings(ModbusSettings, _Server):
    pass
