"""Times VMD, the Stockwell transform and the mode score, each beside its peers.

Run `python benchmarks/bearing_kernels.py`, with the `bench` extra installed.
"""

import tracemalloc
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from time import perf_counter

import fast_vmdpy
import numpy as np
import vmdrs_py
from stockwell import st

from analysis.methods.mode_score import mode_scores
from analysis.methods.stockwell import stockwell, stockwell_images
from analysis.methods.vmd import reference_vmd, vmd, vmd_many

N_MODES, ALPHA = 6, 2000
RATE_HZ = 12_000
ROUNDS = 3
ROUND_S = 0.1


def best_ms(**runs: Callable[[], object]) -> dict[str, float]:
    """Each run's quickest call. They take turns, so that a busy spell falls on all alike."""
    best = dict.fromkeys(runs, float("inf"))
    for _round in range(ROUNDS):
        for name, run in runs.items():
            deadline = perf_counter() + ROUND_S
            while (began := perf_counter()) < deadline:
                run()
                best[name] = min(best[name], 1e3 * (perf_counter() - began))
    return best


def compare(title: str, ours: Callable[[], object], **peers: Callable[[], object]) -> float:
    """Print the times side by side, and return the speed-up over the fastest peer."""
    times = best_ms(rigwatch=ours, **peers)
    speedup = min(times[name] for name in peers) / times["rigwatch"]
    figures = ", ".join(f"{name} {ms:.2f} ms" for name, ms in times.items())
    print(f"  {title}: {figures}; {speedup:.1f}×")
    return speedup


def summarise(speedups: list[float], target: int) -> None:
    print(f"  Geometric mean {geometric_mean(speedups):.1f}× (target {target}×)")


def vibration(length: int) -> np.ndarray:
    """Simulated: impacts ringing at 3 kHz, a shaft tone and noise."""
    seconds = np.arange(length) / RATE_HZ
    since_impact = seconds % (1 / 107)
    ringing = np.exp(-900 * since_impact) * np.sin(2 * np.pi * 3000 * since_impact)
    shaft = 0.3 * np.sin(2 * np.pi * 30 * seconds)
    return 2 * ringing + shaft + np.random.default_rng(0).normal(0, 0.2, length)


def time_vmd() -> None:
    print(f"VMD, {N_MODES} modes, 499 iterations")
    speedups, errors = [], []
    for length in (1024, 2048, 4096, 12_000):
        signal = vibration(length)
        ours = partial(vmd, signal, N_MODES, ALPHA, tol=0)
        arguments = (signal, ALPHA, 0, N_MODES, 0, 1, 0)
        speedups.append(
            compare(
                f"{length:,} samples",
                ours,
                fast_vmdpy=partial(fast_vmdpy.VMD, *arguments),
                vmdrs_py=partial(vmdrs_py.VMD, *arguments),
            )
        )
        expected = reference_vmd(signal, N_MODES, ALPHA, tol=0).modes
        misses = np.linalg.norm(ours().modes - expected, axis=1)
        errors.append((misses / np.linalg.norm(expected, axis=1)).max())
    summarise(speedups, 80)
    print(f"  Worst mode's relative error against vmdpy {max(errors):.1e} (target 5e-3)")


def measure_long_vmd() -> None:
    print("VMD's memory, 499 iterations")
    for length in (100_000, 1_000_000):
        signal = vibration(length)
        tracemalloc.start()
        began = perf_counter()
        modes = vmd(signal, N_MODES, ALPHA, tol=0).modes
        seconds, peak = perf_counter() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"  {length:,} samples: {seconds:.2f} s, {peak / 1e6:.0f} MB at most, "
            f"{peak / modes.nbytes:.1f}× the modes themselves"
        )


def resized_transform(signal: np.ndarray, side: int) -> np.ndarray:
    magnitudes = np.abs(st.st(signal)[1:])
    return magnitudes.reshape(side, len(magnitudes) // side, side, -1).mean(axis=(1, 3))


def time_stockwell() -> None:
    signals = {f"{length:,} samples": vibration(length) for length in (1024, 4096)}
    print("Stockwell transform")
    speedups = [
        compare(title, partial(stockwell, signal), stockwell=partial(st.st, signal))
        for title, signal in signals.items()
    ]
    summarise(speedups, 2)
    error = max(np.abs(stockwell(signal) - st.st(signal)).max() for signal in signals.values())
    print(f"  Largest difference from the package {error:.1e}")

    print("Stockwell images, beside the package's transform resized")
    speedups = [
        compare(
            f"{title}, {side} by {side}",
            partial(stockwell_images, signal, side, side),
            stockwell=partial(resized_transform, signal, side),
        )
        for title, signal in signals.items()
        for side in (64, 128)
    ]
    summarise(speedups, 20)


def time_pipeline() -> None:
    windows = vibration(1000 * 2048).reshape(1000, 2048)
    modes = vmd_many(windows, N_MODES, ALPHA)
    print(f"1,000 windows of 2,048 samples, {windows.size / RATE_HZ:.0f} s of signal, on all cores")
    steps = best_ms(
        vmd_many=partial(vmd_many, windows, N_MODES, ALPHA),
        mode_scores=partial(mode_scores, modes),
        stockwell_images=partial(stockwell_images, modes[:, :3], 64, 64),
    )
    for name, ms in steps.items():
        print(f"  {name}: {ms:.0f} ms")


if __name__ == "__main__":
    time_vmd()
    measure_long_vmd()
    time_stockwell()
    time_pipeline()
