"""`fill` against missForest's errors and time, and its imputations against mice. Times are of the processor."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import marked
from tests.fill.masked_tables import TABLES, errors_of
from workbench.analyses.fill.fill import FILL, FillInputs, FillSettings, warm_up
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

MISS_FOREST = """
cases <- read.csv(commandArgs(TRUE)[1], na.strings = "", stringsAsFactors = TRUE)
cat(system.time(missForest::missForest(cases))[["user.self"]])
"""
MICE = """
cases <- as.data.frame(matrix(readBin(commandArgs(TRUE)[1], "double", 1e6), ncol = 15))
cases[is.na(cases)] <- NA
invisible(loadNamespace("mice"))
cat(system.time(mice::mice(cases, m = 2, printFlag = FALSE))[["user.self"]] * 10)
"""


def in_r(script, path):
    return float(subprocess.check_output(["Rscript", "-e", script, path]))


def ratio(ours, peer, target):
    return marked(f"{peer / ours:.1f}x ({ours:.2f} s against {peer:.1f} s)", peer < target * ours), f"{target}x"


def numbers(rows, columns):
    random = np.random.default_rng(0)
    values = random.normal(size=(columns, 3)) @ random.normal(size=(3, rows)) + random.normal(size=(columns, rows))
    values[random.random(values.shape) < 0.2] = np.nan
    return values


def timed(values, **settings):
    table = Dataset("numbers", tuple(Column.of_numbers(f"x{place}", each) for place, each in enumerate(values)))
    began = time.process_time()
    FILL(FillInputs(table), FillSettings(**settings), Progress())
    return time.process_time() - began


def against_miss_forest(folder):
    peers = json.loads((folder / "baselines.json").read_text())["tables"]
    for mask, how in (("mcar", "by chance"), ("mar", "that depend on a column")):
        errors, wrong, seconds = np.transpose([errors_of(folder, name, mask) for name in TABLES])
        for what, ours, key in (("RMSE over sd", errors.mean(), "nrmse"), ("labels wrong", wrong.mean(), "error")):
            peer = np.mean([peers[name][mask]["missforest"][key] for name in TABLES])
            yield f"Five tables, gaps {how}: {what}", marked(f"{ours:.3f}", ours > peer), f"missForest, {peer:.3f}"
        if mask == "mcar" and shutil.which("Rscript"):
            peer = sum(in_r(MISS_FOREST, folder / f"{name}.{mask}.csv.gz") for name in TABLES)
            yield "Their time with the trial, against missForest", *ratio(seconds.sum(), peer, 10)


def run():
    warm_up()
    if reference := os.environ.get("WORKBENCH_REFERENCE_DATA"):
        yield from against_miss_forest(Path(reference, "continuous/imputation"))
    values = numbers(10_000, 15)
    seconds = timed(values, imputations=20)
    if shutil.which("Rscript"):
        with tempfile.TemporaryDirectory() as folder:
            values.tofile(binary := Path(folder, "cases.bin"))
            yield "20 imputations of 10,000 × 15, against ten times 2 by mice", *ratio(seconds, in_r(MICE, binary), 20)
    else:
        yield "20 imputations of 10,000 × 15; R is absent", f"{seconds:.2f} s", ""
    for rows in (10_000, 100_000):
        yield f"Best guesses for {rows:,} × 20 numbers, 20% missing", f"{timed(numbers(rows, 20)):.2f} s", ""
