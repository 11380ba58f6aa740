from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from acquisition.formats.nmea.fixes import FixAssembler
from acquisition.formats.nmea.sentences import BadSentence, read_sentence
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


def gga(time="120000", quality=1):
    return nmea(f"GNGGA,{time},{PLACE},{quality},08,0.9,43.5,M,-8.0,M,,")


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


def test_speed_comes_from_vtg_where_there_is_no_rmc():
    vtg = nmea("GPVTG,90.0,T,,M,2.7,N,5.0,K,A")
    assert_array_equal(assemble([gga(), vtg, gga("120001"), vtg], "speed"), [[5, 5]])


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
