"""Folders of files, tags from their names, and what the user declares about them."""

import json
import random
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat
from typer.testing import CliRunner

from acquisition.formats import open_recording
from acquisition.formats.finding import find_items
from acquisition.formats.importing import import_paths
from acquisition.formats.options import ImportOptions
from acquisition.formats.tag_pattern import TagPattern
from acquisition.sources.replay import find_rig
from cli.app import app
from resources.messages import UserError

TABLE = "time (s),a,b (V)\n0,1,5\n0.5,2,6\n1,3,7\n"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def tags_of(sessions):
    return {path.name: open_recording(path).metadata.tags for path in sessions}


@pytest.mark.parametrize(
    ("pattern", "path", "tags"),
    [
        ("{fault}/{load}hp_{trial}", "x/inner/2HP_07.csv", ["inner", "2", "07"]),
        ("{fault}\\{load}hp.csv", "inner race/0.5hp.CSV", ["inner race", "0.5"]),
        ("{fault}{size}_{load}", "IR007_1.mat", ["IR", "007", "1"]),
        ("{fault}_{load#}hp", "inner_race_2hp.mat", ["inner_race", "2"]),
        ("{fault}-{load#}", "inner-2.mat", ["inner", "2"]),
        ("{fault}_*", "ball_b_c.wav", ["ball"]),
        ("*_{trial}", "ball_b_3.wav", ["3"]),
        ("{故障}/*/run ({n}).*", "堵塞/一/run (3).dat", ["堵塞", "3"]),
        ("{load}hp", "2.5hp", ["2.5"]),
        ("log.{n}", "log.001", ["001"]),
        ("{fault}_{load}", "inner_race_2.csv", None),  # It could be parted in two ways.
        ("{load#}hp", "manyhp.csv", None),
        ("{a}" + "/*" * 80, "a/b.csv", None),
    ],
)
def test_a_pattern_reads_names(pattern, path, tags):
    found = TagPattern(pattern).tags(Path(path))
    assert (found and list(found.values())) == tags


@pytest.mark.parametrize("pattern", ["fault", "{fault", "{a}}", "{a}_{a}", "{#}", "{a}" + "_*" * 9])
def test_a_mistyped_pattern_is_refused(pattern):
    with pytest.raises(UserError, match="pattern"):
        TagPattern(pattern)


def test_names_made_from_a_pattern_give_their_tags_back():
    pick = random.Random(0)
    for _trial in range(200):
        tags = {name: "".join(pick.choices("ab1轴é+(", k=pick.randint(1, 5))) for name in "wxyz"}
        pattern = "{w}" + "".join(pick.choice(["/", "_", " - ", "hp"]) + f"{{{n}}}" for n in "xyz")
        assert TagPattern(pattern).tags(Path(pattern.format(**tags) + ".csv")) == tags


def test_a_folder_gives_its_data_and_names_the_rest(tmp_path):
    files = {
        "inner/1hp/data.csv": TABLE,
        "outer/2hp/data.csv": TABLE,
        "outer/3hp/data.csv": "",
        "outer/logger.dat": TABLE.encode("utf-16"),
        "outer/readme.txt": "Runs of 6 May.\nThe second was cut short by rain.\n",
        "outer/photo.jpg": bytes(range(256)) * 9,
        "outer/settings.json": "[1,\n2,\n3]",
        "outer/~$open.xlsx": "lock",
    }
    archive = fill(tmp_path / "archive", files)
    for _twice in range(2):  # The second time, the library within holds sessions.
        imported = import_paths(
            [archive], archive / "library", tags={"Fault": "mine"}, pattern="{fault}/{load}hp/*"
        )
        assert len(imported.sessions) == 3
        (failure,) = imported.failures
        assert "3hp" in failure.message
        (archive / "library" / "list.csv").write_text(TABLE, "utf-8")
    assert tags_of(imported.sessions) == {
        "inner 1hp data (2)": {"Fault": "mine", "load": "1"},
        "outer 2hp data (2)": {"Fault": "mine", "load": "2"},
        "logger (2)": {"Fault": "mine"},
    }
    not_data, own, unfit = imported.notes[:3]
    assert not_data.endswith("3 files that are not data: photo.jpg, readme.txt, settings.json.")
    assert own.endswith("library.")
    assert unfit.endswith("archive/outer/logger.dat")
    assert [item.path.name for item in find_items([archive / "library"]).items] == ["list.csv"]


def test_a_pattern_that_fits_nothing_stores_nothing(tmp_path):
    archive = fill(tmp_path / "archive", {"a.csv": TABLE})
    with pytest.raises(UserError, match=r"No file fits.*a\.csv"):
        import_paths([archive], tmp_path / "library", pattern="{load}hp")
    assert not (tmp_path / "library").exists()


def test_a_bad_manifest_in_a_folder_does_not_stop_the_rest(tmp_path):
    files = {"a/x.csv": TABLE, "a/list.csv": "file,fault\nx.csv,ball\n", "b/y.csv": TABLE}
    archive = fill(tmp_path / "archive", files | {"b/list.csv": "file\nlost.csv\n"})
    imported = import_paths([archive], tmp_path / "library", pattern="{fault}/*")
    assert tags_of(imported.sessions) == {"x": {"fault": "ball"}, "y": {"fault": "b"}}
    assert "lost.csv" in imported.failures[0].message


def test_names_units_and_the_start_are_declared_for_any_format(tmp_path):
    savemat(path := tmp_path / "a.mat", {"x": [1.0, 9.9e37, 3], "y": [4.0, 5, 6], "fs": 2.0})
    start = datetime(2025, 5, 6, 8)
    given = {"names": {"X": "torque", "1": "speed"}, "units": {"torque": "N·m", "y": "rpm"}}
    options = ImportOptions(**given, channels=["y", "x"], started_at=start, start_s=0.5)
    found = open_recording(path, options)
    assert [(c.name, c.unit) for c in found.metadata.channels] == [
        ("speed", "rpm"),
        ("torque", "N·m"),
    ]
    assert_array_equal(found.read(0).values, [[5, 6], [np.nan, 3]])
    assert (found.metadata.started_at - start).total_seconds() == 0.5
    for names, message in ({"z": "a"}, 'no channel "z"'), ({"x": "y"}, "two channels"):
        with pytest.raises(UserError, match=message):
            open_recording(path, ImportOptions(names=names))


def test_the_command_line_takes_a_folder_a_pattern_names_and_units(tmp_path):
    archive = fill(tmp_path / "archive", {"ball/2hp_1.log": TABLE})
    arguments = ["import", str(archive), "--out", str(tmp_path / "library"), "--json"]
    arguments += ["--pattern", "{fault}/{load}hp_*", "--rename", "a=oil", "--unit", "2=mV"]
    result = CliRunner().invoke(app, [*arguments, "--started", "2025-05-06T08:00"])
    (session,) = json.loads(result.stdout)["sessions"]
    metadata = open_recording(Path(session)).metadata
    assert metadata.tags == {"fault": "ball", "load": "2"}
    assert [(c.name, c.unit) for c in metadata.channels] == [("oil", ""), ("b", "mV")]
    assert metadata.started_at == datetime(2025, 5, 6, 8)
    assert "not converted" in result.stderr


def test_a_table_is_replayed_whatever_its_suffix(tmp_path):
    (source,) = find_rig(str(fill(tmp_path, {"logger.dat": TABLE}) / "logger.dat")).sources
    assert source["kind"] == "replay"


def test_a_start_is_a_date_and_never_a_count_of_seconds():
    assert ImportOptions(started_at="20250506").started_at == datetime(2025, 5, 6)
    with pytest.raises(ValueError, match="Write it as"):
        ImportOptions(started_at="2025")
