"""Exact inference on one structure, under any tables and evidence."""

import math
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.networks.exact import log_propagation, product_kernels
from workbench.engine.networks.exact.narrowing import Narrowing
from workbench.engine.networks.exact.product_plan import ProductPlan
from workbench.engine.networks.exact.product_tree import build_product_tree
from workbench.engine.networks.exact.triangulation import eliminate
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import spans_by_cost
from workbench.engine.progress import Progress
from workbench.limits import OverBudgetError, memory_budget

Findings = Mapping[int, Floats]
"""A likelihood for each state of the variables that have one."""

_CELLS_BETWEEN_CHECKS = 1_000_000
_STRUCTURES_REMEMBERED = 8
# In multiplications, which take about a nanosecond each.
_COST_OF_A_TREE, _COST_FOR_EACH_VARIABLE = 10_000_000, 100_000


@dataclass(frozen=True, eq=False)
class Beliefs:
    """`flat` has a probability for every state. With impossible evidence it is empty and `log_probability` is -inf."""

    log_probability: float
    flat: Floats
    structure: Structure

    @cached_property
    def posteriors(self) -> tuple[Floats, ...]:
        bounds = self.structure.state_offsets if len(self.flat) else ()
        return tuple(self.flat[start:stop] for start, stop in pairwise(bounds))


class Propagator:
    """Keeps its messages between calls, and remakes those that new flat `tables` or `findings` change.

    Calls from several threads take turns. `cost` counts the multiplications in one pass with no evidence. One
    made for `observed` variables answers only findings that leave each of those a single state.
    """

    def __init__(self, structure: Structure, progress: Progress, observed: frozenset[int] = frozenset()) -> None:
        plan = ProductPlan(build_product_tree(structure, observed, progress), progress)
        self._plan, self.structure, self.cost = plan, structure, int(plan.costs.sum())
        self._narrowing, operations = Narrowing(plan), plan.operations
        self._pieces = [operations[start:stop] for start, stop in spans_by_cost(plan.costs, _CELLS_BETWEEN_CHECKS)]
        self._values, self._gradients = (
            _touched(int(plan.starts[-1]), progress),
            _touched(plan.gradient_cells, progress),
        )
        self.bytes, self._table_cells = plan.bytes, len(self._narrowing.entries)
        self._last_gradient = int(operations[-1]["z_gradient"])
        self._row, self._no_findings = np.empty(plan.widest_row), np.ones(self.structure.state_offsets[-1])
        self._stats = np.zeros((len(plan.tree.scopes), 4))
        self._log_totals = self._stats[:, product_kernels.LOG_TOTAL]
        self._tables: Floats | None = None
        self._in_logarithms = True
        self.observed = observed
        self._tailored: Propagator | None = None
        self._lock = threading.Lock()

    def beliefs(self, tables: Floats, findings: Findings, progress: Progress) -> Beliefs:
        if tailored := self._tailored_to(findings, progress):
            return tailored.beliefs(tables, findings, progress)
        found = self._posteriors(tables, findings, self._narrowing.states, self._plan.state_starts, progress)
        return Beliefs(*found, self.structure)

    def family_posteriors(self, tables: Floats, findings: Findings, progress: Progress) -> tuple[float, Floats]:
        """log P(evidence), and each family's joint posterior, laid out like the tables."""
        groups = self._plan.starts[: self._plan.tree.one + 1]
        return self._posteriors(tables, findings, self._narrowing.entries, groups, progress)

    def log_probability(self, tables: Floats, findings: Findings, progress: Progress) -> float:
        with self._turn(progress):
            return self._forward(tables, findings, progress)

    def most_probable(self, tables: Floats, findings: Findings, progress: Progress) -> tuple[float, Integers]:
        """The most probable state of all variables together, after log P(those states, evidence)."""
        with self._turn(progress):
            self._narrowing.follow(self._likelihoods(findings))
            log_probability = self._forward_in_logarithms(tables, True, progress)
            return log_probability, log_propagation.trace_back(self._plan, self._narrowing.windows, self._values)

    def _tailored_to(self, findings: Findings, progress: Progress) -> "Propagator | None":
        """Observed variables break loops, so where a pass is slow a tree of their own can repay its making."""
        making = _COST_OF_A_TREE + _COST_FOR_EACH_VARIABLE * len(self.structure.sizes)
        if self.cost < making or self.observed:
            return None
        observed, known = observed_in(findings), self._tailored
        if known and known.observed <= observed:
            return known if known._plan.cost_given(observed) < self._plan.cost_given(observed) else None
        cost = self._plan.cost_given(observed)
        if not observed or cost < making or eliminate(self.structure, progress, observed).cells > cost / 2:
            return None
        with suppress(OverBudgetError):
            known = self._tailored = Propagator(self.structure, progress, observed)
            return known
        return None

    @contextmanager
    def _turn(self, progress: Progress) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.02):
            progress.check()
        try:
            yield
        finally:
            self._lock.release()

    def _posteriors(
        self, tables: Floats, findings: Findings, targets: Array, groups: Array, progress: Progress
    ) -> tuple[float, Floats]:
        maps, cells, values, gradients = self._narrowing.maps, self._narrowing.cells, self._values, self._gradients
        with self._turn(progress):
            log_probability = self._forward(tables, findings, progress)
            if math.isinf(log_probability):
                return -math.inf, np.empty(0)
            gradients[self._last_gradient] = 1.0 if self._in_logarithms else 1 / values[-1]
            for piece in reversed(self._pieces):
                progress.check()
                if self._in_logarithms:
                    log_propagation.backward(piece, maps, cells, values, gradients)
                else:
                    product_kernels.backward(piece, maps, cells, values, gradients, self._stats, self._row)
            posteriors = np.zeros(groups[-1])
            weights = np.ones(self._table_cells) if self._in_logarithms else values
            product_kernels.gather(self._plan.starts, cells, targets, groups, weights, gradients, posteriors)
        return log_probability, posteriors

    def _forward(self, tables: Floats, findings: Findings, progress: Progress) -> float:
        plan, narrowing, values, stats = self._plan, self._narrowing, self._values, self._stats
        if self._in_logarithms:
            values[: self._table_cells], values[self._table_cells], stats[plan.tree.one] = np.nan, 1, (1, 0, 1, 0)
            self._tables, self._in_logarithms = None, False
        are_new = tables is not self._tables
        if tables.flags.writeable:
            # The caller may change them in place, so they are compared afresh every time.
            tables = tables.view()
            tables.flags.writeable = False
        self._tables = tables
        narrowing.follow(self._likelihoods(findings))
        product_kernels.load(
            plan.starts, narrowing.cells, narrowing.changes, narrowing.entries, narrowing.states, tables, are_new,
            narrowing.likelihoods, values, stats,
        )  # fmt: skip
        for piece in self._pieces:
            progress.check()
            if not product_kernels.forward(piece, narrowing.maps, values, stats, self._row):
                log_probability = self._forward_in_logarithms(tables, False, progress)
                break
        else:
            log_probability = float(self._log_totals.sum())
        return log_probability if findings else 0.0

    def _forward_in_logarithms(self, tables: Floats, maximise: bool, progress: Progress) -> float:
        narrowing, values = self._narrowing, self._values
        self._in_logarithms = True
        with np.errstate(divide="ignore"):
            values[: self._table_cells] = (
                np.log(tables)[narrowing.entries] + np.log(narrowing.likelihoods)[narrowing.states]
            )
        values[self._table_cells] = 0.0
        for piece in self._pieces:
            progress.check()
            log_propagation.forward(piece, narrowing.maps, values, maximise)
        return float(values[-1])

    def _likelihoods(self, findings: Findings) -> Floats:
        likelihoods, starts = self._no_findings.copy(), self.structure.state_offsets
        for variable, likelihood in findings.items():
            likelihoods[starts[variable] : starts[variable + 1]] = likelihood
        return likelihoods


def _touched(cells: int, progress: Progress) -> Floats:
    """The first write to fresh memory is slow, so it is done here, where it can be cancelled."""
    numbers = np.empty(cells)
    for start in range(0, cells, _CELLS_BETWEEN_CHECKS):
        progress.check()
        numbers[start : start + _CELLS_BETWEEN_CHECKS] = 0
    return numbers


_remembered: OrderedDict[Structure, Propagator | tuple[int, str]] = OrderedDict()
_remembering = threading.Lock()


def propagator_for(structure: Structure, progress: Progress) -> Propagator:
    """Remembers the last few structures, within the memory budget, so that a click or a table edit builds nothing.

    A structure that is over the budget raises `OverBudgetError`, and that is remembered too.
    """
    with _remembering:
        if (known := _remembered.get(structure)) is not None:
            _remembered.move_to_end(structure)
    if isinstance(known, Propagator):
        return known
    budget = memory_budget()
    if known is None or known[0] != budget:
        try:
            known = Propagator(structure, progress)
        except OverBudgetError as error:
            known = (budget, str(error))
        with _remembering:
            _remembered[structure] = known
            while len(_remembered) > _STRUCTURES_REMEMBERED or (len(_remembered) > 1 and _bytes_held() > budget):
                _remembered.popitem(last=False)
    if isinstance(known, Propagator):
        return known
    raise OverBudgetError(known[1])


def _bytes_held() -> int:
    return sum(known.bytes for known in _remembered.values() if isinstance(known, Propagator))


def observed_in(findings: Findings) -> frozenset[int]:
    return frozenset(variable for variable, likelihood in findings.items() if np.count_nonzero(likelihood) == 1)


def conflicting_findings(propagator: Propagator, tables: Floats, findings: Findings, progress: Progress) -> list[int]:
    """Of impossible `findings`, a subset that is impossible too, and possible without any one of its members.

    The findings that the propagator was made for always stay.
    """
    conflict = dict(findings)
    for node in (node for node in findings if node not in propagator.observed):
        rest = {other: likelihood for other, likelihood in conflict.items() if other != node}
        if math.isinf(propagator.log_probability(tables, rest, progress)):
            conflict = rest
    return list(conflict)


def warm_up() -> None:
    with suppress(OverBudgetError):
        propagator_for(Structure((2,), ((),)), Progress()).beliefs(np.full(2, 0.5), {}, Progress())
