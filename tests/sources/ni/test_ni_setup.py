"""Settings, and finding what is plugged in."""

import subprocess
import sys
from pathlib import Path

import pytest

from acquisition.sources.ni import NiChannel, NiSettings, NiSource
from configs.settings import validate
from resources.messages import UserError
from tests.sources.ni.bench import channel, run
from tests.sources.ni.stand_in import chassis, multifunction, ni9203, ni9234, ni9237, ni9401

ROOT = Path(__file__).parents[3]


def test_every_setting_has_a_title_and_survives_a_form():
    assert all(f.title for model in (NiSettings, NiChannel) for f in model.model_fields.values())
    settings = NiSettings(channels=[channel(" /Dev1/CTR00", stall_s="1.5")], rate_hz="50")
    assert (settings.channels[0].terminal, settings.channels[0].measure) == ("Dev1/ctr0", "counter")
    assert NiSettings(**settings.model_dump()) == settings


@pytest.mark.parametrize(
    ("channels", "words"),
    [
        ([], "channels"),
        ([channel("ai0")], "name one input"),
        ([channel("Dev1/ai0:3")], "name one input"),
        ([channel("Dev1/ai0", measure="counter")], "needs a terminal such as Dev1/ctr0"),
        ([channel("Dev1/ctr0", measure="voltage")], "needs a terminal such as Dev1/ctr0"),
        ([channel("Dev1/ai0", pulses_per_rev=4)], "only for a counter"),
        ([channel("Dev1/ai0", measure="bridge", sensitivity_mv=2)], "use scale"),
        ([channel("Dev1/ai0", range_min=5, range_max=1)], "must be below"),
        ([channel("Dev1/ai0"), channel("dev1/AI0")], "both on Dev1/ai0"),
    ],
)
def test_mistakes_are_named_before_any_card_is_touched(channels, words):
    with pytest.raises(UserError, match=words):
        validate(NiSettings, {"channels": channels}, "rig")


def test_the_settings_load_without_the_heavy_libraries():
    code = "import sys, acquisition.sources.ni; print({'nidaqmx', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_what_is_found_can_be_recorded_as_it_stands(plug):
    driver = plug(multifunction(), chassis(), ni9234(), ni9237(), ni9203(), ni9401())
    card, modules = NiSource.discover()
    assert not driver.called("reserve")
    assert card.title == "Dev1 (USB-6341): ai0–ai15 voltage, current, ctr0–ctr3 counter"
    assert "cDAQ1Mod1 (NI 9234): ai0–ai3 voltage, IEPE; " in modules.title
    assert len(card.table["channels"]) == 8 + 4
    assert {c["terminal"][:9]: c["measure"] for c in modules.table["channels"]} == {
        "cDAQ1Mod1": "voltage",
        "cDAQ1Mod2": "bridge",
        "cDAQ1Mod3": "current",
        "cDAQ1Mod4": "counter",
    }
    for table in (card.table, modules.table):
        assert table.pop("kind") == "ni"
        source = NiSource(validate(NiSettings, table, "found"))
        source.open(driver.now)
        assert {b.stream for b in run(driver, source, 1.3)} == set(range(len(source.streams)))


def test_a_device_that_does_not_answer_hides_no_other(plug):
    driver = plug(multifunction("Dev1"), multifunction("Dev2", simulated=True))
    driver.fail_next["GetDeviceAttribute"] = -201003
    (found,) = NiSource.discover()
    assert found.title.startswith("Dev2 (USB-6341, simulated)")


def test_a_driver_with_nothing_plugged_in_finds_nothing(plug):
    plug()
    assert NiSource.discover() == []
