import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from tests.regression import worlds
from tests.regression.worlds import regress
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import fit_censored
from workbench.engine.regression.noise import LIFETIME_NOISES

PEERS = {"weibull": stats.gumbel_l, "lognormal": stats.norm, "loglogistic": stats.logistic}
LIFETIME = ("--response", "time", "--predictors", "x")


@pytest.fixture
def table(tmp_path):
    columns, _ = worlds.lifetimes(np.random.default_rng(0), 120, "weibull")

    def write(name="event", marks=(0, 1), **changes):
        cells = {"time": columns["y"], "x": columns["x"], name: np.take(marks, columns["event"].astype(int))}
        pd.DataFrame({**cells, **changes}).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    write.columns = columns
    return write


@pytest.mark.parametrize("distribution", ["auto", *PEERS])
def test_lung_matches_survreg(command, reference, distribution):
    known = json.loads((reference / "lifetimes" / "lung.answers.json").read_text())
    flags = ("--response", "time", "--event", "event", "--predictors", known["predictors"])
    answer = command.json("regress", reference / "lifetimes" / "lung.csv", *flags, "--distribution", distribution)
    assert answer["distribution"] == distribution.replace("auto", "weibull")
    expected = known["fits"][answer["distribution"]]
    for key in ("coefficients", "sigma", "log_likelihood"):
        assert answer[key] == pytest.approx(expected[key], rel=1e-7)
    assert answer["model_standard_errors"] == pytest.approx(expected["standard_errors"], rel=1e-7)


@given(
    st.sampled_from(["weibull", "loglogistic"]),
    st.floats(-30, 5),
    st.sampled_from([0, 1e-5, 1e-3, 0.5, 6, np.inf, -np.inf]),
)
def test_each_row_has_the_derivatives_of_its_probability(distribution, end, width):
    lower, upper = (np.array([value]) for value in sorted((end, end + width)))
    peer = PEERS[distribution]

    def at(shift, log_sigma):
        return np.ravel(LIFETIME_NOISES[distribution].derivatives(lower, upper, np.array([shift]), np.exp(log_sigma)))

    chance = peer.cdf(upper) - peer.cdf(lower) if end < 0 else peer.sf(lower) - peer.sf(upper)
    found = at(0.0, 0.0)
    assert found[0] == pytest.approx(np.log(peer.pdf(end) if width == 0 else chance[0]), abs=1e-7)
    by_shift = (at(1e-5, 0.0) - at(-1e-5, 0.0)) / 2e-5
    by_spread = (at(0.0, 1e-5) - at(0.0, -1e-5)) / 2e-5
    expected = [by_shift[0], -by_shift[1], -by_shift[4], by_spread[0], -by_spread[4]]
    np.testing.assert_allclose(found[1:], expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("distribution", PEERS)
def test_every_kind_of_censoring_matches_a_general_optimiser(distribution):
    random = np.random.default_rng(0)
    design = np.column_stack([np.ones(150), random.normal(size=150)])
    y = design @ [1, 2] + PEERS[distribution].rvs(size=150, random_state=random)
    binned = random.random(150) < 0.4
    lower = np.select([y < -1, y > 3, binned], [-np.inf, 3, np.floor(y)], y)
    upper = np.select([y < -1, y > 3, binned], [-1, np.inf, np.floor(y) + 1], y)

    def loss(point):
        noise = PEERS[distribution](design @ point[:2], np.exp(point[2]))
        return -np.log(np.where(lower == upper, noise.pdf(y), noise.cdf(upper) - noise.cdf(lower))).sum()

    best = optimize.minimize(loss, [1, 2, 0])
    fit = fit_censored(design, lower, upper, EmOptions(starts=3), Progress(), noise=LIFETIME_NOISES[distribution])
    np.testing.assert_allclose([*fit.estimate.coefficients, np.log(fit.estimate.sigma)], best.x, atol=1e-4)
    for start in fit.history.starts:
        assert start.ending == "converged" and np.diff(start.trace).min() > -1e-9


def test_a_wild_time_does_not_break_a_weibull_fit():
    y = np.append(np.random.default_rng(0).normal(0, 0.01, 20_000), 30)
    fit = fit_censored(np.ones((len(y), 1)), y, y, EmOptions(), Progress(), noise=LIFETIME_NOISES["weibull"])
    assert (*fit.estimate.coefficients, fit.estimate.sigma) == pytest.approx(stats.gumbel_l.fit(y), rel=1e-4)


@pytest.mark.parametrize("distribution", PEERS)
def test_the_planted_distribution_is_found_and_its_curves_agree(distribution):
    columns, options = worlds.lifetimes(np.random.default_rng(1), 2000, distribution, watched=2)
    result = regress(columns, **options)
    assert result.values["distribution"] == distribution
    assert (result.values["hazard_ratios"] is not None) == (distribution == "weibull")
    assert result.values["time_ratios"]["x"] == pytest.approx(np.e, rel=0.1)
    steps, _, fitted = result.figures[0].layers[:3]
    assert np.abs(np.interp(fitted.x, steps.x, steps.y) - fitted.y).max() < 0.05


def test_hazard_ratios_are_ratios_of_hazards(table):
    values = regress(table.columns, event="event", distribution="weibull").values
    lives = [stats.weibull_min(1 / values["sigma"], scale=scale) for scale in (values["time_ratios"]["x"], 1)]
    hazards = [life.pdf(0.7) / life.sf(0.7) for life in lives]
    assert values["hazard_ratios"]["x"] == pytest.approx(hazards[0] / hazards[1])


@pytest.mark.parametrize(
    ("name", "marks", "flags"),
    [
        ("died", ("no", "Yes"), ()),
        ("outcome", ("alive", "DEAD"), ()),
        ("censored", (1, 0), ()),
        ("censored", (True, False), ()),
        ("status", (1, 2), ("--event-values", 2)),
        ("cens", (1, 0), ("--event-values", 0)),
    ],
)
def test_events_are_read_however_they_are_marked(command, table, name, marks, flags):
    expected = command.json("regress", table(), *LIFETIME, "--event", "event")["coefficients"]
    assert command.json("regress", table(name, marks), *LIFETIME, "--event", name, *flags)["coefficients"] == expected


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({}, (), "Name it with --event, or add --exact-times"),
        ({"marks": (1, 2)}, ("--event", "event"), "holds “1” and “2”. Say which"),
        ({"name": "cens"}, ("--event", "cens"), "--event-values"),
        ({}, ("--event", "event", "--event-values", "dead"), "has no value “dead”"),
        ({"marks": (0, 0)}, ("--event", "event"), "No row ends in the event"),
        ({"w": np.arange(120)}, ("--event", "w"), "120 different values"),
        ({}, ("--event", "time"), "holds the times"),
        ({}, ("--event", "x"), "different values"),
        ({"time": np.arange(-1, 119)}, ("--event", "event"), "“-1” in row 1 of column “time” is a negative time"),
        ({}, ("--event", "event", "--floor", 1), "(see --floor)"),
    ],
)
def test_doubtful_events_are_asked_about(command, table, changes, flags, message):
    assert message in command.refusal("regress", table(**changes), *LIFETIME, *flags)


def test_times_can_be_declared_exact(command, table):
    assert command.json("regress", table(), *LIFETIME, "--exact-times")["counts"]["exact"] == 120


def test_zero_times_and_unknown_events_are_accounted_for(command, table):
    times = np.append([0, 0], table.columns["y"][2:])
    events = np.append([1, 0, np.nan], table.columns["event"][3:])
    answer = command.json("regress", table(time=times, event=events), *LIFETIME, "--event", "event")
    assert answer["rows_used"] == 118 and answer["counts"]["below"] == 1
    assert "1 event at time 0" in answer["warnings"][0] and "Left out 2 rows" in answer["warnings"][1]


def test_survival_past_a_time_is_written_for_each_row(command, table, tmp_path):
    flags = ("--event", "event", "--distribution", "weibull", "--exceeds", 2, "--out", tmp_path / "out.csv")
    answer = command.json("regress", table(), *LIFETIME, *flags)
    written = pd.read_csv(tmp_path / "out.csv")
    scales = np.exp(answer["coefficients"]["Intercept"] + answer["coefficients"]["x"] * written.x)
    lives = stats.weibull_min(1 / answer["sigma"], scale=scales)
    np.testing.assert_allclose(written["Survival past 2"], lives.sf(2))
    np.testing.assert_allclose(written["Median"], lives.median())
    assert (written["Survival from"] < lives.sf(2)).all() and (written["Survival to"] > lives.sf(2)).all()


def test_a_status_of_several_outcomes_is_asked_about(command, table):
    assert "--exact-times" in command.refusal("regress", table("status", (2, 3)), *LIFETIME)


def test_a_bias_away_from_zero_does_not_hide_an_effect():
    """The treated arm is more spread out and mostly censored, so the fit falls short of the true ratio."""
    normal = stats.norm.ppf((np.arange(300) + 0.5) / 300)
    lived = np.exp(np.append(normal, 0.5 + 1.8 * normal))
    columns = {"x": np.repeat([0, 1], 300), "y": np.minimum(lived, 1.2), "event": lived < 1.2}
    result = regress(columns, event="event", distribution="lognormal")
    estimate, (low, high) = result.values["coefficients"]["x"], result.values["intervals"]["x"]
    assert estimate < 0.2 and high > 0.5
    assert estimate - low == pytest.approx(1.96 * result.values["standard_errors"]["x"], rel=0.01)
    assert high - estimate > 2 * (estimate - low)
