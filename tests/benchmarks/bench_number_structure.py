"""Hill climbing on numbers against R's bnlearn, in CPU time. It needs `Rscript` on the PATH."""

import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import REFERENCE
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.analyses.structure.class_rows import mixed_rows
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.number_variables import as_numbers
from workbench.analyses.tables.variables import Variables
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.search import find_mixed_graph
from workbench.engine.structure.problem import Problem
from workbench.formats.networks import NETWORKS
from workbench.formats.tables import TABLES

_BNLEARN = """
cases <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, fileEncoding = "UTF-8-BOM")
seconds <- system.time(graph <- bnlearn::hc(cases))
cat(seconds[[1]] + seconds[[2]], bnlearn::score(graph, cases))
"""


def cpu_seconds(work):
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def compared(name):
    network = NETWORKS.read(REFERENCE / "continuous" / "networks" / f"{name}.json", Progress()).document.network
    table = SAMPLE(SampleInputs(network), SampleSettings(rows=20_000, seed=7), Progress()).outputs.table
    with tempfile.TemporaryDirectory() as folder:
        TABLES.write(table, path := Path(folder, "cases.csv"), Progress())
        printed = subprocess.check_output(["Rscript", "-", path], input=_BNLEARN, text=True)
    peer, peer_score = map(float, printed.split())
    variables = Variables.of(table, (), (), Progress(), None, as_numbers)
    names = tuple(column.name for column in variables.every_column)
    problem = Problem(names, variables.codes, variables.sizes, Constraints.none(len(names)))
    problem.constraints.allowed[len(variables.columns) :, : len(variables.columns)] = False
    rows = mixed_rows(variables, problem.row_weights)

    def climb():
        return find_mixed_graph(NumberProblem.of(problem, rows), "hill-climbing", Progress()).found

    settings = StructureSettings(numbers="gaussian", score="bic", search="hill-climbing")
    ours = cpu_seconds(climb)
    whole = cpu_seconds(lambda: STRUCTURE(TableInputs(table), settings, Progress()))
    measured = f"{peer / ours:.1f}x ({ours:.3f} s against {peer:.2f} s), score {climb().score - peer_score:+.0f}"
    yield f"hill climbing, {name}, 20,000 rows", measured, "20x"
    yield "  with checking the columns and fitting the network", f"{peer / whole:.1f}x ({whole:.3f} s)", ""


def run():
    for name in ("ecoli70", "arth150", "sangiovese"):
        yield from compared(name)
