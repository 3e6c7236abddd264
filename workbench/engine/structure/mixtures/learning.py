"""A mixture as a model for the EM driver.

The M-step and the priors are those of any network, so fitting a mixture's network again leaves it as it is.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.engine.em import EmFit, EmOptions, Pass, run_em
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.gaussians import Gaussians
from workbench.engine.gaussian.mixture import MixtureRows
from workbench.engine.networks.numbers.equation_estimation import EquationEstimation
from workbench.engine.networks.numbers.equation_prior import EquationBeliefs, Sample
from workbench.engine.networks.numbers.learning import Expected
from workbench.engine.progress import Progress
from workbench.engine.structure.latent_classes import Answers, LatentClasses
from workbench.engine.structure.mixtures import starts
from workbench.engine.structure.mixtures.model import Mixture, MixtureForm
from workbench.engine.structure.mixtures.rows import MixedRows

_HIDDEN = np.ones(1, dtype=np.bool_)
_USUAL_STRENGTH = 1.0
"""In cases, as in a network's fit."""
_STRAY_SHARE = 1e-3
"""Of each row, which every class gets at a start, so that none begins empty."""
_NO_EQUATIONS = np.empty(0)


@dataclass(frozen=True, eq=False)
class MixtureProblem:
    """What fits of any number of classes to these `rows` share. Without a `pseudo_count` the data chooses the prior."""

    rows: MixedRows
    pseudo_count: float | None
    progress: Progress

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.rows.codes, self.rows.sizes, self.progress, self.rows.weights)

    @cached_property
    def sample(self) -> Sample:
        rows = self.rows
        unseen = np.full((1, len(rows)), -1, dtype=np.int16)
        return Sample.of(rows.cells, unseen, rows.weights, self.beliefs(_NO_EQUATIONS))

    def beliefs(self, flat: Floats) -> EquationBeliefs:
        strength = _USUAL_STRENGTH if self.pseudo_count is None else self.pseudo_count
        numbers = self.rows.numbers
        locked = np.zeros(numbers, dtype=np.bool_)
        return EquationBeliefs(
            flat, strength, False, False, locked, self.rows.floors, np.zeros(numbers), np.ones(numbers)
        )

    @cached_property
    def standardised(self) -> Floats:
        """The numbers in standard deviations from their means, and 0 in a gap. Of shape (rows, numbers)."""
        rough = np.column_stack([self.rows.cells.rough(number) for number in range(self.rows.numbers)])
        return np.nan_to_num((rough - self.sample.origins) / np.sqrt(self.sample.variances), copy=False)

    def learning(self, classes: int, is_full: bool) -> "MixtureLearning":
        return MixtureLearning(self, MixtureForm(classes, self.rows.sizes, self.rows.numbers, is_full))


class MixtureLearning:
    """Starts are random, except for the `given_starts`, which are by their number. `statistics` are `Expected`."""

    def __init__(self, problem: MixtureProblem, form: MixtureForm) -> None:
        self.form = form
        self.given_starts: dict[int, Mixture] = {}
        self._problem = problem
        self._labels = LatentClasses(problem.answers, form.classes, problem.pseudo_count, problem.progress)
        self.objective_name = self._labels.objective_name
        self._vectors = WeakKeyDictionary[Mixture, Floats]()
        if form.numbers:
            rows = problem.rows
            beliefs = problem.beliefs(np.ones(form.equations.offsets[-1]))
            self.equations = EquationEstimation(form.equations, problem.sample, _HIDDEN, beliefs)
            self._arranged = MixtureRows(rows.cells, form.classes, problem.progress)
            self._wanted = None if form.is_full else np.eye(form.numbers, dtype=np.bool_)
            self._weights = None if (rows.weights == 1).all() else rows.weights
            self._log_jacobian = float(rows.weights @ rows.log_jacobians)
            if self.equations.has_prior:
                self.objective_name = "Log posterior"

    def start(self, index: int, random: np.random.Generator) -> Mixture:
        if index in self.given_starts:
            return self.given_starts[index]
        if not self.form.numbers:
            return Mixture(self.form, self._labels.start(index, random), _NO_EQUATIONS)
        if self.form.sizes and index % 3 == 1:
            by_labels = Mixture(self.form, self._labels.start(index, random), _NO_EQUATIONS)
            return self._from_logs(by_labels.label_logs(self._problem.rows.codes))
        problem = self._problem
        return self.from_shares(
            starts.by_distance(problem.standardised, problem.rows.weights, self.form.classes, index, random)
        )

    def with_one_split(self, fewer: Mixture, random: np.random.Generator) -> Mixture:
        """A start made from a mixture of one class fewer."""
        if not self.form.numbers:
            return Mixture(self.form, self._labels.with_largest_split(fewer.tables, random), _NO_EQUATIONS)
        problem = self._problem
        shares = fewer.memberships(problem.rows, problem.progress)
        return self.from_shares(starts.with_widest_split(problem.standardised, problem.rows.weights, shares))

    def from_shares(self, shares: Floats) -> Mixture:
        """A start in which the classes have these shares (classes, rows) of the rows."""
        return self._from_logs(np.log(shares + _STRAY_SHARE / len(shares)))

    def one_pass(self, parameters: Mixture) -> Pass[Mixture]:
        expected = self.expectation(parameters)
        improved, log_prior = self._improved(parameters, expected)
        objective = expected.log_likelihood + log_prior
        return Pass(parameters, objective, expected.log_likelihood, improved, expected, self._has_collapsed(parameters))

    def expectation(self, mixture: Mixture) -> Expected:
        if not self.form.numbers:
            counts, log_likelihood = self._labels.expectation(mixture.tables)
            return Expected(counts, _NO_EQUATIONS, log_likelihood)
        return self._expected(mixture.gaussians, self._labels.joint_logs(mixture.tables))

    def on_the_floor(self, mixture: Mixture) -> Flags:
        """Of shape (numbers, classes): whether the variance that is left there is only that of rounding."""
        return self.equations.on_the_floor(mixture.equations).reshape(-1, self.form.classes)

    def to_vector(self, parameters: Mixture) -> Floats:
        """The driver asks for each several times, which would be a third of a small table's fit."""
        vector = self._vectors.get(parameters)
        if vector is None:
            vector = self._labels.to_vector(parameters.tables)
            if self.form.numbers:
                vector = np.concatenate([vector, self.equations.to_vector(parameters.equations)])
            self._vectors[parameters] = vector
        return vector

    def from_vector(self, vector: Floats) -> Mixture | None:
        length = self.form.structure.offsets[-1]
        equations = self.equations.from_vector(vector[length:]) if self.form.numbers else _NO_EQUATIONS
        return None if equations is None else Mixture(self.form, self._labels.from_vector(vector[:length]), equations)

    def _expected(self, gaussians: Gaussians, log_priors: Floats) -> Expected:
        has_labels = bool(self.form.sizes)
        found = self._arranged.expectation(gaussians, log_priors, self._weights, self._wanted, has_labels)
        counts = found.moments.weights if found.shares is None else self._labels.counts(found.shares)
        moments = self.form.family_moments(found.moments, self._problem.sample.origins)
        return Expected(counts, moments, found.log_likelihood - self._log_jacobian)

    def _improved(self, mixture: Mixture, expected: Expected) -> tuple[Mixture, float]:
        """The M-step, and the log prior of `mixture`."""
        of_tables = self._labels.passed(mixture.tables, expected.counts, 0.0)
        equations, log_prior = _NO_EQUATIONS, 0.0
        if self.form.numbers:
            equations, log_prior = self.equations.improved(mixture.equations, expected.moments)
        return Mixture(self.form, of_tables.improved, equations), of_tables.objective + log_prior

    def _from_logs(self, logs: Floats) -> Mixture:
        """One step from classes that are all alike, so that the `logs` (classes, rows) alone share out the rows."""
        equations = self.equations.from_vector(np.zeros(self.form.equations.offsets[-1]))
        assert equations is not None
        alike = Mixture(self.form, self._labels.from_vector(np.ones(self.form.structure.offsets[-1])), equations)
        return self._improved(alike, self._expected(alike.gaussians, logs))[0]

    def _has_collapsed(self, mixture: Mixture) -> bool:
        """A number that has no variance left in any class is determined by the others, which is no class's fault."""
        if not self.form.numbers:
            return False
        held_up = self.on_the_floor(mixture)
        return bool(held_up.any() and (held_up != held_up[:, :1]).any())


def fit_mixture(
    problem: MixtureProblem, classes: int, is_full: bool, options: EmOptions, start: Mixture | None = None
) -> EmFit[Mixture]:
    """Shows nothing in the monitor. The first of the starts is `start`, if one is given."""
    learning = problem.learning(classes, is_full)
    if start is not None:
        learning.given_starts[0] = start
    return run_em(learning, options if classes > 1 else replace(options, starts=1), problem.progress.inner())


def warm_up() -> None:
    """Compiles the kernels of a mixture with gaps and limits."""
    cells = Cells([np.array([0.0, 1.0, np.nan])], {0: (np.zeros(3), np.ones(3))})
    rows = MixedRows(np.empty((0, 3), dtype=np.int16), (), cells, np.ones(3), np.zeros(1), np.zeros(3))
    fit_mixture(MixtureProblem(rows, None, Progress()), 1, True, EmOptions(max_iterations=1))
