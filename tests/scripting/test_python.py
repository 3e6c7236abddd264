"""The Python interface gives what the commands give."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import workbench as wb
from tests.projects.test_fixtures import VERSION_1, WITH_REPORT
from workbench.locations import manual_folder

VISITS = manual_folder() / "visits.csv"


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x = random.normal(size=80)
    kind = pd.Categorical(np.where(x + random.normal(size=80) > 0, "high", "low"), ["low", "middle", "high"])
    made = pd.DataFrame({"x": x, "y": 2 * x + random.normal(size=80), "kind": kind})
    made["day"] = pd.date_range("2024-01-01", periods=80).as_unit("ms")
    return made.mask(random.random(made.shape) < 0.1)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(VISITS, tmp_path)
    page = (manual_folder() / "reference" / "python.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 3
    exec("\n".join(blocks), {})


def test_house_votes_in_four_lines(reference):
    votes = wb.table(reference / "tables" / "house_votes_84.csv")
    naive = wb.network([("Class", vote) for vote in votes.columns if vote != "Class"], votes)
    fit = wb.run("fit", network=naive, table=votes, pseudo_count=0)
    assert fit.values["log_likelihood"] == pytest.approx(-3485.4322, abs=1e-4)


def test_a_frame_comes_back_as_it_went_in(frame):
    pd.testing.assert_frame_equal(wb.table(frame).to_pandas(), frame)
    pd.testing.assert_frame_equal(wb.table(pa.table(frame)).to_pandas(), frame)


def test_awkward_frames_keep_their_meaning():
    frame = pd.DataFrame(
        {"code": ["01", "NA", None], 7: pd.array([1, None, 3], "Int64"), "mixed": [1.5, "2", None]},
        index=pd.Index([5, 6, 7], name="id"),
    )
    back = wb.table(frame).to_pandas()
    assert list(back.columns) == ["id", "code", "7", "mixed"]
    assert back["code"].tolist()[:2] == ["01", "NA"]
    assert back["7"].isna().tolist() == [False, True, False]
    assert back["mixed"].tolist()[:2] == [1.5, 2]


def test_values_are_the_commands_json(command, frame, tmp_path):
    wb.save(frame, path := tmp_path / "frame.parquet")
    printed = command.json("regress", path, "--response", "y", "--predictors", "x,kind")
    result = wb.run("regress", frame, response="y", predictors=["x", "kind"])
    assert {**result.values, "seconds": 0} == {**printed, "seconds": 0}
    assert len(result.predictions) == 80
    assert "Median" in result.predictions.columns


def test_an_output_is_the_next_input(frame):
    trained = wb.run("classify", table=frame, target="kind", model="naive", training="generative")
    scored = wb.run("predict", classifier=trained.classifier, table=frame)
    assert scored.table.columns[:4] == tuple(frame.columns)
    assert len(scored.table.columns) > 4


def test_a_projects_items_go_by_name():
    project = wb.project(VERSION_1)
    assert "Chest diagnosis" in project
    assert "Lung cancer" in wb.run("infer", network=project["Chest diagnosis"]).values["posteriors"]
    with pytest.raises(wb.InputError, match="Choose from"):
        project["nothing"]


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("regres", {}, "no analysis “regres”"),
        ("regress", {"respons": "y"}, "Did you mean “response”"),
        ("regress", {"response": "z"}, "has no column “z”"),
        ("regress", {"response": "y", "max_iterations": 0}, "must be at least 1"),
        ("fit", {}, "needs network="),
        ("fit", {"network": 3}, "“network” is not of the right kind"),
        ("regress", {"response": "y", "out": 3}, "Give a path"),
    ],
)
def test_bad_input_is_explained(frame, name, keywords, message):
    with pytest.raises(wb.InputError, match=message):
        wb.run(name, table=frame, **keywords)


def test_things_show_themselves_briefly_and_as_text():
    table = wb.table(pd.DataFrame({f"<b>{index}": np.arange(500.0) for index in range(40)}))
    for thing in (table, wb.run("describe", table), wb.project(VERSION_1), wb.project(VERSION_1)["Chest diagnosis"]):
        assert "<b>" not in thing._repr_html_()
        assert 1 < len(repr(thing).splitlines()) < 20
    assert "&lt;b&gt;0" in table._repr_html_()


def test_neither_qt_nor_pandas_is_imported_unasked(tmp_path):
    script = f"""
import sys, workbench as wb
assert "numpy" not in sys.modules
assert wb.run("bound", errors=1, trials=100).headline and "pandas" not in sys.modules
assert wb.run("report", {str(WITH_REPORT)!r}, out={str(tmp_path / "report.html")!r}).values["blocks"] > 12
assert "PySide6" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
