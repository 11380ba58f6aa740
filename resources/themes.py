"""The one colour table. Hues are Okabe and Ito's, darkened where they are too faint on white."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    field: str
    plot: str
    grid: str
    border: str
    hover: str
    selected: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    record: str
    green: str
    yellow: str
    orange: str
    red: str
    blue: str
    purple: str

    @property
    def series(self) -> tuple[str, ...]:
        return self.blue, self.orange, self.green, self.purple, self.yellow, self.red


THEMES = {
    "dark": Colours(
        window="#141920",
        panel="#1c232d",
        field="#252e3a",
        plot="#090c10",
        grid="#1c232d",
        border="#323c4a",
        hover="#2c3644",
        selected="#1f3f57",
        text="#e8edf3",
        muted="#9eabbb",
        faint="#667384",
        accent="#56b4e9",
        on_accent="#06121a",
        record="#d13b2a",
        green="#1fbf92",
        yellow="#f0e442",
        orange="#e69f00",
        red="#f2703a",
        blue="#56b4e9",
        purple="#cc79a7",
    ),
    "light": Colours(
        window="#eef1f5",
        panel="#fafbfd",
        field="#ffffff",
        plot="#ffffff",
        grid="#e8ecf1",
        border="#c6ceda",
        hover="#e3e9f1",
        selected="#d0e5f5",
        text="#17202b",
        muted="#4f5d6e",
        faint="#8894a3",
        accent="#0072b2",
        on_accent="#ffffff",
        record="#c5301f",
        green="#007a5a",
        yellow="#857a00",
        orange="#b06a00",
        red="#c2410c",
        blue="#0072b2",
        purple="#a8497f",
    ),
}
