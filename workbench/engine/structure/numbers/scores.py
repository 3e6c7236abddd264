"""BIC, plain or adjusted, for a number and its parents, from complete cases."""

import math
from bisect import bisect_left

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, Parents, members_of, toggled
from workbench.engine.structure.numbers import kernels
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.scores import ScoresBySet
from workbench.limits import check_memory

_MOST_CONFIGURATIONS = 2_000
_FEW_NUMBERS = 24
"""Up to this many, one pass over the rows gathers the products of all, to serve every later family."""
_MOST_KEPT = 2e7
_WORK_OF_AN_ADDITION = 40_000


class NumberScores:
    """`Scores` less the hurdles, in which a category scores nothing.

    `codes` (categories, rows) and `values` (1 + numbers, rows) have no gaps, and the first line of `values` is all 1.
    The log-likelihood counts `worth` times.
    """

    def __init__(self, problem: NumberProblem, codes: Integers, values: Floats, weights: Floats, worth: float = 1.0):
        self.nodes = len(problem.whole.sizes)
        self.rows = len(weights) if problem.first else 1
        self._problem = problem
        self._first = problem.first
        self._codes = codes
        self._values = values
        self._weights = weights
        self._worth = worth
        self._is_wary = problem.adjustments is not None
        self._most_configurations = min(_MOST_CONFIGURATIONS, problem.whole.criterion.cases / 2)
        self._products: dict[Parents, Floats] = {}
        self._kept = 0
        self._known: dict[tuple[int, Parents], float] = {}

    @classmethod
    def of(cls, problem: NumberProblem) -> "NumberScores":
        """For cases without gaps."""
        values = np.array([np.ones(problem.whole.rows), *problem.cells.columns])
        return cls(problem, problem.codes, values, problem.whole.row_weights)

    def reweighted(self, weights: Floats, worth: float = 1.0) -> "NumberScores":
        """`weights` are for the problem's rows, of which these cases may hold several copies side by side."""
        copies = len(self._weights) // len(weights)
        return NumberScores(self._problem, self._codes, self._values, np.repeat(weights / copies, copies), worth)

    @property
    def work_of_a_set(self) -> float:
        numbers = self.nodes - self._first
        usual = math.prod((1 + size) / 2 for size in self._problem.whole.sizes[: self._first])
        return (1 + numbers) ** 2 * (min(usual, self._most_configurations) + self.rows / 2**numbers) * 3

    def work_of_an_addition(self, child: int, parents: Parents) -> float:
        return _WORK_OF_AN_ADDITION + self.rows * (len(parents) + 2) ** 2 * self._first / self.nodes

    def family(self, child: int, parents: Parents) -> float:
        if child < self._first:
            return 0.0
        if (child, parents) not in self._known:
            fit = float(self._fits(child, parents, ())[0])
            self._known[child, parents] = self._worth * fit - self._problem.charge(child, parents)
        return self._known[child, parents]

    def graph(self, graph: Graph) -> float:
        return sum(self.family(child, parents) for child, parents in enumerate(graph))

    def additions(self, child: int, parents: Parents, candidates: Integers) -> Floats:
        problem = self._problem
        found = np.empty(len(candidates))
        is_number = candidates >= self._first
        for place in np.flatnonzero(~is_number).tolist():
            found[place] = self.family(child, toggled(parents, int(candidates[place])))
        if len(numbers := candidates[is_number]):
            slopes = len(parents) - bisect_left(parents, self._first) + 1
            likeness = max((problem.likenesses[parent] for parent in parents), default=0.0)
            likenesses = np.maximum(problem.likenesses[numbers], likeness)
            charges = problem.charges(child, problem.configurations(parents), slopes, likenesses)
            hurdles = problem.hurdles[child, numbers] + sum(problem.hurdles[child, parent] for parent in parents)
            found[is_number] = self._worth * self._fits(child, parents, numbers.tolist())[1:] - charges - hurdles
        return found

    def by_set(self, constraints: Constraints, progress: Progress) -> ScoresBySet:
        problem = self._problem
        first = self._first
        numbers = self.nodes - first
        check_memory(8 * numbers * 2**self.nodes, "An exact search", "Choose fewer columns.")
        fits = np.full((1 << first, 1 << numbers, numbers), -np.inf)

        def fill(chosen: int) -> None:
            progress.report(chosen / len(fits), "Scoring every set of columns")
            given = members_of(chosen)
            if not progress.stopping and problem.configurations(given) <= max(1, self._most_configurations):
                fits[chosen] = 0
                kernels.fit_subsets(self._all_products(given), problem.floors, self._is_wary, fits[chosen])

        parallel_map(fill, range(len(fits)), progress)
        configurations = np.ones(1)
        likenesses = np.zeros(1)
        for node, size in enumerate(problem.whole.sizes):
            configurations = np.append(configurations, configurations * (size if node < first else 1))
            likenesses = np.append(likenesses, np.maximum(likenesses, problem.likenesses[node]))

        def scores(child: int, sets: Integers) -> Floats:
            if child < first:
                return np.zeros(len(sets))
            hurdles = np.zeros(1)
            for hurdle in problem.hurdles[child]:
                hurdles = np.append(hurdles, hurdles + hurdle)
            slopes = np.bitwise_count(sets >> first).astype(float)
            charges = problem.charges(child, configurations[sets], slopes, likenesses[sets])
            found = self._worth * fits[sets % len(fits), sets >> first, child - first] - charges - hurdles[sets]
            return np.where(
                (np.bitwise_count(sets) <= constraints.most_parents) & (sets >> child & 1 == 0), found, np.nan
            )

        return scores

    def family_products(self, child: int, parents: Parents) -> Floats:
        """Of the constant, the numeric parents and the child, in each configuration of the other parents."""
        split = bisect_left(parents, self._first)
        return self._gathered(parents[:split], self._columns(*parents[split:], child))

    def fit_alone(self, child: int, parents: Parents) -> float:
        """The family's log-likelihood, from one pass over just its columns."""
        products = self.family_products(child, parents)
        width = products.shape[1]
        return float(self._fitted(products, np.arange(width), width - 1, child)[0])

    def _fits(self, child: int, parents: Parents, numbers: list[int] | tuple[()]) -> Floats:
        """The family's log-likelihood, and that with each of these `numbers` as one more parent."""
        split = bisect_left(parents, self._first)
        given = parents[:split]
        is_required = given == tuple(node for node in self._problem.constraints.required[child] if node < self._first)
        if self._problem.configurations(given) > self._most_configurations and not is_required:
            return np.full(1 + len(numbers), -np.inf)
        if given and not numbers and given not in self._products and len(self._values) > _FEW_NUMBERS:
            return np.array([self.fit_alone(child, parents)])
        columns = self._columns(*parents[split:], child, *numbers)
        return self._fitted(self._all_products(given), columns, len(parents) - split + 1, child)

    def _fitted(self, products: Floats, columns: Integers, place: int, child: int) -> Floats:
        fits = np.zeros(len(columns) - place)
        kernels.fit_additions(products, columns, place, self._problem.floors[child - self._first], self._is_wary, fits)
        return fits

    def _columns(self, *numbers: int) -> Integers:
        return np.array([self._first - 1, *numbers], dtype=np.int64) - (self._first - 1)

    def _all_products(self, given: Parents) -> Floats:
        if (products := self._products.get(given)) is None:
            if given:
                products = self._gathered(given, np.arange(len(self._values)))
            else:
                weighted = self._values * np.sqrt(self._weights)
                products = (weighted @ weighted.T)[None]
            self._kept += products.size
            if self._kept > _MOST_KEPT:
                self._products = {}
                self._kept = 0
            self._products[given] = products
        return products

    def _gathered(self, given: Parents, columns: Integers) -> Floats:
        configurations = np.zeros(len(self._weights), dtype=np.int64)
        for parent in given:
            configurations *= self._problem.whole.sizes[parent]
            configurations += self._codes[parent]
        products = np.zeros((self._problem.configurations(given), len(columns), len(columns)))
        kernels.add_products(self._values, columns, configurations, self._weights, products)
        return products
