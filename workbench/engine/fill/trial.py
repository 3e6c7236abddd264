"""How good the guesses are: on rows that the model did not learn from, each known cell is hidden in turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.fill.guesses import Guesser
from workbench.engine.fill.neighbours import has_known_relative
from workbench.engine.fill.variables import Rows, Variable
from workbench.engine.gaussian.cells import Cells
from workbench.engine.progress import Progress

_FOLDS = 5
_ENOUGH_ROWS = 120
_MOST_ROWS = 2_000
_FEWEST_ROWS = 10
_TREES = 16


@dataclass(frozen=True, eq=False)
class Trial:
    """Of one variable's hidden cells. `plain` are the guesses of the column's mean or its commonest label."""

    truth: Floats
    guessed: Floats
    plain: Floats
    doubts: Floats
    weights: Floats


def trials(variables: Sequence[Variable], rows: Rows, seed: int, progress: Progress) -> dict[int, Trial]:
    """For each variable with gaps that has known cells enough. A small table is tried a fifth at a time."""
    gappy = {index: variable for index, variable in enumerate(variables) if variable.is_gap.any()}
    if np.count_nonzero(rows.weights) < _FEWEST_ROWS or not gappy:
        return {}
    parts: dict[int, list[Floats]] = {index: [] for index in gappy}
    for fold in _folds(list(gappy.values()), rows, np.random.default_rng(seed)):
        weights = rows.weights.copy()
        weights[fold] = 0
        hidden = [
            _hidden(variable, fold if index in gappy else fold[:0], weights) for index, variable in enumerate(variables)
        ]
        guesses = Guesser(variables, replace(rows, weights=weights), progress).guesses(hidden, _TREES, seed)
        for index, variable in gappy.items():
            if len(cells := hidden[index]):
                found = guesses[index]
                guessed = found.values if variable.labels else variable.support.nearest(found.values)
                plain = np.full(len(cells), _plain_guess(variable, weights))
                parts[index].append(
                    np.array([variable.values[cells], guessed, plain, found.doubts, rows.weights[cells]])
                )
    return {index: Trial(*np.hstack(found)) for index, found in parts.items() if found}


def _folds(gappy: Sequence[Variable], rows: Rows, random: np.random.Generator) -> Iterator[Integers]:
    """A subject's other rows stay in view, unless most real gaps have no such help."""
    groups: Integers = np.arange(len(rows.weights))
    if (
        rows.subjects is not None
        and np.hstack([has_known_relative(each, rows.subjects) for each in gappy]).mean() < 0.5
    ):
        groups = rows.subjects
    count = max(_FOLDS, len(groups) // _MOST_ROWS)
    folds = (random.permutation(groups.max() + 1) % count)[groups]
    tried = 0
    for fold in range(count):
        is_held = (folds == fold) & (rows.weights > 0)
        if is_held.any() and rows.weights[~is_held].any():
            tried += int(is_held.sum())
            yield np.flatnonzero(is_held)
        if tried >= _ENOUGH_ROWS:
            return


def _hidden(variable: Variable, fold: Integers, weights: Floats) -> Integers:
    """None, if that would leave nothing to learn from."""
    is_known = ~np.isnan(variable.values)
    return fold[is_known[fold]] if weights[is_known].any() else fold[:0]


def _plain_guess(variable: Variable, weights: Floats) -> float:
    """A limit stands in for its number, since a mean of the exact cells alone would be told which side these lie on."""
    is_known = ~variable.is_gap
    values = Cells([variable.values], {0: variable.limits} if variable.limits else {}).rough(0)[is_known]
    if variable.is_right_or_wrong:
        distinct, codes = np.unique(values, return_inverse=True)
        return float(distinct[np.bincount(codes, weights[is_known]).argmax()])
    return float(np.average(values, weights=weights[is_known]))
