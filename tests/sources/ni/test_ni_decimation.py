import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from acquisition.sources.ni.decimation import REACH_SAMPLES, Decimator, Picker

NO_LIMITS = np.array([[-np.inf, np.inf]])
cuts = st.lists(st.integers(0, 1500), max_size=20).map(sorted)


def feed(stage, values, at):
    return np.concatenate([stage.add(part) for part in np.split(values, at, axis=1)], axis=1)


@given(factor=st.integers(2, 20), phase=st.integers(0, 19), at=cuts)
def test_it_matches_scipy_however_it_is_read(factor, phase, at):
    phase %= factor
    values = np.random.default_rng(factor).normal(size=(2, 1500))
    reach = REACH_SAMPLES * factor
    taps = signal.firwin(2 * reach + 1, 0.425, window=("kaiser", 8.1), fs=factor)
    expected = signal.fftconvolve(values, taps[None], "same", axes=1)
    expected[:, :reach] = np.nan

    outputs = feed(Decimator(factor, phase, NO_LIMITS.repeat(2, axis=0)), values, at)
    np.testing.assert_allclose(outputs, expected[:, phase:-reach:factor], atol=1e-12)


@given(factor=st.integers(1, 200), phase=st.integers(0, 199), at=cuts)
def test_picking_keeps_its_step_however_it_is_read(factor, phase, at):
    phase %= factor
    values = np.arange(1500.0)[None]
    assert feed(Picker(factor, phase), values, at).tolist() == values[:, phase::factor].tolist()


@pytest.mark.parametrize("factor", [2, 3, 40, 64])
def test_it_is_flat_to_035_of_the_rate_and_80_db_down_from_half(factor):
    def worst_error(cycles_per_output, gain):
        tones = np.cos(2 * np.pi * np.outer(cycles_per_output, np.arange(70 * factor) / factor))
        outputs = Decimator(factor, 0, NO_LIMITS.repeat(len(tones), axis=0)).add(tones)
        return np.nanmax(abs(outputs - gain * tones[:, ::factor][:, : outputs.shape[1]]))

    assert worst_error(np.linspace(0, 0.35, 71), gain=1) < 2e-4
    assert worst_error(np.geomspace(0.5, factor / 2, 400), gain=0) < 1e-4
