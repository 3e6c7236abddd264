"""An output replaces no input and no project, and passes the columns that it did not use through."""

import csv
import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as parquet
import pytest

import workbench as wb
from tests.support.systems import posix_only
from workbench.analyses.tables.preparation.replay import with_step, with_steps
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.tables.dataset import Step
from workbench.projects.archive import load_project, save_project
from workbench.projects.state import ProjectState

ROWS = 60
NETWORK = """variable a { type discrete [2] {yes, no}; } variable b { type discrete [2] {yes, no}; }
probability (a) { table 0.5, 0.5; } probability (b | a) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }"""
UNUSED = {
    "lab": ["pending", *map(str, range(1, ROWS))],
    "rate": [f"{row}%" for row in range(ROWS)],
    "when": ["2024-03-01T23:30:00-05:00", "2024-03-02T23:30:00-05:00"] * (ROWS // 2),
    "country": ["NA", "Germany", "germany "] * (ROWS // 3),
    "age": [str(999 if row % 6 == 0 else 20 + row) for row in range(ROWS)],
    "version": ["1.10", "1.1", "1.20"] * (ROWS // 3),
    "fruit": ["Apple;Pear", "Pear", "", "Plum;Apple", "Apple;Pear;Plum", "Plum"] * (ROWS // 6),
    "ticked": ["x", "", ""] * (ROWS // 3),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draws = np.random.default_rng(0)
    used = {
        "a": draws.choice(["yes", "no", ""], ROWS).tolist(),
        "b": draws.choice(["yes", "no"], ROWS).tolist(),
        "x": draws.normal(size=ROWS).round(3).tolist(),
        "y": draws.normal(size=ROWS).round(3).tolist(),
    }
    with (tmp_path / "t.csv").open("w", newline="") as file:
        csv.writer(file).writerows([[*used, *UNUSED], *zip(*used.values(), *UNUSED.values(), strict=True)])
    (tmp_path / "n.bif").write_text(NETWORK)
    save_project(ProjectState(), tmp_path / "p.wbench", Progress())
    return tmp_path


def columns_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return {name: list(cells) for name, *cells in zip(*csv.reader(file), strict=True)}


@pytest.mark.parametrize("link", [pytest.param("symlink_to", marks=posix_only), "hardlink_to"])
def test_no_input_and_no_project_is_replaced_even_through_a_link(command, folder, link):
    before = {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    for name, target in (("l.csv", "t.csv"), ("p.csv", "p.wbench"), ("p.html", "p.wbench")):
        getattr(folder / name, link)(folder / target)
    for out in ("t.csv", "l.csv", f"../{folder.name}/t.csv"):
        assert "would replace t.csv" in command.refusal("impute", "n.bif", "t.csv", "--out", out)
    assert "would replace n.bif" in command.refusal("convert", "n.bif", "n.bif")
    assert "would replace t.csv" in command.refusal("run", "missing-cells", "--table", "t.csv", "--out", "l.csv")
    assert "replace a project" in command.refusal("sample", "n.bif", "--out", "p.csv")
    assert "replace a project" in command.refusal("report", "p.wbench", "--out", "p.html")
    with pytest.raises(InputError, match=r"would replace t\.csv"):
        wb.run("impute", wb.network("n.bif"), wb.table("t.csv"), out="l.csv")
    with pytest.raises(InputError, match="replace a project"):
        wb.save(wb.table("t.csv"), "p.csv")
    assert {path: path.read_bytes() for path in before} == before


def test_a_model_may_be_replaced_by_its_own_refitted_self(command, folder):
    command.text("fit", "n.bif", "t.csv", "--out", "n.bif")
    assert (folder / "n.bif").read_text() != NETWORK
    command.text("hmm", "t.csv", "--time", "none", "--columns", "x", "--states", "2", "--save-model", "m.json")
    command.text("hmm", "t.csv", "--time", "none", "--columns", "x", "--adapt", "m.json", "--save-model", "m.json")
    assert "would replace m.json" in command.refusal(
        "hmm", "t.csv", "--columns", "x", "--adapt", "m.json", "--out", "m.json"
    )


def test_two_outputs_are_two_files(command):
    assert "one file" in command.refusal(
        "kalman", "t.csv", "--columns", "x", "--out", "o.csv", "--forecast-out", "./o.csv"
    )


@pytest.mark.parametrize(
    ("words", "formats"),
    [
        (("denoise", "t.csv", "--column", "x", "--out", "a.png"), ".csv, .tsv, .xlsx, .parquet and .npy"),
        (("hmm", "t.csv", "--columns", "x", "--save-model", "p.wbench"), "as .json"),
        (("structure", "t.csv", "--out", "n.csv"), ".bif"),
    ],
)
def test_an_extension_of_another_format_is_refused_before_the_work(command, monkeypatch, words, formats):
    monkeypatch.setattr("workbench.analyses.analysis.Analysis.__call__", None)
    assert formats in command.refusal(*words)


def test_a_collation_is_not_replaced_by_its_stemma(command, folder):
    (folder / "c.csv").write_text("A,B,C,D\n" + "x,x,y,y\n" * 5)
    assert "would replace c.csv" in command.refusal("stemma", "c.csv", "--out", "c.csv")


@pytest.mark.parametrize(
    "words",
    [
        ("impute", "n.bif", "t.csv"),
        ("cluster", "t.csv", "--classes", "2", "--ignore", "x,y,lab,rate"),
        ("classify", "t.csv", "--target", "b", "--predict", "t.csv"),
        ("regress", "t.csv", "--response", "y", "--predictors", "x", "--predict", "t.csv"),
        ("denoise", "t.csv", "--column", "x", "--time", "none"),
    ],
    ids=lambda words: words[0],
)
def test_unused_columns_are_written_as_they_were_read(command, folder, words):
    command.text(*words, "--out", "o.csv")
    written = columns_in(folder / "o.csv")
    assert {name: written.get(name) for name in UNUSED} == UNUSED


def test_typed_formats_keep_what_a_type_would_lose(command, folder):
    command.text("impute", "n.bif", "t.csv", "--out", "o.parquet")
    written = parquet.read_table(folder / "o.parquet").to_pydict()
    assert {name: [cell or "" for cell in written[name]] for name in UNUSED} == UNUSED
    assert isinstance(written["x"][0], float)
    command.text("impute", "n.bif", "t.csv", "--out", "o.xlsx")
    cells = {name: cells for name, *cells in zip(*openpyxl.load_workbook(folder / "o.xlsx").active.values, strict=True)}
    assert (cells["lab"][:2], cells["version"][:2], cells["age"][0]) == (["pending", 1], ["1.10", 1.1], 999)


def test_declared_types_pass_through(command, folder):
    unused = {
        "count": pa.array([1, -9], pa.int16()),
        "flag": [True, None],
        "day": [dt.date(2024, 1, 2), None],
        "price": [Decimal("1.10"), None],
        "wait": [dt.timedelta(hours=26), None],
        "when": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Europe/Helsinki")),
    }
    parquet.write_table(table := pa.table({"a": ["yes", None], "b": ["no", "no"], **unused}), folder / "t.parquet")
    command.text("impute", "n.bif", "t.parquet", "--missing=-9", "--out", "o.parquet")
    assert parquet.read_table(folder / "o.parquet").select(list(unused)) == table.select(list(unused))


def test_a_step_s_changes_are_written_and_so_is_a_conversion(command, folder):
    result = wb.run("impute", "n.bif", "t.csv").table._item
    steps = [
        Step("mark-missing", {"value": "Germany", "columns": ["country"]}),
        Step("drop", {"columns": [result.names[10]]}),
    ]
    changed = with_step(
        with_steps(result, steps, Progress()).take(np.arange(3)), Step("rename", {"column": "rate", "name": "share"})
    )
    save_project(ProjectState({"t": changed}), folder / "p.wbench", Progress())
    TABLES.write(load_project(folder / "p.wbench", Progress()).items["t"], folder / "o.csv", Progress())
    written = columns_in(folder / "o.csv")
    assert (written["country"], written["share"]) == (["", "", ""], ["0%", "1%", "2%"])
    assert "fruit" not in written
    command.text("convert", "t.csv", "o.csv")
    assert columns_in(folder / "o.csv")["rate"][:2] == ["0", "1"]


def test_the_reference_table_passes_through(command, reference, folder):
    source = reference / "faults/defaults/passthrough.csv"
    command.text("impute", reference / "networks/asia.bif", source, "--out", "o.csv")
    assert list(columns_in(folder / "o.csv").items())[1:10] == list(columns_in(source).items())[1:]
