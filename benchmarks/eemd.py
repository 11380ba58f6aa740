"""Times EEMD beside PyEMD and pyemd-rs, each on one core, and checks its IMFs against PyEMD's.

Run `python benchmarks/eemd.py`, with the `bench` extra installed.
"""

import json
from functools import partial
from statistics import geometric_mean

import numpy as np
import pyemd_rs
from bearing_kernels import best_ms, vibration
from PyEMD import EEMD, EMD

from analysis.methods.eemd import eemd, reference_eemd

N_IMFS, TRIALS, NOISE, SIFTS = 6, 20, 0.2, 10
TARGETS = {"PyEMD": 50, "pyemd-rs": 2}


def by_pyemd(signal: np.ndarray) -> None:
    width = NOISE * signal.std() / np.ptp(signal)
    EEMD(TRIALS, width, ext_EMD=EMD(FIXE=SIFTS), parallel=False).eemd(signal, max_imf=N_IMFS)


def by_pyemd_rs(noisy_copies: np.ndarray) -> None:
    """It has no EEMD and no fixed count of sifts. It may stop sooner, but not go on for longer."""
    for copy in noisy_copies:
        pyemd_rs.emd(copy, max_imf=N_IMFS, max_iteration=SIFTS + 1)


def main() -> None:
    print(f"EEMD of simulated vibration: {N_IMFS} IMFs, {TRIALS} trials, {SIFTS} sifts")
    speedups: dict[str, list[float]] = {name: [] for name in TARGETS}
    errors = []
    for length in (1000, 10_000):
        signal = vibration(length)
        noises = np.random.default_rng(0).normal(0, NOISE * signal.std(), (TRIALS, length))
        ours = partial(eemd, signal, N_IMFS, TRIALS, NOISE, SIFTS)
        difference = ours() - reference_eemd(signal, N_IMFS, TRIALS, NOISE, SIFTS)
        errors.append(float(np.abs(difference).max() / signal.std()))
        peers = {
            "PyEMD": partial(by_pyemd, signal),
            "pyemd-rs": partial(by_pyemd_rs, signal + noises),
        }
        times = best_ms(rigwatch=ours, **peers)
        print(f"  {length:,} samples:", ", ".join(f"{n} {ms:.2f} ms" for n, ms in times.items()))
        for name in peers:
            speedups[name].append(times[name] / times["rigwatch"])
    means = {name: geometric_mean(ratios) for name, ratios in speedups.items()}
    for name, target in TARGETS.items():
        print(f"  Beside {name}: {means[name]:.1f}× (target {target}×)")
    print(f"  Largest difference from PyEMD: {max(errors):.1e} of the signal's standard deviation")
    print(json.dumps({"speedup": means, "difference": max(errors)}))


if __name__ == "__main__":
    main()
