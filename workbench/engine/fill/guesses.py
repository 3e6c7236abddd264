"""The best guess for each gap.

A joint normal predicts each column from whatever else its row holds. Trees then learn, from the known cells, where
that linear prediction errs. They count for as much as they gain on rows that they were not grown on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.fill.coding import Code, coded_table
from workbench.engine.fill.forest import forest_predictions
from workbench.engine.fill.joint import ONE_CLASS, Normal, fit_normal, prior_for
from workbench.engine.fill.neighbours import leading_rows
from workbench.engine.fill.variables import Rows, Variable
from workbench.engine.gaussian.cells import Cells
from workbench.engine.gaussian.mixture import Completion, MixtureRows
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress

MOST_ROWS_FOR_TREES = 10_000
_MOST_PREDICTORS = 64
_FEWEST_ROWS_FOR_TREES = 20
_ROWS_FOR_A_PREDICTOR = 5
"""With fewer, the normal has half learnt each known cell by heart, and trees would take that for skill."""
_ROWS_FOR_A_FIRST_LOOK = 4_000
_TREES_OF_A_FIRST_LOOK = 6
_GAIN_OF_TREES = 2.0
"""Trees count only if they lower the error by so many standard errors."""
_ROWS_FOR_A_SPREAD = 35
_MOST_SPREADS = 6


@dataclass(frozen=True, eq=False)
class Guesses:
    """For some cells of a variable: the `values`, and as `doubts` a number's sd or a label's probability."""

    values: Floats
    doubts: Floats
    uses_trees: bool = False


class Guesser:
    """Learns from the rows whose weight is above 0."""

    def __init__(self, variables: Sequence[Variable], rows: Rows, progress: Progress) -> None:
        self._variables = variables
        self._rows = rows
        self._progress = progress
        self._cells, self._codes = coded_table(variables, rows)
        taught = np.flatnonzero(rows.weights)
        arranged = MixtureRows(self._cells if rows.weights.all() else self._cells.take(taught), 1, progress)
        start = Normal.standard(len(self._cells.columns))
        self._normal = fit_normal(arranged, rows.weights[taught], prior_for(self._cells, rows.weights), start, progress)
        self._relatedness = _correlations(self._normal.covariance) + _correlations(
            self._normal.gaussians().precisions[0]
        )

    def guesses(self, wanted: Sequence[Integers], trees: int, seed: int) -> list[Guesses]:
        """For each variable, its cells in the `wanted` rows, guessed without a look at them."""

        def of_variable(index: int) -> Guesses:
            if not len(wanted[index]):
                return Guesses(np.empty(0), np.empty(0))
            return self._guesses(index, wanted[index], trees, np.random.default_rng([seed, index]))

        return parallel_map(of_variable, range(len(wanted)), self._progress)

    def gaps(self, trees: int, seed: int) -> list[Guesses]:
        """Each variable's gaps. What never changes within a subject is the same in all of its rows."""
        wanted = [np.flatnonzero(variable.is_gap) for variable in self._variables]
        found = self.guesses(wanted, trees, seed)
        for variable, gaps, guesses in zip(self._variables, wanted, found, strict=True):
            if (leaders := leading_rows(variable, self._rows.subjects)) is not None:
                values, doubts = variable.values.copy(), np.full(len(leaders), float(variable.labels > 0))
                values[gaps], doubts[gaps] = guesses.values, guesses.doubts
                guesses.values[:], guesses.doubts[:] = values[leaders[gaps]], doubts[leaders[gaps]]
        return found

    def within_limits(self, index: int, rows: Integers) -> Guesses:
        """Cells that are limits, given those limits."""
        return Guesses(*_moments(self._completion(self._codes[index], rows, is_hidden=False), self._codes[index]))

    def _guesses(self, index: int, wanted: Integers, trees: int, random: np.random.Generator) -> Guesses:
        variable, code = self._variables[index], self._codes[index]
        known = _teachers(~variable.is_gap, self._rows.weights, random)
        found = self._completion(code, np.concatenate([known, wanted]), is_hidden=True)
        truth = variable.values[known]
        if len(known) < max(_FEWEST_ROWS_FOR_TREES, _ROWS_FOR_A_PREDICTOR * len(self._relatedness)):
            return _linear(variable, code, found, len(known))
        if variable.labels:
            return _labels(found.means, _linear_chances(variable, code, found), truth.astype(np.int64), trees, random)
        if (is_limit := variable.is_limit[known]).any():
            truth[is_limit] = self.within_limits(index, known[is_limit]).values
        return _numbers(found.means, *_moments(found, code), truth, trees, random)

    def _completion(self, code: Code, rows: Integers, is_hidden: bool) -> Completion:
        """Of the variable's own coded columns, and after them those most related to it."""
        own = np.arange(code.places.start, code.places.stop)
        others = np.delete(np.arange(len(self._relatedness)), own)
        nearest = np.argsort(-self._relatedness[np.ix_(own, others)].max(axis=0), kind="stable")[:_MOST_PREDICTORS]
        chosen = np.concatenate([own, others[np.sort(nearest)]])
        cells = self._cells.select(chosen.tolist()).take(rows)
        if is_hidden:
            columns = [*np.full((len(own), len(rows)), np.nan), *cells.columns[len(own) :]]
            cells = Cells(columns, {place: ends for place, ends in cells.limits.items() if place})
        normal = Normal(self._normal.mean[chosen], self._normal.covariance[np.ix_(chosen, chosen)])
        return MixtureRows(cells, 1, self._progress).completion(normal.gaussians(), ONE_CLASS)


def _correlations(matrix: Floats) -> Floats:
    """Their sizes. Those of a precision matrix are the partial correlations."""
    scales = np.sqrt(np.diagonal(matrix))
    return np.abs(matrix) / np.outer(scales, scales)


def _teachers(is_known: Flags, weights: Floats, random: np.random.Generator) -> Integers:
    """A row that counts several whole cases comes as often."""
    rows = np.flatnonzero(is_known & (weights > 0))
    if weights.max() > 1 and not (weights % 1).any():
        cases = int(weights[rows].sum())
        return rows[
            np.searchsorted(
                weights[rows].cumsum(), random.choice(cases, min(cases, MOST_ROWS_FOR_TREES), False), "right"
            )
        ]
    return rows if len(rows) <= MOST_ROWS_FOR_TREES else np.sort(random.choice(rows, MOST_ROWS_FOR_TREES, False))


def _moments(found: Completion, code: Code) -> tuple[Floats, Floats]:
    """A number's mean and sd, in its own units."""
    means = code.plain(found.means[:1])[0]
    variances = found.variances[0] * code.scales[0] ** 2
    if not code.is_logged:
        return means, np.sqrt(variances)
    means = np.exp(means + variances / 2)
    return means, means * np.sqrt(np.expm1(variances))


def _linear_chances(variable: Variable, code: Code, found: Completion) -> Floats:
    """Of shape (rows, labels). Labels with no indicator share what is left, as often as they occur."""
    assert code.indicated is not None
    counts = np.bincount(variable.stated.astype(np.int64), minlength=variable.labels).astype(float)
    counts[code.indicated] = 0
    indicated = code.plain(found.means[: len(code.indicated)])
    chances = np.outer(1 - indicated.sum(axis=0), counts / max(counts.sum(), 1))
    chances[:, code.indicated] = indicated.T
    chances = np.maximum(chances, 0)
    return chances / chances.sum(axis=1, keepdims=True)


def _linear(variable: Variable, code: Code, found: Completion, known: int) -> Guesses:
    if variable.labels:
        return _likeliest(_linear_chances(variable, code, found)[known:], uses_trees=False)
    means, sds = _moments(found, code)
    return Guesses(means[known:], sds[known:])


def _likeliest(chances: Floats, uses_trees: bool) -> Guesses:
    return Guesses(chances.argmax(axis=1).astype(float), np.minimum(chances.max(axis=1), 1), uses_trees)


def _share_of_trees(errors: Floats, corrections: Floats) -> float:
    """The least-squares multiple of the `corrections`, if they clearly go with the `errors`. Both (rows, outputs)."""
    gains = (errors * corrections).sum(axis=1)
    if gains.sum() <= _GAIN_OF_TREES * np.sqrt(np.square(gains - gains.mean()).sum()):
        return 0.0
    return min(1.0, float(gains.sum() / np.square(corrections).sum()))


def _with_trees(
    features: Floats, linear: Floats, slots: Integers, amounts: Floats, trees: int, random: np.random.Generator
) -> Floats | None:
    """A better prediction of the `amounts` than the `linear` one (rows, outputs), if trees can give one."""
    known, outputs = len(slots), linear.shape[1]
    errors = (slots[:, None] == np.arange(outputs)) * amounts[:, None] - linear[:known]
    if known >= _ROWS_FOR_A_FIRST_LOOK:
        first_look = forest_predictions(features[:, :known], slots, amounts, outputs, _TREES_OF_A_FIRST_LOOK, random)
        if not _share_of_trees(errors, first_look - linear[:known]):
            return None
    corrections = forest_predictions(features, slots, amounts, outputs, trees, random) - linear
    share = _share_of_trees(errors, corrections[:known])
    return linear + share * corrections if share else None


def _labels(features: Floats, chances: Floats, truth: Integers, trees: int, random: np.random.Generator) -> Guesses:
    better = _with_trees(features, chances, truth, np.ones(len(truth)), trees, random)
    return _likeliest((chances if better is None else better)[len(truth) :], better is not None)


def _numbers(
    features: Floats, means: Floats, sds: Floats, truth: Floats, trees: int, random: np.random.Generator
) -> Guesses:
    known = len(truth)
    errors = truth - means[:known]
    corrections = _with_trees(features, np.zeros((len(means), 1)), np.zeros(known, np.int64), errors, trees, random)
    if corrections is not None:
        means = means + corrections[:, 0]
    # The spread often grows with the prediction, which the normal cannot know.
    bands = np.array_split(np.argsort(means[:known]), np.clip(known // _ROWS_FOR_A_SPREAD, 1, _MOST_SPREADS))
    spreads = [np.sqrt(np.square(truth[band] - means[band]).sum() / np.square(sds[band]).sum()) for band in bands]
    factors = np.array(spreads)[np.searchsorted([means[band[0]] for band in bands[1:]], means[known:])]
    return Guesses(means[known:], sds[known:] * factors, corrections is not None)
