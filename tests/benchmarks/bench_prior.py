"""The default prior against one pseudo-count in every cell: the gain in a held-out row's mean log-likelihood."""

import numpy as np

from tests.benchmarks.timing import REFERENCE
from workbench.analyses.tables.variables import Variables
from workbench.engine.em import EmOptions
from workbench.engine.networks.learning.estimation import estimate_tables
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints
from workbench.engine.structure.problem import Problem
from workbench.engine.structure.search import find_graph
from workbench.formats.tables import TABLES

HEADINGS = ("Table", "Naive Bayes", "Two parents each", "Learned arcs")
FOLDS = 5
FILES = (
    "house_votes_84.csv",
    "soybean_large.csv",
    "mushroom.csv",
    "breast_cancer_wisconsin.csv",
    "credit_approval.csv",
    "kr_vs_kp.csv",
    "tic_tac_toe.csv",
    "titanic.csv",
    "labor.arff",
    "abalone.csv",
    "adult.csv.gz",
)


def graphs(variables, codes):
    nodes = range(len(codes))
    target = next((node for node in nodes if variables.names[node].lower() in ("class", "survived")), nodes[-1])
    yield tuple(() if node == target else (target,) for node in nodes)
    yield tuple(() if node == target else tuple({target, node - 1} - {-1}) for node in nodes)
    problem = Problem(variables.names, codes, variables.sizes, Constraints.none(len(codes)), "bic")
    yield find_graph(problem, "hill-climbing", Progress()).graph


def held_out(structure, learned, tested, pseudo_count):
    tables = estimate_tables(structure, learned, pseudo_count, EmOptions(tolerance=1e-3), Progress()).tables
    return ExpectedCounts(structure, tested, np.ones(tested.shape[1]), tables > 0, Progress())(tables)[1]


def run():
    for name in FILES:
        table = TABLES.read(REFERENCE / "tables" / name, Progress())
        variables = Variables.of(table, (), (), Progress())
        folds = np.random.default_rng(0).permutation(table.rows) % FOLDS
        gains = np.zeros(len(HEADINGS) - 1)
        for fold in range(FOLDS):
            learned = variables.codes[:, folds != fold]
            tested = variables.codes[:, folds == fold]
            for place, graph in enumerate(graphs(variables, learned)):
                structure = Structure(variables.sizes, graph)
                gains[place] += held_out(structure, learned, tested, None) - held_out(structure, learned, tested, 1.0)
        yield name, *(f"{gain:+.3f}" for gain in gains / table.rows)
