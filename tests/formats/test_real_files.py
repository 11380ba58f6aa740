import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import loadmat

from acquisition.formats import open_recording
from acquisition.formats.importing import import_manifest
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.sessions.streams import join


def test_oscilloscope_with_a_row_of_units(real_data):
    path = real_data / "formats/csv/keysight_scope_0.csv"
    recording = open_recording(path)
    assert [(c.name, c.unit) for c in recording.metadata.channels] == [("1", "Volt"), ("2", "Volt")]
    assert recording.metadata.streams[0].rate_hz == 1e9
    assert_array_equal(recording.read(0).values, np.loadtxt(path, delimiter=",", skiprows=2).T[1:])


def test_engine_logger_with_a_long_title(real_data):
    recording = open_recording(real_data / "formats/csv/ME7-Logger-log.csv")
    units = {channel.name: channel.unit for channel in recording.metadata.channels}
    assert (units["nmot_w"], units["tmot"], units["fho_w"]) == ("rpm", "°C", "")
    values = recording.read(0).values
    assert (values.shape, values[0, 0], values[0, -1]) == ((42, 388), 0.987061, 0.984009)
    assert recording.metadata.streams[0].rate_hz == 20
    assert str(recording.metadata.started_at) == "2025-06-07 13:32:24.526000"


def test_labview_table_with_no_header(real_data, tmp_path):
    path = tmp_path / "table.txt"
    shutil.copyfile(real_data / "formats/lvm/headerless_decimal_comma.lvm", path)
    recording = open_recording(path)
    values = recording.read(0).values
    assert (values.shape, values[0, 0]) == ((1, 718), 4.482024)
    assert recording.metadata.streams[0].rate_hz == 100_000


def test_skab_keeps_every_row_at_its_time(real_data):
    paths = sorted(real_data.glob("skab/*/*.csv"))
    assert paths
    for path in paths:
        cells = np.loadtxt(path, str, delimiter=";")
        recording = open_recording(path)
        stream, block = recording.metadata.streams[0], recording.read(0)
        stamps = cells[1:, 0].astype("datetime64[s]")
        assert (stream.stamped, stream.rate_hz) == (True, 1)
        assert [channel.name for channel in stream.channels] == list(cells[0, 1:])
        assert recording.metadata.started_at == stamps[0].item()
        assert_array_equal(block.times_s, (stamps - stamps[0]).astype(float))
        assert_array_equal(block.values, cells[1:, 1:].astype(float).T)


@pytest.mark.parametrize(("name", "count"), [("97.mat", 2), ("105.mat", 3)])
def test_original_bearing_files_need_a_rate(real_data, name, count):
    path = real_data / "formats/mat" / name
    with pytest.raises(NeedsOption):
        open_recording(path)
    recording, expected = open_recording(path, ImportOptions(rate_hz=12_000)), loadmat(path)
    channels = recording.metadata.channels
    assert len(channels) == count
    assert_array_equal(recording.read(0).values, [expected[c.name][:, 0] for c in channels])


@pytest.mark.parametrize(("name", "count", "rate_hz"), [("cwru", 40, 12e3), ("uestc", 12, 20e3)])
def test_bearing_manifests(real_data, tmp_path, name, count, rate_hz):
    imported = import_manifest(real_data / name / "manifest.csv", tmp_path)
    assert (len(imported.sessions), imported.failures, imported.notes) == (count, [], [])
    for session in map(open_recording, imported.sessions):
        metadata = session.metadata
        assert metadata.streams[0].rate_hz == rate_hz
        assert {"fault", "rpm"} <= set(metadata.tags)
        expected = loadmat(metadata.source_file)[metadata.channels[0].name]
        assert_array_equal(join(list(session.blocks())).values, expected.T)
