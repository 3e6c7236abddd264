"""Files as people save them give the clean table, or a message that names the cause."""

import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.engine.progress import CancelledError, Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES, pieces
from workbench.formats.tables.opening import open_pasted, open_table
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

CLEAN = (
    "id,amount,when,grade\n1,1200.5,2024-01-31,low\n2,,2024-02-01,very high\n3,7,2024-03-15,low\n4,0.25,2024-12-01,\n"
)


def opened(text, **options):
    return open_pasted(text, ImportOptions(**options), Progress())


def cells(table):
    return {
        column.name: (column.kind, [None if np.isnan(x) else x for x in column.values.tolist()])
        if column.kind == "number" and column.limits is None
        else (column.kind, column.as_text().to_pylist())
        for column in table.columns
    }


def column_of(*typed, **options):
    got = opened("key\tx\n" + "".join(f"k{row}\t{cell}\n" for row, cell in enumerate(typed)), header_row=1, **options)
    return *cells(got.table)["x"], " ".join(got.table.notes)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("low\n2", "low\n   \n,,,\n2") + ",,,\n",
        CLEAN.replace(",", ";").replace("1200.5", "1.200,5").replace("0.25", "0,25"),
        CLEAN.replace("1200.5", '"1,200.5"'),
        CLEAN.replace(",", ", ").replace("very high", '"very high"'),
        CLEAN.replace(",", "\t").replace("1200.5", "1\xa0200.5"),
        CLEAN.replace("1200.5", "$1200.5").replace(",7,", ",$7,").replace("0.25", "$0.25"),
        CLEAN.replace("2,,", "2,N/A,").replace("01,\n", "01,?\n").replace("15,low", "15, LOW"),
        CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024"),
        CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2024-03-15", "15.03.2024"),
        "Monthly report\n\n" + CLEAN,
        "Exported:,today,,\n,,,\n" + CLEAN + "\nSource: the archive\n",
        "sep=,\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        "Key,Details,Details,Details\n" + CLEAN,
        CLEAN.replace("grade\n", "grade\n,$,-,\n"),
        CLEAN + "Total,1207.75,,\n",
        CLEAN.replace("grade\n", "grade,\n"),
        CLEAN.replace("\n3,", "\nid,amount,when,grade\n3,"),
        CLEAN.replace("grade\n", "grade\n-,-,,\n"),
        CLEAN + ",1207.75,,\n",
    ],
)
def test_a_variant_reads_as_the_clean_file(text):
    assert cells(opened(text).table) == cells(opened(CLEAN).table)


def test_a_clean_file_raises_no_remark():
    table = opened(CLEAN).table
    assert not table.notes
    assert [column.kind for column in table.columns] == ["number", "number", "date", "category"]


@pytest.mark.parametrize(
    ("typed", "kind", "values", "remark"),
    [
        (["None", "True", "None"], "category", ["None", "True", "None"], ""),
        (["NA", "EU", "AS"], "category", ["NA", "EU", "AS"], ""),
        (["NA", "red", "blue"], "category", [None, "red", "blue"], "“NA” as missing"),
        (["01", "02", "10"], "category", ["01", "02", "10"], "number or a code"),
        (["12345678901234567891"] * 2, "category", ["12345678901234567891"] * 2, "more digits"),
        (["1", "2", "about 3", "4"], "number", [1, 2, None, 4], "“about 3” (line 4)"),
        (["1,234", "2,500"], "number", [1234, 2500], "could mark decimals or thousands"),
        (["1,234", "2,5"], "number", [1.234, 2.5], ""),
        (["(5)", "−2", "1e3", "0.93-"], "number", [-5, -2, 1000, -0.93], ""),
        (["01/02/2024", "03/04/2024"], "date", ["2024-02-01", "2024-04-03"], "“01/02/2024” (line 2) could have"),
        (["1/2/24 1:05 PM", "1/13/24 12:00 AM"], "date", ["2024-01-02T13:05:00", "2024-01-13T00:00:00"], ""),
        (["2024-01-01T01:00:00+02:00"], "date", ["2023-12-31T23:00:00"], ""),
        (["1st", "2nd", "3rd"], "category", ["1st", "2nd", "3rd"], ""),
        (["Yes", "yes", "yes "], "category", ["Yes", "Yes", "Yes"], "one state"),
    ],
)
def test_a_column_is_read_as_a_whole(typed, kind, values, remark):
    found_kind, found, notes = column_of(*typed)
    assert (found_kind, found) == (kind, values)
    assert remark in notes if remark else not notes


def test_choices_override_the_guesses():
    assert column_of("1,234", "2,500", decimal="comma") == ("number", [1.234, 2.5], "")
    assert column_of("01/02/2024", date_order="month-first") == ("date", ["2024-01-02"], "")
    assert column_of("01", "02", kinds={"x": "number"}) == ("number", [1, 2], "")
    assert column_of("45322", kinds={"x": "date"})[1] == ["2024-01-31"]
    assert column_of("-999", "NA", "a", missing="-999")[1] == [None, "NA", "a"]
    assert column_of("Aa", "aa", keep_spellings=True)[1] == ["Aa", "aa"]
    assert opened(CLEAN + "Total,1207.75,,\n", keep_all_rows=True).table.rows == 5


def test_one_detection_limit_among_many_numbers_is_not_dropped():
    _, values, notes = column_of(*range(100), "<0.5")
    assert values[-1] == "<0.5" and "(line 102)" in notes


def test_headers():
    days = "2024-01-01,5\n2024-01-02,6\n2024-01-03,7\n"
    assert opened("Details,Values\ndate,level\n" + days).table.names == ("date", "level")
    assert opened("sampled,level\ndate,m\n" + days).table.names == ("sampled", "level")
    assert opened("a,a,,b\n1,2,3,4\n").table.names == ("a", "a 2", "Column 3", "b")
    assert opened("1.5,x\n2,y\n3,x\n").table.rows == 3
    assert opened("country,2019,2020\nFI,1,2\nSE,3,5\n").table.names == ("country", "2019", "2020")
    assert opened(",a\n0,5\n1,7\n2,9\n").table.names == ("Column 1", "a")
    assert opened('"a","b"\n"1",5,6\n"2",7,8\n"3",9,1\n').table.names == ("Column 1", "a", "b")
    assert opened("x  y\n 1  2.5\n10  3\n").table.column("y").values.tolist() == [2.5, 3]
    assert opened("flow rate\n1,5\n2,25\n3\n").table.column("flow rate").values.tolist() == [1.5, 2.25, 3]


def test_gaps_in_a_series_are_kept():
    assert cells(opened("x\n1\n\n3\n\n\n").table)["x"][1] == [1, None, 3]
    assert cells(opened("x,y\n1.5,2\n,\n\n3,4\n").table)["x"][1] == [1.5, None, 3]


def test_uneven_rows_are_pointed_out_by_line_across_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE_BYTES", 1)
    text = "a,b\n" + '1,"two\nlines"\n\n' * 3000 + "5\n6,x,y\noops,z\n"
    with pytest.raises(InputError, match="line 9,002 has 1 cell"):
        opened(text)
    padded = opened(text, uneven_rows="pad").table
    assert padded.rows == 3002 and "“oops” (line 9,004)" in padded.notes[0]
    assert opened(text, uneven_rows="skip").table.rows == 3001


def test_loose_quotes_swallow_no_rows():
    table = opened('kind\ttext\nham\t"Hello\nspam\tsay "hi"\nham\t"so" there\n').table
    assert table.column("text").as_text().to_pylist() == ['"Hello', 'say "hi"', '"so" there']


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"a,b\n", "no rows"),
        ("a.csv", bytes(range(256)) * 9, "not a text file"),
        ("a.csv", b"a,b,c\n1,2,3\n4,5", "cut short"),
        ("a.csv", b'a,b\n1,"x"\n2,"y', "cut short"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cut short"),
        ("a.csv", b"a," * 20_001 + b"\n", "20,000 columns"),
        ("a.json", b'[{"a": 1}, {"a"', "line 1"),
        ("a.json", b"[" * 100_000, "nesting"),
        ("a.json", b"[1, 2]", "no records"),
        ("a.arff", b"@attribute a {x}\n@data\ny\n", "line 3"),
        *((f"a.{suffix}", content, "cut short") for content in (b"", b"PK\3\4" * 50)
          for suffix in ("xlsx", "ods", "xls", "parquet", "sav", "dta", "sas7bdat", "xpt", "por")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_refusals_name_the_file_and_the_cause(tmp_path, command, name, content, cause):
    (tmp_path / name).write_bytes(content)
    message = command.refusal("describe", tmp_path / name)
    assert name in message and cause in message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "a.csv").write_bytes("BMI,ville\n21,Besançon à côté de la rivière\n25,Orléans\n".encode(encoding))
    table = TABLES.read(tmp_path / "a.csv", Progress())
    assert table.names == ("BMI", "ville") and table.column("ville").cell(1) == "Orléans"


def test_reading_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(CancelledError):
        open_pasted(CLEAN, ImportOptions(), progress)


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "xlsx", "parquet"])
def test_convert_keeps_every_cell(tmp_path, command, suffix):
    (tmp_path / "a.csv").write_text(CLEAN + '5,-3,2024-05-05,"=SUM(A1,B1)"\n')
    command.json("convert", tmp_path / "a.csv", tmp_path / f"b.{suffix}")
    before, after = (TABLES.read(tmp_path / name, Progress()) for name in ("a.csv", f"b.{suffix}"))
    assert cells(after) == cells(before)
    if suffix == "xlsx":
        cell = openpyxl.load_workbook(tmp_path / "b.xlsx").active["D6"]
        assert (cell.value, cell.data_type) == ("=SUM(A1,B1)", "s")
    if suffix == "csv":
        assert pd.read_csv(tmp_path / "b.csv")["grade"].iloc[-1] == "'=SUM(A1,B1)"


@given(st.lists(st.tuples(st.text('ab,;"\n\t=', max_size=4), st.floats(allow_infinity=False)), min_size=1, max_size=8))
def test_what_is_written_reads_back(tmp_path_factory, rows):
    texts, numbers = [f"x{text}y" for text, _ in rows], [number for _, number in rows]
    table = Dataset("t", (Column.of_text("words", texts), Column.of_numbers("size", numbers)))
    TABLES.write(table, path := tmp_path_factory.getbasetemp() / "back.csv", Progress())
    read = open_table(path, ImportOptions(keep_spellings=True), Progress()).table
    assert read.column("words").as_text().to_pylist() == texts
    np.testing.assert_array_equal(read.column("size").values, numbers)


def test_sheets(tmp_path, command):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "Read me"
    data = workbook.create_sheet("Visits")
    data["B2"] = "A title"
    for row in [(), (None, "n", "who"), *((None, n, "ann") for n in (1, 2, "#DIV/0!", "oops", 5)), (None, 8, "Total")]:
        data.append(row)
    data.merge_cells("C5:C6")
    workbook.save(tmp_path / "a.xlsx")
    answer = command.json("describe", tmp_path / "a.xlsx")
    assert answer["columns"][0] == {"name": "n", "kind": "number", "missing": 2, "mean": pytest.approx(8 / 3)}
    assert answer["columns"][1] == {"name": "who", "kind": "category", "missing": 0, "states": ["ann"]}
    assert "“Visits”" in answer["warnings"][0] and "“oops” (row 8)" in " ".join(answer["warnings"])
    assert "“Visits”" in command.refusal("describe", tmp_path / "a.xlsx", "--sheet", "Other")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_become_states_in_order(tmp_path, suffix):
    frame = pd.DataFrame({"mood": [2, 1, np.nan], "age": [30.5, np.nan, 4], "zip": ["01", "02", ""]})
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / f"a.{suffix}", variable_value_labels={"mood": {1: "sad", 2: "glad"}})
    table = TABLES.read(tmp_path / f"a.{suffix}", Progress())
    assert table.column("mood").states == ("sad", "glad")
    assert cells(table) == {
        "mood": ("category", ["glad", "sad", None]),
        "age": ("number", [30.5, None, 4]),
        "zip": ("category", ["01", "02", None]),
    }


def test_json_and_arff(tmp_path):
    records = [{"n": 1.5, "who": {"name": "a b"}}, {"n": 0, "who": {"name": None}}]
    files = {
        "a.json": json.dumps({"count": 2, "data": records}),
        "a.jsonl": "\n".join(map(json.dumps, records)),
        "a.arff": "% note\n@RELATION r\n@attribute n real\n@attribute 'who.name' {z, 'a b'}\n@data\n1.5,'a b'\n{1 ?}\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
        table = TABLES.read(tmp_path / name, Progress())
        assert cells(table) == {"n": ("number", [1.5, 0]), "who.name": ("category", ["a b", None])}


@pytest.mark.parametrize(
    ("name", "rows", "numbers", "missing"),
    [
        ("abalone.csv", 4177, 8, 0), ("adult.csv.gz", 32561, 6, 4262), ("breast_cancer_wisconsin.csv", 699, 9, 16),
        ("credit_approval.csv", 690, 6, 67), ("house_votes_84.csv", 435, 0, 392), ("kr_vs_kp.csv", 3196, 0, 0),
        ("labor.arff", 57, 8, 326), ("mushroom.csv", 8124, 0, 2480), ("sms_spam.tsv", 5574, 0, 0),
        ("soybean.arff", 683, 0, 2337), ("soybean_large.csv", 683, 0, 2337), ("tic_tac_toe.csv", 958, 0, 0),
        ("titanic.csv", 1309, 1, 263), ("vote.arff", 435, 0, 392),
    ],
)  # fmt: skip
def test_reference_tables(reference, command, name, rows, numbers, missing):
    answer = command.json("describe", reference / "tables" / name)
    columns = answer["columns"]
    assert answer["rows"] == rows
    assert sum(column["kind"] == "number" for column in columns) == numbers
    assert sum(column["missing"] for column in columns) == missing


@pytest.mark.parametrize("copies", [1, 3])
def test_mixed_date_orders_are_named_as_the_cause(copies):
    (question,) = opened("day,n\n" + "1/2/24,1\n13/2/24,2\n2/14/24,3\n3/3/24,4\n" * copies).questions
    assert "“13/2/24” (line 3) has the day first, and “2/14/24” (line 4) the month" in question
