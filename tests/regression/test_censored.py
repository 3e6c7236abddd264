import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, stats

from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import fit_censored
from workbench.engine.regression.readings import NoUniqueFitError
from workbench.engine.regression.truncated_normal import interval_moments
from workbench.engine.regression.turnbull import Places

INF = np.inf


def fit(design, lower, upper, weights=None, names=(), **options):
    arrays = (np.asarray(values, float) for values in (design, lower, upper))
    return fit_censored(*arrays, EmOptions(**{"tolerance": 1e-8, **options}), Progress(), weights, names)


def mixed_readings(seed, rows=150):
    random = np.random.default_rng(seed)
    design = np.column_stack([np.ones(rows), random.normal(size=(rows, 2))])
    y = design @ [1, 2, -1] + random.normal(0, 1.5, rows)
    binned = random.random(rows) < 0.4
    lower, upper = np.where(binned, np.floor(y), y), np.where(binned, np.floor(y) + 1, y)
    return design, np.select([y < 0, y > 4], [-INF, 4], lower), np.select([y < 0, y > 4], [0, INF], upper)


def row_log_likelihoods(point, design, lower, upper):
    noise = stats.norm(design @ point[:-1], np.exp(point[-1]))
    with np.errstate(divide="ignore"):
        return np.where(lower == upper, noise.logpdf(lower), np.log(noise.cdf(upper) - noise.cdf(lower)))


@given(st.floats(-60, 60), st.sampled_from([1e-7, 1e-4, 4e-3, 6e-3, 0.1, 1, 7, INF]), st.booleans())
def test_moments_match_quadrature_far_into_the_tails(low, width, mirrored):
    peak = np.clip(0, low, low + width)
    span = (max(low - peak, -12), min(low + width - peak, 12))
    mass, first, second = (
        integrate.quad(
            lambda t, k=k: t**k * np.exp(-t * (t / 2 + peak)), *span, epsabs=1e-13 * min(width, 1) ** (k + 1)
        )[0]
        for k in range(3)
    )
    ends, sign = ((-low - width, -low), -1) if mirrored else ((low, low + width), 1)
    log_probability, mean, variance = interval_moments(*ends, np.zeros(()), 1.0)
    assert log_probability == pytest.approx(np.log(mass) + stats.norm.logpdf(peak), abs=1e-9)
    assert sign * mean == pytest.approx(peak + first / mass, abs=1e-8)
    assert variance == pytest.approx(second / mass - (first / mass) ** 2, abs=1e-7)


def test_a_point_has_its_density_and_an_open_interval_says_nothing():
    moments = interval_moments(np.array([5, -INF]), np.array([5, INF]), np.ones(2), 2.0)
    np.testing.assert_allclose(moments.T, [[stats.norm.logpdf(5, 1, 2), 5, 0], [0, 1, 4]])


@pytest.mark.parametrize("accelerate", [True, False])
def test_the_fit_and_its_errors_match_a_general_optimiser(accelerate):
    data = mixed_readings(1)
    found = fit(*data, accelerate=accelerate)
    point = np.append(found.estimate.coefficients, np.log(found.estimate.sigma))
    best = optimize.minimize(lambda at: -row_log_likelihoods(at, *data).sum(), [1, 1, 0, 1])
    np.testing.assert_allclose(point, best.x, atol=1e-5)
    assert found.log_likelihood == pytest.approx(-best.fun, abs=1e-8)

    def scores(at):
        steps = 1e-4 * np.eye(4)
        return np.array([row_log_likelihoods(at + h, *data) - row_log_likelihoods(at - h, *data) for h in steps]) / 2e-4

    bread = np.linalg.inv([(scores(point - h) - scores(point + h)).sum(axis=1) / 2e-4 for h in 1e-4 * np.eye(4)])
    np.testing.assert_allclose(found.covariance(), bread, atol=1e-7)


@given(st.integers(0, 1000))
def test_every_start_climbs_to_the_same_maximum(seed):
    history = fit(*mixed_readings(seed, 60), starts=4, seed=seed).history
    for start in history.starts:
        assert start.ending == "converged" and np.diff(start.trace).min() > -1e-9
        assert start.objective == pytest.approx(history.best_start.objective, abs=1e-8)


def test_weights_count_rows():
    data, counts = mixed_readings(2), np.arange(150) % 3 + 1
    weighted, repeated = fit(*data, counts), fit(*(part.repeat(counts, axis=0) for part in data))
    np.testing.assert_allclose(weighted.estimate.coefficients, repeated.estimate.coefficients)
    np.testing.assert_allclose(weighted.covariance(), repeated.covariance())


def test_units_and_origins_do_not_matter():
    design, lower, upper = mixed_readings(3)
    usual = fit(design, lower, upper).estimate
    moved = fit(design * [1, 1e-6, 1] + [0, 0, 1e7], lower * 1e-3 + 1e4, upper * 1e-3 + 1e4).estimate
    np.testing.assert_allclose(moved.coefficients[1:] * [1e-3, 1e3], usual.coefficients[1:], rtol=1e-7)
    assert moved.sigma * 1e3 == pytest.approx(usual.sigma, rel=1e-7)


def test_a_reading_forty_sigma_out_is_fitted():
    y = np.append(np.random.default_rng(0).normal(size=20_000), 50)
    found = fit(np.ones((len(y), 1)), y, np.append(y[:-1], INF))
    assert (50 - found.estimate.coefficients[0]) / found.estimate.sigma > 40
    assert found.estimate.sigma == pytest.approx(y.std(), rel=1e-3)


def test_almost_wholly_censored_readings_recover_the_truth():
    random = np.random.default_rng(0)
    x = random.normal(size=100_000)
    y = x + random.normal(size=len(x))
    found = fit(np.column_stack([x**0, x]), np.where(y < 4, -INF, y), np.maximum(y, 4))
    assert found.history.best_start.iterations < 25
    assert (np.abs(found.estimate.coefficients - [0, 1]) < 3 * np.sqrt(found.covariance().diagonal()[:2])).all()


@pytest.mark.parametrize(
    ("x", "lower", "upper", "cause"),
    [
        ([1, 2, 3, 4], [0, 1, 0, 1], [2, 3, 3, 2], "One line agrees"),
        ([1, 2, 3, 4], [1, 2, 3, 4], [1, 2, 3, 4], "One line agrees"),
        ([1, 2, 3, 4], [-INF, 0, -INF, 0], [0, INF, 0, INF], "One line agrees"),
        ([1, 2, 3, 4], [-INF] * 4, [1, 2, 1, 3], "Every reading is only known to lie below"),
        ([0, 0, 0, 1, 1], [1, 2, 4, -INF, -INF], [1, 2, 4, 0, 0], "The effect of “x” can grow"),
        ([0, 0, 1, 1], [2, -INF, 2, -INF], [INF, 1, INF, 1], "σ grows without end"),
        ([2, 2, 2, 2], [1, 2, 4, 3], [1, 2, 4, 3], "“x” is the same in every row"),
    ],
)
def test_data_with_no_unique_maximum_is_explained(x, lower, upper, cause):
    with pytest.raises(NoUniqueFitError, match=cause):
        fit(np.column_stack([np.ones(len(x)), x]), lower, upper, names=("Intercept", "x"))


def test_one_sided_readings_with_varied_limits_do_have_a_maximum():
    random = np.random.default_rng(0)
    y, limit = random.normal(3, 2, 4000), random.uniform(-2, 8, 4000)
    found = fit(np.ones((4000, 1)), np.where(y > limit, limit, -INF), np.where(y > limit, INF, limit)).estimate
    assert (*found.coefficients, found.sigma) == pytest.approx((3, 2), abs=0.15)


def test_turnbull_is_kaplan_meier_when_censoring_is_on_one_side():
    random = np.random.default_rng(0)
    y, limit = random.normal(size=(2, 80)).round(1)
    lower, upper = np.minimum(y, limit), np.where(y <= limit, y, INF)
    found = Places.of(lower, upper)
    expected = stats.ecdf(stats.CensoredData.right_censored(lower, y > limit)).cdf
    points = found.lower == found.upper
    np.testing.assert_allclose(
        np.cumsum(found.masses(np.ones(80), Progress()))[points], expected.evaluate(found.lower[points]), atol=1e-12
    )


@given(st.integers(0, 1000), st.booleans())
def test_turnbull_reaches_the_maximum_for_any_intervals(seed, only_below):
    random = np.random.default_rng(seed)
    lower = random.integers(0, 12, 40).astype(float)
    upper = lower + random.choice([0] if only_below else [0, 1, 3, INF], 40)
    lower[(random.random(40) < 0.3) & (upper < INF)] = -INF
    weights = np.append(1.0, random.integers(0, 3, 39))
    masses = (places := Places.of(lower, upper)).masses(weights, Progress())
    points = np.arange(-1, 16, 0.5)

    def inside(values):
        return ((lower[:, None] < values) & (values < upper[:, None])) | (
            (lower == upper)[:, None] & (lower[:, None] == values)
        )

    chances = inside(np.clip(places.lower, -1, 15) / 2 + np.clip(places.upper, -1, 15) / 2) @ masses
    # At the maximum, moving mass to any one point gains nothing.
    gains = (weights / np.where(weights > 0, chances, 1)) @ inside(points) / weights.sum()
    assert masses.sum() == pytest.approx(1) and gains.max() < 1 + 1e-4
