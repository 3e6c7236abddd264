import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from tests.regression import gap_worlds, worlds
from tests.regression.worlds import regress
from workbench.errors import InputError
from workbench.models.tables.column import Column

AIR = ("--response", "Ozone", "--predictors", "Solar,Wind,Temp")


def test_air_quality_is_fitted_on_every_row_as_by_maximum_likelihood(command, reference):
    known = json.loads((reference / "continuous/fits/pool.answers.json").read_text())
    likeliest = known["maximum_likelihood"]
    table = reference / "continuous/tables/airquality.csv"
    answer = command.json("regress", table, *AIR, "--errors", "classical")
    assert (answer["rows_used"], answer["complete_rows"], answer["gaps"]) == (153, 111, {"Ozone": 37, "Solar": 7})
    for term, error in likeliest["standard_errors"].items():
        assert answer["coefficients"][term] == pytest.approx(likeliest["coefficients"][term], abs=0.2 * error)
    assert answer["standard_errors"] == pytest.approx(likeliest["standard_errors"], rel=0.06)
    assert answer["missing_information"] == pytest.approx(known["many_imputations"]["missing_information"], abs=0.07)
    dropped = command.json("regress", table, *AIR, "--gaps", "drop")
    assert dropped["rows_used"] == 111 and dropped["imputations"] is None
    assert answer["complete_rows_coefficients"] == pytest.approx(dropped["coefficients"])


def test_gaps_that_depend_on_the_response_no_longer_bias_the_slope(command, reference):
    answer = command.json(
        "regress", reference / "faults/defaults/reg_mar.csv", "--response", "y", "--predictors", "x,z1"
    )
    assert answer["rows_used"] == 400 and answer["coefficients"]["x"] == pytest.approx(1, abs=0.05)
    assert answer["complete_rows_coefficients"]["x"] < 0.85


@pytest.mark.parametrize(
    "world", ["plain", "several", "skewed", "logged", "curved", "interacting", "categorical", "lifetimes"]
)
def test_what_was_planted_is_found(world):
    columns, options, truth = getattr(gap_worlds, world)(np.random.default_rng(1), rows=3000)
    values = regress(columns, imputations=5, **options).values
    assert values["rows_used"] == 3000
    for term, true in truth.items():
        assert abs(values["coefficients"][term] - true) < 3 * values["standard_errors"][term] < 0.25


def test_censored_lifetimes_with_a_curve_match_the_likelihood_by_quadrature():
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    log_lived = x - 0.4 * x**2 + 0.7 * np.log(random.exponential(size=300))
    log_time = np.minimum(log_lived, random.normal(size=300))
    event = log_time == log_lived
    seen = gap_worlds.hidden(random, x, log_time)
    gaps = np.isnan(seen)
    grid = np.linspace(-6, 6, 241)

    def joint(point, x, log_time, event):
        z = (log_time - point[0] - point[1] * x - point[2] * x**2) / np.exp(point[3])
        return event * (z - point[3]) - np.exp(z.clip(None, 50)) + stats.norm.logpdf(x, point[4], np.exp(point[5]))

    def loss(point):
        summed = np.exp(joint(point, grid, log_time[gaps, None], event[gaps, None])).sum(axis=1)
        return -joint(point, seen[~gaps], log_time[~gaps], event[~gaps]).sum() - np.log(summed).sum()

    likeliest = optimize.minimize(loss, [0, 1, -0.4, -0.3, 0, 0]).x
    options = {"event": "event", "distribution": "weibull", "shapes": {"x": "quadratic"}, "errors": "classical"}
    values = regress({"x": seen, "y": np.exp(log_time), "event": event}, **options).values
    for term, best in zip(("Intercept", "x", "x^2"), likeliest, strict=False):
        assert values["coefficients"][term] == pytest.approx(best, abs=0.35 * values["standard_errors"][term])


def test_a_subject_has_one_value_in_all_its_rows():
    columns, options, _ = gap_worlds.whole_subjects(np.random.default_rng(0), 300)
    known = columns["x"][::6].copy()
    columns["x"][1::6] = np.nan
    result = regress(columns, imputations=5, **options)
    drawn = result.outputs.model.scene.values["x"].reshape(-1, 6)
    assert not np.ptp(drawn, axis=1).any() and (drawn[:, 0] == known)[~np.isnan(known)].all()
    assert result.values["coefficients"]["x"] == pytest.approx(1, abs=2.5 * result.values["standard_errors"]["x"])


def test_rows_without_a_response_add_nothing_unless_a_predictor_is_missing():
    columns, _ = worlds.independent(np.random.default_rng(0), 50)
    columns["y"][:5] = np.nan
    columns["x"][0] = np.nan
    result = regress(columns)
    assert result.values["imputations"] is None and "Left out 5 rows" in result.warnings[0]


def test_a_seed_repeats_the_fit_and_units_do_not_matter():
    columns, _, _ = gap_worlds.plain(np.random.default_rng(0), 80)
    slope = regress(columns).values["coefficients"]["x"]
    assert regress(columns).values["coefficients"]["x"] == slope
    rescaled = regress({**columns, "x": 1e7 + 1000 * columns["x"], "y": columns["y"] / 100})
    assert 1e5 * rescaled.values["coefficients"]["x"] == pytest.approx(slope, abs=0.05)


def test_a_category_seen_only_beside_gaps_is_kept():
    columns, _, _ = gap_worlds.plain(np.random.default_rng(0), 200)
    codes = np.arange(200) % 2
    codes[np.flatnonzero(np.isnan(columns["x"]))[:4]] = 2
    values = regress({**columns, "z2": Column.of_categories("z2", codes, "abc")}).values
    assert values["complete_rows_coefficients"] is None
    assert values["missing_information"]["z2=c"] > 0.5 > values["missing_information"]["z2=b"]


def test_filled_cells_are_not_taken_for_readings(command, tmp_path):
    columns, _, _ = gap_worlds.plain(np.random.default_rng(0), 80)
    gaps = np.isnan(columns["x"])
    filled = {**columns, "x": np.nan_to_num(columns["x"]), "x sd": np.where(gaps, 0.123456789012, np.nan)}
    pd.DataFrame(filled)[["x", "x sd", "z", "y"]].to_csv(tmp_path / "filled.csv", index=False)
    answer = command.json("regress", tmp_path / "filled.csv", "--response", "y", "--predictors", "x,z")
    assert answer["gaps"] == {"x": gaps.sum()}


@pytest.mark.parametrize(
    ("z", "message"),
    [
        (lambda x, other: np.full(len(x), np.nan), "missing in every row"),
        (lambda x, other: np.where(np.arange(len(x)) < 2, other, np.nan), "only 2 rows"),
        (lambda x, other: np.where(other > 0, 1, np.nan), "the same in every row"),
        (lambda x, other: np.where(np.isnan(x), other, np.nan), "never known in the same row"),
        (lambda x, other: np.where(other > -1, 2 * x, np.nan), "collinear"),
    ],
)
def test_what_imputation_would_hide_is_refused(z, message):
    columns, _, _ = gap_worlds.plain(np.random.default_rng(0), 100)
    with pytest.raises(InputError, match=message):
        regress({**columns, "z": z(columns["x"], columns["z"])})


def test_bands_in_rows_without_a_response_are_no_gaps(command, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 2)), columns=["y", "x"]).mask(random.random((90, 2)) < 0.2)
    table.assign(age=["20-39", "40-59", "60-99"] * 30).to_csv(tmp_path / "bands.csv", index=False)
    answer = command.json("regress", tmp_path / "bands.csv", "--response", "y", "--predictors", "x,age")
    assert answer["gaps"] == table.isna().sum().to_dict()


def test_the_gaps_of_columns_that_go_unnamed_are_still_counted():
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=80) for name in ("y", "x1", "x2", "x3", "x4", "x5")}
    for place in range(1, 6):
        columns[f"x{place}"][10 * place : 11 * place] = np.nan
    assert "3 in x3 and 9 in 2 other columns" in regress(columns, imputations=2).detail
