import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from acquisition.formats import mat_variables, open_recording
from acquisition.formats.options import ImportOptions, NeedsOption
from resources.messages import UserError

RAMP = np.arange(200.0)


def save_73(path, variables):
    def put(group, name, value):
        if isinstance(value, dict):
            node, kind = group.create_group(name), "struct"
            for key, item in value.items():
                put(node, key, item)
        elif isinstance(value, str):
            codes = np.array([[ord(letter)] for letter in value], np.uint16)
            node, kind = group.create_dataset(name, data=codes), "char"
        elif np.asarray(value).dtype == object:
            held = [put(group.file.require_group("#refs#"), str(n), x) for n, x in enumerate(value)]
            references = np.array([[item.ref for item in held]], h5py.ref_dtype)
            node, kind = group.create_dataset(name, data=references), "cell"
        else:
            node, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512, track_order=True) as file:
        for name, value in variables.items():
            put(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.fixture(params=[savemat, save_73], ids=["5", "7.3"])
def load(request, tmp_path):
    def load(variables, **options):
        request.param(tmp_path / "run.mat", variables)
        return open_recording(tmp_path / "run.mat", ImportOptions(**options))

    return load


def names(recording):
    return [channel.name for channel in recording.metadata.channels]


def test_vectors_and_matrices_are_channels_and_scalars_are_not(load):
    pair = np.stack([RAMP * 2, RAMP * 3])
    variables = {"a": RAMP.astype(np.int16), "rows": pair, "tall": pair.T, "rpm": 1797.0}
    with pytest.raises(NeedsOption) as caught:
        load(variables)
    assert caught.value.option == "rate_hz"
    recording = load(variables, rate_hz=100)
    assert names(recording) == ["a", "rows 1", "rows 2", "tall 1", "tall 2"]
    assert_array_equal(recording.read(0).values, [RAMP, *pair, *pair])
    assert names(load(variables, rate_hz=100, channels=["TALL 2", "a"])) == ["tall 2", "a"]


def test_each_struct_has_its_own_rate_and_unit(load):
    fast, slow = {"x": RAMP, "Fs": 100.0, "unit": "m/s²"}, {"x": RAMP[:20], "dt": 0.1}
    recording = load({"fast": fast, "slow": slow}, start_s=0.55)
    assert [(s.rate_hz, s.start_s) for s in recording.metadata.streams] == [(100, 0), (10, 0.05)]
    assert [(c.name, c.unit) for c in recording.metadata.channels] == [
        ("fast.x", "m/s²"),
        ("slow.x", ""),
    ]
    assert_array_equal(recording.read(1).values, [RAMP[6:20]])


def test_a_given_rate_corrects_a_stated_one(load):
    metadata = load({"x": RAMP, "fs": 48.0}, rate_hz=48_000).metadata
    assert metadata.streams[0].rate_hz == 48_000
    assert "states 48 Hz" in metadata.notes[0]


def test_a_time_vector_gives_the_rate(load):
    time = (RAMP / 12_000).astype(np.float32)
    recording = load({"log": {"time": time, "signals": {"values": RAMP}}})
    assert names(recording) == ["log.signals.values"]
    assert (recording.metadata.streams[0].rate_hz, recording.read(0).times_s) == (12_000, None)
    with pytest.raises(UserError, match=r"time, sample 4: time runs backwards"):
        load({"time": [0, 1, 2, 1.5, 3], "x": RAMP[:5]})


def test_cells_are_opened_and_the_rest_is_named(load):
    cells = np.array([RAMP, None], object)
    cells[1] = -RAMP
    others = {"cube": np.zeros((2, 2, 2)), "z": RAMP * 1j, "gains": [1.0, 2.0]}
    recording = load({"c": cells, "fs": 10.0, **others})
    assert_array_equal(recording.read(0).values, [RAMP, -RAMP])
    assert recording.metadata.notes[0].endswith("cube, z, gains.")
    with pytest.raises(UserError, match="no series of numbers"):
        load({"rpm": 1797.0})


def test_damage_and_size_get_a_message(load, read, monkeypatch):
    content = load({"x": RAMP}, rate_hz=1).path.read_bytes()
    for damaged in (content[:50], content[:140], content[:-100], b"time,a\n0,1\n" * 40):
        with pytest.raises(UserError, match="not a MAT file, or is damaged"):
            read(damaged, name="other.mat", rate_hz=1)
    monkeypatch.setattr(mat_variables, "MAX_VALUES", 100)
    with pytest.raises(UserError, match="more than 100 values"):
        load({"x": RAMP}, rate_hz=1)


def test_links_to_other_files_are_not_followed(tmp_path):
    save_73(tmp_path / "other.mat", {"y": RAMP})
    save_73(tmp_path / "run.mat", {"x": RAMP, "fs": 1.0})
    with h5py.File(tmp_path / "run.mat", "r+") as file:
        file["y"] = h5py.ExternalLink(str(tmp_path / "other.mat"), "y")
    assert names(open_recording(tmp_path / "run.mat")) == ["x"]
