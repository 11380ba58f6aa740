from datetime import UTC, datetime
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.formats import open_recording
from acquisition.formats.nmea.fixes import FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, read_sentence
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.sessions.streams import join
from acquisition.sources.gps import GpsSource
from tests.sources.links import (
    Terminal,
    build,
    collect,
    meanwhile,
    named,
    needs_terminals,
    nmea,
    opened,
)

NAN = np.nan
PLACE = "3954.0000,N,11624.0000,W"
MIDNIGHT_S = datetime(2026, 1, 1, tzinfo=UTC).timestamp()


def rmc(time="120000", status="A", knots="10.0", date="311225", place=PLACE, tail=",A"):
    return nmea(f"GNRMC,{time},{status},{place},{knots},90.0,{date},,{tail}")


def vtg(kmh, talker="GP", mode="A"):
    return nmea(f"{talker}VTG,90.0,T,,M,{kmh / 1.852:.3f},N,{kmh},K,{mode}")


def gga(time="120000", quality=1, talker="GN"):
    return nmea(f"{talker}GGA,{time},{PLACE},{quality},08,0.9,43.5,M,-8.0,M,,")


def assemble(lines, *quantities, apart_s=0.3):
    fixes, blocks = FixAssembler(list(quantities), 1.0), []
    for number, line in enumerate(lines, 1):
        fixes.add([read_sentence(line)], number * apart_s)
        blocks += fixes.take(number * apart_s)
    block = join(blocks + fixes.take(np.inf))
    assert (np.diff(block.times_s) > 0).all()
    return block.values


@pytest.mark.parametrize("table", [{}, {"channels": []}])
def test_the_usual_channels(table):
    (stream,) = build(GpsSource, port="COM5", **table).streams
    assert stream.dtype == "float64"
    assert [(channel.name, channel.unit) for channel in stream.channels] == [
        ("travel speed", "km/h"),
        ("latitude", "°"),
        ("longitude", "°"),
    ]


@pytest.mark.parametrize("lines", [[rmc(), gga()], [gga(), rmc()]])
def test_the_sentences_of_one_moment_make_one_sample(lines):
    values = assemble(lines, "speed", "latitude", "longitude", "course", "altitude", "hdop")
    assert_allclose(values.T, [[18.52, 39.9, -116.4, 90, 43.5, 0.9]])


@pytest.mark.parametrize(
    "void",
    [
        [rmc(status="V"), gga(quality=0)],
        [gga(quality=1), rmc(status="V")],
        [rmc(tail=",N"), gga(quality=0)],
        [rmc("", "V", "", "", ",,,"), nmea("GNGGA,,,,,,0,08,,,,,,,")],
    ],
)
def test_a_void_fix_is_missing_and_not_zero(void):
    values = assemble([rmc("115959"), gga("115959"), *void * 2], "speed", "latitude", "satellites")
    assert_allclose(values.T, [[18.52, 39.9, 8], [NAN, NAN, 8], [NAN, NAN, 8]])


@pytest.mark.parametrize("tail", ["", ",", ",A", ",R,V"])
def test_a_good_fix_in_each_version_of_the_standard(tail):
    assert_allclose(assemble([rmc(tail=tail)], "speed"), [[18.52]])


def test_empty_fields_of_a_good_fix_are_missing():
    assert_array_equal(assemble([rmc(knots="", place=",,,")], "speed", "latitude").T, [[NAN, NAN]])


def test_a_waas_fix_is_stored():
    values = assemble([gga(quality=9), rmc()], "speed", "latitude", "quality")
    assert_allclose(values.T, [[18.52, 39.9, 9]])


def test_a_talker_without_a_fix_does_not_void_the_other():
    lines = [gga(t, q, who) for t in ("120000", "120001") for q, who in [(1, "GP"), (0, "GL")]]
    lines += [gga("120002", 0, "GL"), gga("120002", 1, "GP")]
    assert_allclose(assemble(lines, "latitude"), [[39.9] * 3])


def test_vtg_in_knots_only_or_void():
    lines = [nmea("GPVTG,90.0,T,,M,10.0,N,,K"), vtg(5, mode="N")]
    assert_allclose(assemble(lines, "speed"), [[18.52, NAN]])


# The sentences of each fix at 10 Hz. Those in small letters come only once a second.
ORDERS = [
    *("GGA VTG", "VTG GGA", "GGA VTG rmc", "GGA rmc VTG", "rmc GGA VTG", "rmc VTG GGA"),
    *("VTG GGA rmc", "VTG rmc GGA", "RMC VTG GGA", "GGA RMC VTG", "VTG RMC", "gga VTG", "VTG rmc"),
]
SPEEDS = 5 + np.arange(30) / 2


def bursts(order, talkers=("GP",), by_talker=False):
    """Each fix has its number for an altitude."""
    for number, kmh in enumerate(SPEEDS):
        time = f"12000{number / 10:.2f}"
        bodies = {
            "GGA": f"GGA,{time},{PLACE},1,08,0.9,{number},M,-8.0,M,,",
            "RMC": f"RMC,{time},A,{PLACE},{kmh / 1.852:.3f},90.0,311225,,,A",
            "VTG": f"VTG,90.0,T,,M,,N,{kmh},K,A",
        }
        sent = [bodies[kind.upper()] for kind in order.split() if kind.isupper() or not number % 10]
        if by_talker:
            yield [nmea(talker + body) for talker in talkers for body in sent]
        else:
            yield [nmea(talker + body) for body in sent for talker in talkers]


def received(fixes_sent, *quantities):
    fixes, blocks = FixAssembler(list(quantities), 10.0), []
    for number, burst in enumerate(fixes_sent, 1):
        for place, line in enumerate(burst):
            fixes.add([read_sentence(line)], now_s := number / 10 + place / 200)
            blocks += fixes.take(now_s)
    return join(blocks + fixes.take(np.inf))


TALKERS = [{}, {"talkers": ("GP", "GN")}, {"talkers": ("GP", "GN"), "by_talker": True}]


@pytest.mark.parametrize("talkers", TALKERS)
@pytest.mark.parametrize("order", [*ORDERS, "VTG"])
def test_every_speed_is_received_once_with_its_own_fix(order, talkers):
    block = received(bursts(order, **talkers), "speed", "altitude")
    assert_allclose(block.values[0], SPEEDS, atol=0.01)
    assert_allclose(block.times_s, np.arange(1, 31) / 10, atol=0.02)
    if "GGA" in order:
        assert_array_equal(block.values[1], range(30))
    assert_allclose(received(bursts(order, **talkers), "speed").values[0], SPEEDS, atol=0.01)


@pytest.mark.parametrize("order", ["GGA VTG", "VTG GGA"])
def test_pauses_tell_the_order_when_a_receiver_is_joined_within_a_fix(order):
    first, *rest = bursts(order)
    speeds, altitudes = received([first[1:], *rest], "speed", "altitude").values
    assert_array_equal(altitudes[2:], range(2, 30))
    assert_array_equal(speeds[2:], SPEEDS[2:])


def logged(tmp_path, lines, **options):
    (tmp_path / "log.txt").write_bytes(b"".join(lines))
    recording = open_recording(tmp_path / "log.txt", ImportOptions(**options))
    return recording, by_name(recording)


def by_name(recording):
    names = [channel.name for channel in recording.metadata.channels]
    return dict(zip(names, recording.read(0).values, strict=True))


@pytest.mark.parametrize("talkers", TALKERS)
@pytest.mark.parametrize("order", ORDERS)
def test_every_speed_is_imported_once_with_its_own_fix(tmp_path, order, talkers):
    recording, values = logged(tmp_path, chain(*bursts(order, **talkers)))
    assert recording.metadata.streams[0].rate_hz == pytest.approx(10)
    assert_allclose(values["speed"], SPEEDS, atol=0.01)
    if "GGA" in order:
        assert_array_equal(values["altitude"], range(30))


@pytest.mark.parametrize("order", ["VTG GGA rmc", "rmc VTG GGA", "GGA rmc VTG", "GGA VTG rmc"])
def test_rmc_tells_the_order_in_a_log_that_is_cut_at_both_ends(tmp_path, order):
    first, *middle, last = list(bursts(order))[1:]
    _recording, values = logged(tmp_path, chain(first[1:], *middle, last[:1]))
    both = np.isfinite(values["speed"] + values["altitude"])
    assert both.sum() == 27
    assert_allclose(values["speed"][both], 5 + values["altitude"][both] / 2, atol=0.01)


def test_a_log_that_does_not_show_the_order_says_so(tmp_path):
    lines = list(chain(*bursts("GGA VTG")))
    assert not logged(tmp_path, lines)[0].metadata.notes
    assert "one fix early" in logged(tmp_path, lines[1:])[0].metadata.notes[0]


@pytest.mark.parametrize("order", ["GGA VTG", "VTG GGA"])
def test_a_lost_gga_costs_no_speed_and_shifts_none(tmp_path, order):
    lines = [line for line in chain(*bursts(order)) if b"120001.50" not in line]
    _recording, values = logged(tmp_path, lines)
    assert_array_equal(values["speed"], SPEEDS)
    assert_array_equal(values["altitude"], [*range(15), NAN, *range(16, 30)])


def test_a_log_of_vtg_alone_asks_for_its_rate(tmp_path):
    lines = list(chain(*bursts("VTG")))
    with pytest.raises(NeedsOption, match="sample rate"):
        logged(tmp_path, lines)
    assert_array_equal(logged(tmp_path, lines, rate_hz=10)[1]["speed"], SPEEDS)


@pytest.mark.parametrize(
    ("log", "speeds"),
    [
        ("nmea_vtg_first.nmea", range(5, 15)),
        ("nmea_in_vtg.nmea", range(5, 15)),
        ("nmea_logger_suffix.txt", [3 * 1.852] * 10),
    ],
)
def test_logs_of_other_makes(real_data, log, speeds):
    values = by_name(open_recording(real_data / "misread" / log))
    assert_allclose(values["speed"], speeds)
    assert_allclose(values["latitude"], 52 + np.arange(10) / 600_000, rtol=1e-12)


EVE, NEW_YEAR = "311225", "010126"


@pytest.mark.parametrize("quantities", [["utc"], ["utc", "altitude"]])
@pytest.mark.parametrize(
    "middle",
    [
        [gga("235959"), rmc("235959"), gga("000000"), rmc("000000", date=NEW_YEAR)],
        [rmc("235959"), gga("235959"), rmc("000000", date=NEW_YEAR), gga("000000")],
        [gga("235959"), gga("000000"), rmc("235959"), rmc("000000", date=NEW_YEAR)],
        [rmc("235959"), rmc("000000", date=NEW_YEAR), gga("235959"), gga("000000")],
        [rmc("235959"), gga("235959"), gga("000000")],
        [rmc("235959"), gga("235959"), rmc("000000", date=EVE), gga("000000")],
    ],
)
def test_the_date_advances_once_at_midnight(middle, quantities):
    lines = [rmc("235958"), gga("235958"), *middle, gga("000001"), rmc("000001", date=NEW_YEAR)]
    assert_array_equal(assemble(lines, *quantities)[0] - MIDNIGHT_S, [-2, -1, 0, 1])


def test_fixes_read_together_keep_their_spacing():
    fixes = FixAssembler(["speed"], 1.0)
    fixes.add([read_sentence(rmc(time)) for time in ("235958.5", "235959.0", "000001.0")], 10.0)
    assert fixes.take(10.0)[0].times_s == pytest.approx([7.5, 8, 10])


@pytest.mark.parametrize(
    "line",
    [
        rmc().replace(b"10.0", b"70.0"),
        rmc()[:-5],
        rmc(knots="1x.0"),
        rmc(knots="inf"),
        rmc(time="256100"),
        rmc(date="321325"),
        rmc(place="9954.0000,N,11624.0000,W"),
        rmc(place="3954.0000,E,11624.0000,W"),
        b"\xb5\x62\x01\x07",
    ],
)
def test_damage_is_refused(line):
    with pytest.raises(BadSentence):
        read_sentence(line)


@given(
    st.sampled_from(["GPRMC", "GPGGA", "GPVTG", "PUBX", "PASH", "PTNL", "PSXN", "GPXYZ"]),
    st.lists(st.sampled_from(["", "A", "N", "1", "120000", "3954.0", "-1", "nan", "x"])),
)
def test_no_sentence_with_a_good_checksum_crashes_or_gives_infinity(kind, fields):
    try:
        sentence = read_sentence(nmea(",".join([kind, *fields])))
    except BadSentence:
        return
    assert sentence is None or not np.isinf(list(sentence.values.values())).any()


@needs_terminals
def test_over_a_serial_line():
    lines = [b"4.0,W*00\r\n", rmc(), rmc()[:30] + b"\r\n", rmc("120001", "V"), rmc("120002")]
    with Terminal() as device, opened(GpsSource, port=device.name) as source:
        device.write(b"".join(lines))
        assert_allclose(collect(source, 3).values[0], [18.52, NAN, 18.52])
    assert source.rejected == 1


@needs_terminals
@pytest.mark.parametrize(
    ("log", "first", "rejected"),
    [
        ("Garmin-GPS76.txt", ["2010-05-28 13:15:50Z", 2.3, 60 + 3.9425 / 60, 19 + 40.2853 / 60], 0),
        ("Navibe-GM720.txt", ["2010-02-13 11:07:28Z", 0.0, 60 + 13.06 / 60, 24 + 53.5376 / 60], 1),
    ],
)
def test_real_logs(real_data, log, first, rejected):
    data = (real_data / "formats" / "nmea" / log).read_bytes()
    channels = named("UTC", "travel speed", "latitude", "longitude")
    with (
        Terminal() as device,
        opened(GpsSource, port=device.name, channels=channels) as source,
        meanwhile(device.write, data),
    ):
        block = collect(source, data.count(b"$GPRMC"))
    when, knots, *place = first
    expected = [datetime.fromisoformat(when).timestamp(), knots * 1.852, *place]
    assert_allclose(block.values[:, 0], expected, rtol=1e-12)
    assert (np.diff(block.values[0]) > 0).all()
    assert (np.diff(block.times_s) >= 0).all()
    assert source.rejected == rejected
