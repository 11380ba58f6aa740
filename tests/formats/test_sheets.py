import csv
import zipfile

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from acquisition.formats import sheets
from acquisition.formats.sheets import write_sheet
from resources.messages import UserError
from resources.progress import Cancelled, Progress

ROWS = [["=1+1", -2.5, None], [" @SUM(A1)", np.int64(3), np.nan], ["{=A1} 扭矩 °C", 0, "a,b"]]


def test_csv_keeps_numbers_and_disarms_formulas(tmp_path):
    write_sheet(path := tmp_path / "a.csv", ["=name", "x", "y"], iter(ROWS))
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(path.read_text("utf-8-sig").splitlines())) == [
        ["'=name", "x", "y"],
        ["'=1+1", "-2.5", ""],
        ["' @SUM(A1)", "3", ""],
        ["{=A1} 扭矩 °C", "0", "a,b"],
    ]


def test_excel_holds_text_as_it_is(tmp_path):
    write_sheet(path := tmp_path / "a.XLSX", ["=name", "x", "y"], iter(ROWS))
    rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert [row[0] for row in rows] == ["=name", *(row[0] for row in ROWS)]
    assert [row[1] for row in rows[1:]] == [-2.5, 3, 0]
    assert b"<f" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_rows_beyond_one_sheet_go_on_to_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_EXCEL_ROWS", 4)
    write_sheet(path := tmp_path / "a.xlsx", ["n"], ([n] for n in range(7)))
    book = CalamineWorkbook.from_path(path)
    found = [
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    ]
    assert found == [[["n"], [0], [1], [2]], [["n"], [3], [4], [5]], [["n"], [6]]]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_cancelling_leaves_the_old_file(tmp_path, name):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(Cancelled):
        write_sheet(path, ["n"], [[1]], Progress(is_cancelled=lambda: True))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_other_suffixes_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.csv or \.xlsx"):
        write_sheet(tmp_path / "a.xls", ["n"], [])
