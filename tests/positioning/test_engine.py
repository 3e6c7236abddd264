from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.stats import norm

from workbench.analyses.positioning.simulate import SimulatorSettings, simulation
from workbench.engine.em import EmOptions
from workbench.engine.positioning.fingerprints import Powing, Prints
from workbench.engine.positioning.grid import Grid, normalised, summarise
from workbench.engine.positioning.propagation import Likelihood, Propagation
from workbench.engine.positioning.propagation_fit import fit_heard_only, fit_propagation, links_of
from workbench.engine.positioning.survey import Survey, divide
from workbench.engine.positioning.tracking import _moved, filtered, smoothed
from workbench.engine.positioning.weighing import fit_weights
from workbench.engine.progress import Progress

NETWORK = simulation(SimulatorSettings(count=25, side=3000))


def surveyed(scans, lost=0.0):
    random = np.random.default_rng(1)
    points = np.column_stack([random.uniform(0, 3000, (scans, 2)), np.zeros(scans)])
    readings = NETWORK.scans_at(points, 1)
    readings[random.random(readings.shape) < lost] = np.nan
    return Survey(points, readings)


def test_censored_em_recovers_the_model_and_dropping_overestimates_signal():
    links = links_of(surveyed(800), NETWORK.transmitters)
    fit = fit_propagation(links, "weak", EmOptions(tolerance=1e-5), Progress())
    model, far = fit.best.parameters, np.array([2000.0])
    assert (np.abs(model.coefficients - NETWORK.model.coefficients) < (2.0, 0.35, 0.05)).all()
    assert model.sigma == pytest.approx(6, abs=0.2)
    assert fit_heard_only(links, Progress()).attenuation(far, np.pi) > NETWORK.model.attenuation(far, np.pi) + 5


def test_the_mix_of_weak_and_absent_maximises_its_likelihood():
    links = links_of(surveyed(120, lost=0.2), NETWORK.transmitters)

    def log_likelihood(vector):
        means, sigma, absent = links.design[:, :3] @ vector[:3], vector[3], vector[4]
        inside = norm.cdf(links.upper, means, sigma) - norm.cdf(links.lower, means, sigma)
        return links.counts @ np.log((1 - absent) * inside + absent * links.silent)

    fit = fit_propagation(links, "auto", EmOptions(tolerance=1e-7), Progress())
    model = fit.best.parameters
    found = np.array([*model.coefficients, model.sigma, model.absent])
    assert fit.best.log_likelihood == pytest.approx(log_likelihood(found))
    assert (
        -minimize(lambda vector: -log_likelihood(vector), found, method="Nelder-Mead").fun
        < log_likelihood(found) + 1e-4
    )
    assert model.absent == pytest.approx(0.2, abs=0.06)
    assert (np.diff(fit.history.best_start.trace) > -1e-6).all()


def test_a_scans_likelihood_matches_the_formula():
    model = Propagation(NETWORK.model.coefficients, 6.0, 0.05)
    survey = surveyed(30)
    levels = model.levels(NETWORK.transmitters, survey.points)
    likelihood = Likelihood(model, NETWORK.transmitters, survey.points)
    for scan, scores in zip(survey.readings[:4], likelihood(survey.readings[:4]), strict=True):
        heard = np.isfinite(scan)
        expected = norm.logpdf(scan[heard, None], levels[heard], 6).sum(axis=0)
        expected += np.log(0.05 + 0.95 * norm.cdf(np.nanmin(scan), levels[~heard], 6)).sum(axis=0)
        assert scores - scores.mean() == pytest.approx(expected - expected.mean(), abs=0.15)


def test_fingerprint_distances_are_bray_curtis():
    powed = Powing(-130, 1.5)(surveyed(40).readings)
    distances = Prints(powed[5:].T).distances(powed[:5])
    assert distances == pytest.approx(cdist(powed[:5], powed[5:], "braycurtis"), abs=1e-5)


def test_tracking_matches_the_sum_over_all_paths():
    grid, strides = Grid(np.zeros(2), 1.0, np.ones((1, 2, 3), bool)), np.array([0, 0.6, 1.2, 0.8])
    likelihoods = np.random.default_rng(0).random((4, 6)).astype(np.float32)
    moves = [np.array([_moved(start, grid, stride) for start in np.eye(6)]) for stride in strides]
    marginals = np.zeros((4, 6))
    for path in product(range(6), repeat=4):
        steps = [moves[step][path[step - 1], path[step]] for step in range(1, 4)]
        marginals[range(4), path] += np.prod(likelihoods[range(4), path]) * np.prod(steps)
    beliefs, log_probability = filtered(likelihoods, grid, strides, Progress())
    assert log_probability == pytest.approx(np.log(marginals[0].sum()), abs=1e-4)
    marginals /= marginals[0].sum()
    assert beliefs[-1] == pytest.approx(marginals[-1], abs=1e-5)
    assert smoothed(likelihoods, grid, strides, Progress()) == pytest.approx(marginals, abs=1e-5)


def test_weights_are_recovered_and_misleading_evidence_gets_none():
    random = np.random.default_rng(0)
    scores = random.normal(size=(3000, 3, 20)).astype(np.float32)
    cells = (np.array([1.5, 0.5, -1.0]) @ scores + random.gumbel(size=(3000, 20))).argmax(axis=1)
    true_last = (cells[:, None, None] + np.arange(1, 21)) % 20
    weights = fit_weights([np.take_along_axis(scores, true_last, 2)], np.ones(3), 3000, Progress())
    assert weights[0] / weights[1] == pytest.approx(3, rel=0.2)
    assert weights[2] == pytest.approx(0, abs=1e-9)


@given(st.integers(0, 1000))
def test_the_median_is_no_further_on_average_than_the_mean_or_the_mode(seed):
    grid = Grid(np.array([5.0, -3.0]), 2.0, np.ones((1, 9, 12), bool))
    posteriors = normalised(3 * np.random.default_rng(seed).normal(size=(3, 108)).astype(np.float32))
    median, mean, mode = (summarise(posteriors, grid, how).spreads for how in ("median", "mean", "mode"))
    assert (median <= mean + 1e-4).all()
    assert (median <= 1.1 * mode).all()


@given(st.integers(4, 400), st.integers(1, 4))
def test_a_place_is_never_split_between_folds(places, repeats):
    random = np.random.default_rng(places)
    points = np.tile(np.column_stack([random.random((places, 2)), np.zeros(places)]), (repeats, 1))
    division = divide(Survey(points, np.full((len(points), 2), -60, np.float32)), random)
    folds = division.fold_of_row.reshape(repeats, places)
    assert (folds == folds[0]).all()
    assert set(folds[0]) == set(division.folds)
