import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.regression import worlds
from workbench.analyses.regression.fit import REGRESS, RegressionInputs
from workbench.analyses.regression.residuals import residual_quantiles
from workbench.analyses.regression.settings import RegressionSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

ENDS = ("--lower", "lower", "--upper", "upper")


@pytest.fixture
def saved(tmp_path):
    def save(columns, name="table.csv", **details):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False, **details)
        return tmp_path / name

    return save


@pytest.fixture
def complete():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.uniform(1, 9, 90), "z": random.normal(size=90), "site": np.arange(90) // 3})
    table["kind"] = random.choice(["a", "b", "c"], 90)
    table["y"] = 20 + np.log(table.x) * (1 + (table.kind == "b")) + table.z**2 + random.normal(size=90)
    return table


@pytest.mark.parametrize("name", ["affairs", "aptitude", "tce_nondetects", "tobin", "wifi_pathloss"])
def test_real_tables_match_survreg(command, reference, name):
    known = json.loads((reference / "censored" / f"{name}.answers.json").read_text())
    table = reference / "censored" / f"{name}.csv"
    answer = command.json("regress", table, *ENDS, "--predictors", ",".join(known["predictors"]))
    for ours, key in (("coefficients", "coefficients"), ("model_standard_errors", "standard_errors")):
        assert answer[ours] == pytest.approx({term.strip("()"): value for term, value in known[key].items()}, rel=1e-7)
    assert (answer["sigma"], answer["log_likelihood"]) == pytest.approx((known["sigma"], known["loglik"]), rel=1e-7)
    assert answer["converged"] and answer["trace"][-1] == answer["log_likelihood"]


def test_terms_match_least_squares(command, saved, complete):
    answer = command.json(
        "regress", saved(complete), "--response", "y", "--predictors", "x,z,kind", "--shape", "x=log",
        "--shape", "Z=quadratic", "--interactions", "kind:x", "--errors", "classical",
    )  # fmt: skip
    peer = smf.ols("y ~ np.log(x) * kind + z + I(z**2)", complete).fit()
    names = ["Intercept", "kind=b", "kind=c", "log(x)", "log(x):kind=b", "log(x):kind=c", "z", "z^2"]
    for key, numbers in (("coefficients", peer.params), ("standard_errors", peer.bse), ("p_values", peer.pvalues)):
        assert answer[key] == pytest.approx(dict(zip(names, numbers, strict=True)), rel=1e-6)
    np.testing.assert_allclose([answer["intervals"][name] for name in names], peer.conf_int(), rtol=1e-6)
    assert (answer["aic"], answer["bic"]) == pytest.approx((peer.aic + 2, peer.bic + np.log(90)))


def test_without_censoring_predictions_are_those_of_least_squares(command, saved, complete, tmp_path):
    new = pd.DataFrame({"X": [2, 30, 3, None], "kind": ["B", "a", "new", "a"]})
    peer = (
        smf.ols("np.log(y) ~ x + kind", complete).fit().get_prediction(pd.DataFrame({"x": [2, 30], "kind": ["b", "a"]}))
    )
    expected = np.exp(peer.summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy())
    answer = command.json(
        "regress", saved(complete), "--response", "y", "--predictors", "x,kind", "--scale", "log",
        "--predict", saved(new, "new.csv"), "--exceeds", expected[0, 2], "--out", tmp_path / "out.csv",
    )  # fmt: skip
    written = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(written.iloc[:2, 2:5], expected)
    assert written.iloc[0, 5] == pytest.approx(0.025) and written.Median[2:].isna().all()
    assert "“x” goes beyond the range" in answer["warnings"][-2]
    assert "2 rows got no prediction" in answer["warnings"][-1]


def test_every_way_of_giving_the_response_agrees(command, saved, complete):
    y = complete.y.clip(21, 25)
    signs = np.select([y == 21, y == 25], ["<", ">"], "")
    ends = {"lower": y.where(y > 21), "upper": y.where(y < 25)}
    cells = [f"{sign} {value}" for sign, value in zip(signs, y, strict=True)]
    ways = [
        (ends, ENDS),
        ({"lower": ends["lower"].fillna(-np.inf), "upper": ends["upper"].fillna(np.inf)}, ENDS),
        ({"y": cells}, ("--response", "y")),
        ({"y": [cell.replace(".", ",").replace("<", "≤") for cell in cells]}, ("--response", "y")),
        ({"y": [cell.replace("< 21.0", "ND") for cell in cells]}, ("--response", "y", "--floor", 21)),
        ({"y": y, "f": signs}, ("--response", "y", "--flag", "f")),
        ({"y": y, "f": (y == 21) + 2 * (y == 25)}, ("--response", "y", "--flag", "f", "--below", 1, "--above", 2)),
        ({"y": complete.y}, ("--response", "y", "--floor", 21, "--ceiling", 25)),
        ({"y": ends["lower"]}, ("--response", "y", "--floor", 21, "--ceiling", 25, "--empty-is-below")),
    ]
    answers = [
        command.json("regress", saved({**way, "x": complete.x}), *flags, "--predictors", "x") for way, flags in ways
    ]
    assert answers[0]["counts"] == {
        "exact": (signs == "").sum(),
        "binned": 0,
        "below": sum(y == 21),
        "above": sum(y == 25),
    }
    for answer in answers:
        assert answer["log_likelihood"] == pytest.approx(answers[0]["log_likelihood"], rel=1e-12)


def test_a_lone_non_detect_among_numbers_is_censored_not_dropped(command, saved):
    answer = command.json("regress", saved({"y": [2, 3, 5, "ND", 4, "NA", 7]}), "--response", "y", "--floor", 1)
    assert answer["counts"] == {"exact": 5, "binned": 0, "below": 1, "above": 0}


def test_cells_keep_their_own_limits_and_thousands_marks(command, saved):
    typed = saved({"y": ["<0.3", "ND", "1,200.5", ">2,000", "-", "7", "1e1 to 2e1"]})
    ends = {"lower": [None, None, 1200.5, 2000, 7, 10], "upper": [0.3, 0.5, 1200.5, None, 7, 20]}
    expected = command.json("regress", saved(ends, "ends.csv"), *ENDS)["log_likelihood"]
    assert command.json("regress", typed, "--response", "y", "--floor", 0.5)["log_likelihood"] == pytest.approx(
        expected
    )


def test_bins_widen_readings_and_the_floor(command, saved, complete):
    y = complete.y.round().clip(21)
    ranges = ["<21.5" if value == 21 else f"{value - 0.5}–{value + 0.5}" for value in y]
    typed = command.json("regress", saved({"y": ranges}), "--response", "y")
    for floor in (21, 21.5):
        binned = command.json("regress", saved({"y": y}), "--response", "y", "--floor", floor, "--bin-width", 1)
        assert binned["log_likelihood"] == pytest.approx(typed["log_likelihood"], rel=1e-12)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
@pytest.mark.parametrize("truth", ["raw", "log"])
def test_the_scale_is_chosen_by_likelihood_whatever_the_units(command, saved, truth, unit):
    random = np.random.default_rng(0)
    x = random.uniform(0, 4, 300)
    y = 4 + x + random.normal(size=300)
    table = saved({"x": x, "y": unit * (np.exp(y - 4) if truth == "log" else y)})
    flags = ("regress", table, "--response", "y", "--predictors", "x", "--floor", 4 * unit)
    assert command.json(*flags, "--scale", "auto")["scale"] == truth
    assert command.json(*flags)["scale"] == "raw"


def test_a_cubic_in_years_and_a_date_are_fitted(command, saved):
    year = np.arange(1990, 2030)
    y = (year - 2005.0) ** 3 / 100 + np.random.default_rng(0).normal(size=40)
    table = saved({"year": year, "y": y, "day": [f"{value}-01-01" for value in year]})
    cubic = command.json("regress", table, "--response", "y", "--predictors", "year", "--shape", "year=cubic")
    assert cubic["coefficients"]["(year-2010)^3"] == pytest.approx(np.polyfit(year - 2000, y, 3)[0])
    dated = command.json("regress", table, "--response", "y", "--predictors", "day")
    assert dated["coefficients"]["day"] == pytest.approx(np.polyfit(year, y, 1)[0], rel=1e-4)


def test_repeated_readings_of_places_are_grouped_unasked(command, saved):
    random = np.random.default_rng(0)
    x, shared = random.normal(size=(2, 40))[:, random.permutation(1000) % 40]
    flags = ("regress", saved({"x": x, "y": x + shared + random.normal(0, 0.1, 1000)}), "--response", "y")
    ways = ((), ("--group-repeats",), ("--group", "none"))
    found, asked, declined = (command.json(*flags, "--predictors", "x", *more) for more in ways)
    assert (found["errors"], found["groups"]) == ("repeats", 40) and found["intervals"] == asked["intervals"]
    assert found["standard_errors"]["x"] > 3 * declined["standard_errors"]["x"]


def test_rows_left_out_are_counted_and_not_marked_as_trained_on():
    columns = (Column.of_numbers("y", [1, np.nan, 2, 5, 3, 7]), Column.of_numbers("x", [1, 2, np.nan, 3, 4, 5]))
    table = Dataset("t", columns)
    settings = RegressionSettings(response="y", predictors=("x",), gaps="drop")
    result = REGRESS(RegressionInputs(table), settings, Progress())
    assert result.warnings == ("Left out 2 rows of 6: 1 without “y” and 1 without “x”.",)
    assert result.outputs.model.trained_on.contains(table.row_ids()).tolist() == [1, 0, 0, 1, 1, 1]


def test_the_qq_plot_is_straight_for_censored_normal_noise_and_bends_for_skewed():
    random = np.random.default_rng(0)
    limit = random.normal(size=3000)

    def gap(noise):
        expected, observed = residual_quantiles(
            np.where(noise < limit, -np.inf, noise), np.maximum(noise, limit), Progress()
        )
        return np.abs(observed - expected)[(expected > -1) & (expected < 2)].max()

    assert gap(random.normal(size=3000)) < 0.2 < 0.6 < gap(random.exponential(size=3000) - 1)


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({"lower": [1, 9, 2, 3, 1, 2]}, ENDS, "In row 2 of “table” the lower end, 9, is above"),
        ({"w": [3, 5, 7, 9, 11, 13]}, (*ENDS, "--predictors", "x,w"), "“w” can be worked out from “x”"),
        ({"k": list("aaaabb"), "lower": [1, 3, 2, 6, None, None]}, (*ENDS, "--predictors", "k"), "“k=b” can grow"),
        ({"y": ["<1", "2", "high", "3", "4", "5"]}, ("--response", "y"), "“high” in row 3 of column “y” is not a"),
        ({"y": ["1", "2", "ND", "3", "4", "5"]}, ("--response", "y"), "gives no limit"),
        ({"f": [0, 1, 0, 0, 1, 0]}, ("--response", "upper", "--flag", "f"), "holds “0” and “1”"),
        ({"x": [1, 2, 3, 4, 5, "<6"]}, (*ENDS, "--predictors", "x"), "“<6” in row 6 of column “x” is a limit"),
        ({"x": [1, 0, 3, 4, 5, 6]}, (*ENDS, "--predictors", "x", "--shape", "x=log"), "“x” is 0 in row 2"),
        ({"y": [1, 2, 0, 4, 5, 6]}, ("--response", "y", "--scale", "log"), "Row 3 has a response of 0"),
        ({"k": list("abcdef")}, (*ENDS, "--predictors", "k"), "“k” has 6 categories"),
        ({}, (*ENDS, "--predictors", "upper"), "cannot also be a predictor"),
        ({}, (*ENDS, "--predictors", "x", "--interactions", "x:q"), "not a pair of different predictors"),
        ({}, (*ENDS, "--floor", 1), "(see --floor)"),
        ({}, ("--lower", "lower"), "(see --upper)"),
        ({"g": [1] * 6}, (*ENDS, "--group", "g"), "1 group cannot give errors"),
    ],
)
def test_bad_input_names_its_cause(command, saved, changes, flags, message):
    table = {"lower": [1, 3, 2, 6, 4, 5], "upper": [1, 3, 2, 6, 4, 5], "x": [1, 2, 3, 4, 5, 6], **changes}
    assert message in command.refusal("regress", saved(table), *flags)


@pytest.mark.parametrize("sign", [1, -1])
def test_swapped_ends_are_noticed_without_telling_names(command, tmp_path, sign):
    y = np.random.default_rng(0).normal(0, 1, 100)
    ends = sign * np.where(y < -0.5, np.nan, y), sign * y.clip(-0.5)
    pd.DataFrame(dict(zip("ab"[::sign], ends, strict=True))).to_csv(path := tmp_path / "t.csv", index=False)
    assert not command.json("regress", path, "--lower", "a", "--upper", "b")["warnings"]
    assert "swapped" in command.json("regress", path, "--lower", "b", "--upper", "a")["warnings"][0]


def test_the_log_scale_is_taken_only_if_clearly_better():
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 200))
    heights = {"x": x, "y": 170 * np.exp(0.02 * x + 0.03 * noise)}
    raw, logged = (worlds.regress(heights, scale=scale).values["log_likelihood"] for scale in ("raw", "log"))
    assert 0 < logged - raw < 2
    assert worlds.regress(heights, scale="auto").values["scale"] == "raw"
    skewed = worlds.regress({"x": x, "y": np.exp(x + noise)}, scale="auto")
    assert skewed.values["scale"] == "log" and "set Scale to raw" in skewed.detail


def test_a_mean_is_not_called_a_median():
    skewed = {"y": np.random.default_rng(0).exponential(size=200)}
    assert worlds.regress(skewed).headline.startswith(f"The mean of y is {skewed['y'].mean():.3g}")
    assert worlds.regress(skewed, scale="log").headline.startswith("The median of y")


def test_a_response_of_labels_is_sent_to_classify(command, file):
    table = file("ill,age\n" + "".join(f"{'no' if age % 3 else 'yes'},{age}\n" for age in range(30, 60)))
    assert "use Classify" in command.refusal("regress", table, "--response", "ill", "--predictors", "age")
