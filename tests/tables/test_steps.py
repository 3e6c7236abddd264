"""Preparation steps against pandas and closed forms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.missingness import MISSINGNESS
from workbench.analyses.tables.pair_plot import PAIR_PLOT
from workbench.analyses.tables.preparation.formula import computed_column
from workbench.analyses.tables.preparation.replay import replay, with_results, with_step
from workbench.analyses.tables.row_order import shown_rows
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.opening import open_pasted
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset, Step
from workbench.models.tables.row_set import RowSet


def read(text):
    return open_pasted(text, ImportOptions(), Progress()).table


def step(table, kind_of_step, other=None, **options):
    return with_step(table, Step(kind_of_step, options, other))


def shown(table, name):
    return table.column(name).as_text().to_pylist()


@pytest.fixture
def people():
    return read("id,age in years,sex,seen\n01,10,f,2024-01-31\n02,,m,2024-02-29\n03,40,,\n04,-999,f,2023-12-25\n")


@pytest.fixture
def many():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": random.choice(list("abc"), 200, p=[0.6, 0.3, 0.1]), "t": random.integers(0, 40, 200)})
    frame["x"] = np.where(random.random(200) < 0.2, np.nan, random.normal(size=200).round(2))
    return frame, read(frame.to_csv(index=False))


def test_retyping_loses_nothing():
    table = read("x\n01\nsome\n2.50\nNA\n")
    for kind in ("number", "date", "text", "category"):
        table = step(table, "retype", column="x", kind=kind)
    assert shown(table, "x") == ["01", "some", "2.50", None]


def test_column_steps_replay_on_new_data(people):
    table = step(people, "mark-missing", value="-999")
    table = step(table, "rename", column="age in years", name="age")
    table = step(table, "missing-state", columns=["sex"])
    table = step(table, "states", column="sex", states=[("missing", "other"), ("m", "other"), ("f", "female")])
    table = step(table, "drop", columns=["id", "seen"])
    assert table.column("sex").states == ("other", "female")
    assert shown(step(table, "retype", column="age", kind="category"), "age") == ["10", None, "40", None]
    fresh = read("id,age in years,sex,seen\n1,-999.0,m,\n2,5,x,\n")
    again = replay("t", replace(table.recipe, base=fresh), Progress())
    assert (shown(again, "age"), shown(again, "sex")) == ([None, "5"], ["other", "x"])
    with pytest.raises(InputError, match=r"Step 2 .* no column “age in years”"):
        replay("t", replace(table.recipe, base=read("a,b\n1,2\n")), Progress())
    assert table.take(np.arange(2)).recipe is None


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-[age in years]^2 / 4 + 1", ["-24", None, "-399", "-249499.25"]),
        ("ln([Age In Years] - 9) * 0", ["0", None, "0", None]),
        ('if([age in years] < 18, "child", "adult")', ["child", None, "adult", "child"]),
        ('if([age in years] > 0, [age in years], "")', ["10", None, "40", None]),
        ("sex = 'F' or [age in years] >= 40", ["yes", None, "yes", "yes"]),
        ("not missing(sex) and 0 < [age in years] <= 10", ["yes", None, "no", "no"]),
        ('seen - "2024-01-01"', ["30", "59", None, "-7"]),
        ("100 * month(seen) + weekday(seen)", ["103", "204", None, "1201"]),
        ("round(max([age in years], 0) / 4)", ["3", None, "10", "0"]),
    ],
)
def test_formulas(people, formula, expected):
    assert computed_column("y", formula, people).as_text().to_pylist() == expected


@pytest.mark.parametrize(
    "formula",
    ["__import__('os')", "sex.values", "sex + 1", "(", "", "nobody", "sex = 'x'", "-" * 500 + "1", "1;2", "9" * 400],
)
def test_bad_formulas_are_refused(people, formula):
    with pytest.raises(InputError) as refusal:
        computed_column("y", formula, people)
    assert refusal.value.field == "formula"


def test_a_filter_keeps_row_ids_and_counts_what_it_could_not_test(people):
    table = step(people, "filter", column="age in years", test="at least", value="10")
    assert table.row_ids().tolist() == people.row_ids()[[0, 2]].tolist()
    assert "1 lacked a value" in table.recipe.steps[-1].report
    assert step(people, "filter", test="formula", formula='sex <> "m"', keep_unknown=True).rows == 3


@pytest.mark.parametrize(("method", "column"), [("random", None), ("stratified", "g"), ("group", "t"), ("time", "t")])
def test_splits(many, method, column):
    _, table = many
    training, test = (step(table, "split", method=method, column=column, part=part) for part in ("training", "test"))
    assert sorted([*training.row_ids(), *test.row_ids()]) == table.row_ids().tolist()
    assert abs(test.rows - 50) <= 5
    if method == "stratified":
        assert np.abs(np.bincount(test.column("g").values) - np.bincount(table.column("g").values) / 4).max() <= 1
    if method == "group":
        assert not set(training.column("t").values) & set(test.column("t").values)
    if method == "time":
        assert training.column("t").values.max() < test.column("t").values.min()


@pytest.mark.parametrize("statistic", ["mean", "median", "sum", "min", "max", "sd"])
def test_summaries_match_pandas(many, statistic):
    frame, table = many
    groups = frame.groupby(["g", "t"])["x"]
    expected = groups.agg("std" if statistic == "sd" else statistic).where(groups.count() > 0)
    summary = step(table, "summarise", by=["g", "t"], columns=["x"], **{"mean": False, statistic: True})
    np.testing.assert_allclose(summary.columns[-1].values, expected, atol=5e-5)
    assert summary.column("rows").values.tolist() == groups.size().tolist()


def test_append_lines_up_columns_states_and_ids(people):
    more = read("SEX,id,extra\nM,x,1\nd,y,2\n")
    table = step(people, "append", more, source_column="from")
    assert shown(table, "sex") == ["f", "m", None, "f", "m", "d"]
    assert shown(table, "extra") == [None] * 4 + ["1", "2"] and table.column("seen").missing == 3
    assert table.row_ids().tolist() == [*people.row_ids(), *more.row_ids()]


def test_join_reports_unmatched_rows_and_carries_training_rows(people):
    visits = read("id,cost\n1,5\n3,6\n3,7\n9,8\n")
    trained = replace(visits.column("cost"), trained_on=RowSet.of(visits.row_ids()[:1]))
    visits = replace(visits, columns=(visits.columns[0], trained))
    with pytest.raises(InputError, match="“03” occurs 2 times"):
        step(people, "join", visits, key="id", other_key="id")
    table = step(people, "join", visits, key="id", other_key="id", repeat=True)
    assert shown(table, "cost") == ["5", None, "6", "7", None]
    assert table.row_ids().tolist() == people.row_ids()[[0, 1, 2, 2, 3]].tolist()
    assert table.column("cost").trained_on.contains(table.row_ids()).tolist() == [True, False, False, False, False]
    assert "2 rows, such as “02” and “04”" in table.recipe.steps[-1].report and "“9”" in table.recipe.steps[-1].report


def test_result_columns_follow_their_rows_when_an_earlier_step_goes(people):
    women = step(people, "filter", column="sex", value="f")
    recipe = with_results(women, [Column.of_numbers("score", [7, 8])]).recipe
    assert shown(replay("t", replace(recipe, steps=recipe.steps[1:]), Progress()), "score") == ["7", None, None, "8"]


def test_views_match_pandas(many):
    frame, table = many

    def view(analysis, of=table, **options):
        return analysis(TableInputs(of), analysis.settings(**options), Progress())

    gaps = next(each for each in view(MISSINGNESS).tables if each.title == "Commonest patterns")
    assert gaps.rows[1][:2] == ("x", frame.x.isna().sum())
    boxes, medians = view(PAIR_PLOT, across="g", up="x"), frame.groupby("g").x.median()
    assert [row[3] for row in boxes.tables[0].rows] == pytest.approx(medians.tolist())
    assert boxes.headline.endswith(f"where it is “{medians.idxmax()}”.")
    assert f"{frame.t.corr(frame.x):.2f}" in view(PAIR_PLOT, across="t", up="x").headline
    order = frame[frame.g == "b"].sort_values("x", ascending=False, kind="stable").index
    assert shown_rows(table, "B", "x", True, Progress()).tolist() == order.tolist()
    assert view(MISSINGNESS, Dataset("t", table.columns[:2])).headline == "No cell is missing."
