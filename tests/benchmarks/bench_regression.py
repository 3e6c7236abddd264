"""Censored regression against R's survreg (Debian: r-cran-survival), its accuracy, and the window during a fit."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from tests.benchmarks.timing import REFERENCE, run_command
from tests.benchmarks.window_timing import opened_window, wait
from tests.regression import worlds
from tests.regression.worlds import as_dataset
from workbench.analyses.regression.fit import REGRESS, RegressionInputs
from workbench.analyses.regression.settings import RegressionSettings
from workbench.engine.progress import Progress
from workbench.engine.regression.noise import LIFETIME_NOISES

ROWS = 500_000
ENDS = ("--lower", "lower", "--upper", "upper")
TIMES = ("--response", "time", "--event", "event")
SURVREG = """
library(survival)
size <- as.integer(commandArgs(TRUE)[2])
cases <- as.data.frame(matrix(readBin(commandArgs(TRUE)[1], "double", size * 100), nrow = size))
dist <- commandArgs(TRUE)[3]
response <- if (dist == "gaussian") quote(Surv(V1, V2, type = "interval2")) else quote(Surv(V1, V2))
model <- reformulate(names(cases)[-(1:2)], response)
times <- sapply(1:2, function(run) system.time(fit <<- survreg(model, cases, dist = dist))[["elapsed"]])
cat(format(c(min(times), coef(fit)), digits = 15))
"""


def simulated(rows, predictors, binned=False, censored=0.4, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(predictors, rows)).round(6)
    y = (10 + np.linspace(1, 3, predictors) @ x + random.normal(0, 4, rows)).round(0 if binned else 6)
    floor, half = np.quantile(y, censored), binned / 2
    ends = {"lower": np.where(y <= floor, np.nan, y - half), "upper": np.maximum(y, floor) + half}
    return {**ends, **{f"x{index}": values for index, values in enumerate(x)}}


def simulated_lifetimes(rows, predictors, distribution):
    """About 40% are censored."""
    random = np.random.default_rng(0)
    x = random.normal(size=(predictors, rows)).round(6)
    noise = LIFETIME_NOISES[distribution].quantile(random.random(rows))
    lived = np.exp(5 + np.linspace(0.1, 0.5, predictors) @ x + 0.7 * noise)
    watched = random.lognormal(5.2, 1, rows)
    times = {"time": np.minimum(lived, watched).round(6), "event": (lived < watched).astype(float)}
    return {**times, **{f"x{index}": values for index, values in enumerate(x)}}


def settings_for(columns, **others):
    return RegressionSettings(lower="lower", upper="upper", predictors=tuple(columns)[2:], **others)


def against_survreg(folder, columns, distribution="gaussian"):
    table, binary = Path(folder, "cases.csv"), Path(folder, "cases.bin")
    csv.write_csv(pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()}), table)
    flags = ENDS if distribution == "gaussian" else (*TIMES, "--distribution", distribution)
    runs = [run_command("regress", table, *flags, "--predictors", ",".join(list(columns)[2:])) for _ in range(2)]
    answer = min((run[0] for run in runs), key=lambda answer: answer["seconds"])
    ours = f"{answer['seconds']:.3f} s"
    if shutil.which("Rscript") is None:
        return f"{ours}; R is absent, so survreg was skipped"
    np.array(list(columns.values())).tofile(binary)
    peer, *coefficients = map(
        float, subprocess.check_output(["Rscript", "-e", SURVREG, binary, str(ROWS), distribution]).split()
    )
    np.testing.assert_allclose(list(answer["coefficients"].values()), coefficients, rtol=1e-5)
    return f"{peer / answer['seconds']:.1f}x ({ours} against {peer:.2f} s)"


def agreement():
    worst = np.zeros(2)
    for answers in (REFERENCE / "censored").glob("*.answers.json"):
        known, table = json.loads(answers.read_text()), pd.read_csv(str(answers).replace("answers.json", "csv"))
        ours = REGRESS(RegressionInputs(as_dataset(table)), settings_for(table), Progress()).values
        found = [*ours["coefficients"].values(), ours["sigma"], ours["log_likelihood"]]
        wanted = [*known["coefficients"].values(), known["sigma"], known["loglik"]]
        errors = np.divide(
            *(list(errors.values()) for errors in (ours["model_standard_errors"], known["standard_errors"]))
        )
        worst = np.maximum(worst, [np.abs(np.divide(found, wanted) - 1).max(), np.abs(errors - 1).max()])
    return "estimates {:.0e}, standard errors {:.0e}".format(*worst)


def against_survreg_by_distribution(folder):
    for distribution in LIFETIME_NOISES:
        columns = simulated_lifetimes(ROWS, 5, distribution)
        yield f"{ROWS:,} {distribution} lifetimes, 5 predictors", against_survreg(folder, columns, distribution), "15x"


def other_errors(rows):
    """The time of a fit whose errors are not the classical ones."""
    random = np.random.default_rng(0)
    for columns, options in (
        worlds.fanning(random, rows),
        worlds.grouped(random, rows // 10),
        worlds.series(random, rows, 0.9),
    ):
        result = worlds.regress(columns, **options)
        yield f"{rows:,} rows, {result.values['errors']} errors", f"{result.seconds:.2f} s", ""


def in_the_window(columns):
    with opened_window() as window:
        window.workspace.add_item("Add", as_dataset(columns))
        window.workspace.panel_requested.emit("regression")
        panel = window.docks.panel("regression")
        panel.page.edit(given_as="interval", lower="lower", upper="upper", predictors=tuple(columns)[2:])
        wait(window, panel.page.run)
        yield "Run", wait(window, panel.page.run)
        yield "Residuals", wait(window, lambda: panel.tabs.setCurrentIndex(1))
        wait(window, lambda: panel.tabs.setCurrentIndex(2))
        yield "Predict every row", wait(window, lambda: panel.page.edit(subject="table", exceeds=10))


def run():
    if REFERENCE.is_dir():
        yield "five real tables, worst relative difference from survreg", agreement(), "1e-6, 1e-4"
    with tempfile.TemporaryDirectory() as folder:
        for what, columns in (
            ("5 predictors, 40% censored", simulated(ROWS, 5)),
            ("1 predictor, 70% censored, the rest binned", simulated(ROWS, 1, binned=True, censored=0.7)),
            ("10 predictors, 10% censored, the rest binned", simulated(ROWS, 10, binned=True, censored=0.1)),
        ):
            yield f"{ROWS:,} rows, {what}", against_survreg(folder, columns), "15x"
        yield from against_survreg_by_distribution(folder)
    for rows in (500, ROWS, 10 * ROWS):
        yield from other_errors(rows)
    columns = simulated(10 * ROWS, 5)
    result = REGRESS(RegressionInputs(as_dataset(columns)), settings_for(columns), Progress())
    yield f"{10 * ROWS:,} rows, 5 predictors, 40% censored", f"{result.seconds:.2f} s", ""
    for what, (seconds, stall) in in_the_window(simulated(ROWS, 5)):
        yield f"window, {ROWS:,} rows: {what}", f"{seconds:.2f} s, longest stall {stall:.0f} ms", "100 ms"
