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
    "sunlight": Colours(
        window="#dfe3e8",
        panel="#ffffff",
        field="#ffffff",
        plot="#ffffff",
        grid="#d5d9df",
        border="#3a4350",
        hover="#e6ebf2",
        selected="#ffe27a",
        text="#000000",
        muted="#14191f",
        faint="#525c69",
        accent="#00477a",
        on_accent="#ffffff",
        record="#b3140a",
        green="#00573f",
        yellow="#5f5700",
        orange="#8a4500",
        red="#a81d00",
        blue="#00477a",
        purple="#80265a",
    ),
}
