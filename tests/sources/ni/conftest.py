from contextlib import ExitStack

import pytest

from acquisition.sources.ni import NiSource
from tests.sources.ni.stand_in import DrivenClock, StandIn


@pytest.fixture
def plug(monkeypatch):
    """Install a driver with the given hardware. Every source is closed, and must leave no task."""
    with ExitStack() as stack:
        build = NiSource.__init__

        def build_and_remember(source, settings):
            build(source, settings)
            stack.callback(source.close)

        def install(*hardware, real_time=False):
            driver = StandIn(*hardware, clock=None if real_time else DrivenClock())
            stack.enter_context(driver.installed())
            stack.callback(lambda: driver.jobs and pytest.fail("a task was never cleared"))
            return driver

        monkeypatch.setattr(NiSource, "__init__", build_and_remember)
        yield install
