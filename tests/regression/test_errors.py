import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import workbench as wb
from tests.regression import simulations, worlds
from tests.regression.worlds import SLOPES, regress
from workbench.analyses.regression.forecast import Forecast
from workbench.engine.progress import Progress
from workbench.engine.regression.uncertainty import Layout, fit_rows
from workbench.models.tables.column import Column


@pytest.fixture
def random():
    return np.random.default_rng(0)


def least_squares(columns, **details):
    frame = pd.DataFrame(columns).astype(float)
    return sm.OLS(frame.y, sm.add_constant(frame.filter(regex="^[xz]"))).fit(**details)


def listed(result, key):
    return np.array(list(result.values[key].values()))


@pytest.mark.parametrize("name", ["6 rows", "30 rows, 10 predictors"])
def test_with_nothing_censored_it_is_least_squares(random, name):
    columns, _ = SLOPES[name](random)
    result = regress(columns)
    peer = least_squares(columns)
    np.testing.assert_allclose(listed(result, "intervals"), peer.conf_int(), rtol=1e-9)
    np.testing.assert_allclose(listed(result, "p_values"), peer.pvalues, rtol=1e-9)
    np.testing.assert_allclose(listed(result, "model_standard_errors"), peer.bse * np.sqrt(peer.df_resid / peer.nobs))
    assert result.values["r_squared"] == pytest.approx(peer.rsquared)
    assert result.values["residual_standard_error"] == pytest.approx(np.sqrt(peer.scale))


def test_unequal_spread_gets_hc3_unless_declined(random):
    columns, _ = worlds.fanning(random, 100)
    result = regress(columns)
    np.testing.assert_allclose(listed(result, "standard_errors"), least_squares(columns).HC3_se)
    assert result.values["errors"] == "robust" and "HC3" in result.detail
    declined = regress(columns, errors="classical")
    np.testing.assert_allclose(listed(declined, "standard_errors"), least_squares(columns).bse)


def test_grouped_errors_are_those_of_leaving_each_group_out(random):
    columns, options = worlds.grouped(random, 7, uneven=True)
    frame = pd.DataFrame(columns)
    moves = [least_squares(frame[frame.g != group]).params - least_squares(frame).params for group in range(7)]
    expected = np.sqrt(np.square(moves).sum(axis=0) * 6 / 7)
    result = regress(columns, **options)
    np.testing.assert_allclose(listed(result, "standard_errors"), expected)
    assert (listed(result, "degrees_of_freedom") <= 6).all()


def test_an_effect_that_rests_on_one_group_gets_no_claim(random):
    codes = np.arange(12).repeat(20)
    result = regress(
        {"x": codes == 0, "y": (codes == 0) + random.normal(0, 0.5, 240) + codes % 2, "g": codes}, group="g"
    )
    assert result.values["degrees_of_freedom"]["x"] < 1.5 and "no clear change" in result.headline


@pytest.mark.parametrize(
    "name",
    [
        "20 rows, half censored",
        "spread in step with x, 200 rows, a third censored",
        "5 subjects",
        "30 places with repeated readings, shuffled",
        "carry-over 0.9 under white noise, 200 rows",
        "Weibull lifetimes, 25 rows",
    ],
)
def test_intervals_cover(name):
    assert simulations.slope_coverage(name, 80) >= 0.9


def test_predictions_follow_the_spread():
    assert simulations.noisiest_readings_coverage(40) > 0.92


@pytest.mark.parametrize("name", ["30 rows, 10 predictors", "random walks, 200 rows"])
def test_noise_gets_no_claim(name):
    assert simulations.false_claims(name, 60) <= 0.1


def test_a_real_effect_shows_through_carry_over(random):
    result = regress(worlds.series(random, 300, 0.8)[0])
    assert result.values["errors"] == "serial" and result.headline.startswith("Where x is 1 higher, y is")


def test_the_time_column_orders_shuffled_rows(random):
    columns, _ = worlds.series(random, 150, 1)
    order = random.permutation(150)
    shuffled = {name: values[order] for name, values in columns.items()}
    dates = Column.of_dates("date", np.datetime64("2024-01-01") + order)
    assert regress({**shuffled, "date": dates}).values["intervals"]["x"] == pytest.approx(
        regress(columns).values["intervals"]["x"]
    )


@pytest.mark.parametrize("key", [lambda y: y, lambda y: -y, lambda y: y > 0])
def test_sorting_by_the_response_is_not_carry_over(random, key):
    columns, _ = worlds.independent(random, 200)
    order = np.argsort(key(columns["y"]), kind="stable")
    result = regress({name: values[order] for name, values in columns.items()}, floor=0)
    assert result.values["intervals"]["x"] == pytest.approx(regress(columns, floor=0).values["intervals"]["x"])


def test_two_totals_that_only_grow_are_a_series(random):
    assert regress({name: random.exponential(size=150).cumsum() for name in "xy"}).values["errors"] == "serial"


def test_counts_are_cases_and_no_carry_over(random):
    columns, _ = worlds.independent(random, 40)
    counts = random.integers(1, 9, 40)
    table = worlds.as_dataset({**columns, "n": counts})
    values = wb.run("regress", table, response="y", predictors=["x"], weight="n").values
    peer = least_squares({name: cells.repeat(counts) for name, cells in columns.items()})
    assert values["rows_used"] == counts.sum() and values["errors"] in ("classical", "robust")
    assert values["coefficients"]["x"] == pytest.approx(peer.params["x"])


def test_numbers_far_from_zero_are_fitted_and_predicted_like_any(random):
    columns = {name: np.round(values * 64) / 64 for name, values in worlds.independent(random, 40)[0].items()}
    near = regress(columns, floor=-1)
    far = regress({"x": columns["x"] + 1.7e12, "y": columns["y"] + 1e12}, floor=1e12 - 1)
    assert far.values["converged"] and far.values["intervals"]["x"] == pytest.approx(near.values["intervals"]["x"])
    ends = Forecast(far.outputs.model, 0.95).answers(np.array([[1, 1.7e12]]), None).values()
    expected = Forecast(near.outputs.model, 0.95).answers(np.array([[1.0, 0]]), None).values()
    np.testing.assert_allclose(np.array(list(ends)) - 1e12, list(expected), atol=2e-3)


def test_rows_alone_give_what_the_analysis_gives(random):
    columns, options = worlds.grouped(random, 12)
    design = np.column_stack([np.ones(120), columns["x"]])
    fit, doubt = fit_rows(design, columns["y"], columns["y"], Layout(groups=columns["g"]), Progress())
    result = regress(columns, **options)
    np.testing.assert_allclose(fit.estimate.coefficients, listed(result, "coefficients"))
    np.testing.assert_allclose(doubt.covariance.diagonal()[:-1], listed(result, "standard_errors") ** 2)
    np.testing.assert_allclose(doubt.freedom, listed(result, "degrees_of_freedom"))


@pytest.mark.parametrize(
    ("make", "options", "opening"),
    [
        (lambda x: 1 + (x > 0), {}, "Where x is 2 rather than 1, y is"),
        (lambda x: 50 + 15 * x, {}, "Where x is 10 higher, y is"),
        (np.exp, {"shapes": {"x": "log"}}, "Where x is twice as high, y is"),
        (lambda x: Column.of_categories("x", np.digitize(x, [-1, 1]), "abc"), {}, "Where x is c rather than a, y is"),
        (lambda x: x, {"plot_against": "z0"}, "There is no clear change in y with z0: where z0 is 1 higher"),
    ],
)
def test_the_sentence_is_about_the_strongest_effect(random, make, options, opening):
    columns, _ = worlds.independent(random, 200, others=2)
    x = make(columns.pop("x"))
    result = regress({**columns, "x": x}, **options)
    assert result.headline.startswith(opening)
    assert result.figures[0].x.title == options.get("plot_against", "x")


def test_a_curve_and_a_pure_interaction_are_stated(random):
    x, z, noise = random.normal(size=(3, 200))
    assert "rather than" in regress({"x": x, "y": x**2 + noise}, shapes={"x": "quadratic"}).headline
    crossed = regress({"x": x, "z": z, "y": x * z + noise}, interactions=("x:z",))
    assert crossed.headline == "How y changes with x depends on z."


def test_codes_are_drawn_as_separate_groups(random):
    x = random.integers(1, 3, 60)
    figure = regress({"x": x, "y": x + random.normal(size=60)}).figures[0]
    assert figure.x.categories == ("1", "2") and figure.x.category_positions == (1, 2)
    band, *_, line = figure.layers
    for layer in (band, line):
        np.testing.assert_allclose(layer.x, [0.65, 1.35, np.nan, 1.65, 2.35, np.nan])


def test_the_known_faults(command, reference):
    def answer(name, predictors="x", response="y"):
        path = reference / "faults" / "defaults" / f"{name}.csv"
        return command.json("regress", path, "--response", response, "--predictors", predictors)

    everything = ",".join(["x", *(f"z{index}" for index in range(1, 10))])
    assert answer("reg_ols_30_10", everything)["intervals"]["x"] == pytest.approx([0.564, 1.285], abs=5e-4)
    for name, errors, truth in (("reg_hetero", "robust", 1), ("reg_subj_30", "grouped", 1), ("reg_walks", "serial", 0)):
        found = answer(name)
        assert found["errors"] == errors and simulations.holds(found["intervals"]["x"], truth)
    assert answer("offset", "w", "v")["converged"]
