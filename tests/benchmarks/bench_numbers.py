"""EM on numbers against R's norm and scikit-learn. norm needs `Rscript` on the PATH."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import marked, seconds
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.gaussians import Gaussians
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress

NORM = """
library(norm)
arranged <- prelim.norm(as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE, na.strings = "nan")))
passes <- function() system.time(em.norm(arranged, showits = FALSE, maxits = 100, criterion = 0))[["elapsed"]] / 100
cat(min(replicate(5, passes())))
"""


def correlated(rows, columns, missing, seed=0):
    random = np.random.default_rng(seed)
    table = random.normal(size=(rows, columns)) @ random.normal(size=(columns, columns))
    table += random.normal(size=table.shape)
    table[random.random(table.shape) < missing] = np.nan
    return table


def ratio_row(what, ours, peer, theirs, target):
    ratio = marked(f"{theirs / ours:.1f}x", theirs / ours < target)
    return what, f"{1000 * ours:.2f} ms a pass; {peer} {1000 * theirs:.2f} ms; {ratio}", f"{target}x"


def mixture_pass(table, components):
    """Seconds for an E-step and an M-step with full covariances."""
    rows = MixtureRows(Cells(list(np.ascontiguousarray(table.T))), components, Progress())
    means = np.nan_to_num(table[:components])
    covariances = np.tile(np.diag(np.nanvar(table, axis=0)), (components, 1, 1))
    log_priors = np.full(components, -np.log(components))

    def one_pass():
        moments = rows.expectation(Gaussians.of(means, covariances), log_priors).moments
        means[:] = moments.means
        covariances[:] = moments.scatters / moments.weights[:, None, None]
        log_priors[:] = np.log(moments.weights / len(table))

    return seconds(lambda: [one_pass() for _ in range(10)], 5) / 10


def scikit_learn_pass(table, components):
    """At its best number of threads."""
    from sklearn.mixture import GaussianMixture
    from threadpoolctl import threadpool_limits

    def fit(passes):
        with warnings.catch_warnings(action="ignore"):
            GaussianMixture(components, max_iter=passes, tol=0, init_params="random_from_data").fit(table)

    times = []
    for threads in (1, None):
        with threadpool_limits(threads):
            times.append((seconds(lambda: fit(7), 2) - seconds(lambda: fit(1), 2)) / 6)
    return min(times)


def norm_pass(table):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        np.savetxt(path, table, delimiter=",")
        script = path.with_name("norm.R")
        script.write_text(NORM)
        return float(subprocess.check_output(["Rscript", script, path], text=True))


def run():
    table = correlated(200_000, 10, 0)
    what = "Mixture of 8 full covariances, 200,000 x 10"
    yield ratio_row(what, mixture_pass(table, 8), "scikit-learn", scikit_learn_pass(table, 8), 4)
    table = correlated(10_000, 15, 0.2)
    if shutil.which("Rscript"):
        theirs = norm_pass(table)
        yield ratio_row("One Gaussian, 10,000 x 15, 20% missing", mixture_pass(table, 1), "norm", theirs, 2)
