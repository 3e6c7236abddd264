import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from tests.sequences.seasonal import (
    STATSMODELS_ERRORS,
    bands_held,
    false_seasons,
    kalman,
    monthly,
    seasonal,
    undated,
    with_gaps,
)
from workbench.engine.progress import Progress
from workbench.engine.sequences.structural.filtering import DIFFUSE, Filter
from workbench.engine.sequences.structural.model import Form, Structural
from workbench.engine.sequences.structural.readings import Readings
from workbench.errors import InputError
from workbench.examples.sequences import seasonal_sales
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@pytest.mark.parametrize("name", STATSMODELS_ERRORS)
def test_a_held_out_year_is_forecast_as_well_as_by_statsmodels(command, reference, tmp_path, name):
    whole = pd.read_csv(reference / "sequences" / f"{name}.csv")
    whole[:-12].to_csv(past := tmp_path / "past.csv", index=False)
    answer = command.json("kalman", past, "--columns", "value", "--forecast-out", out := tmp_path / "next.csv")
    assert (answer["model"], answer["period"], answer["slope"]) == ("seasonal", 12, True)
    assert answer["scale"] == "log" or name == "co2"
    assert answer["backtest"]["error"] < answer["backtest"]["naive_error"]
    assert (
        np.abs(pd.read_csv(out)["value"].values - whole["value"].values[-12:]).mean() < 1.1 * STATSMODELS_ERRORS[name]
    )


@pytest.mark.parametrize("form", [Form("trend", (12,)), Form("level", (4, 10.5)), Form("velocity")], ids=str)
def test_the_filter_agrees_with_statsmodels_and_its_gradient_with_differences(form):
    random = np.random.default_rng(0)
    values = np.append(1.0, with_gaps(random, seasonal(random, 79)))
    readings = Readings(values, np.arange(80) == 0)
    variances = random.uniform(0.1, 1, len(form.layout.roles))
    ours = Filter(readings, form, Progress(), slope_sd=0.5)
    matrices = Structural(form, variances).as_matrices()
    size = form.layout.size
    first = variances @ form.layout.firsts
    first[: 1 + form.has_slope] = (DIFFUSE * readings.size**2, 0.25)[: 1 + form.has_slope]
    peer = KalmanSmoother(1, size, design=matrices.observation, obs_cov=matrices.observation_covariance)
    peer["transition"], peer["selection"] = matrices.transition, np.eye(size)
    peer["state_cov"] = matrices.state_covariance
    peer.initialize_known(np.eye(size)[0], np.diag(first))
    peer.bind(values[:, None].copy())
    theirs = peer.smooth()
    parts = ours.parts(variances)
    assert parts.log_likelihood == pytest.approx(theirs.llf_obs[1:].sum(), abs=1e-3)
    np.testing.assert_allclose(parts.smoothed.means[:, 0], theirs.smoothed_state[0], atol=1e-4)
    np.testing.assert_allclose(parts.smoothed.variances[1:, 0], theirs.smoothed_state_cov[0, 0, 1:], rtol=1e-3)

    nudges = 1e-4 * np.eye(len(variances))
    slopes = [(ours.log_likelihood(variances + step) - ours.log_likelihood(variances - step)) / 2e-4 for step in nudges]
    ours.log_likelihood(variances)
    found, usual, _ = ours.gradient()
    np.testing.assert_allclose((found - usual) / 2, slopes, atol=2e-3)


@pytest.mark.parametrize("period", [4, 7, 12, 24])
def test_a_planted_period_is_found_without_a_calendar(period):
    random = np.random.default_rng(period)
    assert kalman(undated(with_gaps(random, seasonal(random, 10 * period + 40, period)))).values["periods"] == [period]


@pytest.mark.parametrize("is_walk", [False, True])
def test_noise_has_no_season(is_walk):
    assert false_seasons(20, is_walk) <= 0.05


def test_bands_hold_with_gaps():
    assert 0.9 <= bands_held(25, 72) < 1


def test_the_backtest_never_sees_what_it_forecasts():
    values = seasonal(np.random.default_rng(0), 90)
    steady = kalman(monthly(values), forecast=1).values["backtest"]
    assert steady["naive_error"] == pytest.approx(np.abs(values[60:] - values[48:-12]).mean())
    values[-1] += 30
    jolted = kalman(monthly(values), forecast=1).values["backtest"]
    assert jolted["error"] - steady["error"] == pytest.approx(30 / steady["forecasts"], abs=0.15)


def test_each_column_has_the_model_that_it_would_have_alone():
    random = np.random.default_rng(1)
    columns = {"a": seasonal(random, 100, 7), "b": random.normal(size=100).cumsum()}
    together = kalman(Dataset("two", tuple(map(Column.of_numbers, columns, columns.values()))), columns=("a", "b"))
    assert [form["period"] for form in together.values["columns"].values()] == [7, None]
    apart = sum(kalman(undated(values)).values["log_likelihood"] for values in columns.values())
    assert together.values["log_likelihood"] == pytest.approx(apart, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"period": 60}, "never comes round"),
        ({"model": "seasonal"}, "No season stands"),
        ({"scale": "log"}, "no logar"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        kalman(undated(np.random.default_rng(0).normal(size=50)), **options)


def test_the_example_shows_its_parts_and_survives_undo_and_reopening(user, tmp_path):
    user.open_example("Seasonal sales")
    page = user.panel("sequences").kalman
    headline = page.view.headline.text()
    assert "a season of 12 months" in headline and "repeating the last season" in page.view.detail.text()
    user.wait_until(lambda: page.view.is_drawn)
    parts = [f"Part: sales {part}" for part in ("level", "slope", "season", "noise")]
    assert [plot.figure.title for plot in page.view.plots][1:] == [*parts, "Backtest of sales"]
    user.choose(page.form.fields["model"], "Local level: it drifts")
    assert not page.form.fields["period"].isVisible() and not page.is_current()
    user.menu("Edit", "Undo")
    user.settle()
    assert page.is_current()
    user.press_button("Forecast", page)
    assert list(user.state.of_kind(Dataset).values())[-1].rows == 12
    user.save_and_reopen(tmp_path / "sales.wbench")
    page = user.go_to("sequences").kalman
    assert page.is_current() and page.view.headline.text() == headline


def test_a_steady_slope_is_as_sure_at_the_first_step_as_at_the_last():
    (table,) = seasonal_sales().items.values()
    smoothed = kalman(table, columns=("sales",)).outputs.smoothed
    widths = smoothed.column("sales slope high 95%").values - smoothed.column("sales slope low 95%").values
    assert widths[0] == pytest.approx(widths[-1], rel=0.2)


@pytest.mark.parametrize(
    ("steps", "title", "listed"), [(4, "Forecast", 4), (90, "Forecast (the first 60 of 90 steps)", 60)]
)
def test_the_forecast_can_be_read_in_the_result(steps, title, listed):
    result = kalman(
        monthly(50 + np.sin(np.arange(60) * np.pi / 6) + np.random.default_rng(0).normal(0, 0.1, 60)), forecast=steps
    )
    (table,) = (table for table in result.tables if table.title == title)
    forecast = result.outputs.forecast
    assert table.headings == tuple(forecast.names) and len(table.rows) == listed
    assert [row[2] for row in table.rows] == pytest.approx(forecast.columns[2].values[:listed].tolist())
