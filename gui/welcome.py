"""The first thing a newcomer sees: five ways to begin."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QPushButton, QWidget

from gui import widgets
from gui.intake import DEMO_BENCHES, Intake
from gui.overlay import Overlay
from gui.shell import Shell
from resources.messages import _

TOPIC = "welcome"
_BENCH_LOOKS = {
    "combine-sim": ("tractor", _("Shaft speeds and torques, as a blockage builds")),
    "bearing-sim": ("record-circle-outline", _("Vibration of healthy and damaged bearings")),
    "rail-sim": ("gauge", _("Rail pressure of a sound or faulty pump")),
}


class Welcome(Overlay):
    def __init__(
        self, beneath: QWidget, shell: Shell, intake: Intake, new_rig: Callable[[], None]
    ) -> None:
        body = widgets.column(spacing=6)
        super().__init__(beneath, _("Welcome to Rigwatch"), body, 470)
        self._shell, self._intake = shell, intake
        self.benches = {
            rig: self._choice(title, *_BENCH_LOOKS[rig], partial(self._open_bench, rig))
            for rig, title in DEMO_BENCHES.items()
        }
        self.instruments = self._choice(
            _("My own instruments"),
            "usb-port",
            _("A DAQ card, a serial device or a network stream"),
            new_rig,
        )
        self.files = self._choice(
            _("Import files"), "import", _("CSV, TDMS, LVM, MAT and more"), intake.pick_files
        )
        for part in (
            widgets.label(_("Try a simulated bench"), "muted"),
            *self.benches.values(),
            widgets.label(_("Or begin with your own signals"), "muted"),
            self.instruments,
            self.files,
            widgets.label(_("Help (F1) lists the keys, and brings this back."), "caption", True),
        ):
            body.addWidget(part)
        shell.bench.run_started.connect(self.dismiss)
        shell.bench.run_started.connect(lambda: shell.banners.clear(TOPIC))
        self.dismissed.connect(self._remember)

    def _choice(self, title: str, icon: str, about: str, act: Callable[[], None]) -> QPushButton:
        def choose() -> None:
            self.dismiss()
            act()

        button = widgets.button("", choose, icon, "choice")
        button.setIconSize(QSize(28, 28))
        button.setAccessibleName(title)
        button.setToolTip(about)
        button.setAutoDefault(True)  # So that Enter presses it.
        texts = widgets.column(
            widgets.label(title, "heading"), widgets.label(about, "muted"), spacing=0
        )
        texts.setContentsMargins(54, 8, 8, 8)
        button.setLayout(texts)
        return button

    def _open_bench(self, rig: str) -> None:
        shell = self._shell

        def load() -> None:
            shell.banners.clear(TOPIC)
            self._intake.load_demo(rig)

        if shell.rigs.name != rig:
            shell.rigs.open(rig)
        if not shell.bench.is_recording:
            text = _("Press Record to keep a run, or load labelled, simulated trials to train on.")
            offer = widgets.button(_("Load demo campaign"), load, "flask-outline", "primary")
            shell.banners.post(TOPIC, text, "note", offer)

    def _remember(self) -> None:
        self._shell.preferences.is_welcomed = True
        self._shell.remember()
