"""Structure search: hill climbing against pyAgrum, the quality of "best", and the largest inputs."""

import json
import tempfile
import threading
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import numpy as np
import pyagrum

from tests.benchmarks.timing import REFERENCE, chosen, seconds
from tests.structure.test_search import random_problem, scores_of
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.analyses.structure.cluster import CLUSTER, ClusterSettings
from workbench.analyses.structure.review import REVIEW, ReviewInputs, ReviewSettings
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.parallel import cores
from workbench.engine.progress import CancelledError, Progress
from workbench.engine.structure.constraints import Constraints
from workbench.engine.structure.hill_climbing import summit
from workbench.engine.structure.problem import Problem
from workbench.formats.networks import NETWORKS
from workbench.formats.tables import TABLES
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def learn(table, progress=None, **options):
    return STRUCTURE(TableInputs(table), StructureSettings(**options), progress or Progress())


def sampled(name, rows, missing=0.0):
    network = NETWORKS.read(REFERENCE / "networks" / f"{name}.bif", Progress()).document.network
    settings = SampleSettings(rows=rows, missing=missing, seed=7)
    return network, SAMPLE(SampleInputs(network), settings, Progress()).outputs.table


def random_table(columns, rows, missing=0.0):
    problem, _ = random_problem(columns, rows, 0, missing)
    parts = zip(problem.names, problem.codes, problem.sizes, strict=True)
    return Dataset("random", tuple(Column.of_categories(name, codes, "abc"[:size]) for name, codes, size in parts))


def peer_seconds(table, repeats):
    with tempfile.TemporaryDirectory() as folder:
        TABLES.write(table, path := Path(folder, "cases.csv"), Progress())
        path.write_text(path.read_text("utf-8-sig"))
        times = []
        for threads in sorted({1, cores()}) * repeats:
            learner = pyagrum.BNLearner(str(path))
            learner.setNumberOfThreads(threads)
            learner.useGreedyHillClimbing()
            learner.useScoreBIC()
            learner.useNoPrior()
            times.append(seconds(learner.learnDAG))
    return min(times)


def against_pyagrum():
    for name, rows, repeats in (("alarm", 20_000, 3), ("hepar2", 20_000, 1), ("andes", 10_000, 1)):
        _, table = sampled(name, rows)
        ours = min(learn(table, search="hill-climbing").seconds for _ in range(repeats))
        peer = peer_seconds(table, repeats)
        yield f"hill climbing, {name}, {rows:,} rows", f"{peer / ours:.1f}x ({ours:.3f} s against {peer:.2f} s)", "9x"


def quality():
    for fit in json.loads((REFERENCE / "tables" / "structure.answers.json").read_text())["fits"][1::2]:
        result = learn(TABLES.read(REFERENCE / "tables" / fit["file"], Progress()), score="bic")
        measured = f"{result.values['score'] - fit['bic']:+,.1f} in {result.seconds:.1f} s"
        yield f"best, {fit['file']}: BIC over bnlearn's tabu", measured, "0"
    for name in ("alarm", "insurance", "hepar2"):
        network, table = sampled(name, 20_000)
        codes, truth = np.array([column.values for column in table.columns]), discrete_form(network).structure
        problem = Problem(network.names, codes, truth.sizes, Constraints.none(len(codes)))
        scores, start = scores_of(problem), tuple(tuple(sorted(parents)) for parents in truth.parents)
        wanted, result = scores.graph(summit(scores, problem.constraints, start, Progress())), learn(table, score="bic")
        measured = f"{result.values['score'] - wanted:+,.1f} in {result.seconds:.1f} s"
        yield f"best, {name}: BIC over climbing from the true graph", measured, "0 in 10 s"
    network, table = sampled("alarm", 20_000, 0.2)
    result = learn(table)
    wrong = set(map(frozenset, result.values["arcs"])) ^ set(map(frozenset, network.arcs))
    yield "best, alarm, 20% missing: wrong edges", f"{len(wrong)} in {result.seconds:.1f} s", "8"


def gaps():
    for name, rows, missing in product(("child", "alarm", "insurance"), (2_000, 10_000), (0.2, 0.5, 0.7)):
        network, table = sampled(name, rows, missing)
        wanted = REVIEW(ReviewInputs(network, table), ReviewSettings(), Progress()).values["scores"][0]
        result = learn(table)
        measured = f"{result.values['score'] - wanted:+,.1f} in {result.seconds:.1f} s"
        yield f"best, {name}, {rows:,} rows, {missing:.0%} missing: score over the true graph's", measured, "0"
    for missing in (0.2, 0.5):
        result = learn(random_table(2_000, 1_000, missing))
        measured = f"{len(result.values['arcs']):,} arcs in {result.seconds:.0f} s"
        yield f"best, 2,000 columns, 1,000 rows, {missing:.0%} missing", measured, "60 s"


def sizes():
    for rows in (1000, 10_000):
        yield f"exact, 20 columns, {rows:,} rows", f"{learn(random_table(20, rows), search='exact').seconds:.1f} s", ""
    wide = random_table(500, 100_000)
    for search in ("hill-climbing", "best"):
        yield f"{search}, 500 columns, 100,000 rows", f"{learn(wide, search=search).seconds:.1f} s", "finishes"
    delays = []
    for moment in (0.1, 0.3, 1, 2):
        progress, began = Progress(), time.perf_counter()
        threading.Timer(moment, progress.cancel).start()
        with suppress(CancelledError):
            learn(wide, progress)
        delays.append(time.perf_counter() - began - moment)
    yield "Cancel on that table, worst of four", f"{1000 * max(delays):.0f} ms", "200 ms"
    for name in ("house_votes_84.csv", "mushroom.csv"):
        result = CLUSTER(
            TableInputs(TABLES.read(REFERENCE / "tables" / name, Progress())), ClusterSettings(), Progress()
        )
        yield f"hidden classes, {name}", f"{result.values['classes']} classes in {result.seconds:.1f} s", ""


def run():
    parts = {part.__name__: part for part in (against_pyagrum, quality, gaps, sizes)}
    for name in chosen(parts):
        yield from parts[name]()
