"""The time of `summarise` on each kind of column, and against R's survfit and survdiff."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from scipy import stats

from tests.regression import summary_worlds as worlds

SIZES = (500, 100_000, 1_000_000)
KINDS = {
    "skewed numbers": (worlds.exact, stats.lognorm(1)),
    "non-detects": (worlds.non_detects, stats.lognorm(1)),
    "lifetimes": (worlds.lifetimes, worlds.WEIBULL),
    "lifetimes between inspections": (worlds.inspected, worlds.WEIBULL),
    "subjects of 6 rows": (worlds.subjects, stats.lognorm(1)),
}
SURVFIT = """
library(survival)
cases <- as.data.frame(matrix(readBin(commandArgs(TRUE)[1], "double", 3e7), ncol = 3))
model <- Surv(V1, V2) ~ V3
cat(system.time({summary(survfit(model, cases))$table; survdiff(model, cases)})[["elapsed"]])
"""


def timed(kind, rows):
    world, truth = KINDS[kind]
    columns, options = world(np.random.default_rng(0), truth, rows)
    columns["b"] = np.arange(rows) * 3 // rows
    return columns, worlds.summarise(columns, by="b", **options).seconds


def against_survfit(rows):
    columns, seconds = timed("lifetimes", rows)
    if shutil.which("Rscript") is None:
        return "R is absent, so survfit was skipped"
    with tempfile.TemporaryDirectory() as folder:
        np.array(list(columns.values()), float).tofile(binary := Path(folder, "cases.bin"))
        peer = float(subprocess.check_output(["Rscript", "-e", SURVFIT, binary]))
    return f"{peer / seconds:.1f}x ({seconds:.2f} s against {peer:.2f} s)"


def run():
    for kind in KINDS:
        for rows in SIZES:
            yield f"{rows:,} rows in 3 groups, {kind}", f"{timed(kind, rows)[1]:.2f} s", "0.4 s" if rows == 500 else ""
    yield f"{SIZES[-1]:,} lifetimes, against survfit and survdiff", against_survfit(SIZES[-1]), ""
