"""A stand-in for NI's C library, under the real nidaqmx package.

    with StandIn(multifunction("Dev1")).installed() as driver:
        driver.signals["Dev1/ai0"] = numpy.sin

It follows NI's manuals and data sheets, and has never been compared with a real card.
"""

from tests.sources.ni.stand_in.hardware import (
    chassis,
    multifunction,
    ni9203,
    ni9211,
    ni9213,
    ni9219,
    ni9234,
    ni9237,
    ni9401,
    usb6009,
    usb6210,
)
from tests.sources.ni.stand_in.library import StandIn
from tests.sources.ni.stand_in.plumbing import DrivenClock, without_driver

__all__ = [
    "DrivenClock",
    "StandIn",
    "chassis",
    "multifunction",
    "ni9203",
    "ni9211",
    "ni9213",
    "ni9219",
    "ni9234",
    "ni9237",
    "ni9401",
    "usb6009",
    "usb6210",
    "without_driver",
]
