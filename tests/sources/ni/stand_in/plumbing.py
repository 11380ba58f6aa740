"""What lies around the stand-in: its clock, and C's ways of passing values."""

import ctypes
from contextlib import contextmanager
from unittest import mock

import numpy as np
from nidaqmx._lib import lib_importer
from nidaqmx.errors import DaqNotFoundError

from tests.sources.ni.stand_in.hardware import Refusal


class DrivenClock:
    """Time that passes only when a test, or a read that waits, moves it."""

    def __init__(self):
        self.now_s = 0.0

    def __call__(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@contextmanager
def without_driver():
    """As on a computer without NI-DAQmx, whether or not this one has it."""
    missing = mock.Mock(side_effect=DaqNotFoundError("no driver"))
    with mock.patch.multiple(lib_importer, _windll=None, _cdll=None, _import_lib=missing):
        yield


class Exports:
    """One callable for each C function, each with an `argtypes` that nidaqmx can set."""

    def __init__(self, driver):
        for name in filter(lambda name: name[0].isupper(), dir(driver)):

            def function(*arguments, name=name):
                return driver.call(name, *arguments)

            function.argtypes = None
            setattr(self, f"DAQmx{name}", function)


def plain(value):
    return value.decode() if isinstance(value, bytes) else value.value


def answer(facts, attribute, out, size=0):
    """Text and arrays are asked for twice: first for their size."""
    if attribute not in facts:
        raise Refusal(-200197, "The device does not support this property.")
    value = facts[attribute]
    if isinstance(value, str):
        if not size:
            return len(value.encode()) + 1
        out.value = value.encode()
    elif isinstance(value, np.ndarray):
        if not size:
            return len(value)
        ctypes.memmove(out, value.ctypes.data, value.nbytes)
    else:
        out._obj.value = value
    return 0
