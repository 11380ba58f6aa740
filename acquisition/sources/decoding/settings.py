"""What serial, TCP and UDP sources are told about the bytes that they receive."""

import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from acquisition.sources.device import DeviceSettings
from configs.channels import ChannelSettings
from resources.messages import _

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " "}
_FIELD_TYPES = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
_FIELD_TYPES += ["float32", "float64"]
_MAX_FIELDS = 1024


class ColumnChannel(ChannelSettings):
    column: int | None = Field(
        None,
        ge=0,
        lt=_MAX_FIELDS,
        title=_("Column"),
        description=_("Counted from 0. Automatic: the channel's place in the list."),
    )
    field: str = Field(
        "",
        title=_("Field name"),
        description=_("For lines such as torque:50.5. Empty: the channel's name."),
    )
    raw_unit: str = Field(
        "",
        title=_("Raw unit"),
        description=_("For lines with a unit: the one that the calibration starts from."),
    )


class DecodedSettings(DeviceSettings):
    format: Literal["lines", "frames", "records", "arrays"] = Field(
        "lines",
        title=_("Format"),
        description=_(
            "Lines of text, frames with a sync word, bare records, or LabVIEW arrays with sizes."
        ),
    )
    rate_hz: float = Field(10.0, ge=1e-4, le=1e7, title=_("Samples a second"))
    hardware_clock: bool = Field(
        False,
        title=_("Sender has a hardware clock"),
        description=_("Time then comes from the sample count, so that spectra are right."),
    )
    burst_s: float | None = Field(
        None,
        gt=0,
        title=_("Time between bursts (s)"),
        description=_("For a sensor that saves its samples up and sends them together."),
    )
    fields: int | None = Field(
        None,
        ge=1,
        le=_MAX_FIELDS,
        title=_("Fields in a sample"),
        description=_("Automatic: as in the first lines; for binary data, as the channels need."),
    )
    separator: Literal["comma", "semicolon", "tab", "space"] = Field(
        "comma", title=_("Lines: separator")
    )
    decimal_comma: bool = Field(False, title=_("Lines: decimal comma"))
    field_types: str = Field(
        "float32",
        title=_("Binary: field types"),
        description=_("One for all fields, or one each, such as: uint32, int16, float32."),
    )
    byte_order: Literal["big", "little"] = Field(
        "big",
        title=_("Binary: byte order"),
        description=_("LabVIEW sends big; most microcontrollers send little."),
    )
    array_layout: Literal[
        "row-per-sample", "row-per-channel", "interleaved", "clusters", "bytes"
    ] = Field(
        "row-per-sample",
        title=_("Binary: layout of arrays"),
        description=_("A 2D array has two sizes. The other layouts have one, of what they name."),
    )
    sync: str = Field("AA55", title=_("Frames: sync word"), description=_("In hexadecimal."))
    header_bytes: int = Field(0, ge=0, le=256, title=_("Frames: bytes to skip after the sync word"))
    counter: Literal["none", "uint8", "uint16", "uint32"] = Field(
        "uint8", title=_("Frames: counter"), description=_("It rises by one with each frame.")
    )
    samples_per_frame: int = Field(1, ge=1, le=8192, title=_("Frames: samples in each"))
    checksum: Literal[
        "none", "sum8", "xor", "crc16-modbus", "crc16-ccitt", "crc16-xmodem", "crc32"
    ] = Field("sum8", title=_("Frames: checksum"))
    checksum_covers_sync: bool = Field(False, title=_("Frames: checksum covers the sync word"))
    trailer_bytes: int = Field(0, ge=0, le=256, title=_("Frames: bytes to skip after the checksum"))
    channels: list[ColumnChannel] = Field(min_length=1, title=_("Channels"))

    @property
    def columns(self) -> list[int]:
        return [place if c.column is None else c.column for place, c in enumerate(self.channels)]

    @property
    def binary_types(self) -> list[str]:
        """The type of each field of a binary sample."""
        types = self.field_types.split(", ")
        return types if len(types) > 1 else types * (self.fields or max(self.columns) + 1)

    @field_validator("separator", mode="before")
    @classmethod
    def _name_separator(cls, given: object) -> object:
        return next((name for name, sign in SEPARATORS.items() if sign == given), given)

    @field_validator("field_types")
    @classmethod
    def _check_types(cls, text: str) -> str:
        types = text.lower().replace(",", " ").split()
        if not types or not set(types) <= set(_FIELD_TYPES):
            raise ValueError(_("choose from {names}").format(names=", ".join(_FIELD_TYPES)))
        return ", ".join(types)

    @field_validator("sync")
    @classmethod
    def _check_sync(cls, text: str) -> str:
        digits = re.sub(r"0X|[\s,]", "", text.upper())
        if not re.fullmatch(r"([0-9A-F]{2}){1,8}", digits):
            raise ValueError(_("give one to eight bytes in hexadecimal, such as AA55"))
        return digits

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        count = self.fields
        if self.format != "lines":
            count = len(self.binary_types)
            if self.fields not in (None, count):
                raise ValueError(_("field_types must name one type, or one for each field"))
            is_mixed = len(set(self.binary_types)) > 1
            if (
                self.format == "arrays"
                and is_mixed
                and self.array_layout not in ("clusters", "bytes")
            ):
                raise ValueError(
                    _('Fields of several types need array_layout "clusters" or "bytes"')
                )
        elif self.decimal_comma and self.separator == "comma":
            raise ValueError(_("A decimal comma needs another separator, such as semicolon"))
        if count is not None and max(self.columns) >= count:
            problem = _("There is no column {column} among {count} fields; the first is column 0")
            raise ValueError(problem.format(column=max(self.columns), count=count))
        return self
