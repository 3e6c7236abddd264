"""A graph with numbers, fitted to cases with gaps: its score on what was observed, and its draws of the rest."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions, run_em
from workbench.engine.networks.learning.estimation import free_beliefs
from workbench.engine.networks.numbers.completion import draw
from workbench.engine.networks.numbers.equation_prior import EquationBeliefs
from workbench.engine.networks.numbers.equations import Equations
from workbench.engine.networks.numbers.group_rows import Frame
from workbench.engine.networks.numbers.learning import Expected, MixedLearning, MixedProblem
from workbench.engine.networks.numbers.parts import Table
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Graph
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.scores import NumberScores
from workbench.engine.structure.problem import ROUGH_PSEUDO_COUNT

_ROUGH_EM = EmOptions(max_iterations=20, tolerance=1e-2)
_FINE_EM = EmOptions(max_iterations=150, tolerance=1e-4)
_FINE_PRIOR = 1e-4
_MOST_COPIES = 12
_DRAWN_ROWS = 8_000
_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Fitted:
    """`graph` has the numbers' parents alone. `merit` is the whole score less the hurdles of those arcs.

    The `frame` counts the numbers in the given `order`.
    """

    problem: NumberProblem
    graph: Graph
    merit: float
    cases: MixedProblem
    tables: Floats
    frame: Frame
    order: list[int]
    flat: Floats
    progress: Progress

    @cached_property
    def drawn(self) -> NumberScores:
        """Of several copies of each row, with the gaps drawn from this fit."""
        problem = self.problem
        whole = problem.whole
        copies = int(np.clip(_DRAWN_ROWS * whole.row_weights.mean() / whole.rows, 1, _MOST_COPIES))
        rows = np.repeat(np.arange(whole.rows), copies)
        cells = problem.cells.select(self.order).take(rows)
        table = Table(
            self.cases.structure, self.frame, _padded(problem.codes)[:, rows], cells, True, self.progress.inner()
        )
        every_row = np.ones(len(rows), dtype=np.bool_)
        codes, numbers = draw(table, self.tables, self.flat, range(problem.first), every_row, (whole.seed,))
        values = np.ones((1 + len(numbers), len(rows)))
        values[1 + np.array(self.order)] = numbers
        # A row that leaves too much open to be drawn has no say in what is proposed.
        is_drawn = ~np.isnan(values).any(axis=0) & (codes[: problem.first] >= 0).all(axis=0)
        values[:, ~is_drawn] = 0
        return NumberScores(problem, np.maximum(codes, 0), values, whole.row_weights[rows] * is_drawn / copies)


def fitted(
    problem: NumberProblem,
    among_categories: Graph,
    graph: Graph,
    near: Fitted | None,
    progress: Progress,
    finely: bool = False,
) -> Fitted:
    """EM starts from the draws of a fit that is `near`. Raises `InputError` if too many gaps are tied together."""
    first = problem.first
    whole = problem.whole
    numeric = [[parent - first for parent in parents if parent >= first] for parents in graph[first:]]
    order = list(TopologicalSorter(dict(enumerate(numeric))).static_order())
    places = {number: place for place, number in enumerate(order)}
    structure = Structure((*whole.sizes[:first], 1), (*among_categories, ()))
    equations = Equations(
        structure.sizes,
        tuple(tuple(parent for parent in graph[first + number] if parent < first) for number in order),
        tuple(tuple(places[parent] for parent in numeric[number]) for number in order),
    )
    flat = np.zeros(equations.offsets[-1])
    for place, number in enumerate(order):
        rows = equations.rows(flat, place)
        rows[:, -1] = 1
        if near is not None:
            rows[:] = _least_squares(near.drawn.family_products(first + number, graph[first + number]))
    tables = free_beliefs(structure, _FINE_PRIOR if finely else ROUGH_PSEUDO_COUNT, near.tables if near else None)
    # Under the adjusted score, the prior stands in for its caution about thin configurations.
    strength = _FINE_PRIOR if finely and problem.adjustments is None else 1.0
    zeros = np.zeros(len(order))
    beliefs = EquationBeliefs(flat, strength, False, True, zeros > 0, problem.floors[order], zeros, zeros + 1)
    cases = (_padded(problem.codes), problem.cells.select(order), whole.row_weights)
    inner = progress.inner()
    mixed = MixedProblem(structure, equations, *cases, tables, beliefs, np.zeros(whole.rows))
    model = MixedLearning(mixed, inner, np.concatenate([tables.tables, flat]))
    best = run_em(model, _FINE_EM if finely else _ROUGH_EM, inner).best
    assert isinstance(best.statistics, Expected)
    fitted_tables, flat = np.split(best.parameters, [len(tables.tables)])
    merit = best.log_likelihood - sum(problem.charge(child, graph[child]) for child in range(first, len(graph)))
    if categories := problem.categories:
        counts = best.statistics.counts[:-1]
        merit += categories.criterion.of_counts(Structure(categories.sizes, among_categories), counts)
        merit -= float(counts @ np.log(fitted_tables[:-1]))
    frame = model.equations.frame
    return Fitted(problem, graph, merit - problem.log_scale, mixed, fitted_tables, frame, order, flat, progress)


def _padded(codes: Integers) -> Integers:
    """With a variable of one state, since the engine needs at least one."""
    return np.pad(codes, ((0, 1), (0, 0)), constant_values=-1)


def _least_squares(products: Floats) -> Floats:
    """Each configuration's equation, with one more case that is like all the others."""
    pooled = products.sum(axis=0)
    products = products + pooled / pooled[0, 0] + _RIDGE * np.eye(len(pooled))
    coefficients = np.linalg.solve(products[:, :-1, :-1], products[:, :-1, -1:])[..., 0]
    residuals = products[:, -1, -1] - (coefficients * products[:, -1, :-1]).sum(axis=1)
    return np.column_stack([coefficients, residuals / products[:, 0, 0]])
