"""Numbers with limits are read by one parser, and stay numbers with limits through steps and exports."""

import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.support.tables import column_of, opened, report, shown, step, table_of, written
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.pair_plot import PAIR_PLOT
from workbench.analyses.tables.profile import PROFILE
from workbench.analyses.tables.row_order import shown_rows
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables import limit_arithmetic
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.intervals import as_states

INF = np.inf
SPELLINGS = {
    "<0.5": [
        *("< 0.5", "<.5", "0.5 U", "0.50U", "0.5 UJ", "<0.5 U", "0.5 (U)", "ND (<0.5)", "ND(0.5)", "nd<0.5", "0.5 ND"),
        *("ND @ 0.5", "BDL (<0.5)", "<LOD (0.5)", "<0.5 (ND)", "less than 0.5", "＜0.5", "<5e-1", "(<0.5)"),
    ],
    "<=0.5": ["≤0.5", "<= 0.5", "0.5 or less", "up to 0.5"],
    ">800": ["> 800", "over 800", "More than 800"],
    ">=60": ["60+", "60 +", "≥60", "60 and over", "60 or older"],
    "10–20": ["10-20", "10 - 20", "10 to 20", "10—20"],
    "-5 to -3": ["-5 to -3", "−5–−3"],
    "0.54": ["0.54 J", "0.54J", "0.54 J+", "0.54 BJ", "=0.54"],
    "ND": ["ND", "n.d.", "<LOD", "BLQ", "Not detected"],
}


@pytest.mark.parametrize(("meant", "typed"), [(meant, cell) for meant, cells in SPELLINGS.items() for cell in cells])
def test_a_spelling_of_a_limit(meant, typed):
    column = column_of("1.25", typed, "3", "")
    assert (column.kind, column.as_text().to_pylist()) == ("number", ["1.25", meant, "3", None])


@pytest.mark.parametrize(
    ("typed", "lower", "upper", "unit"),
    [
        (["$0 - $24,999", "$25,000-$49,999", "$150,000+"], [0, 25e3, 15e4], [24999, 49999, INF], "$"),
        (["Under £10k", "£10k-£20k", "£20k or more"], [-INF, 1e4, 2e4], [1e4, 2e4, INF], "£"),
        (["18-24 years", "25-64 years", "65+ years"], [18, 25, 65], [24, 64, INF], "years"),
        (["00-04", "05-09", "10-14"], [0, 5, 10], [4, 9, 14], ""),
        (["0", "1", "2", "3+"], [0, 1, 2, 3], [0, 1, 2, INF], ""),
        (["0-10%", "10-50%", ">50%"], [0, 10, 50], [10, 50, INF], "%"),
    ],
)
def test_bands_are_numbers_and_keep_their_names_as_states(typed, lower, upper, unit):
    column = column_of(*reversed(typed))
    assert (column.bounds().lower[::-1].tolist(), column.bounds().upper[::-1].tolist()) == (lower, upper)
    assert (as_states(column).states, column.unit) == (tuple(typed), unit)


@pytest.mark.parametrize(
    "typed",
    [
        ["0-1", "1-2", "2-1", "0-0"],
        ["1-2", "1-3", "2-3"],
        ["555-1234", "555-9876", "556-1111"],
        ["2019-2020", "2020-2021"],
        ["0", "1+", "2+", "3+"],
        ["ND", "SD", "MN"],
        ["ND", "ND", "ND"],
        ["<=50K", ">50K"],
        ["18-29", "30-44", "45-59", "Prefer not to say"],
        ["12A", "12B", "14J", "15"],
        ["1 month - 2 years", "3-4 years"],
    ],
)
def test_labels_that_resemble_limits_stay_labels(typed):
    assert column_of(*typed).kind == "category"


def test_limits_follow_the_columns_marks_and_unit():
    assert column_of("1,25", "<0,5", "2,5-3").as_text().to_pylist() == ["1.25", "<0.5", "2.5–3"]
    assert column_of("1.2 mg/L", "<0.5 mg/L").as_text().to_pylist() == ["1.2", "<0.5"]
    counts = opened('n,k\n310,a\n"1,210",a\n737,a\n592,a\n"1,186",a\n">2,420",a\n')
    assert (shown(counts.table, "n")[-2:], counts.questions) == (["1186", ">2420"], ())
    assert "could mark decimals" in opened('n,k\n1,a\n2,a\n">1,200",a\n').questions[0]


def test_a_letter_after_every_number_is_a_unit():
    insulin = column_of(*(f"{dose} U" for dose in range(4, 40, 2)))
    assert (insulin.numbers()[0], insulin.unit) == (4, "U")
    assert column_of(*["0.2 U"] * 30, "0.7").is_limit().sum() == 30


@pytest.fixture
def lab():
    return table_of(site=list("aabbbc"), lead=["<0.5", "2", "10–20", ">800", "", "0.5"])


@pytest.mark.parametrize(
    ("formula", "cells"),
    [
        ("lead * 1000", ["<500", "2000", "10000–20000", ">800000", None, "500"]),
        ("1 - lead", [">0.5", "-1", "-19 to -9", "<-799", None, "0.5"]),
        ("round(log10(lead * 2))", ["<=0", "1", "1–2", ">=3", None, "0"]),
        ("lead < 0.5", ["yes", "no", "no", "no", None, "no"]),
        ("15 < lead", ["no", "no", None, "yes", None, "no"]),
        ('lead = "<0.5"', ["yes", "no", "no", "no", None, "no"]),
        ("if(is_limit(lead), limit(lead) / 2, lead)", ["0.25", "2", "7.5", "400", None, "0.5"]),
        ('if(site = "a", lead, 0)', ["<0.5", "2", "0", "0", "0", "0"]),
        ("lead ^ 2", [None, "4", None, None, None, "0.25"]),
    ],
)
def test_formulas_carry_limits(lab, formula, cells):
    made = step(lab, "compute", name="y", formula=formula)
    assert shown(made, "y") == cells
    assert ("A limit leaves the answer open" in report(made)) == (cells.count(None) > 1)


ENDS = st.sampled_from([-INF, -3.0, -1.0, 0.0, 0.5, 2.0, INF])
RANGES = st.tuples(ENDS, ENDS).map(sorted).filter(lambda ends: np.isfinite(ends).any())


@given(RANGES, RANGES)
def test_arithmetic_holds_for_every_number_within_the_limits(first, second):
    sides = [Bounds.between(np.array(ends[:1]), np.array(ends[1:])) for ends in (first, second)]
    one, other = (np.linspace(max(low, -50), min(high, 50), 9)[1:-1] for low, high in (first, second))
    operations = {"added": operator.add, "subtracted": operator.sub, "multiplied": operator.mul, "divided": np.divide}
    for name, operation in operations.items():
        answer = getattr(limit_arithmetic, name)(*sides)
        with np.errstate(all="ignore"):
            numbers = operation(one[:, None], other)
        assert answer.is_gap()[0] or answer.lower[0] <= numbers.min() <= numbers.max() <= answer.upper[0]
    for compare, truth in limit_arithmetic.COMPARISONS.items():
        answer = truth(*sides)[0]
        assert np.isnan(answer) or (compare(one[:, None], other) == answer).all()


def test_filters_count_the_limits_that_they_cannot_settle(lab):
    assert shown(step(lab, "filter", column="lead", test="below", value="1"), "lead") == ["<0.5", "0.5"]
    kept = step(lab, "filter", column="lead", test="above", value="15")
    assert shown(kept, "lead") == [">800"]
    assert "“10–20” in row 3" in report(kept)
    bands = table_of(k=list("abc"), age=["10-20", "20-30", "30+"])
    assert shown(step(bands, "filter", column="age", test="below", value="20"), "age") == ["10-20"]
    assert shown(step(bands, "filter", column="age", test="at least", value="20-30"), "age") == ["20-30", "30+"]


def test_other_steps_keep_limits(lab):
    assert shown(step(lab, "append", table_of(site="dd", lead=[1, 4])), "lead")[::3] == ["<0.5", ">800", "1"]
    assert shown(step(lab, "mark-missing", value="<0.5"), "lead") == [None, "2", "10–20", ">800", None, "0.5"]
    joined = step(table_of(site="zc", n=[1, 2]), "join", lab, key="site", other_key="site")
    assert shown(joined, "lead") == [None, "0.5"]
    assert shown_rows(lab, "", "lead", False, Progress()).tolist() == [0, 5, 1, 2, 3, 4]
    assert shown_rows(lab, "<", None, False, Progress()).tolist() == [0]
    with pytest.raises(InputError, match="in % in one table and in kg/L"):
        step(table_of(k="ab", x=["1%", "2%"]), "append", table_of(k="ab", x=["1 kg/L", "2 kg/L"]))


def test_a_cut_never_guesses_where_a_limit_lies(lab):
    cut = step(lab, "discretise", column="lead", method="manual", cuts="0.5 15")
    assert shown(cut, "lead") == ["below 0.5", "0.5 to 15", None, "15 and up", None, "0.5 to 15"]
    assert "spanning several ranges: 1 limit, from “10–20” in row 3" in report(cut)


def test_automatic_cuts_go_around_the_limits():
    random = np.random.default_rng(0)
    numbers = np.exp(random.normal(size=300)).round(2)
    limits = random.choice([0.5, 1.0], 300)
    cells = [f"<{limit}" if number < limit else number for number, limit in zip(numbers, limits, strict=True)]
    states = as_states(column_of(*cells, "1.5–2.5", "<50"))
    assert np.flatnonzero(states.is_missing()).tolist() == [301]
    lows, highs = np.array(states.intervals)[states.values[:300]].T
    assert len(states.states) == 3
    assert ((lows <= numbers) & (numbers < highs)).all()


def test_profiles_and_plots_allow_for_limits():
    table = table_of(depth=range(5), site="aaabb", lead=["<0.5", "<0.5", "1.5", "2", "4"])
    profile = PROFILE.run(TableInputs(table), PROFILE.settings(column="lead"), Progress())
    assert profile.headline == "“lead” runs from <0.5 to 4, with a median of 1.500."
    assert dict(profile.tables[0].rows)["Mean"] == "<1.7"
    scatter = PAIR_PLOT.run(TableInputs(table), PAIR_PLOT.settings(across="depth", up="lead"), Progress())
    assert [(layer.shape, len(layer.x)) for layer in scatter.figures[0].layers] == [("circle", 3), ("down", 2)]
    boxes = PAIR_PLOT.run(TableInputs(table), PAIR_PLOT.settings(across="site", up="lead"), Progress())
    assert [row[3] for row in boxes.tables[0].rows] == ["<0.5", 3]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_limits_are_written_back(command, tmp_path, ending):
    columns = {"lead": ["0,5 U", "2,25", "60+", "ND", "1–2"], "pay": ["$0 - $24,999"] * 3 + ["$25,000+"] * 2}
    command.text("convert", written(tmp_path, columns), tmp_path / f"out.{ending}")
    frame = wb.table(tmp_path / f"out.{ending}").to_pandas()
    assert frame.to_dict("list") == {"lead": ["<0.5", "2.25", ">=60", "ND", "1–2"], "pay": columns["pay"]}
    described = wb.run("describe", table=pd.DataFrame(frame)).values["columns"]
    assert [(column["kind"], column["limits"]) for column in described] == [("number", 4), ("number", 5)]
