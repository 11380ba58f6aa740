"""All the tasks of a source: set up together, started together and closed together."""

from collections import defaultdict
from contextlib import suppress

from nidaqmx import Task
from nidaqmx.constants import TaskMode

from acquisition.sources.ni.card import Card
from acquisition.sources.ni.inventory import locate
from acquisition.sources.ni.settings import NiChannel, NiSettings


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
        self._share_start()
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

    def _share_start(self) -> None:
        leader, *followers = self.cards
        way, pin = self._settings.shared_start, self._settings.start_line
        if not followers or way == "software":
            return
        if way == "wire":
            leader.clock.send_start(f"/{leader.name}/{pin}")
        for card in followers:
            wire = f"/{card.name}/{pin}"
            card.wait_for_start(wire if way == "wire" else leader.clock.start_terminal)
