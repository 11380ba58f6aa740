"""Several cards in one source."""

import pytest

from acquisition.sources.device import Misconfigured
from resources.messages import UserError
from tests.sources.ni.bench import channel, clock_face, opened, run, trace
from tests.sources.ni.stand_in import chassis, multifunction, ni9203, ni9234, ni9401, usb6210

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


def assert_started_together(driver, source, *terminals):
    blocks = run(driver, source, 0.5)
    first, *others = (trace(source, blocks, terminal)[1].tolist() for terminal in terminals)
    assert len(first) > 400 and all(other == first for other in others)


@pytest.mark.parametrize("leader", ["Dev1/ai0", "Dev1/ctr0"])
def test_one_way_pins_need_a_pin_for_each_end(plug, leader):
    driver = plug(usb6210("Dev1"), usb6210("Dev2"), usb6210("Dev3"))
    driver.signals = {"Dev2/ai0": clock_face, "Dev3/ai0": clock_face}
    driver.wired = {"/Dev1/PFI4", "/Dev2/PFI0", "/Dev3/PFI2"}
    terminals = (leader, "Dev2/ai0", "Dev3/ai0")
    with pytest.raises(Misconfigured, match="Set start_output to a pin that can be an output"):
        opened(driver, *terminals, shared_start="wire")
    with pytest.raises(Misconfigured, match="input pin of each other card"):
        opened(driver, *terminals, shared_start="wire", start_line="PFI4")

    pins = {"start_output": "PFI4", "start_line": "PFI0, Dev3/PFI2"}
    source = opened(driver, *terminals, shared_start="wire", **pins)
    assert_started_together(driver, source, "Dev2/ai0", "Dev3/ai0")


def test_a_chassis_with_no_pins_uses_those_of_a_module(plug):
    modules = [
        make(f"cDAQ{n}Mod{slot}") for n in (1, 2) for slot, make in [(3, ni9203), (4, ni9401)]
    ]
    driver = plug(chassis("cDAQ1"), chassis("cDAQ2"), *modules)
    terminals = ("cDAQ1Mod3/ai0", "cDAQ2Mod3/ai0")
    driver.signals = dict.fromkeys(terminals, lambda t: t / 1000)
    driver.wired = {"/cDAQ1Mod4/PFI4", "/cDAQ2Mod4/PFI0"}
    channels = [channel(terminal, measure="current") for terminal in terminals]
    wire = {"shared_start": "wire", "start_output": "/cDAQ1Mod4/PFI4"}
    with pytest.raises(Misconfigured, match='"start_line" names no pin of cDAQ2'):
        opened(driver, *channels, **wire, start_line="cDAQ1Mod4/PFI0")
    source = opened(driver, *channels, **wire, start_line="cDAQ2Mod4/PFI0")
    assert_started_together(driver, source, *terminals)


def test_a_follower_waits_for_its_own_leader_on_a_chassis_in_use(plug):
    driver = plug(chassis(trigger_bus=True), ni9234(), ni9203(), multifunction(trigger_bus=True))
    driver.signals = {"cDAQ1Mod3/ai0": lambda t: t / 1000, "Dev1/ai0": lambda t: t}
    opened(driver, "cDAQ1Mod1/ai0", rate_hz=2048)
    source = opened(driver, channel("cDAQ1Mod3/ai0", measure="current"), "Dev1/ai0")
    assert_started_together(driver, source, "cDAQ1Mod3/ai0", "Dev1/ai0")
