"""What a manifest may say of each file, beside its tags."""

from datetime import datetime

import pytest

from acquisition.formats import open_recording
from acquisition.formats.importing import import_manifest
from acquisition.formats.manifest import is_manifest
from acquisition.formats.options import NeedsOption
from resources.messages import UserError


@pytest.fixture
def imported(tmp_path):
    (tmp_path / "run.dat").write_text("7000,1.5,2\n7020,2.5,1\n7040,1.5,3\n", "utf-8")

    def imported(text):
        (manifest := tmp_path / "list.csv").write_text(text, "utf-8")
        assert is_manifest(manifest)
        done = import_manifest(manifest, tmp_path / "library")
        assert not done.failures
        return [open_recording(path).metadata for path in done.sessions]

    return imported


@pytest.mark.parametrize(
    ("names", "units"),
    [("torque; speed", "N·m;rpm"), ("column 3=speed; 1=torque", "column 2=N·m; 2=rpm")],
)
def test_names_units_the_start_and_the_time(imported, names, units):
    [metadata] = imported(
        "file,import.names,Import.Units,import.started_at,import.time column,import.time_unit\n"
        f"run.dat,{names},{units},15.03.2024 14:30,1,ms\n"
    )
    assert [(c.name, c.unit) for c in metadata.channels] == [("torque", "N·m"), ("speed", "rpm")]
    assert (metadata.started_at, metadata.tags) == (datetime(2024, 3, 15, 14, 30), {})
    assert metadata.streams[0].rate_hz == 50


def test_columns_without_the_prefix_stay_tags(imported):
    tags = dict.fromkeys(["names", "units", "date", "started_at", "time_unit", "Import date"], "x")
    [metadata] = imported(f"file,rate_hz,{','.join(tags)}\nrun.dat,5{',x' * len(tags)}\n")
    assert (metadata.tags, metadata.started_at, len(metadata.channels)) == (tags, None, 3)


def test_one_row_may_settle_the_order_of_all_dates(imported):
    text = "file,rate_hz,import.started_at\nrun.dat,5,01/02/2024\n"
    with pytest.raises(NeedsOption, match="line 2"):
        imported(text)
    assert imported(text + "run.dat,5,13/02/2024\n")[0].started_at == datetime(2024, 2, 1)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("import.started_at", "14:30", 'line 2: "14:30" is not a date'),
        ("import.started_at", "spring", 'line 2: "spring" is not a date'),
        ("import.time_unit", "ticks", "line 2.*time_unit"),
        ("import.date", "2024-03-15", "those that begin so are: import.names"),
    ],
)
def test_mistakes_are_named(imported, column, cell, message):
    with pytest.raises(UserError, match=message):
        imported(f"file,{column}\nrun.dat,{cell}\n")
