"""TDMS, MDF, UFF and MAT files that are easily misread, and others of their kinds."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
import soundfile
from nptdms import ChannelObject, GroupObject, RootObject, TdmsWriter
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from acquisition.formats import open_recording
from acquisition.formats.importing import import_files
from acquisition.formats.options import ImportOptions, NeedsOption
from acquisition.sessions.survey import survey
from resources.messages import UserError

START = np.datetime64("2025-05-06T08:00", "us")
EAST = timezone(timedelta(hours=8))
RAMP = np.arange(100.0)


def channels(recording):
    return [
        (c.name, c.unit, c.rate_hz, c.samples, c.mean and round(c.mean, 2))
        for c in survey(recording).channels
    ]


def notes(recording):
    return " ".join(recording.metadata.notes)


@pytest.mark.parametrize(
    ("file", "right"),
    [
        ("tdms_gbk_merge.tdms", [("油温", "", 100, 10, 80), ("电流", "", 100, 10, 4)]),
        ("tdms_cp1252_unit.tdms", [("oil", "°C", 100, 10, 61.5)]),
        ("tdms_reciprocal_scale.tdms", [("shaft speed", "Hz", 100, 20, 25)]),
        ("tdms_bursts.tdms", [("torque", "", 100, 300, 1)]),
        ("mdf_scale_with_text.mf4", [("EngineSpeed", "rpm", 10, 9, 1500)]),
        ("uff_padded.uff", [("housing", "g", 1000, 8, 2)]),
        ("uff_d_exponent.uff", [("housing", "g", 1000, 8, 2)]),
        ("mat_object.mat", [("x", "", 100, 100, 2)]),
        ("mat_datenum.mat", [("temp", "", 1, 100, 20)]),
        ("mat_dewesoft.mat", [("Data1_torque", "", 100, 500, 50), ("Data1_oil", "", 10, 50, 80)]),
        ("mat_pico.mat", [("A", "", 10_000, 100, 1)]),
    ],
)
def test_right_values(real_data, file, right):
    assert channels(open_recording(real_data / "misread" / file)) == right


def test_right_times(real_data, tmp_path):
    files = [real_data / "misread" / name for name in ("tdms_bursts.tdms", "mdf3_tz.mdf")]
    bursts, zoned = map(open_recording, import_files(files, tmp_path).sessions)
    assert bursts.metadata.started_at == datetime(2025, 5, 6, 8, tzinfo=UTC)
    assert bursts.metadata.duration_s == 121
    assert [(gap.start_s, gap.end_s) for gap in survey(bursts).gaps] == [(1, 60), (61, 120)]
    assert zoned.metadata.started_at.isoformat() == "2025-05-06T16:00:00+08:00"


def test_published_scalars_become_tags_and_the_users_own_win(real_data, tmp_path):
    mfpt, cwru = (real_data / "formats/mat" / name for name in ("mfpt_struct.mat", "105.mat"))
    tags = open_recording(mfpt).metadata.tags
    assert (tags["rate"], tags["load"], tags["file BPFO"]) == ("25", "25", "81.125")
    assert {"rpm", "bpfo"}.isdisjoint(map(str.lower, tags))  # They are in Hz, and do not say so.
    options = ImportOptions(rate_hz=12_000, end_s=0.1)
    assert open_recording(cwru, options).metadata.tags == {"rpm": "1797"}
    (session,) = import_files([cwru], tmp_path, options, {"RPM": "1800"}).sessions
    assert open_recording(session).metadata.tags == {"RPM": "1800"}


@pytest.fixture
def tdms(tmp_path):
    def tdms(*segments, change=bytes, **options):
        with TdmsWriter(path := tmp_path / "a.tdms") as writer:
            for objects in segments:
                writer.write_segment(objects)
        path.write_bytes(change(path.read_bytes()))
        return open_recording(path, ImportOptions(**options))

    return tdms


def wave(values=RAMP, name="x", after_s=0.0, **properties):
    start = START + np.timedelta64(round(after_s * 1e6), "us")
    stated = {"wf_increment": 0.01, "wf_start_time": start} | properties
    return ChannelObject("g", name, values, stated)


@pytest.mark.parametrize(
    ("names", "encoding", "given"),
    [
        (["状态", "转速"], "gbk", None),  # The first is valid UTF-8 as well.
        (["Öl", "Kühler"], "cp1252", None),
        (["масло", "вода"], "cp1251", "cp1251"),
        (["油温", "N·m"], "utf-8", None),
    ],
)
def test_tdms_names_in_a_code_page(tdms, names, encoding, given):
    stand_ins = {mark * len(n.encode(encoding)): n for mark, n in zip("#%", names, strict=True)}

    def recoded(content):
        for mark, name in stand_ins.items():
            content = content.replace(f"'{mark}'".encode(), f"'{name}'".encode(encoding))
        return content

    found = tdms([wave(name=mark) for mark in stand_ins], change=recoded, encoding=given)
    assert [channel.name for channel in found.metadata.channels] == names


def test_tdms_pieces_lie_where_their_starts_say(tdms):
    pick = random.Random(1)
    for _trial in range(15):
        right, segments = [], []
        for number in range(pick.randint(2, 6)):
            right += [np.nan] * (pick.choice([0, 0, 1, 7, 400]) if number else 0)
            values = np.full(pick.randint(1, 50), float(number))
            segments.append([wave(values, after_s=len(right) / 100)])
            right += list(values)
        assert_array_equal(tdms(*segments).read(0).values[0], right)


def test_tdms_starts_that_repeat_jitter_or_go_back(tdms):
    assert tdms([wave()], [wave()]).metadata.duration_s == 2
    assert tdms([wave()], [wave(wf_start_offset=0.0)]).metadata.duration_s == 2
    offsets = [[wave(wf_start_offset=seconds)] for seconds in (0.0, 5.0)]
    assert tdms(*offsets).metadata.duration_s == 6
    jittery = tdms(*([wave(after_s=s)] for s in (0, 1.02, 1.99, 3.03, 10)))
    assert [(gap.start_s, gap.end_s) for gap in survey(jittery).gaps] == [(4, 10)]
    with pytest.raises(UserError, match=r"jumps back.*sample 101"):
        tdms([wave(after_s=9)], [wave()])
    assert tdms([wave(after_s=9)], [wave()], rate_hz=100).metadata.duration_s == 2


def test_tdms_properties_that_change_between_writes(tdms):
    slower = tdms([wave()], [wave(wf_increment=0.1)])
    assert_allclose(slower.read(0).times_s[[99, 100, 199]], [0.99, 1, 10.9])
    found = tdms(*([wave(), wave(name="p", unit_string=unit)] for unit in ("bar", "MPa")))
    assert len(found.metadata.channels) == 1
    assert "unit changes within the file: p" in notes(found)
    corrected = tdms([wave(unit_string="V")], [wave(RAMP[:0], unit_string="bar")])
    assert corrected.metadata.channels[0].unit == "bar"


def test_tdms_scales_are_applied_or_refused(tdms):
    scales = {"NI_Number_Of_Scales": 2, "NI_Scale[0]_Scale_Type": "Linear"}
    scales |= {"NI_Scale[0]_Linear_Slope": 1e-3, "NI_Scale[0]_Linear_Y_Intercept": 0.0}
    ticks = np.array([40, 0, 20], np.uint32)
    found = tdms([wave(ticks, **scales, **{"NI_Scale[1]_Scale_Type": "Reciprocal"})])
    assert_allclose(found.read(0).values[0], [25, np.nan, 50])
    unknown = scales | {"NI_Scale[1]_Scale_Type": "Logarithm"}
    with pytest.raises(UserError, match="kind of scale is unknown"):
        tdms([wave(ticks, **unknown)])
    assert "Logarithm" in notes(tdms([wave(ticks, **unknown), wave(name="y")]))
    assert channels(tdms([wave(ticks, NI_Scaling_Status="scaled", **unknown)]))[0][-1] == 20


def test_tdms_times_are_chosen_by_evidence_or_by_the_user(tdms):
    columns = {"time": np.cos(RAMP), "tick": RAMP * 5, "y": np.r_[9.9e37, RAMP[1:]]}
    objects = [ChannelObject("g", name, values) for name, values in columns.items()]
    with pytest.raises(NeedsOption, match="sample rate"):
        tdms(objects)
    found = tdms(objects, time_column="Tick", time_unit="ms")
    assert [c[:4] for c in channels(found)] == [("time", "", 200, 100), ("y", "", 200, 99)]
    with pytest.raises(NeedsOption, match='no column "clock"'):
        tdms(objects, time_column="clock")


@pytest.mark.parametrize(
    ("stated", "tags"),
    [
        ({"Shaft speed (rpm)": 900.0, "Operator": " Li "}, {"rpm": "900", "Operator": "Li"}),
        ({"Speed": "900 r/min"}, {"rpm": "900"}),
        ({"Speed": 15, "Max RPM": 3000}, {"Speed": "15", "Max RPM": "3000"}),
        ({"keep": "no", "name": "a", "rpm": "fast"}, {"file keep": "no", "file rpm": "fast"}),
    ],
)
def test_tdms_properties_become_tags(tdms, stated, tags):
    found = tdms([RootObject(stated), GroupObject("g", {"plot": 7}), wave()])
    assert found.metadata.tags == tags | {"plot": "7"}


def mdf(path, raw, conversion, version="4.10", unit="rpm", start=None):
    from asammdf import MDF, Signal

    raw = np.array(raw, np.uint16)
    with MDF(version=version) as file:
        file.header.project = "Drum"
        file.header.start_time = start or datetime(2025, 5, 6, tzinfo=UTC)
        file.append([Signal(raw, np.arange(len(raw)) / 10, unit, "n", conversion=conversion)])
        return file.save(path, overwrite=True)


_SCALE = {"a": 0.5, "b": 0.0}


@pytest.mark.parametrize(
    ("conversion", "unit", "right"),
    [
        ({"val_0": 255, "text_0": "open", "default_addr": _SCALE}, "", [0, 1, np.nan]),
        ({"lower_0": 0, "upper_0": 250, "text_0": _SCALE, "default_addr": "?"}, "", [0, 1, np.nan]),
        ({"val_0": 255, "text_0": "Error"}, "bar", [0, 2, np.nan]),
        ({"val_0": 0, "text_0": "off", "val_1": 255, "text_1": "SNA"}, "", [0, 2, np.nan]),
        ({"val_0": 255, "text_0": "Error", "default_addr": {"a": 1, "b": 0}}, "", [0, 2, 255]),
        (_SCALE, "", [0, 1, 127.5]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 60])  # The library converts many values in another way.
def test_mdf_words_are_states_or_missing(tmp_path, conversion, unit, right, repeats):
    path = mdf(tmp_path / "a.mf4", [0, 2, 255] * repeats, dict(conversion), unit=unit)
    found = open_recording(path)
    assert_array_equal(found.read(0).values[0], right * repeats)
    assert found.metadata.tags["project"] == "Drum"


def test_mdf3_as_asammdf_writes_it_under_another_suffix(tmp_path):
    start = datetime(2025, 5, 6, 16, tzinfo=EAST)
    words = {"val_0": 0, "text_0": "off", "val_1": 255, "text_1": "not available"}
    path = mdf(tmp_path / "a.mdf", [0, 0, 255], words, "3.30", start=start)
    found = open_recording(path.rename(tmp_path / "a.dat"))
    assert found.metadata.started_at.isoformat() == start.isoformat()
    assert_array_equal(found.read(0).values[0], [0, 0, np.nan])


def test_mdf3_scales_what_is_in_no_range(tmp_path):
    from asammdf.blocks.v2_v3_blocks import ChannelConversion

    ranges = {"lower_0": 255, "upper_0": 255, "text_0": b"open", "default_lower": 0}
    words = ChannelConversion(conversion_type=12, ref_param_nr=2, default_upper=0, **ranges)
    words.referenced_blocks["default_addr"] = b'"0.5*{X}+1"'
    found = open_recording(mdf(tmp_path / "a.mdf", [0, 2, 255], words, "3.30"))
    assert_array_equal(found.read(0).values[0], [1, 2, np.nan])


def uff(body, count, kind=2, name="housing", unit="g", encoding="ascii", even=1):
    def field(text, width):
        return text.encode(encoding).ljust(width)

    lines = [b"    -1", b"    58", *[b"NONE"] * 5]
    lines += [b"    1         0    0         0 " + field(name, 10) + b"        12   3 NONE"]
    lines += [b"%10d%10d%10d  0.00000D+00  1.00000D-03  0.00000D+00" % (kind, count, even)]
    lines += [b"        17    0    0    0 Time                 s"]
    lines += [b"        12    0    0    0 NONE                 " + field(unit, 20)]
    lines += [b"         0    0    0    0 NONE                 NONE"] * 2
    return b"\r\n".join([*lines, body.encode(), b"    -1", b""])


def test_uff_as_fortran_programs_and_code_pages_write_it(read):
    body = " -1.500000000000d+00  2.500000000000D-01".ljust(80)
    found = read(uff(body, 2, 4, unit="m/s²", encoding="cp1252"), name="a.unv")
    assert channels(found) == [("housing", "m/s²", 1000, 2, -0.62)]
    sets = [uff("  1.00000E+00" * 6, 6, name=n, encoding="gbk") for n in ("轴承座", "机架振动")]
    found = read(b"".join(sets).replace(b"\r\n", b" \r\n"), name="a.asc")
    assert [c[:2] for c in channels(found)] == [("轴承座", "g"), ("机架振动", "g")]


def test_uff_counts_decide_where_the_samples_end(read):
    pairs = "".join(f"{x:13.5E}" for x in (0, 5, 0.1, 6, 0, 0))
    assert channels(read(uff(pairs, 2, even=0), name="a.uff")) == [("housing", "g", 10, 2, 5.5)]
    assert "What follows" in notes(read(uff(pairs, 3), name="a.uff"))


@pytest.fixture
def mat(tmp_path):
    def mat(variables, **options):
        savemat(tmp_path / "a.mat", variables)
        return open_recording(tmp_path / "a.mat", ImportOptions(**options))

    return mat


@pytest.mark.parametrize(
    ("variables", "rates_hz"),
    [
        ({"x": RAMP, "y": RAMP, "t_x": RAMP / 50, "y_time_ms": RAMP * 2}, {"x": 50, "y": 500}),
        ({"x1": RAMP, "t1": RAMP / 4, "x2": RAMP, "t2": RAMP / 8}, {"x1": 4, "x2": 8}),
        ({"x": RAMP, "fs": 100, "oil": RAMP[:20], "t_slow": RAMP[:20] / 2}, {"x": 100, "oil": 2}),
        ({"x": RAMP, "oil": RAMP[:20], "fs": 100, "fs_oil": 20}, {"x": 100, "oil": 20}),
        ({"x": RAMP, "oil": RAMP[:20], "fs": 100}, {"x": 100}),
        ({"x": RAMP, "run_time": RAMP + 7, "Fs_kHz": 2.5}, {"x": 2500, "run_time": 2500}),
        ({"x": RAMP, "time": np.cos(RAMP), "SampleInterval": 0.5}, {"x": 2, "time": 2}),
        ({"x": RAMP, "dt_ms": 4, "Ts": 85.0, "dT": 3.0}, {"x": 250}),
        ({"x": RAMP, "t": 739743.5 + RAMP / 1440}, {"x": 1 / 60}),
        ({"x": RAMP, "t": 739743.37 + RAMP / 86400 / 50}, {"x": 50}),
    ],
)
def test_mat_each_series_gets_its_own_clock(mat, variables, rates_hz):
    found = mat(variables)
    assert {c[0]: c[2] for c in channels(found)} == pytest.approx(rates_hz, rel=1e-9)
    assert ("oil" in variables and "oil" not in rates_hz) == ("another rate" in notes(found))


def test_mat_asks_where_it_cannot_tell(mat):
    uptime = {"x": RAMP, "t": 739743 + RAMP / 100}
    with pytest.raises(NeedsOption) as caught:
        mat(uptime)
    assert caught.value.option == "time_unit"
    assert channels(mat(uptime, time_unit="s"))[0][2] == 100
    assert mat(uptime, time_unit="d").metadata.started_at == datetime(2025, 5, 6)
    with pytest.raises(NeedsOption, match="rises by 20"):
        mat({"x": RAMP, "time": RAMP * 20})
    matrix = {"log": np.c_[RAMP * 20, RAMP]}
    assert channels(mat(matrix, time_column="1", time_unit="ms")) == [("log 2", "", 50, 100, 49.5)]


@pytest.mark.parametrize("rising", [{"T_oil": RAMP}, {"t_oil": RAMP**2}, {"inj_time": RAMP**2}])
def test_mat_a_measurement_that_only_rises_is_no_clock(mat, rising):
    with pytest.raises(NeedsOption, match="sample rate"):
        mat({"p_oil": RAMP} | rising)


def test_mat_warnings_become_notes(mat, read):
    content = mat({"x": RAMP, "fs": 1.0}).path.read_bytes()
    assert "Duplicate variable name" in notes(read(content + content[128:], name="twice.mat"))


def test_wav_and_lvm_headers_become_tags(real_data, tmp_path):
    with soundfile.SoundFile(path := tmp_path / "a.wav", "w", 1000, 1) as file:
        file.title = "Fan, blocked"
        file.write(RAMP / 100)
    assert open_recording(path).metadata.tags == {"title": "Fan, blocked"}
    logged = open_recording(real_data / "formats/lvm/with_comments.lvm")
    assert logged.metadata.tags == {"Operator": "LaGEsc"}
