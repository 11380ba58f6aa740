"""After set-up no use compiles anything, and a use that does compile says so."""

import subprocess
import sys
from pathlib import Path

from resources.kernels import inner, kernel
from resources.progress import Progress, compiling_text, noting_compiles

# Loading from the cache adds a signature too, so this holds whatever the cache had in it.
REAL_USE = """
import sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from analysis.warm_up import STEPS
from cli.app import app

def signatures():
    return {
        (name, key, str(signature))
        for name, module in list(sys.modules.items())
        if name.startswith(("analysis", "acquisition"))
        for key, value in vars(module).items()
        if isinstance(value, Dispatcher) and value.stats.cache_path
        for signature in value.signatures
        if value.__module__ == name
    }

def rigwatch(line):
    assert not app(line.split(), standalone_mode=False), line

for step in STEPS:
    step()
prepared = signatures()
assert len(prepared) > 15

import numpy as np
from acquisition.sources.simulators.campaigns import simulate
from analysis.engines.bearing.imaging import Imaging
from resources.progress import SILENT

for kind in (np.float32, np.float64):  # All of the bearing engine but its network.
    noise = list(np.random.default_rng(0).normal(size=(2, 2048)).astype(kind))
    Imaging(n_modes=4, alpha=2000, ranking="score").images(noise, SILENT)

for rig, every in (("combine-sim", 7), ("rail-sim", 5)):
    Path(rig).mkdir()
    for session in simulate(rig, Path("all"))[::every]:
        session = session.rename(Path(rig) / session.name)
session.rename("one")
rigwatch("export one --out one.tdms --rate 700")
for engine in ("temporal-rules", "temporal-rules --set method=paper", "open-set"):
    library = "rail-sim" if engine == "open-set" else "combine-sim"
    rigwatch(f"train {engine} {library} --out model.rigmodel")
    rigwatch(f"diagnose model.rigmodel {library}")
Path("table.csv").write_text("a,b,c\\n" + "x,y,u\\nz,w,u\\nx,y,v\\nz,y,v\\n" * 50)
rigwatch("mine table.csv --min-support 0.1 --out rules.rigmodel")
rigwatch("flag rules.rigmodel table.csv")
assert signatures() == prepared, signatures() - prepared
"""


def test_real_use_needs_no_kernel_that_was_not_prepared(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    subprocess.run([sys.executable, "-c", REAL_USE], cwd=tmp_path, check=True)


def test_progress_says_when_a_kernel_is_compiled():
    half = inner()(lambda value: value / 2)
    quarter = kernel(cache=False)(lambda value: half(half(value)))
    heard = []
    with noting_compiles(Progress(lambda *report: heard.append(report))) as progress:
        progress(0.5, "Training")
        assert quarter(8) == quarter(8) == 2
    assert heard[0] == heard[-1] == (0.5, "Training")
    assert set(heard[1:-1]) == {(0.5, compiling_text())}
