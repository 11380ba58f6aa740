"""Rig files: the shipped examples, the manual's, and files as people type them."""

import re
from pathlib import Path

import pytest

from acquisition.recording.alarms import AlarmBoard
from acquisition.sessions.derived import DerivedChannels
from acquisition.sources import build_sources
from configs.rig import example_rigs, load_rig, rig_text
from resources.messages import UserError
from tests.sources.ni.stand_in import StandIn, chassis, multifunction, ni9234, ni9401

MANUAL = Path(__file__).parents[2] / "docs" / "rigs.md"
RATES_HZ = {"example-bearing": {25600}, "example-combine": {50, 5}, "example-rail": {1000}}
CLEAN = """name = "Prüfstand für Körner"
[[sources]]
kind = "rail-sim"
[[alarms]]
channel = "rail pressure"
severity = "critical"
above = 200.5
"""


def streams_of(rig):
    """Building checks every table and every reference to a channel, and opens no port."""
    with StandIn(chassis(), ni9234(), ni9401(), multifunction()).installed():
        measured = [stream for source in build_sources(rig) for stream in source.streams]
    streams = DerivedChannels(measured, rig.derived).streams
    AlarmBoard(rig.alarms, streams)
    return streams


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "rig.toml").write_bytes(text.encode(encoding))
    return load_rig(tmp_path / "rig.toml")


@pytest.mark.parametrize("name", example_rigs())
def test_an_example_is_sound_and_asks_for_rates_that_its_cards_have(name, tmp_path):
    rig = load_rig(name)
    assert {stream.rate_hz for stream in streams_of(rig)} == RATES_HZ[name]
    assert {source["rate_hz"] for source in rig.sources} == RATES_HZ[name]
    assert read(tmp_path, rig_text(rig)) == rig


def test_false_in_quotes_never_marks_a_channel_for_tare(tmp_path):
    channel = 'kind = "rail-sim"\nchannels = [{ name = "rail pressure", zero_at_rest = "false" }]'
    with pytest.raises(UserError, match="zero_at_rest"):
        build_sources(read(tmp_path, CLEAN.replace('kind = "rail-sim"', channel)))


def test_the_manuals_rig_is_sound(tmp_path):
    text = re.search(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    [stream] = streams_of(read(tmp_path, text))
    assert [channel.name for channel in stream.channels] == ["drum torque", "drum speed", "power"]


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("\n", "\r", "utf-8"),
        ("\n", "\r\n", "utf-16"),
        ("\n", "\r\n", "utf-8-sig"),
        ("critical", "Critical ", "utf-8"),
        ("200.5", '"200.5"', "cp1252"),
    ],
)
def test_other_spellings_give_the_same_rig(tmp_path, old, new, encoding):
    assert read(tmp_path, CLEAN.replace(old, new), encoding) == read(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("200.5", "200,5", "above = 200,5\nWrite numbers with a decimal point"),
        ("above = ", "above =\xa0", "no-break"),
        ('"critical"', "\u201ccritical\u201d", "straight quotes"),
        ('"critical"', "critical", "between quotes"),
        ("above =", "above \uff1d", "full-width"),
        ('"rail-sim"', '"replay"\nfile = "C:\\Users\\a.csv"', "single quotes"),
        ("name", "```toml\nname", "The line reads: ```toml"),
        ("Prüfstand für Körner", "", '"name" cannot be empty'),
    ],
)
def test_a_typing_slip_is_named(tmp_path, old, new, advice):
    with pytest.raises(UserError, match=re.escape(advice)):
        read(tmp_path, CLEAN.replace(old, new))
