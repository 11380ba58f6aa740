"""Taking samples out of a running task's buffer."""

from collections.abc import Callable

import numpy as np
from nidaqmx import Task
from nidaqmx.errors import DaqReadError
from nidaqmx.stream_readers import AnalogMultiChannelReader, CounterReader

from acquisition.sources.ni.errors import TIMEOUT

_LONGEST_READ_S = 1.0  # A backlog is worked off in steps, in bounded memory.


class Reader:
    """Each read fills a new array, so nothing that was handed on is ever overwritten."""

    def __init__(self, task: Task, card_hz: float, analog_scales: list[float]) -> None:
        """With no `analog_scales`, one for each channel, the task is a counter."""
        self.card_hz = card_hz
        self.is_behind = False  # The last read left samples in the buffer.
        self._stream = task.in_stream
        self._scales = np.array(analog_scales)[:, np.newaxis]
        self._fill: Callable[..., int] = (
            AnalogMultiChannelReader(self._stream).read_many_sample
            if analog_scales
            else CounterReader(self._stream).read_many_sample_uint32
        )

    def read(self, wait_s: float) -> np.ndarray:
        """What has come, as (channels, samples), after waiting up to `wait_s` for more."""
        available = self._stream.avail_samp_per_chan
        waiting = min(available, round(_LONGEST_READ_S * self.card_hz))
        # Always ask for a sample, since it is a read that reports a failure. Ask for less than
        # the wait would bring, so that a timeout stays the exception.
        wanted = max(waiting, round(0.6 * wait_s * self.card_hz), 1)
        self.is_behind = available > wanted
        if not len(self._scales):
            counts = np.zeros(wanted, np.uint32)
            return counts[np.newaxis, : self._read_into(counts, wait_s)]
        values = np.full((len(self._scales), wanted), np.nan)
        if (count := self._read_into(values, wait_s)) < wanted:
            values = _short_read(values, count)
        return values * self._scales

    def _read_into(self, array: np.ndarray, wait_s: float) -> int:
        try:
            return self._fill(array, array.shape[-1], timeout=wait_s)
        except DaqReadError as error:
            if error.error_code != TIMEOUT:
                raise
            return error.samps_per_chan_read


def _short_read(values: np.ndarray, count: int) -> np.ndarray:
    """The channels of a short read may each start their own row, or be packed end to end."""
    if np.isnan(values[:, count:]).all():
        return values[:, :count]
    return values.ravel()[: len(values) * count].reshape(len(values), count)
