"""Several cards in one source."""

import pytest

from acquisition.sources.device import Misconfigured
from resources.messages import UserError
from tests.sources.ni.bench import clock_face, opened, run, trace
from tests.sources.ni.stand_in import multifunction

TERMINALS = ("Dev1/ai0", "Dev2/ai0", "Dev1/ai1", "Dev2/ctr0")


def two_cards(plug, **traits):
    driver = plug(multifunction("Dev1", **traits), multifunction("Dev2", **traits))
    driver.signals = dict.fromkeys(TERMINALS, clock_face)
    return driver


@pytest.mark.parametrize("way", ["internal", "wire"])
def test_followers_start_first_and_sample_with_the_leader(plug, way):
    driver = two_cards(plug, trigger_bus=way == "internal")
    driver.wired = {"/Dev1/PFI2", "/Dev2/PFI2"}
    source = opened(driver, *TERMINALS, shared_start=way, start_line="PFI2")
    assert driver.called("StartTask") == ["Dev2/ctr0", "Dev2/ai", "Dev1/ai"]

    blocks = run(driver, source, 0.5)
    leader, follower = (trace(source, blocks, terminal) for terminal in TERMINALS[:2])
    assert [part.tolist() for part in leader] == [part.tolist() for part in follower]


@pytest.mark.parametrize("way", ["internal", "wire"])
def test_a_card_with_only_counters_can_lead(plug, way):
    driver = two_cards(plug, trigger_bus=way == "internal")
    driver.wired = {"/Dev1/PFI0", "/Dev2/PFI0"}
    source = opened(driver, "Dev1/ctr0", "Dev2/ai0", shared_start=way)
    times_s, values = trace(source, run(driver, source, 0.5), "Dev2/ai0")
    assert values * 10 == pytest.approx(times_s, abs=1e-5)


def test_cards_that_no_bus_joins_are_told_what_else_to_do(plug):
    driver = two_cards(plug)
    with pytest.raises(Misconfigured, match='shared_start to "wire", or set it to "software"'):
        opened(driver, *TERMINALS)
    source = opened(driver, *TERMINALS, shared_start="software")
    times_s, values = trace(source, run(driver, source, 0.5), "Dev2/ai0")
    assert values * 10 == pytest.approx(times_s, abs=0.003)


def test_a_follower_that_never_starts_is_noticed(plug):
    driver = two_cards(plug)
    source = opened(driver, *TERMINALS, shared_start="wire")
    with pytest.raises(UserError, match=r"Dev2/ai0 gives no samples.*start wire"):
        run(driver, source, 4)
