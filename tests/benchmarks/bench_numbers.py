"""EM on numbers against R's norm and scikit-learn. norm needs `Rscript` on the PATH."""

import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import marked, run_command, seconds
from tests.support.mixed_networks import number_node, random_mixed_network
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.gaussians import Gaussians
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

NORM = """
suppressMessages(library(norm))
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


def saturated(table):
    """One Gaussian as a network: each number depends on all the earlier ones."""
    names = [f"x{index}" for index in range(table.shape[1])]
    nodes = (number_node(name, names[:index], [0] * (index + 1) + [1]) for index, name in enumerate(names))
    return Network("saturated", tuple(nodes)), Dataset("numbers", tuple(map(Column.of_numbers, names, table.T.copy())))


def network_pass(table):
    """Seconds for an iteration of `fit`, as its own record has it."""
    settings = FitSettings(max_iterations=100, tolerance=0, accelerate=False)
    inputs = FitInputs(*saturated(table))
    return min(FIT(inputs, settings, Progress()).history.seconds for _ in range(5)) / 101


def million_rows():
    network, table = saturated(correlated(1_000_000, 20, 0.2).round(3))
    with tempfile.TemporaryDirectory() as folder:
        model, cases, out = (Path(folder, name) for name in ("model.json", "cases.csv", "out.json"))
        NETWORKS.write(NetworkFile(NetworkDocument(network)), model, Progress())
        TABLES.write(table, cases, Progress())
        answer, wall, peak = run_command("fit", model, cases, "--out", out)
        measured = f"{wall:.1f} s, {answer['iterations']} iterations, {marked(f'{peak:,.0f} MB', peak > 2000)}"
        yield "`fit`, 1,000,000 x 20, 20% missing, from CSV", measured, "2,000 MB"
        _, wall, peak = run_command("impute", out, cases, "--out", out.with_suffix(".parquet"))
        yield "`impute` on the same", f"{wall:.1f} s, {peak:,.0f} MB", ""


def click(network, evidence):
    settings = InferSettings(evidence=evidence)
    return f"{1000 * seconds(lambda: INFER(NetworkInputs(network), settings, Progress()), 5):.1f} ms"


def run():
    network = random_mixed_network(0, discrete=6, numbers=20)
    yield "Beliefs in 6 categories and 20 numbers, given a value", click(network, {"X19": "1"}), ""
    yield "The same, given a limit", click(network, {"X19": "<1"}), ""
    table = correlated(200_000, 10, 0)
    what = "Mixture of 8 full covariances, 200,000 x 10"
    yield ratio_row(what, mixture_pass(table, 8), "scikit-learn", scikit_learn_pass(table, 8), 4)
    table = correlated(10_000, 15, 0.2)
    if shutil.which("Rscript"):
        theirs = norm_pass(table)
        yield ratio_row("One Gaussian, 10,000 x 15, 20% missing", mixture_pass(table, 1), "norm", theirs, 2)
        yield ratio_row("The same as a network, in `fit`", network_pass(table), "norm", theirs, 2)
    yield from million_rows()
