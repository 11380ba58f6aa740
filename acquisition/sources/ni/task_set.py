"""All the tasks of a source: set up together, started together and closed together."""

from collections import defaultdict
from contextlib import suppress

from nidaqmx import Task
from nidaqmx.constants import TaskMode

from acquisition.sources.device import Misconfigured
from acquisition.sources.ni.card import Card
from acquisition.sources.ni.inventory import connected, locate
from acquisition.sources.ni.settings import NiChannel, NiSettings
from resources.messages import _


class TaskSet:
    def __init__(self, settings: NiSettings) -> None:
        self._settings = settings
        self._tasks: list[Task] = []
        self.cards: list[Card] = []  # The first leads.
        self.simulated = False

    def prepare(self) -> None:
        """Find out how the cards would run, without taking them from any other program."""
        products = locate(self._settings.channels)
        self.simulated = any(product.simulated for product in products.values())
        by_card: dict[str, list[NiChannel]] = defaultdict(list)
        for channel in self._settings.channels:
            by_card[products[channel.device].clock_owner].append(channel)
        self.cards = [
            Card(channels, products, self._settings, self._new_task)
            for channels in by_card.values()
        ]

    def start(self) -> None:
        """Whatever waits for a signal starts before whatever gives it."""
        self._reserve()
        order = [task for card in self.cards for task in card.counter_tasks]
        order += [card.clock.task for card in reversed(self.cards)]
        for task in order:
            task.control(TaskMode.TASK_COMMIT)  # The slow part, so that the starts are quick.
        for task in order:
            task.start()

    def close(self) -> None:
        self.cards = []
        while self._tasks:
            with suppress(Exception):  # Closing stops a task, and fails on an unplugged card.
                self._tasks.pop().close()

    def _new_task(self) -> Task:
        self._tasks.append(task := Task())
        return task

    def _reserve(self) -> None:
        """The leader comes first, since its signals have no names until it is reserved."""
        leader, *followers = self.cards
        way, inputs = self._settings.shared_start, self._settings.start_inputs
        if followers and way == "wire":
            outputs = [self._settings.start_output] if self._settings.start_output else inputs
            leader.clock.send_start(_pin_of(leader, outputs, "start_output"))
        leader.reserve()
        for card in followers:
            if way == "wire":
                card.wait_for_start(_pin_of(card, inputs, "start_line"))
            elif way == "internal":
                card.wait_for_start(leader.clock.start_terminal)
            card.reserve()


def _pin_of(card: Card, pins: list[str], setting: str) -> str:
    """The one of `pins` that is on the card or in its chassis, or else one that names no device."""
    named = {pin.partition("/")[0]: pin for pin in pins if "/" in pin}
    products = connected(list(named))
    own = [f"/{pin}" for name, pin in named.items() if products[name].clock_owner == card.name]
    own += [f"/{card.name}/{pin}" for pin in pins if "/" not in pin]
    if not own:
        problem = _('"{setting}" names no pin of {card} for the start wire.')
        raise Misconfigured(problem.format(setting=setting, card=card.name))
    return own[0]
