"""Short captures of the simulated rail, for the open-set engine and its review."""

from functools import cache

from acquisition.sessions.library import store_session
from acquisition.sessions.metadata import Metadata
from acquisition.sessions.streams import Block, Channel, Stream
from acquisition.sources.simulators.rail import DELAYED, WORN_PLUNGER, RailSettings, RailSimulator

NORMAL, WORN = "normal", WORN_PLUNGER
STATES = (NORMAL, DELAYED)
QUICK = {"trials": 2}


@cache
def pressure(state, seed, seconds=1.0, variation=1.0):
    settings = RailSettings(seed=seed, variation=variation, at_limit=variation > 1)
    simulator = RailSimulator(settings)
    simulator.set_condition(None, state)
    return simulator.read(seconds)[0].values[0]


def store(library, values, state=None, name="rail pressure", unit="MPa", rate_hz=1000, **more):
    stream = Stream(name="rail", rate_hz=rate_hz, channels=(Channel(name=name, unit=unit),))
    metadata = Metadata(
        name=state or "capture",
        origin="generated",
        simulated=True,
        streams=[stream],
        tags={"state": state} if state else {},
        **more,
    )
    return store_session(library, metadata, [Block(0, values[None].astype(float))])


def captures(library, states=STATES, seeds=range(20)):
    return [store(library, pressure(state, seed), state) for state in states for seed in seeds]
