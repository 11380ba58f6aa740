"""The two things that can time a card: its analog inputs' sample clock, or a spare counter."""

import math

from nidaqmx import Task
from nidaqmx.constants import AcquisitionType, Edge, FrequencyUnits, Level, OverwriteMode, TaskMode
from nidaqmx.errors import DaqError

from acquisition.sources.ni.errors import NO_SUCH_PROPERTY

_BUFFER_STEP = 4096  # Samples. USB transfers like a round size.
_COUNTER_FASTEST_HZ = 1e6


def time_samples(task: Task, rate_hz: float, buffer_s: float, clock: str = "") -> None:
    """Sample without end into a buffer that reports an overrun, and never hides one."""
    size = math.ceil(rate_hz * buffer_s / _BUFFER_STEP) * _BUFFER_STEP
    task.timing.cfg_samp_clk_timing(
        rate_hz,
        source=clock,
        active_edge=Edge.RISING,
        sample_mode=AcquisitionType.CONTINUOUS,
        samps_per_chan=size,
    )
    task.in_stream.input_buf_size = size
    task.in_stream.overwrite = OverwriteMode.DO_NOT_OVERWRITE_UNREAD_SAMPLES


class AnalogClock:
    """The task must have all its channels, since they decide which rates it can take."""

    def __init__(self, task: Task, owner: str, slowest_hz: float, buffer_s: float) -> None:
        self.task = task
        self.slowest_hz = slowest_hz
        self.terminal = f"/{owner}/ai/SampleClock"
        self.start_terminal = f"/{owner}/ai/StartTrigger"
        self._buffer_s = buffer_s

    def set_rate(self, rate_hz: float) -> float:
        time_samples(self.task, rate_hz, self._buffer_s)
        self.task.control(TaskMode.TASK_VERIFY)
        return self.task.timing.samp_clk_rate

    def fastest_hz(self) -> float:
        return self.task.timing.samp_clk_max_rate

    def send_start(self, pin: str) -> None:
        self.task.export_signals.start_trig_output_term = pin

    def reserve(self) -> None:
        """A chassis has several timing engines, and only now gives this task one of them."""
        self.task.control(TaskMode.TASK_RESERVE)
        try:
            self.terminal = self.task.timing.samp_clk_term
            self.start_terminal = self.task.triggers.start_trigger.term
        except DaqError as error:
            if error.error_code != NO_SUCH_PROPERTY:  # Older cards cannot say, and have only "ai".
                raise


class CounterClock:
    slowest_hz = 0.0

    def __init__(self, task: Task, owner: str, counter: str) -> None:
        self.task = task
        self.terminal = f"/{owner}/Ctr{counter.rpartition('ctr')[2]}InternalOutput"
        self.start_terminal = self.terminal  # Its first edge.
        self._output = task.co_channels.add_co_pulse_chan_freq(
            counter,
            units=FrequencyUnits.HZ,
            idle_state=Level.LOW,
            initial_delay=0.0,
            freq=1000.0,
            duty_cycle=0.5,
        )
        # Otherwise it would drive its usual output pin, to which a sensor may be wired.
        self._output.co_pulse_term = ""
        task.timing.cfg_implicit_timing(sample_mode=AcquisitionType.CONTINUOUS)

    def set_rate(self, rate_hz: float) -> float:
        self._output.co_pulse_freq = rate_hz
        self.task.control(TaskMode.TASK_VERIFY)
        return self._output.co_pulse_freq

    def fastest_hz(self) -> float:
        return _COUNTER_FASTEST_HZ

    def send_start(self, pin: str) -> None:
        self._output.co_pulse_term = pin

    def reserve(self) -> None:
        self.task.control(TaskMode.TASK_RESERVE)
