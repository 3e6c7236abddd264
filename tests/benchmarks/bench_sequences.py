"""Baum-Welch against hmmlearn, the local level against statsmodels, and the reference fits on ten seeds."""

import json
import logging

import numpy as np
from hmmlearn import hmm as peers
from statsmodels.tsa.statespace.structural import UnobservedComponents

from tests.benchmarks.timing import REFERENCE, seconds
from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.kalman import KALMAN, KalmanInputs
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.engine.progress import Progress
from workbench.engine.sequences.emissions import Categorical, Gaussian, Poisson
from workbench.engine.sequences.hmm import Hmm
from workbench.engine.sequences.stepwise import draw_path
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

STEPS, PASSES, PEER_PASSES = 200_000, 50, 4


def regimes(steps, states=4, sequences=1, emission="gaussian"):
    random, levels = np.random.default_rng(0), np.arange(states, dtype=float)[:, None]
    emissions = {
        "gaussian": Gaussian(2 * levels, np.ones((states, 1))),
        "poisson": Poisson(3 + 5 * levels),
        "categorical": Categorical(random.dirichlet(np.full(8, 0.5), (states, 1))),
    }
    model = Hmm(np.full(states, 1 / states), 0.9 * np.eye(states) + 0.1 / states, emissions[emission])
    owners, places = np.divmod(np.arange(steps), steps // sequences)
    values = model.emission.draw(draw_path(model, places == 0, random), random)[0]
    return Dataset("regimes", (Column.of_numbers("y", values), Column.of_numbers("id", owners)))


def random_walk(steps, level_variance=0.1):
    random = np.random.default_rng(0)
    values = random.normal(0, level_variance**0.5, steps).cumsum() + random.normal(size=steps)
    return Dataset("walk", (Column.of_numbers("y", values),))


def fit_hmm(table, **options):
    return HMM(HmmInputs(table), HmmSettings(**{"columns": ("y",), **options}), Progress())


def fit_kalman(table, column="y"):
    return KALMAN(KalmanInputs(table), KalmanSettings(columns=(column,), model="level"), Progress())


def peer_seconds_per_pass(table, states, sequences, emission):
    """The difference between two iteration counts, which leaves out hmmlearn's set-up."""
    kind = {"gaussian": peers.GaussianHMM, "poisson": peers.PoissonHMM, "categorical": peers.CategoricalHMM}[emission]
    values = table.column("y").values.astype(float if emission == "gaussian" else int)[:, None]
    model, lengths = kind(states, n_iter=1, tol=-np.inf, implementation="scaling", random_state=0), [100]
    model.fit(values[:2000], lengths * 20)
    model.init_params, lengths = "", [STEPS // sequences] * sequences

    def fit(passes):
        model.n_iter = model.monitor_.n_iter = passes
        return seconds(lambda: model.fit(values, lengths), 2)

    return (fit(1 + PEER_PASSES) - fit(1)) / PEER_PASSES


def baum_welch():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    cases = [(states, sequences, "gaussian") for states in (4, 16) for sequences in (1, 200, 2000)]
    for states, sequences, emission in [*cases, (4, 1, "poisson"), (4, 1, "categorical")]:
        table = regimes(STEPS, states, sequences, emission)
        options = {"states": states, "emission": emission, "sequence": "id", "starts": 1, "tolerance": 0}
        ours = min(fit_hmm(table, **options, max_iterations=PASSES).seconds for _ in range(2)) / PASSES
        peer = peer_seconds_per_pass(table, states, sequences, emission)
        measured = f"{peer / ours:.1f}x ({ours * 1e3:.1f} ms a pass against {peer * 1e3:.0f} ms)"
        yield (
            f"{emission}, {states} states, {sequences:,} x {STEPS // sequences:,} steps",
            measured,
            "6x" if sequences == 1 else "10x",
        )


def local_level():
    for variance in (1.0, 0.1, 0.001):
        table, found = random_walk(100_000, variance), []
        ours, values = min((fit_kalman(table) for _ in range(2)), key=lambda fit: fit.seconds), table.column("y").values

        def fit(values=values, found=found):
            found.append(UnobservedComponents(values, "local level").fit(disp=False, return_params=True))

        peer, judge = seconds(fit), UnobservedComponents(values, "local level")
        variances = [ours.values[key][0, 0] for key in ("observation_covariance", "state_covariance")]
        lead = judge.loglike(np.array(variances)) - judge.loglike(found[0])
        measured = f"{peer / ours.seconds:.1f}x ({ours.seconds:.2f} s against {peer:.2f} s), {lead:+.0e} higher"
        yield f"local level, 100,000 steps, variance ratio {variance:g}", measured, "2x"


def reference_fits():
    folder = REFERENCE / "sequences"
    for fit in json.loads((folder / "hmm.answers.json").read_text())["fits"]:
        table = TABLES.read(folder / fit["file"], Progress())
        options = {"columns": (fit["column"],), "states": fit["states"], "emission": fit["emission"]}
        results = [fit_hmm(table, **options, seed=seed) for seed in range(10)]
        worst = max(abs(result.values["log_likelihood"] - fit["log_likelihood"]) for result in results)
        measured = f"{worst:.0e} at worst, {results[-1].seconds:.2f} s a fit"
        yield f"{fit['file']}, {fit['states']} states, log-likelihood error on ten seeds", measured, "1e-3"
    nile = fit_kalman(TABLES.read(folder / "nile.csv", Progress()), "value").values
    measured = f"{nile['observation_covariance'][0, 0]:,.1f} and {nile['state_covariance'][0, 0]:,.1f}"
    yield "the Nile's variances", measured, "15,099 and 1,469 within 1%"


def run():
    yield from baum_welch()
    yield from local_level()
    yield from reference_fits()
