import math
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from workbench.analyses.bounds.choice import CHOICE
from workbench.analyses.bounds.confidence import rounded_down, rounded_up
from workbench.analyses.bounds.held_out import HELD_OUT
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet


def run(analysis, table=None, **options):
    return analysis(analysis.inputs(table), analysis.settings.parse(options), Progress())


def test_typed_counts(command):
    found = command.json("bound", "--errors", 10, "--trials", 30)
    expected = (0.499439, 0.555359, 1 / 3 + math.sqrt(math.log(20) / 60))
    assert (found["binomial"], found["chernoff"], found["hoeffding"]) == pytest.approx(expected, abs=1e-6)
    shared = command.json("bound", "--errors", 0, "--trials", 100, "--models", 5)
    assert (shared["binomial"], shared["realizable"]) == pytest.approx((1 - 0.01**0.01, math.log(100) / 100))
    both = command.json("bound", "--errors", 10, "--trials", 30, "--side", "both")
    assert (both["lower"]["binomial"], both["binomial"]) == pytest.approx(proportion_confint(10, 30, method="beta"))


@pytest.mark.parametrize("side", ["upper", "lower", "both"])
@pytest.mark.parametrize(("errors", "trials"), [(0, 1), (1, 1), (0, 10**9), (10**9, 10**9), (10**8, 10**9)])
def test_the_extremes_have_finite_plots(errors, trials, side):
    result = run(HELD_OUT, errors=errors, trials=trials, side=side, delta=1e-12)
    assert result.values["lower"]["binomial"] <= errors / trials <= result.values["binomial"]
    assert ("uninformative" in result.headline) == ((side, errors) in (("upper", trials), ("lower", 0)))
    assert sum(bars.ends.sum() * bars.thickness / 0.8 for bars in result.figures[1].layers[:2]) == pytest.approx(
        1, 1e-3
    )


def test_stated_bounds_round_outwards():
    assert [rounded_up(p) for p in (0.499439, 0.05, 0.999971, 2.7631e-8)] == [
        "50.0%",
        "5.00%",
        "99.998%",
        "0.00000277%",
    ]
    assert rounded_down(0.19999) == "19.9%"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("bound --errors 31 --trials 30", "31 errors cannot occur in 30 cases"),
        ("bound --errors 3", "--trials"),
        ("bound --errors 3 --trials 9 --confidence 95", "must be below 1"),
        ("bound --errors 3 --trials 9 --truth a", "--truth needs a table"),
        ("unseen --rows 5 --repetitions 5", "at most 4"),
        ("unseen --rows 50 --repetitions 5 --singletons 3", "40 to 44"),
        ("unseen --rows 50 --repetitions 5 --errors 3", "--trials"),
    ],
)
def test_refusals_name_the_cause(command, words, cause):
    assert cause in command.refusal(*words.split())


def test_prediction_columns_are_matched_counted_and_compared(command, file):
    rows = ["yes,Yes,no"] * 9 + ["no,Yes,no"] + ["no,No,no"] * 5 + ["yes,,no", ",Yes,no"]
    table = file("truth,new,old\n" + "\n".join(rows))
    found = command.json("bound", table, "--truth", "truth", "--prediction", "new", "--rival", "old")
    assert (found["errors"], found["trials"], found["rival"]["errors"]) == (2, 16, 10)
    assert found["rival"]["p_value"] == pytest.approx(2 * 11 / 1024)
    assert found["binomial"] == pytest.approx(proportion_confint(2, 16, method="beta")[1])
    assert "Left out 1 row with no true answer" in " ".join(found["warnings"])
    assert "same labels" in command.refusal("bound", file("a,b\nx,1\ny,0"), "--truth", "a", "--prediction", "b")


def test_only_rows_outside_the_training_set_are_a_test():
    table = Dataset("t", (Column.of_numbers("truth", [0, 1, 0, 1, 1]),))
    guess = replace(Column.of_numbers("guess", [0, 1, 0, 0, 1]), trained_on=RowSet.of(table.row_ids()[:3]))
    table = replace(table, columns=(*table.columns, guess))
    result = run(HELD_OUT, table, truth="truth", prediction="guess")
    assert (result.values["errors"], result.values["trials"]) == (1, 2)
    assert result.warnings == ("Left out 3 rows that the model was trained on.",)
    trained = run(CHOICE, table.take(np.arange(3)), method="columns", truth="truth", predictions=["guess"])
    assert trained.values == {"untested": True}


@pytest.mark.parametrize(
    ("name", "target", "repetitions", "bound"),
    [
        ("abalone.csv", "Class_Rings", 0, 0.0383),
        ("adult.csv.gz", "income", 25, 0.0959),
        ("credit_approval.csv", "class", 0, 0.0958),
        ("breast_cancer_wisconsin.csv", "Class", 236, 1),
    ],
)
def test_repetitions_in_the_uci_tables(command, reference, name, target, repetitions, bound):
    found = command.json("unseen", reference / "tables" / name, "--target", target)
    assert (found["repetitions"], found["repetition_bound"]) == (repetitions, pytest.approx(bound, abs=1e-4))


def test_identifiers_are_left_out_unless_asked_for(command, file):
    table = file("no,code,x,y\n" + "".join(f"{i},k{7 * i},{min(i, 8) % 9},{i % 2}\n" for i in range(12)))
    found = command.json("unseen", table, "--target", "y")
    assert (found["columns"], found["repetitions"], found["missing_mass"]) == (["x"], 3, 8 / 12)
    assert "identifiers: “no” and “code”" in " ".join(found["warnings"])
    assert command.json("unseen", table, "--columns", "no,x")["repetitions"] == 0
    assert "“x” is new is about 66.7%" in command.text("unseen", table, "--column", "x")


def test_the_guarantee_gives_each_part_its_share_of_delta(command):
    counts = ("unseen", "--rows", 32561, "--repetitions", 25, "--singletons", 32513)
    error = command.json("bound", "--errors", 150, "--trials", 1000, "--delta", 0.025)["binomial"]
    covered = 49 / 32561 + (1 + math.sqrt(2)) * math.sqrt(math.log(2 / 0.0125) / 32561)
    found = command.json(*counts, "--errors", 150, "--trials", 1000)
    assert found["unseen_error_bound"] == pytest.approx(error / (1 - covered))
    assert found["good_turing_bound"] == pytest.approx(0.4768, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"method": "occam", "errors": 0, "described_by": "bits", "bits": 10}, 1 - (0.05 / 1024) ** 1e-4),
        ({"method": "occam", "errors": 0, "described_by": "prior", "prior": 0.25}, 1 - 0.0125**1e-4),
        ({"method": "occam", "errors": 0, "size": 4}, 1 - 0.0125**1e-4),
        ({"method": "vc"}, 0.125 + math.sqrt(20 * math.log(10_001) / 1e4) + math.sqrt(math.log(20) / 2e4)),
        ({"method": "rademacher"}, 0.175 + math.sqrt(math.log(20) / 2e4)),
        ({"method": "pac-bayes", "average_error": 0}, 1 - math.exp(-(20 + math.log(200 / 0.05)) / 1e4)),
        ({"measure": "size", "classes": [["a", "0", "8", ""], ["b", "900", "1", "3/4"]]}, 1 - (0.05 / 32) ** 1e-4),
    ],
)
def test_choosing_a_model_matches_closed_forms(options, expected):
    assert run(CHOICE, **options).values["bound"] == pytest.approx(expected)
