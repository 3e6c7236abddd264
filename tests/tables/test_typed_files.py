"""A number, date or declared type never goes through text and a guess."""

import datetime as dt
import io
import uuid
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
import pyreadstat
import pytest
import xlsxwriter

import workbench as wb
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import workbook_archive
from workbench.formats.tables.opening import open_table
from workbench.formats.tables.parsed import ImportOptions


def opened(path, **options):
    return open_table(path, ImportOptions(**options), Progress()).table


def shown(table):
    return {column.name: [column.shown(row) for row in range(table.rows)] for column in table.columns}


def workbook(path, *rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for letter, number_format in formats:
        for cell in book.active[letter][1:]:
            cell.number_format = number_format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,5", "2,25", 2.125, 1.5e-7], {}, [1.5, 2.25, 2.125, 1.5e-7]),
        (["1.234,5", 2.125, None, 3], {}, [1234.5, 2.125, None, 3]),
        ([1.125, 2.375, 3.625, 1000], {"decimal": "comma"}, [1.125, 2.375, 3.625, 1000]),
        ([1.125, 2.375, 3.625, 310, 737, 120], {}, [1.125, 2.375, 3.625, 310, 737, 120]),
        (["2.125", 2.125, "1,5"], {"decimal": "comma"}, [2125, 2.125, 1.5]),
        (["<0,5", 2.125, 1.375, 4.25], {}, ["<0.5", 2.125, 1.375, 4.25]),
        (["n/a", 2.125, -999, 4.25], {"missing": "n/a -999"}, [None, 2.125, None, 4.25]),
    ],
)
def test_a_workbook_s_numbers_stay_among_any_text(tmp_path, cells, options, expected):
    rows = [("A title",), (), ("row", "mass"), (), *enumerate(cells)]
    table = opened(workbook(tmp_path / "a.xlsx", *rows), **options)
    assert shown(table)["mass"] == expected
    assert not any("thousands" in note for note in table.notes)


def test_numbers_of_json_and_of_mixed_frames_stay_too(tmp_path):
    (path := tmp_path / "a.json").write_text('[{"x": "1,5"}, {"x": 2.125}, {"x": "2,25"}]')
    assert shown(opened(path))["x"] == [1.5, 2.125, 2.25]
    assert wb.table(pd.DataFrame({"x": ["1,5", 2.125, "2,25"]})).to_pandas()["x"].tolist() == [1.5, 2.125, 2.25]


def test_a_workbook_s_dates_and_times(tmp_path):
    rows = [
        ("day", "lap", "clock"),
        (dt.datetime(2024, 1, 2), dt.timedelta(hours=26), 0.25),
        ("03/04/2024", dt.timedelta(seconds=1.5), 1.5),
        (dt.datetime(2024, 5, 6), None, 2.0),
    ]
    table = opened(workbook(tmp_path / "a.xlsx", *rows, formats=[("C", "h:mm")]), date_order="day-first")
    assert shown(table) == {
        "day": ["2024-01-02", "2024-04-03", "2024-05-06"],
        "lap": [93600, 1.5, None],
        "clock": [21600, 129600, 172800],
    }
    assert table.column("lap").unit == "seconds"


def test_typed_percentages_among_true_ones_are_pointed_out(tmp_path):
    table = opened(workbook(tmp_path / "a.xlsx", ("share",), (0.05,), ("10%",), (0.25,), (0.5,), (0.1,)))
    assert any("“10%” (row 3) is text among true numbers" in note for note in table.notes)


def test_formulas_without_values_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_archive, "_PIECE_BYTES", 90)
    table = opened(workbook(tmp_path / "a.xlsx", ("a", "b"), (1, "=A2*2"), (2, 4), (3, "=A4*2")))
    assert "formulas in B2 and B4" in table.notes[0]
    with pytest.raises(InputError, match="formulas in A2"):
        opened(workbook(tmp_path / "a.xlsx", ("a",), ("=1+1",)))


@pytest.mark.parametrize(("values", "expected"), [((0, 0), [None, None]), ((0, 4), [0, 4])])
def test_the_zeros_that_stand_in_for_formulas_are_not_data(tmp_path, values, expected):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover")
        sheet = book.add_worksheet("Data")
        sheet.write_row("C2", ["a", "b"])
        for row, value in enumerate(values, 2):
            sheet.write_number(row, 2, row)
            sheet.write_formula(row, 3, f"=C{row + 1}*2", None, value)
    assert shown(opened(tmp_path / "a.xlsx"))["b"] == expected


def test_a_sheet_is_as_large_as_its_cells_whatever_it_declares(tmp_path):
    path = workbook(tmp_path / "a.xlsx", ("a", "b"), (1, 2))
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'ref="A1:B2"', b'ref="A1:XFD1048576"'))
    assert shown(opened(path)) == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xls", b"<html><table></table></html>", "web page"),
        ("a.xls", b"a\tb\n1\t2\n", "it is text"),
        ("a.parquet", b"PARE\0\0\0\0PARE", "encrypted"),
        ("a.sav", b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV\x15\0\0\0", "password"),
        ("a.xpt", b"**COMPRESSED** **COMPRESSED**", "CPORT"),
    ],
)
def test_a_refusal_names_the_true_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        opened(tmp_path / name)


def awkward_frame():
    return pd.DataFrame(
        {
            "wait": pd.to_timedelta([93600, None], unit="s"),
            "local": pd.to_datetime(["2024-01-01 00:30", "2024-07-01 00:30"]).tz_localize("Europe/Helsinki"),
            "month": pd.PeriodIndex(["2024-02", None], freq="M"),
            "quarter": pd.PeriodIndex(["2024Q2", "2024Q3"], freq="Q"),
            "clock": [dt.time(6, 30), None],
            "id": [2**60 + 1, 2**60 + 2],
            "code": [Decimal(10**17 + 1), Decimal(10**17 + 2)],
            "price": [Decimal("0.07"), None],
            "single": np.array([5.1, 0.1], np.float32),
            "place": [{"x": 1.5, "town": "Lund"}, None],
            "tags": [["a", "b"], None],
            "raw": [b"\xff\x00", None],
            "digits": ["007", "1e3"],
        },
        index=pd.date_range("2024-01-01", periods=2),
    )


AWKWARD = {
    "index": ["2024-01-01", "2024-01-02"],
    "wait": [93600, None],
    "local": ["2024-01-01T00:30:00", "2024-07-01T00:30:00"],
    "month": ["2024-02-01", None],
    "quarter": ["2024-04-01", "2024-07-01"],
    "clock": [23400, None],
    "id": [str(2**60 + 1), str(2**60 + 2)],
    "code": [str(10**17 + 1), str(10**17 + 2)],
    "price": [0.07, None],
    "single": [5.1, 0.1],
    "place.x": [1.5, None],
    "place.town": ["Lund", None],
    "tags": ['["a", "b"]', None],
    "raw": ["ff00", None],
    "digits": ["007", "1e3"],
}


def test_parquet_frames_and_arrow_agree_and_come_back(tmp_path):
    awkward_frame().to_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", awkward_frame(), pa.Table.from_pandas(awkward_frame())):
        wb.save(wb.table(source), tmp_path / "again.parquet")
        table = opened(tmp_path / "again.parquet")
        assert shown(table) == AWKWARD
        assert table.column("wait").unit == "seconds"


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (pd.Index([7, 3]), ["x"]),
        (pd.Index(["a", "b"]), ["index", "x"]),
        (pd.RangeIndex(2020, 2022, name="year"), ["year", "x"]),
        (pd.period_range("2024-01", periods=2, freq="M"), ["index", "x"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["who", None]), ["who", "level_1", "x"]),
    ],
)
def test_an_index_is_a_column_unless_it_numbers_the_rows(tmp_path, index, names):
    frame = pd.DataFrame({"x": [1.5, 2.5]}, index)
    frame.to_parquet(tmp_path / "a.parquet")
    assert list(wb.table(frame).columns) == list(opened(tmp_path / "a.parquet").names) == names


def test_parquet_of_other_programs(tmp_path):
    ids = [uuid.UUID(int=2**127 + number) for number in range(2)]
    table = pa.table({"to": [dt.datetime(9999, 12, 31), None], "id": pa.array([id.bytes for id in ids], pa.uuid())})
    parquet.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert shown(opened(tmp_path / "a.parquet")) == {"to": ["9999-12-31", None], "id": list(map(str, ids))}
    parquet.write_table(pa.table({"far": pa.array([[2**60]], pa.list_(pa.timestamp("ms")))}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="column “far”"):
        opened(tmp_path / "a.parquet")


def test_a_frame_s_bins_keep_their_order():
    table = wb.table(pd.DataFrame({"bin": pd.cut([12, 3], [0, 5, 10, 20])}))
    assert list(table.to_pandas()["bin"].cat.categories) == ["(0, 5]", "(5, 10]", "(10, 20]"]


DAY = (dt.date(2024, 1, 15) - dt.date(1960, 1, 1)).days
SPSS_SECOND = (dt.date(2024, 1, 15) - dt.date(1582, 10, 14)).days * 86400
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
DISPLAYED = {
    "dta": [
        *((display, DAY, "2024-01-15") for display in ("%td", "%tdnn/dd/CCYY", "%-tdDD_Mon_CCYY", "%d")),
        ("%tc", DAY * 86_400_000 + 1000, "2024-01-15T00:00:01"),
        ("%tC", DAY * 86_400_000 + 27_000, "2024-01-15"),
        ("%tcHH:MM:SS", 5_400_000, 5400),
        ("%tw", 64 * 52 + 2, "2024-01-15"),
        ("%tm", 64 * 12 + 1, "2024-02-01"),
        ("%tq", -1, "1959-10-01"),
        ("%th", 129, "2024-07-01"),
        ("%ty", 2024, "2024-01-01"),
        ("%9.0g", DAY, DAY),
    ],
    "sav": [
        *((display, SPSS_SECOND, "2024-01-15") for display in ("MOYR8", "QYR8", "WKYR10", "EDATE10", "JDATE7")),
        *((display, 93600, 93600) for display in ("TIME8", "DTIME11", "F8.2")),
    ],
    "xpt": [
        *((display, DAY, "2024-01-15") for display in ("MONYY7.", "YYQ6.", "DDMMYYP10.", "E8601DA10.", "WORDDATE18.")),
        *((display, DAY * 86400, "2024-01-15") for display in ("DATETIME20.", "DTDATE9.", "E8601DT19.")),
        *((display, 93600, 93600) for display in ("TIME8.", "HHMM5.", "BEST12.")),
    ],
}


@pytest.mark.parametrize("suffix", DISPLAYED)
def test_display_formats_tell_dates_and_durations(tmp_path, suffix):
    cases = {f"V{place}": case for place, case in enumerate(DISPLAYED[suffix])}
    frame = pd.DataFrame({name: [float(case[1]), np.nan] for name, case in cases.items()} | {"N": [1.0, 2.0]})
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](frame, path, variable_format={name: case[0] for name, case in cases.items()})
    assert shown(opened(path)) == {name: [case[2], None] for name, case in cases.items()} | {"N": [1, 2]}


def test_stata_s_single_precision_keeps_its_digits(tmp_path):
    pd.DataFrame({"x": np.array([5.1, 0.2], np.float32)}).to_stata(tmp_path / "a.dta", write_index=False)
    assert shown(opened(tmp_path / "a.dta")) == {"x": [5.1, 0.2]}


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ({1: "low", 2: "..", 3: "..", 4: "high", 9: "Refused"}, {}, ["low", ".. (2)", ".. (3)", "high", "Refused"]),
        ({1: "low", 4: "high", 9: "Refused"}, {"missing": "9"}, ["low", "2", "3", "high", None]),
        ({1: "low", 4: "high", 9: "Refused"}, {"missing": "Refused"}, ["low", "2", "3", "high", None]),
        ({1: "low", 4: "high", 9: "Refused"}, {"kinds": {"x": "number"}}, [1, 2, 3, 4, 9]),
        ({99: "Refused"}, {}, [1, 2, 3, 4, 9]),
        ({9: "Refused"}, {"missing": "9"}, [1, 2, 3, 4, None]),
    ],
)
def test_value_labels(tmp_path, labels, options, expected):
    frame = pd.DataFrame({"x": [1.0, 2, 3, 4, 9]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"x": labels})
    assert shown(opened(tmp_path / "a.sav", **options))["x"] == expected


def test_arff_keeps_what_it_declares(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        '@relation r\n@attribute us date "MM/dd/yyyy"\n@attribute tight DATE yyyyMMdd\n@attribute iso date\n'
        '@attribute words date "d MMM yy h:mm a"\n@attribute code string\n@attribute mass real\n@data\n'
        "01/02/2024,20240102,2024-01-02T03:04:05,'2 Jan 24 3:04 PM',1e3,2.125\n?,?,?,?,1000,1.500\n"
    )
    assert shown(opened(path, date_order="day-first", decimal="point")) | {"code": None} == {
        "us": ["2024-01-02", None],
        "tight": ["2024-01-02", None],
        "iso": ["2024-01-02T03:04:05", None],
        "words": ["2024-01-02T15:04:00", None],
        "code": None,
        "mass": [2.125, 1.5],
    }
    assert shown(opened(path))["code"] == ["1e3", "1000"]
    path.write_text(path.read_text().replace("01/02/2024", "31/01/2024"))
    with pytest.raises(InputError, match="line 9 has “31/01/2024” for “us”"):
        opened(path)


REFERENCE_CELLS = [
    ("mixed_text_and_numbers.xlsx", {}, "mass", 4, 2.125),
    ("true_numbers.xlsx", {"decimal": "comma"}, "mass", 0, 1.125),
    ("true_numbers.xlsx", {"decimal": "comma"}, "typed", 0, 1.5),
    ("cp1252_german.csv", {}, "Größe", 0, 197),
    ("cp1252_units.csv", {}, "lead (µg/L)", 0, 5.7),
    ("cp1252_pounds.csv", {"kinds": {"band": "category"}}, "band", 0, "£0–£10"),
    ("missing_flag.dta", {"missing": "-999"}, "income", 1, None),
    ("duration_over_24h.sav", {}, "stay", 1, 26 * 3600),
    ("percent_duration.xlsx", {}, "lap", 1, 26 * 3600),
    ("pandas_types.parquet", {}, "wait", 0, 90),
    ("pandas_types.parquet", {}, "local", 0, "2024-01-01T00:30:00"),
    ("pandas_types.parquet", {}, "month", 1, "2024-02-01"),
    ("same_label.sav", {}, "agree", 2, ".. (3)"),
    ("count_with_missing_label.sav", {}, "children", 3, 1),
    *(("stata_date_formats.dta", {}, name, 0, "2024-01-15") for name in ("visit", "b", "c", "d")),
    ("haven_iris.dta", {}, "sepallength", 0, 5.1),
    ("haven_datetime.sav", {}, "date", 0, "2014-09-22"),
    ("cp1251_stata13.dta", {"encoding": "cp1251"}, "city", 0, "Москва"),
    ("latin1.xpt", {"encoding": "latin-1"}, "CITY", 0, "Malmö"),
    ("us_dates.arff", {}, "when", 0, "2024-01-02"),
    ("pandas_date_index.parquet", {}, "index", 1, "2024-01-02"),
    ("spark_int96.parquet", {}, "valid_to", 1, "9999-12-31"),
    ("decimal_ids.parquet", {}, "id", 2, "100000000000000003"),
    ("uuid_column.parquet", {}, "id", 1, "80000000-0000-0000-0000-000000000001"),
    ("nested_structs.rust.parquet", {}, "roll_num.count", 0, 495),
    ("calamine_issue_174.xlsx", {}, "Your Company", 0, "My Company?"),
]


@pytest.mark.parametrize(("name", "options", "column", "row", "expected"), REFERENCE_CELLS)
def test_reference_files(reference, name, options, column, row, expected):
    assert opened(reference / "faults/files" / name, **options).column(column).shown(row) == expected


def test_reference_workbooks_name_their_trouble(reference, command):
    assert "password" in command.refusal("describe", reference / "faults/files/calamine_pass_protected.xlsx")
    assert "formulas in B2" in command.text("describe", reference / "faults/files/formulas_without_values.xlsx")
