"""The real window, which records at once: operated_window.py RIG LIBRARY [busy].

It prints the id of each recorder whose rig has opened. With `busy`, a job runs beside the run.
"""

import signal
import sys
from pathlib import Path


def main() -> None:
    from acquisition.recording.process import RecorderProcess

    process = RecorderProcess()

    from PySide6.QtWidgets import QApplication

    from acquisition.recording.messages import StartRun
    from configs.preferences import Preferences
    from gui.window import MainWindow

    app, library = QApplication([]), Path(sys.argv[2])
    window = MainWindow(process, Preferences(library=library), sys.argv[1])
    bench, orders = window.shell.bench, [StartRun(library, "run")]

    def opened() -> None:
        print("recorder", bench.process.pid, flush=True)
        if orders:
            bench.start_run(orders.pop())

    bench.rig_opened.connect(opened)
    if "busy" in sys.argv[3:]:
        work = {"name": "bearing-sim", "library": library.with_name("simulated")}
        function = "acquisition.sources.simulators.campaigns:simulate"
        window.shell.jobs.start("busy", "Simulating", function, work, lambda _outcome: None)
    signal.signal(signal.SIGTERM, lambda *_details: app.exit())
    window.show()
    app.exec()
    window.close()


if __name__ == "__main__":
    main()
