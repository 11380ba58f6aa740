"""A stand-in for NI's C library, under the real nidaqmx package.

    with StandIn(multifunction("Dev1")).installed() as driver:
        driver.signals["Dev1/ai0"] = numpy.sin

It has never been compared with a real card.
"""

from tests.sources.ni.stand_in.hardware import (
    chassis,
    multifunction,
    ni9203,
    ni9234,
    ni9237,
    ni9401,
)
from tests.sources.ni.stand_in.library import StandIn
from tests.sources.ni.stand_in.plumbing import DrivenClock, without_driver

__all__ = [
    "DrivenClock",
    "StandIn",
    "chassis",
    "multifunction",
    "ni9203",
    "ni9234",
    "ni9237",
    "ni9401",
    "without_driver",
]
