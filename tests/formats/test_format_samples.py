"""Files as LabVIEW, loggers, analysers and receivers saved them, against their known contents."""

from datetime import UTC, datetime

import numpy as np
import pytest
from nptdms import TdmsFile
from numpy.testing import assert_array_equal

from acquisition.formats import open_recording
from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions
from acquisition.sessions.survey import survey


@pytest.fixture
def formats(real_data):
    return real_data / "formats"


@pytest.mark.parametrize(
    ("file", "channels", "samples", "rate_hz", "unit", "first"),
    [
        ("tdms/raw1.tdms", 7, 2000, 50_000, "Volts", -0.18402661),
        ("tdms/big_endian.tdms", 2, 3500, 1000, "", 0),
        ("tdms/raw_timestamps.tdms", 1, 128, 1000, "", 0),
        ("tdms/simple_test.tdms", 1, 1000, 1000, "", 0),
        ("lvm/short.lvm", 2, 10, 25_600, "Newtons", 0.914018),
        ("lvm/long_single_header_multi_ch.lvm", 3, 16_384, 1 / 0.000977, "g", 0.05253),
        ("lvm/headerless_decimal_comma.lvm", 1, 718, 100_000, "", 4.482024),
        ("lvm/multi_time_column.lvm", 2, 3, 51_200, "Volts", -0.035229),
        ("lvm/with_empty_fields.lvm", 3, 7, 1000, "", -0.011923),
        ("uff/Sample_UFF58b_bin.uff", 1, 79_292, 65_536, "Pa", -0.01475526),
        ("uff/binary8byte.uff", 1, 250, 100, "g", 0),
        ("uff/time-history-not-all-columns-filled.uff", 1, 13, 20_000, "m/s²", -3.81956),
        ("wav/Fan.wav", 1, 250_000, 50_000, "", 11553 / 32768),
        ("nmea/Garmin-GPS76.txt", 8, 7, 0.5, "km/h", 2.3 * 1.852),
    ],
)
def test_right_values(formats, file, channels, samples, rate_hz, unit, first):
    recording = open_recording(formats / file)
    (stream,), values = recording.metadata.streams, recording.read(0).values
    assert (values.shape, stream.rate_hz) == ((channels, samples), rate_hz)
    assert (stream.channels[0].unit, values[0, 0]) == (unit, pytest.approx(first, abs=1e-8))


def test_what_is_usable_is_taken_and_the_rest_is_named(formats):
    recording = open_recording(formats / "tdms/Raw000.tdms")
    group = TdmsFile.read(formats / "tdms/Raw000.tdms")["Synchronous"]
    assert_array_equal(recording.read(1).values[0], group["Air Manifold Pressure"][:])
    assert np.allclose(recording.read(1).times_s, (group["Time"][:] - group["Time"][0]) / 1e9)
    empty, untimed = recording.metadata.notes[:2]
    assert "Cyl1 P" in empty
    assert "Crank Angle" in untimed
    assert "CDB-data" in open_recording(formats / "tdms/simple_test.tdms").metadata.notes[0]


def test_rates_starts_and_units(formats):
    digital = open_recording(formats / "tdms/Digital_Input.tdms").metadata
    assert [stream.rate_hz for stream in digital.streams] == [2000, 40, 0.8]
    gps = open_recording(formats / "nmea/Garmin-GPS76.txt").metadata
    assert gps.started_at == datetime(2010, 5, 28, 13, 15, 50, tzinfo=UTC)
    commented = open_recording(formats / "lvm/with_comments.lvm")
    assert [channel.unit for channel in commented.metadata.channels] == ["MPa", "°C", "ml"]
    assert commented.read(0).times_s[[1, -1]].tolist() == [0.328878, 9.723275]
    rounded = formats / "lvm/long_single_header_multi_ch.lvm"
    assert open_recording(rounded, ImportOptions(rate_hz=1024)).metadata.duration_s == 16


def test_the_extras(formats):
    drive = survey(open_recording(formats / "dewesoft/Example_Drive01.d7d")).channels[0]
    assert (drive.name, drive.unit, drive.rate_hz, drive.samples) == ("GPSvel", "kph", 100, 9580)
    ecu = open_recording(formats / "mdf4/ASAP2_Demo_V171.mf4")
    assert [(c.rate_hz, c.samples) for c in survey(ecu).channels[:2]] == [(10, 124), (100, 1240)]
    assert ecu.metadata.duration_s == pytest.approx(12.5, abs=0.1)
    logger = open_recording(formats / "mdf4/simple.mf4")  # Its seconds are nanoseconds.
    assert logger.metadata.duration_s == pytest.approx(10, abs=0.1)
    assert logger.read(0).values[1:4, 0].tolist() == [112, 1024, 48]


def test_every_file_is_stored_or_says_why_not(formats, tmp_path):
    files = sorted(formats.glob("*/*"))
    imported = import_files(files, tmp_path)
    reasons = {
        "105.mat": "Give the sample rate",
        "97.mat": "Give the sample rate",
        "tdms-test-file.tdms": "extended-precision floats",
        "sample_dataset58_psd.uff": "a spectrum",
    }
    assert [failure.path.name for failure in imported.failures] == list(reasons)
    assert all(reasons[failure.path.name] in failure.message for failure in imported.failures)
    assert len(imported.sessions) == len(files) - len(reasons)


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("lvm/short.lvm", lambda content: content.replace(b"\r", b"").replace(b"\n", b" \n")),
        ("lvm/short.lvm", lambda content: content.decode().encode("utf-16")),
        ("uff/time-history-not-all-columns-filled.uff", bytes.rstrip),
    ],
)
def test_as_an_editor_saves_them(formats, read, file, change):
    saved = read(change((formats / file).read_bytes()), name=(formats / file).name)
    assert survey(saved) == survey(open_recording(formats / file))
