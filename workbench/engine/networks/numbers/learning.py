"""A network with number nodes as a model for the EM driver. Parameters are the flat tables, then the flat equations."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import Pass
from workbench.engine.gaussian.cells import MISSING, Cells
from workbench.engine.gaussian.gaussians import Moments
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.learning.leaning import state_counts
from workbench.engine.networks.learning.table_learning import SETTLED_STEP, TableBeliefs, TableEstimation
from workbench.engine.networks.numbers.equation_estimation import EquationEstimation
from workbench.engine.networks.numbers.equation_prior import EquationBeliefs, Sample
from workbench.engine.networks.numbers.equations import Equations
from workbench.engine.networks.numbers.parts import Part, Table
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.limits import check_memory
from workbench.wording import listed

_PARTS_AT_ONCE = 64
_FEW_WHOLE = 0.1
_BYTES_FOR_A_SLOT = 60
_WAY_OUT = "Give the number nodes fewer discrete parents, or leave out the rows with most gaps."


@dataclass(frozen=True, eq=False)
class Expected:
    """`counts` are laid out as the tables. `moments` are each row's, as `equation_kernels` describes."""

    counts: Floats
    moments: Floats
    log_likelihood: float


@dataclass(frozen=True, eq=False)
class MixedProblem:
    """`codes` has shape (variables, rows), with -1 for missing, and `cells` has a column for each number.

    `log_jacobians` are taken off each row's log-likelihood, to give it in the units that the columns came in.
    """

    structure: Structure
    equations: Equations
    codes: Integers
    cells: Cells
    weights: Floats
    table_beliefs: TableBeliefs
    equation_beliefs: EquationBeliefs
    log_jacobians: Floats

    def take(self, rows: Integers) -> "MixedProblem":
        taken = replace(self, codes=self.codes[:, rows], cells=self.cells.take(rows), weights=self.weights[rows])
        return replace(taken, log_jacobians=self.log_jacobians[rows])


class _Tables(TableEstimation):
    """A variable above a number with data is informed by it, as by an observed child."""

    def __init__(self, structure: Structure, codes: Integers, weights: Floats, above: Flags, prior: TableBeliefs):
        self.is_seen = np.array([((column >= 0) & (weights > 0)).any() for column in codes])
        super().__init__(structure, self.is_seen | above, prior)
        self.all_hidden = sorted({*self.hidden, *np.flatnonzero(above & ~self.is_seen).tolist()})
        self.hidden = [variable for variable in self.all_hidden if structure.children[variable]]

    @property
    def parameter_count(self) -> int:
        return round(self.free.sum() - (1 / self._structure.row_totals(self.free.astype(float))[self.free]).sum())

    def counting(self, codes: Integers, weights: Floats, progress: Progress) -> tuple[ExpectedCounts, Integers]:
        """For the rows that have a discrete cell, and which those are."""
        rows = np.flatnonzero((codes[self.is_seen] >= 0).any(axis=0) & (weights > 0))
        return ExpectedCounts(self._structure, codes[:, rows], weights[rows], self._allowed, progress), rows

    def take_prior(self, whole_counts: Floats, codes: Integers, weights: Floats) -> None:
        sizes = self._structure.sizes
        counts = [
            state_counts([size], column[None], weights) if is_seen else np.zeros(size)
            for size, column, is_seen in zip(sizes, codes, self.is_seen, strict=True)
        ]
        self._take_prior(whole_counts, np.concatenate(counts))
        self.pseudo_counts = self._pseudo_counts


class MixedLearning:
    """`hidden` and `uninformed` list discrete variables, as for `TableLearning`.

    `whole_cases` counts, for each row of the equations, the cases in which none of its family is missing. With a
    `start`, EM begins there.
    """

    def __init__(self, problem: MixedProblem, progress: Progress, start: Floats | None = None) -> None:
        structure = problem.structure
        equations = problem.equations
        codes = problem.codes
        cells = problem.cells
        weights = problem.weights
        self._start = start
        self._progress = progress
        self._length = len(problem.table_beliefs.tables)
        sample = Sample.of(cells, codes, weights, problem.equation_beliefs)
        above = np.zeros(len(codes), dtype=np.bool_)
        for number in equations.ancestral(np.flatnonzero(sample.has_data).tolist()):
            above[list(equations.discrete_parents[number])] = True
        self._tables = tables = _Tables(structure, codes, weights, above, problem.table_beliefs)
        self.hidden = tables.all_hidden
        self.uninformed = tables.uninformed
        self.free = tables.free
        counting, rows = tables.counting(codes, weights, progress)
        self.observed_counts = counting.observed_counts
        self.impossible_rows = np.zeros(len(weights), dtype=np.bool_)
        self.impossible_rows[rows] = counting.impossible_rows
        weights = np.where(self.impossible_rows, 0.0, weights)
        tables.take_prior(self.observed_counts, codes, weights)
        self.pseudo_counts = tables.pseudo_counts

        self.equations = EquationEstimation(equations, sample, ~tables.is_seen, problem.equation_beliefs)
        self.objective_name = "Log posterior" if self.equations.has_prior else tables.objective_name
        table = Table(structure, self.equations.frame, codes, cells, False, progress)
        self._parts = _arranged(table, weights)
        alone = weights.copy()
        for part in self._parts:
            if part.factors is not None:
                alone[part.rows[part.factors.rows]] = 0
        self._counting = counting if (alone == weights).all() else tables.counting(codes, alone, progress)[0]
        is_known = table.patterns != MISSING
        self.whole_cases = np.concatenate(
            [[], *(_whole_cases(table, is_known, weights, at) for at in range(len(equations)))]
        )
        self._has_discrete_gaps = counting.has_gaps or self._counting is not counting
        self.has_gaps = self._has_discrete_gaps or bool(table.patterns[self.equations.informed].any())
        below_hidden = [~tables.is_seen[list(parents)].all() for parents in equations.discrete_parents]
        self._may_collapse = self.equations.frame.per_row(np.array(below_hidden, dtype=np.bool_))
        self._weights = weights
        self._starts_of_tables = structure.offsets[:-1]
        self._log_jacobian = float((weights * problem.log_jacobians).sum())

    @property
    def parameter_count(self) -> int:
        """Of the free ones."""
        return self._tables.parameter_count + self.equations.parameter_count

    def start(self, index: int, random: np.random.Generator) -> Floats:
        if self._start is not None:
            return self._start
        return np.concatenate([self._tables.start(index, random), self.equations.start(index, random)])

    def expectation(self, parameters: Floats) -> Expected:
        tables = parameters[: self._length]
        flat = parameters[self._length :]

        def of_part(part: Part) -> tuple[Floats | float, float, list[Moments]]:
            found, factors, log_likelihoods = part.conditioned(flat)
            counts: Floats | float = 0.0
            total = float((log_likelihoods * part.weights).sum())
            if part.factors is not None:
                in_gaps, of_gaps, factors = part.factors.solve(tables, factors)
                whole = part.factors.observed_counts
                counts = in_gaps + whole
                with np.errstate(divide="ignore"):
                    total += float((of_gaps * part.weights).sum() + whole[whole > 0] @ np.log(tables[whole > 0]))
            groups = zip(part.groups, found, strict=True)
            return (
                counts,
                total,
                [each.moments(part.slot_weights(group, factors), group.wanted) for group, each in groups],
            )

        counts, log_likelihood = self._counting(tables)
        moments = np.zeros(self.equations.frame.rows.moment_starts[-1])
        for first, stop in spans(len(self._parts), _PARTS_AT_ONCE):
            parts = self._parts[first:stop]
            for part, answer in zip(parts, parallel_map(of_part, parts, self._progress), strict=True):
                counts += answer[0]
                log_likelihood += answer[1]
                for group, of_group in zip(part.groups, answer[2], strict=True):
                    group.add_to(moments, of_group)
        return Expected(counts, moments, log_likelihood - self._log_jacobian)

    def one_pass(self, parameters: Floats) -> Pass[Floats]:
        expected = self.expectation(parameters)
        flat = parameters[self._length :]
        of_tables = self._tables.passed(parameters[: self._length], expected.counts, expected.log_likelihood)
        improved, log_prior = self.equations.improved(flat, expected.moments)
        return Pass(
            parameters,
            of_tables.objective + log_prior,
            expected.log_likelihood,
            np.concatenate([of_tables.improved, improved]),
            expected,
            bool((self._may_collapse & self.equations.on_the_floor(flat)).any()),
        )

    def starts_at_an_optimum(self) -> bool:
        """Whether the current parameters are a fit to these cases already."""
        start = self.start(0, np.random.default_rng(0))
        return bool(np.abs(self.to_vector(self.one_pass(start).improved) - self.to_vector(start)).max() < SETTLED_STEP)

    def may_have_local_optima(self) -> bool:
        """True if some family is seen whole in few of the rows, as happens around a hidden node."""
        frame = self.equations.frame
        of_numbers = np.add.reduceat(self.whole_cases, frame.first_rows[:-1])[~self.equations.fixed]
        starts = self._starts_of_tables
        of_tables = np.add.reduceat(self.observed_counts, starts)[np.logical_or.reduceat(self.free, starts)]
        is_doubtful = self.hidden or (self.equations.informed & ~self.equations.has_data).any()
        least = min(of_numbers.min(initial=np.inf), of_tables.min(initial=np.inf))
        return bool(is_doubtful or (self._has_discrete_gaps and least < _FEW_WHOLE * self._weights.sum()))

    def to_vector(self, parameters: Floats) -> Floats:
        tables = self._tables.to_vector(parameters[: self._length])
        return np.concatenate([tables, self.equations.to_vector(parameters[self._length :])])

    def from_vector(self, vector: Floats) -> Floats | None:
        flat = self.equations.from_vector(vector[self._length :])
        return None if flat is None else np.concatenate([self._tables.from_vector(vector[: self._length]), flat])


def _arranged(table: Table, weights: Floats) -> list[Part]:
    if not table.cells.columns:
        return []
    table.progress.report(None, "Arranging the cases")
    rows, too_wide, slots = table.split(np.flatnonzero(weights))
    parts = []
    if not len(too_wide):
        check_memory(_BYTES_FOR_A_SLOT * slots, "Fitting to this many incomplete rows", _WAY_OUT)
        parts = parallel_map(lambda some: Part(table, some, weights[some]), rows, table.progress)
        wide = [part.rows[part.factors.wide_rows] for part in parts if part.factors is not None]
        too_wide = np.sort(np.concatenate([too_wide, *wide]))
    if len(too_wide):
        raise InputError(
            f"Too many combinations of states are left open in data {'row' if len(too_wide) == 1 else 'rows'} "
            f"{listed(too_wide + 1)} to weigh the numbers under each. {_WAY_OUT}"
        )
    return parts


def _whole_cases(table: Table, is_known: Flags, weights: Floats, number: int) -> Floats:
    equations = table.frame.equations
    scope = equations.discrete_parents[number]
    is_whole = is_known[list(equations.family(number))].all(axis=0) & (table.codes[list(scope)] >= 0).all(axis=0)
    rows = equations.row_of(number, scope, table.codes[list(scope)][:, is_whole])
    return np.bincount(rows, weights[is_whole], equations.shape(number)[0]).astype(float)
