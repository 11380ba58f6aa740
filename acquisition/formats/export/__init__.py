"""Sessions in other programs' formats. A new format is one module, and one row in `WRITERS`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from configs.settings import Settings
from resources.messages import _

# Each writer takes an `Excerpt`, a path and a `Progress`.
WRITERS = {
    ".csv": (_("CSV"), "acquisition.formats.export.text:write_csv"),
    ".xlsx": (_("Excel"), "acquisition.formats.export.excel:write_excel"),
    ".tdms": (_("TDMS (LabVIEW, DIAdem)"), "acquisition.formats.export.tdms:write_tdms"),
    ".mat": (_("MATLAB"), "acquisition.formats.export.mat:write_mat"),
    ".parquet": (_("Parquet"), "acquisition.formats.export.parquet:write_parquet"),
}


class ExportOptions(Settings):
    rate_hz: float | None = Field(default=None, ge=1e-6, le=1e9)
    channels: list[str] = Field(default_factory=list)
    start_s: float | None = Field(default=None, ge=0)
    end_s: float | None = Field(default=None, gt=0)
    decimal: Literal[".", ","] = "."  # Of a CSV file. With commas, semicolons part the cells.

    @model_validator(mode="after")
    def _ends_after_start(self) -> Self:
        if self.end_s is not None and self.end_s <= (self.start_s or 0.0):
            raise ValueError(_("The end must come after the start"))
        return self


EVERYTHING = ExportOptions()
