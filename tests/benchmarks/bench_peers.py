"""The ratio against each peer beside its target, with misses in bold. Every kind of work has a process of its own."""

import re
import subprocess
import sys
import tempfile
from importlib import import_module
from itertools import islice
from pathlib import Path

from tests.benchmarks.timing import chosen, compile_kernels, marked

HEADINGS = ("Work and peer", "Case", "Ours", "Peer", "Ratio", "Target")
_MEASURED = re.compile(r"(?P<ratio>[\d,.]+)x(?: \((?P<ours>.+?) against (?P<peer>[^;)]+)(?:.*?(?P<trials>\d) of 8)?)?")


def _regressions(benchmark, folder):
    for what, shape in (
        ("5 predictors, 40% censored", {"predictors": 5}),
        ("1 predictor, 70% censored, the rest binned", {"predictors": 1, "binned": True, "censored": 0.7}),
    ):
        columns = benchmark.simulated(benchmark.ROWS, **shape)
        yield f"{benchmark.ROWS:,} rows, {what}", benchmark.against_survreg(folder, columns), "15x"
    yield from benchmark.against_survreg_by_distribution(folder)


# The title, the benchmark that measures it, and that benchmark's rows.
WORK = {
    "em": ("Network EM, a row and pass; pyAgrum", "network_em", lambda bench, _: islice(bench.run(), 4)),
    "inference": (
        "New evidence to all posteriors; pyAgrum",
        "inference",
        lambda bench, _: bench.against_pyagrum(bench.NAMES.split()),
    ),
    "hill-climbing": ("Hill climbing, BIC; pyAgrum", "structure", lambda bench, _: bench.against_pyagrum()),
    "regression": ("Censored regression; R `survreg`", "regression", _regressions),
    "baum-welch": ("Baum-Welch, a pass; hmmlearn", "sequences", lambda bench, _: bench.baum_welch()),
    "csv": ("Loading a CSV; `pandas.read_csv`", "data", lambda bench, folder: bench.against_pandas(folder)),
}


def _row(what, measured, target):
    what, wanted = what.removeprefix("hill climbing, "), target.removesuffix("x")
    if not (found := _MEASURED.match(measured)):
        return what, measured, "", "**not measured**", wanted
    ratio, target_ratio = (float(text.replace(",", "")) for text in (found["ratio"], wanted))
    what += f" ({found['trials']} of 8 trials)" if found["trials"] not in (None, "8") else ""
    times = ((found[side] or "").removesuffix(" a pass").replace(" us", " µs") for side in ("ours", "peer"))
    return what, *times, marked(found["ratio"], ratio < target_ratio), wanted


def run():
    if len(names := chosen(WORK)) > 1:
        for name in names:
            program = [sys.executable, "-m", "tests.benchmarks", "peers", "--only", name]
            rows = subprocess.check_output(program, text=True).split("---|\n")[1]
            yield from (line[2:-2].split(" | ") for line in rows.splitlines())
        return
    compile_kernels()
    title, benchmark, rows = WORK[names[0]]
    with tempfile.TemporaryDirectory() as folder:
        for index, row in enumerate(rows(import_module(f"tests.benchmarks.bench_{benchmark}"), Path(folder))):
            yield "" if index else title, *_row(*row)
