"""Polling registers at a steady rate, over either kind of line."""

import logging
import math
import time
from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from pymodbus.client import ModbusBaseSyncClient
from pymodbus.exceptions import ConnectionException, ModbusException
from pymodbus.pdu import ModbusPdu, PDUexception

from acquisition.sessions.streams import Block, join
from acquisition.sources.decoding.instrument import Instrument
from acquisition.sources.device import Misconfigured, Silent
from acquisition.sources.modbus.requests import Request, plan_requests
from acquisition.sources.modbus.settings import ModbusSettings, numbering_hint
from resources.messages import UserError, _

_LONGEST_WAIT_S = 0.05
_BATCH_S = (
    0.03  # The recorder rests after a shorter read, so faster polls are made several at once.
)
_MISSES_TO_GIVE_UP = 3
_NO_SUCH_REGISTER = (1, 2, 3)  # Illegal function, address and count.

# It would print every timeout to the terminal; they are counted and shown instead.
logging.getLogger("pymodbus").addHandler(logging.NullHandler())


class NoReply(Exception):
    pass


class Poller(Instrument):
    """A line adds `_connect`, `_lost` and `close`."""

    settings: ModbusSettings
    _client: ModbusBaseSyncClient

    def _set_up(self, settings: ModbusSettings, title: str, most_unused: float = math.inf) -> None:
        self.settings = settings
        self._describe(title, settings.channels, settings.rate_hz)
        self._requests = plan_requests(settings, most_unused)
        self._has_answered = False

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _lost(self) -> UserError: ...

    def _line_is_ready(self) -> bool:
        return True

    def open(self, clock: Callable[[], float]) -> None:
        self.close()
        self._connect()
        self._clock, self._due_s, self._misses = clock, clock(), 0
        self._failure: UserError | None = None

    def read(self, until_s: float) -> list[Block]:
        if self._failure:
            raise self._failure
        polls: list[Block] = []
        batch_end_s = self._clock() + _BATCH_S
        try:
            while self._line_is_ready() and self._wait_until_due():
                polls.append(self._poll())
                if self._due_s >= batch_end_s:
                    break
        except NoReply:
            problem = _("Device {id} does not reply. Check its ID, wiring and line settings.")
            problem = problem.format(id=self.settings.device_id)
            self._reject(b"", problem)
            self._misses += 1
            if self._misses >= _MISSES_TO_GIVE_UP:
                raise Silent(problem) from None
        except UserError as error:
            self._failure = error
            if not polls:
                raise
        return [join(polls)] if polls else []

    def raw_limits(self, channel: str) -> tuple[float, float] | None:
        """A signed register at its extreme is how most instruments say "out of range"."""
        kind = next((c.type for c in self.settings.channels if c.name == channel), "")
        return (np.iinfo(kind).min, np.iinfo(kind).max) if kind.startswith("int") else None

    def _wait_until_due(self) -> bool:
        wait_s = self._due_s - self._clock()
        time.sleep(min(max(wait_s, 0.0), _LONGEST_WAIT_S))
        return wait_s <= _LONGEST_WAIT_S

    def _poll(self) -> Block:
        started_s = self._clock()
        # Polls that were missed are not made up for: they would all read the same moment.
        period_s = 1 / self.settings.rate_hz
        self._due_s = max(self._due_s + period_s, started_s + period_s / 2)
        values = np.full((len(self.settings.channels), 1), np.nan)
        refusals, index = [], 0
        while index < len(self._requests):
            request = self._requests[index]
            reply = self._ask(request)
            refused = _exception_code(reply) in _NO_SUCH_REGISTER
            if refused and len(request.entries) > 1:
                # Many devices refuse a block that spans a register that they do not have.
                self._requests[index : index + 1] = request.split()
                continue
            index += 1
            if problem := _problem_with(reply, request):
                self._reject(b"", problem)
                refusals += [problem] * refused
            else:
                self._store(reply, request, values)
        self._misses = 0
        if len(refusals) == len(self._requests) and not self._has_answered:
            raise Misconfigured(" ".join(refusals[:3]))
        return Block(0, values, times_s=np.array([(started_s + self._clock()) / 2]))

    def _ask(self, request: Request) -> ModbusPdu:
        client = self._client
        holding = request.registers == "holding"
        read = client.read_holding_registers if holding else client.read_input_registers
        try:
            return read(request.address, count=request.count, device_id=self.settings.device_id)
        except ConnectionException, OSError:
            raise self._lost() from None
        except ModbusException:
            raise NoReply from None

    def _store(self, reply: ModbusPdu, request: Request, values: np.ndarray) -> None:
        self._has_answered = True
        for entry in request.entries:
            value = entry.value(list(reply.registers), request.address)
            if math.isinf(value):
                self._reject(b"", _("{name}: not a number.").format(name=entry.channel.name))
            else:
                values[entry.row] = value


def _exception_code(reply: ModbusPdu) -> int | None:
    """pymodbus returns a refusal like any other reply, and raises nothing."""
    return reply.exception_code if isinstance(reply, PDUexception) else None


def _problem_with(reply: ModbusPdu, request: Request) -> str:
    if (code := _exception_code(reply)) is None:
        if len(reply.registers) == request.count:
            return ""
        problem = _("{name}: the reply has the wrong length.")
    elif code in _NO_SUCH_REGISTER:
        problem = _("{name}: the device has no such register at address {address}.")
        problem = f"{problem} {numbering_hint(request.address)}".strip()
    else:
        problem = _("{name}: the device is busy or faulty (Modbus exception {code}).")
    names = ", ".join(entry.channel.name for entry in request.entries[:3])
    return problem.format(name=names, address=request.address, code=code)
