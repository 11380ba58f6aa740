"""The C functions that nidaqmx calls."""

import ctypes
import threading
import time
from contextlib import contextmanager
from unittest import mock

import numpy as np
from nidaqmx._lib import DaqFunctionImporter, lib_importer
from nidaqmx.constants import TaskMode, UsageTypeCI

from tests.sources.ni.stand_in.hardware import BRIDGE, CURRENT, IEPE, VOLTAGE, Refusal
from tests.sources.ni.stand_in.plumbing import Exports, answer, plain
from tests.sources.ni.stand_in.tasks import PULSE_FREQUENCY, Job, Wire

_SAMPLE_CLOCK_TERMINAL = 12059


class StandIn:
    """`signals` maps a terminal to a function of time: volts, amperes, mV/V, or pulses so far."""

    def __init__(self, *hardware, clock=None):
        self.hardware = {item.name: item for item in hardware}
        self.now = clock or time.perf_counter
        self.sleep = clock.sleep if clock else time.sleep
        self.signals = {}
        self.wired = set()  # Terminals that one start wire joins.
        self.jobs = {}  # Those not yet cleared, by handle.
        self.calls = []  # (function, the task's resource)
        self.fail_next = {}  # Function name to error code.
        self.most_per_read = None  # Fewer samples than asked for come with a timeout.
        self.packs_short_reads = True
        self._handles = 0
        self._last_error = threading.local()

    def install(self):
        """For good, as in a spawned process."""
        lib_importer._windll = lib_importer._cdll = DaqFunctionImporter(Exports(self))
        lib_importer._encoding = "utf-8"

    @contextmanager
    def installed(self):
        with mock.patch.multiple(lib_importer, _windll=None, _cdll=None, _encoding=None):
            self.install()
            yield self

    def unplug(self, owner, code=-200045):
        self._set_present(owner, False)
        self.break_tasks(code, owner)

    def plug_in(self, owner):
        self._set_present(owner, True)

    def break_tasks(self, code, resource=""):
        for job in list(self.jobs.values()):
            if job.wires and job.resource.startswith(resource):
                job.failure = code

    def job(self, resource):
        (job,) = (job for job in self.jobs.values() if job.resource == resource)
        return job

    def called(self, function):
        return [resource for name, resource in self.calls if name == function]

    def call(self, name, *arguments):
        job = None
        if arguments and isinstance(arguments[0], ctypes.c_void_p):
            job = self.jobs[arguments[0].value]
            arguments = (job, *arguments[1:])
        self.calls.append((name, job.resource if job and job.wires else ""))
        try:
            if name in self.fail_next:
                raise Refusal(self.fail_next.pop(name))
            return getattr(self, name)(*arguments) or 0
        except Refusal as refusal:
            self._last_error.text = f"{refusal}\n\nStatus Code: {refusal.code}"
            return refusal.code

    def _set_present(self, owner, present):
        for item in self.hardware.values():
            if item.owner == owner:
                item.present = present

    def _find(self, name):
        for item in self.hardware.values():
            if item.present and item.name.lower() == name.partition("/")[0].lower():
                return item
        raise Refusal(-200220, f"Device Specified: {name}")

    def GetExtendedErrorInfo(self, buffer, _size):
        buffer.value = self._last_error.text.encode()

    def GetSystemInfoAttribute(self, attribute, out, size=0):
        names = ", ".join(name for name, item in self.hardware.items() if item.present)
        return answer({4722: 24, 6435: 0, 12066: 0, 6459: names}, attribute, out, size)

    def GetDeviceAttribute(self, name, attribute, out, size=0):
        item = self._find(name)
        facts = {1585: item.model, 8906: item.simulated}
        facts[8990] = ", ".join(f"{item.name}/ai{n}" for n in range(item.inputs))
        facts[8996] = ", ".join(f"{item.name}/ctr{n}" for n in range(item.counters))
        if item.chassis:
            facts[10679] = item.chassis
        if item.counters:
            facts |= {
                12244: np.int32([UsageTypeCI.COUNT_EDGES.value]),
                10654: item.clocked_counters,
            }
        if item.inputs:
            facts[12242] = np.int32([usage.value for usage in item.ranges])
            facts[10640] = np.outer(item.ranges.get(VOLTAGE, ()), [-1.0, 1.0]).ravel()
            facts[10644] = item.couplings
        if item.inputs and item.tells_slowest:
            facts[10638] = item.timebase_hz / item.largest_divisor
        return answer(facts, attribute, out, size)

    def GetPhysicalChanAttribute(self, terminal, attribute, out):
        item, number = self._find(terminal), int(terminal.rpartition("ai")[2])
        differential = item.multiplexed and number % 16 < 8
        return answer({9026: 7 if differential else 3}, attribute, out)

    def CreateTask(self, _name, out):
        self._handles += 1
        self.jobs[self._handles] = Job()
        out._obj.value = self._handles

    def ClearTask(self, job):
        self.jobs = {handle: other for handle, other in self.jobs.items() if other is not job}
        if not all(wire.hardware.present for wire in job.wires):
            raise Refusal(-88709)

    def GetTaskAttribute(self, _job, attribute, out, size):
        return answer({4726: "_unnamedTask"}, attribute, out, size)

    def _add(self, job, kind, terminal, **told):
        job.kind = kind
        job.wires.append(Wire(terminal, self._find(terminal), told))

    def CreateAIVoltageChan(self, job, terminal, _name, wiring, low, high, _units, _scale):
        self._add(job, "ai", terminal, usage=VOLTAGE, wiring=wiring, low=low, high=high)

    def CreateAICurrentChan(self, job, terminal, _name, _wiring, low, high, _units, shunt, ohm, _):
        self._add(job, "ai", terminal, usage=CURRENT, low=low, high=high, shunt=shunt, ohm=ohm)

    def CreateAIAccelChan(self, job, terminal, _name, _wiring, low, high, *rest):
        told = dict(zip(["units", "mv_per_g", "per", "source", "excitation"], rest, strict=False))
        self._add(job, "ai", terminal, usage=IEPE, low=low, high=high, **told)

    def CreateAIBridgeChan(self, job, terminal, _name, low, high, *rest):
        told = dict(zip(["units", "bridge", "source", "excitation", "ohm"], rest, strict=False))
        self._add(job, "ai", terminal, usage=BRIDGE, low=low, high=high, **told)

    def CreateCICountEdgesChan(self, job, terminal, _name, edge, _initial, _direction):
        self._add(job, "ci", terminal, edge=edge)

    def CreateCOPulseChanFreq(self, job, terminal, _name, _units, _idle, _delay, hz, _duty):
        self._add(job, "co", terminal)
        job.wires[-1].told[PULSE_FREQUENCY] = hz

    def SetChanAttribute(self, job, terminal, attribute, value):
        job.change()
        _wire(job, terminal).told[attribute] = plain(value)

    def GetChanAttribute(self, job, terminal, attribute, out):
        job.verify()
        if job.kind == "co":
            return answer({PULSE_FREQUENCY: job.rate_hz}, attribute, out)
        low, high = _wire(job, terminal).range
        return answer({6110: low, 6109: high}, attribute, out)

    def SetReadAttribute(self, job, attribute, value):
        job.change()
        job.told[attribute] = plain(value)

    SetBufferAttribute = SetExportedSignalAttribute = SetReadAttribute

    def CfgSampClkTiming(self, job, clock, rate_hz, _edge, mode, _count):
        job.change()
        job.clock, job.asked_hz, job.mode = clock, rate_hz, mode

    def CfgImplicitTiming(self, job, mode, _count):
        job.mode = mode

    def CfgDigEdgeStartTrig(self, job, terminal, _edge):
        job.change()
        job.trigger = terminal

    def GetTimingAttribute(self, job, attribute, out, size=0):
        self._verify(job)
        if attribute == _SAMPLE_CLOCK_TERMINAL:
            return self._own_terminal(job, "SampleClock", out, size)
        return answer({4932: job.rate_hz, 8904: job.fastest_hz}, attribute, out)

    def GetTrigAttribute(self, job, _attribute, out, size):
        return self._own_terminal(job, "StartTrigger", out, size)

    def _own_terminal(self, job, signal, out, size):
        owner = self._find(job.owner)
        if not owner.names_terminals:
            raise Refusal(-200452, "The device does not support this property.")
        if len(owner.engines) > 1 and not job.reserved:
            raise Refusal(-200983, "Get this property only when the task is reserved.")
        return answer({signal: f"/{job.resource}/{signal}"}, signal, out, size)

    def TaskControl(self, job, action):
        self._verify(job)
        if action != TaskMode.TASK_VERIFY.value and not job.reserved:
            self._reserve(job)

    def _verify(self, job):
        job.verify()
        for module in (wire.hardware for wire in job.wires if wire.hardware.conversion_s):
            too_fast = job.asked_hz * job.scan_s(module) > 1 + 1e-9
            if too_fast and self._find(job.owner).slots == 1:
                raise Refusal(-201208, "The rate is too high for the ADC timing mode.")

    def _reserve(self, job):
        owner = self._find(job.owner)
        others = [other for other in self.jobs.values() if other.reserved]
        taken = {other.resource for other in others}
        free = [engine for engine in owner.engines if f"{owner.name}/{engine}" not in taken]
        shared = any(job.claims & other.claims for other in others)
        if owner.held or shared or (job.kind == "ai" and not free):
            raise Refusal(-50103, "The specified resource is reserved.")
        for route in job.routes:
            self._check_route(owner, *route)
        job.reserved, job.engine = True, free[0] if job.kind == "ai" else ""
        self.calls.append(("reserve", job.resource))

    def _check_route(self, owner, attribute, terminal, direction):
        end, where = self._find(terminal[1:]), f"Property: {attribute}\n{terminal}"
        if end.owner != owner.name and not (end.trigger_bus and owner.trigger_bus):
            raise Refusal(-89125, where)
        if "/PFI" not in terminal:
            return
        pin = int(terminal.rpartition("PFI")[2])
        if pin not in end.input_pins and pin not in end.output_pins:
            raise Refusal(-89120 if direction == "in" else -89121, where)
        if pin not in (end.input_pins if direction == "in" else end.output_pins):
            raise Refusal(-89136, where)

    def StartTask(self, job):
        self.TaskControl(job, TaskMode.TASK_COMMIT.value)
        job.armed = True
        self.sleep(0.002)
        if not job.clock and not job.trigger:
            self._begin(job, self.now(), None)
        for pacer in self.jobs.values():  # A clock that is running already is joined at once.
            if job.clock and pacer.began_s is not None and job.clock in pacer.signals_given:
                self._begin(job, self.now(), pacer)

    def _begin(self, job, now_s, pacer):
        """Whatever is not waiting by now has missed the start."""
        job.began_s = now_s
        drift = job.wires[0].hardware.drift
        job.true_hz = pacer.true_hz if job.clock else job.rate_hz * (1 + drift)
        given = job.signals_given | (self.wired if job.signals_given & self.wired else set())
        for other in self.jobs.values():
            if other.armed and other.began_s is None and (other.clock or other.trigger) in given:
                self._begin(other, now_s, job)

    def GetReadAttribute(self, job, attribute, out):
        value = len(job.wires) if attribute == 8571 else job.available(self.now())
        return answer({attribute: value}, attribute, out)

    def ReadAnalogF64(self, job, wanted, timeout_s, _fill_mode, array, _size, out, _reserved):
        if (lacking := wanted - job.available(self.now())) > 0:
            self.sleep(timeout_s if job.began_s is None else min(timeout_s, lacking / job.true_hz))
        count = min(wanted, job.available(self.now()), self.most_per_read or wanted)
        samples = job.take(count, self.signals)
        if self.packs_short_reads:
            array.reshape(-1)[: samples.size] = samples.ravel()
        else:
            array[..., :count] = samples
        out._obj.value = count
        if count < wanted:
            raise Refusal(-200284, "Some of the samples have not yet been acquired.")

    ReadCounterU32Ex = ReadAnalogF64


def _wire(job, terminal):
    return next(wire for wire in job.wires if wire.terminal == terminal)
