"""The paper's experiment as one job. It lies here, since analysis may import no simulator."""

import shutil
from pathlib import Path

from acquisition.sources.simulators.rail_experiment import simulate_experiment
from analysis.assessment import Assessment, run_experiment
from resources.progress import SILENT, Progress


def simulate_and_run(folder: Path, out: Path, progress: Progress = SILENT) -> Assessment:
    is_new = not folder.exists()
    try:
        training, test = simulate_experiment(folder, 0, progress.part(0, 0.5))
        return run_experiment(training, test, out, None, progress.part(0.5, 1))
    finally:
        if is_new and not out.exists():  # No model refers to these signals.
            shutil.rmtree(folder, ignore_errors=True)
