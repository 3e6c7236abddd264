"""Each kind of step as a list of products, from the message that comes in to the one that goes out.

This is Murphy's interface algorithm, with each step's variables eliminated in one order that is found once.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.engine.progress import Progress
from workbench.engine.temporal.kernels import FIRST_WEIGHTS, FIXED, INCOMING, ONCE, OUTGOING, WEIGHTS, WORK
from workbench.engine.temporal.template import Lagged, Template
from workbench.limits import OverBudgetError

_MOST_CELLS = 2**40


class _Factor(NamedTuple):
    """It lies at `offset` in a `region` of the kernels' memory. `scope` has the variables that can be unknown."""

    region: int
    offset: int
    strides: dict[Lagged, int]
    scope: frozenset[Lagged]


_ONE = _Factor(FIXED, 0, {}, frozenset())


class Plan:
    """Program k serves step k, the last but one all later steps, and the last the final nodes.

    Nodes that are `always_seen` link nothing. With `weighs`, each node has a likelihood at each step, which also
    collects its beliefs. `cost` counts a later step's multiplications with nothing else seen.
    """

    def __init__(self, template: Template, weighs: bool, progress: Progress, always_seen: Collection[int] = ()) -> None:
        self.template = template
        self.weighs = weighs
        self._always_seen = always_seen
        self._products: list[tuple[int, ...]] = []
        self._axes: list[tuple[int, ...]] = []
        self._interface = [self._variable(*one) for one in template.interface if one.node not in always_seen]
        self.message_cells = self._cells(self._interface)
        self.work_cells = self.widest = 1
        self.cost = 0
        bounds = [0]
        for step in (*range(template.settled_step + 1), None):
            self._work = self._cost = 0
            self._add_program(step, progress)
            bounds.append(len(self._products))
            self.work_cells = max(self.work_cells, self._work)
            self.cost = max(self.cost, self._cost)
        self.programs = np.array(bounds, dtype=np.int64)
        self.products = np.array(self._products, dtype=np.int64)
        self.axes = np.array(self._axes, dtype=np.int64).reshape(-1, 6)

    def _variable(self, node: int, age: int) -> Lagged:
        return Lagged(node, age if self.template.timings[node] == "repeating" else ONCE)

    def _cells(self, variables: Iterable[Lagged]) -> int:
        sizes = self.template.sizes
        return math.prod([sizes[variable.node] for variable in variables])

    def _factor(self, region: int, offset: int, variables: Sequence[Lagged]) -> _Factor:
        strides = {}
        stride = 1
        for variable in reversed(variables):
            strides[variable] = stride
            stride *= self.template.sizes[variable.node]
        scope = frozenset([variable for variable in variables if variable.node not in self._always_seen])
        return _Factor(region, offset, strides, scope)

    def _factors(self, step: int | None) -> list[_Factor]:
        """The final nodes, for which `step` is None, stand one step after the last."""
        template = self.template
        wanted = ("final",) if step is None else ("repeating",) if step else ("constant", "repeating")
        older = [self._variable(node, age + 1) for node, age in self._interface]
        factors = [] if step == 0 else [self._factor(INCOMING, 0, older)]
        for node, timing in enumerate(template.timings):
            if timing in wanted:
                parents = template.stages[node][template.stage_at(node, step or 0)]
                family = [self._variable(parent, lag + (step is None)) for parent, lag in parents]
                family.append(self._variable(node, 0))
                offset = int(template.tables.offsets[template.table_at(node, step or 0)])
                factors.append(self._factor(FIXED, 1 + offset, family))
                if self.weighs:
                    region = WEIGHTS if timing == "repeating" else FIRST_WEIGHTS
                    factors.append(self._factor(region, template.state_offsets[node], family[-1:]))
        return factors

    def _add_program(self, step: int | None, progress: Progress) -> None:
        """Its last product only sums the outgoing message, for filtering."""
        kept = [] if step is None else self._interface
        factors = dict(enumerate(self._factors(step)))
        holders: defaultdict[Lagged, set[int]] = defaultdict(set)
        for key, factor in factors.items():
            for variable in factor.scope:
                holders[variable].add(key)

        def clique(variable: Lagged) -> int:
            return self._cells(frozenset[Lagged]().union(*[factors[key].scope for key in holders[variable]]))

        def join(keys: Iterable[int], until: int) -> None:
            """Multiplies factors, the smallest first, and sums out each variable once no other factor has it."""
            waiting = sorted(keys, key=lambda key: (-self._cells(factors[key].scope), key))
            while len(waiting) > until:
                pair = [waiting.pop() for _ in waiting[-2:]]
                x, y = (*[factors.pop(key) for key in pair], _ONE)[:2]
                for variable in x.scope | y.scope:
                    holders[variable].difference_update(pair)
                left = sorted(variable for variable in x.scope | y.scope if holders[variable] or variable in kept)
                factors[pair[0]] = self._product(x, y, self._room_for(left))
                for variable in left:
                    holders[variable].add(pair[0])
                if waiting:
                    waiting.append(pair[0])

        cliques = {variable: clique(variable) for variable in sorted(holders) if variable not in kept}
        while cliques:
            progress.check()
            variable = min(cliques, key=cliques.__getitem__)
            around = frozenset[Lagged]().union(*[factors[key].scope for key in holders[variable]])
            join(holders[variable], 0)
            for other in around.intersection(cliques):
                if holders[other]:
                    cliques[other] = clique(other)
                else:
                    del cliques[other]
        join(factors, 2)
        x, y = (*factors.values(), _ONE, _ONE)[:2]
        self._product(self._product(x, y, self._factor(OUTGOING, 0, kept)), _ONE, self._room_for([]))

    def _room_for(self, variables: Sequence[Lagged]) -> _Factor:
        factor = self._factor(WORK, self._work, variables)
        self._work += self._cells(variables)
        return factor

    def _product(self, x: _Factor, y: _Factor, z: _Factor) -> _Factor:
        """z = x · y, summed over the variables that z lacks. One more cell keeps the scale that z is divided by."""
        if x.region == FIXED:
            x, y = y, x
        outer = sorted(z.scope)
        summed = sorted({*x.strides, *y.strides} - z.scope)
        cells = self._cells(outer), self._cells((x.scope | y.scope) - z.scope)
        if math.prod(cells) > _MOST_CELLS:
            raise OverBudgetError("Too many nodes link one step to the next for an exact answer. Remove some arcs.")
        self._cost += math.prod(cells)
        self.widest = max(self.widest, *cells)
        first = len(self._axes)
        sizes = self.template.sizes
        for one in (*outer, *summed):
            strides = x.strides.get(one, 0), y.strides.get(one, 0), z.strides.get(one, 0)
            self._axes.append((*one, sizes[one.node], *strides))
        self._products.append(
            (*x[:2], *y[:2], *z[:2], first, first + len(outer), len(self._axes), self._room_for([]).offset)
        )
        return z
