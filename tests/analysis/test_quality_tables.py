"""Tables as users save them, and the roles proposed for their columns."""

import numpy as np
import pytest
from xlsxwriter import Workbook

from acquisition.formats.options import ImportOptions
from analysis.methods.apriori_levels import unpack
from analysis.quality.columns import Column
from analysis.quality.items import Item, bits_of, check_columns, states
from analysis.quality.proposal import propose_columns
from analysis.quality.reading import open_table
from analysis.quality.settings import MiningSettings
from resources.messages import UserError

CLEAN = "Lot,Größe [mm],Result\nA,1200.5,pass\nB,7.25,fail\nA,,pass\n"
CELLS = [("A", 1200.5, "pass"), ("B", 7.25, "fail"), ("A", None, "pass")]


def read(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return open_table(path, ImportOptions(**options))


def cells(table):
    return table.cells(np.arange(len(table)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"), "cp1252"),
        ("Test report,,\nPrinted,2024-03-01,\n,,\n" + CLEAN + ",,\nTotal,1207.75,\n", "utf-8"),
        (CLEAN.replace(" [mm],Result\n", ",Result\n,mm,\n").replace("A,,", "A,#N/A,"), "utf-8"),
        (CLEAN.replace(",", ", ").replace("1200.5", '"1,200.5"').rstrip(), "utf-8"),
        (CLEAN.replace("\nB", "\n\nLot,Größe [mm],Result\nB"), "utf-8"),
    ],
)
def test_every_spelling_gives_the_clean_table(tmp_path, text, encoding):
    table = read(tmp_path, text, encoding)
    assert [series.heading for series in table.series] == ["Lot", "Größe [mm]", "Result"]
    assert cells(table) == CELLS


def test_a_table_of_words_alone_is_read_in_any_letter_case(tmp_path):
    table = read(tmp_path, "crop;state\nwheat;None\nRice, wet;bad\nWHEAT.;bad\n")
    words, codes = table.get("CROP").categories
    assert (words, codes.tolist()) == (["wheat", "Rice, wet"], [0, 1, 0])
    assert table.get("state").categories[0] == ["None", "bad"]
    table = read(tmp_path, "lot,result\nA,Passed.\nB,passed\nC,passed\n")
    assert table.get("result").categories[0] == ["passed"]


def test_a_late_word_or_accent_is_not_lost(tmp_path):
    table = read(tmp_path, "lot,x\n" + "A,1.5\n" * 50_000 + "Müller,broken\n", "cp1252")
    assert cells(table)[-1] == ("Müller", None)
    assert 'line 50002: "broken"' in table.notes[0]


def test_a_workbook_gives_the_same_table_from_its_largest_sheet(tmp_path):
    with Workbook(path := tmp_path / "table.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "notes")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Test report")
        for line, row in enumerate([("Lot", "Größe [mm]", "Result"), *CELLS], 2):
            sheet.write_row(line, 1, row)
    table = open_table(path)
    assert (cells(table), table.lines.tolist()) == (CELLS, [4, 5, 6])
    with pytest.raises(UserError, match="About, Data"):
        open_table(path, sheet="Results")
    path.write_text(CLEAN, "utf-8")
    with pytest.raises(UserError, match="damaged"):
        open_table(path)


def test_rules_read_a_workbook_as_they_read_its_csv(tmp_path):
    with Workbook(path := tmp_path / "table.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([("Gap", "Wet"), (0.3 + 1e-16, True), (1.234, False)]):
            sheet.write_row(line, 0, row)
    tables = open_table(path), read(tmp_path, "Gap,Wet\n0.3,TRUE\n1.234,FALSE\n")
    assert tables[0].get("Gap").numbers.tolist() == [0.3, 1.234]
    for mined, applied in (tables, tables[::-1]):
        dry, wet = states(Column(name="Wet"), mined.get("Wet"))
        assert [item.holds(applied.get("Wet")).tolist() for item in (wet, dry)] == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no table"),
        ("1,2\n3,4\n5,6\n", "no row of names"),
        ("a;b\n1.234;x\n2.500;y\n", "decimal mark"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4"),
        ("a,b\n1,5,x\n2,5,y\n", "line 2"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)


def test_identifiers_dates_and_constants_are_left_out(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        f"{n + 7},S{n},{rng.integers(10**6)},2024-03-{n % 9 + 1:02},5,{n % 8},{n * n},{n % 2}\n"
        for n in range(40)
    ]
    names = "n,part,Serial No,day,volts,machine_id,Edge index,Failed\n"
    columns = propose_columns(read(tmp_path, names + "".join(rows)), MiningSettings())
    assert [column.role for column in columns] == [*["ignore"] * 5, *["condition"] * 2, "outcome"]
    assert [len(column.cuts) for column in columns[5:]] == [0, 3, 0]


def test_a_library_has_a_row_for_each_run(bench):
    values = bench.signal(["slight"]) + 1e9
    values[0, 5] = np.nan
    paths = [bench.store(values, "a", ["slight"], {"moisture": "14,5"}), *bench.steady_runs(1)]
    bench.store(values, "b", tags={"keep": "no"})
    table = open_table(bench.library)
    assert sorted(table.sessions) == sorted(paths)
    assert "keep=no" in table.notes[0]
    first = dict(zip((series.heading for series in table.series), cells(table)[0], strict=True))
    assert (first["moisture"], first["worst label"], first["state"]) == (14.5, "slight", None)
    for name in ("mean", "std", "min", "max"):
        expected = getattr(np, f"nan{name}")(values[0])
        assert first[f"drum torque {name} [N·m]"] == pytest.approx(expected, abs=1e-5)


def test_a_word_in_the_first_row_is_no_unit(real_data):
    table = open_table(real_data / "misread/mine_first_row_word.csv")
    assert (len(table), table.get("pressure").unit) == (30, "bar")
    assert cells(table)[0] == ("south", None, "failed")


@pytest.mark.parametrize(
    ("row", "unit", "count"),
    [("A,leak,fail", "", 4), (",overload,", "", 4), (",HRC,", "HRC", 3), ("text,mm,text", "mm", 3)],
)
def test_units_or_a_test_below_the_names(tmp_path, row, unit, count):
    table = read(tmp_path, f"Lot,x,Result\n{row}\nA,2,pass\nA,1,pass\nB,9.9E37,fail\nB,3,fail\n")
    assert (table.get("x").unit, len(table)) == (unit, count + 1)
    assert [row[1] for row in cells(table)[-3:]] == [1, None, 3]


def test_rules_convert_a_table_in_other_units(tmp_path):
    table = read(tmp_path, "p [bar],oil [°C],air [degF]\n1001,30,68\n1000.9,29.9,68\n")
    items = [
        Item(text="", column="p", unit="MPa", low=100.1),
        Item(text="", column="oil", unit="K", low=303.15),
        Item(text="", column="rise", unit="K", difference=("oil", "air"), low=10),
    ]
    check_columns(items, table)
    assert [unpack(bits, 2).tolist() for bits in bits_of(items, table)] == [[True, False]] * 3
    with pytest.raises(UserError, match="is in bar, but the rules need Nm"):
        check_columns([Item(text="", column="p", unit="Nm", low=1)], table)
