"""From the card to a session on disk, in real time."""

import multiprocessing
import re
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from acquisition.recording.headless import record
from acquisition.recording.messages import StartRun
from acquisition.sessions.session import Session
from acquisition.sources import build_sources
from configs.rig import Rig
from resources.messages import UserError
from resources.progress import Progress
from tests.sources.ni.bench import channel, record_in_this_process, trace
from tests.sources.ni.stand_in import (
    chassis,
    multifunction,
    ni9203,
    ni9234,
    ni9237,
    ni9401,
    without_driver,
)

MANUAL = Path(__file__).parents[3] / "docs" / "ni-daqmx.md"


def rig(*channels, beside=(), **settings):
    return Rig(name="Bench", sources=[{"kind": "ni", "channels": [*channels], **settings}, *beside])


def stored(folder, name):
    session = Session(folder)
    times_s, values = trace(session.metadata, list(session.blocks()), name)
    return times_s[~np.isnan(values)], values[~np.isnan(values)]


def test_torque_pressure_and_speed_are_stored_calibrated_to_the_end_of_the_run(plug, tmp_path):
    driver = plug(chassis(), ni9237(), ni9203(), ni9401(), real_time=True)
    driver.signals = {
        "cDAQ1Mod2/ai0": lambda t: 1.0,
        "cDAQ1Mod3/ai0": lambda t: 0.012,
        "cDAQ1Mod4/ctr0": lambda t: 60 * t,
    }
    bench = rig(
        channel("cDAQ1Mod2/ai0", name="torque", measure="bridge", scale=250),
        channel("cDAQ1Mod3/ai0", name="oil", measure="current", table=[[4, 0], [20, 40]]),
        channel("cDAQ1Mod4/ctr0", name="drum", pulses_per_rev=4),
        rate_hz=50,
    )
    folder = record(bench, StartRun(tmp_path, seconds=3))

    for name, value in {"torque": 250, "oil": 20, "drum": 900}.items():
        times_s, values = stored(folder, name)
        assert np.diff(times_s) == pytest.approx(0.02)
        assert times_s[-1] == pytest.approx(2.98)
        assert values[-10:] == pytest.approx(value, rel=1e-3)


def test_an_overrun_and_an_unplugging_are_gaps_in_one_session(plug, tmp_path):
    driver = plug(multifunction(), real_time=True)
    began_s = driver.now()
    reads_after_start = []

    def signal(times_s):
        """Time itself. Each of the first two connections fails after a few reads."""
        reads_after_start.append(len(driver.called("StartTask")))
        if reads_after_start.count(1) == 3 and reads_after_start[-1] == 1:
            driver.fail_next["ReadAnalogF64"] = -200279
        elif reads_after_start.count(2) == 3 and reads_after_start[-1] == 2:
            driver.unplug("Dev1")
        return (times_s - began_s) / 100

    def warn(text):
        warnings.append(text)
        if "is not connected" in text:
            driver.plug_in("Dev1")

    warnings = []
    driver.signals["Dev1/ai0"] = signal
    until_back = Progress(is_cancelled=lambda: reads_after_start.count(3) > 3)
    order = StartRun(tmp_path, seconds=60)
    folder = record(rig(channel("Dev1/ai0", scale=100)), order, progress=until_back, warn=warn)

    times_s, values = stored(folder, "Dev1/ai0")
    before = np.flatnonzero(np.diff(times_s) > 0.0015)
    gaps = [gap for gap in Session(folder).metadata.gaps if gap.start_s > 0]
    assert len(before) == 2
    assert [gap.start_s for gap in gaps] == pytest.approx(times_s[before] + 0.001)
    assert [gap.end_s for gap in gaps] == pytest.approx(times_s[before + 1])
    assert np.diff(values)[before] == pytest.approx(np.diff(times_s)[before], abs=0.25)


def test_with_no_driver_the_other_sources_are_recorded(tmp_path):
    warnings, order = [], StartRun(tmp_path, seconds=0.5)
    with without_driver():
        beside = rig(channel("Dev1/ai0"), beside=[{"kind": "rail-sim"}])
        folder = record(beside, order, warn=warnings.append)
        with pytest.raises(UserError, match="NI-DAQmx driver is not installed"):
            record(rig(channel("Dev1/ai0")), StartRun(tmp_path, seconds=60))
    assert any("driver is not installed" in text for text in warnings)
    assert {block.stream for block in Session(folder).blocks()} >= {1}


def test_it_records_in_a_spawned_process(tmp_path):
    bench = rig(channel("Dev1/ai0", sensitivity_mv=100), rate_hz=51200)
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        folder = pool.submit(record_in_this_process, bench, tmp_path).result()
    times_s, values = stored(folder, "Dev1/ai0")
    assert np.diff(times_s) == pytest.approx(390 / 20e6)
    assert set(values) == {2.5}


def test_the_manuals_examples_run_at_the_rates_that_they_ask_for(plug):
    driver = plug(multifunction(), chassis(), ni9234(), ni9237(), ni9203(), ni9401())
    examples = re.findall(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        (source,) = build_sources(Rig(**tomllib.loads(example)))
        source.open(driver.now)
        assert {stream.rate_hz for stream in source.streams} == {source.settings.rate_hz}
        source.close()
