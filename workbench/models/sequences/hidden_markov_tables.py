"""A hidden Markov model as two tables with a row for each state, and the model that edited tables describe."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from workbench.arrays import Floats
from workbench.engine.sequences.emissions import Categorical, Emission, FullGaussian, Gaussian, Poisson
from workbench.engine.sequences.hmm import Hmm
from workbench.errors import InputError
from workbench.models.result import Table
from workbench.models.sequences.hidden_markov import HiddenMarkovModel

_LARGEST = 1e100


def transition_table(title: str, froms: Sequence[str], states: Sequence[str], chances: Floats) -> Table:
    headings = tuple(f"To {state}" for state in states)
    rows = tuple((name, *row) for name, row in zip(froms, chances.tolist(), strict=True))
    return Table(title, ("From", *headings), rows, dict.fromkeys(headings, "percent"))


def moves_table(model: HiddenMarkovModel) -> Table:
    froms, chances = (*model.states, "(first step)"), np.vstack([model.hmm.transitions, model.hmm.start])
    return transition_table("Chance of each next state", froms, model.states, chances)


def emission_table(model: HiddenMarkovModel) -> Table:
    headings, numbers = _emission_numbers(model)
    rows = tuple((name, *row) for name, row in zip(model.states, numbers.tolist(), strict=True))
    styles = dict.fromkeys(headings if model.categories else (), "percent")
    return Table("What each state gives off", ("State", *headings), rows, styles)  # type: ignore[arg-type]


def _emission_numbers(model: HiddenMarkovModel) -> tuple[list[str], Floats]:
    emission, columns = model.hmm.emission, model.columns
    if isinstance(emission, Categorical):
        prefixes = [f"{column}: " if len(columns) > 1 else "" for column in columns]
        headings = [
            prefix + label for prefix, labels in zip(prefixes, model.categories, strict=True) for label in labels
        ]
        parts = [emission.probabilities[:, index, : len(labels)] for index, labels in enumerate(model.categories)]
        return headings, np.hstack(parts)
    headings, parts = [f"Mean {column}" for column in columns], [emission.means]
    if not isinstance(emission, Poisson):
        headings += [f"SD of {column}" for column in columns]
        parts.append(deviations := np.sqrt(emission.variances))
    if isinstance(emission, FullGaussian):
        headings += [f"Correlation of {first} and {second}" for first, second in combinations(columns, 2)]
        correlations = emission.covariances / deviations[:, :, None] / deviations[:, None, :]
        parts.append(correlations[:, *np.triu_indices(len(columns), 1)])
    return headings, np.hstack(parts)


def with_names(model: HiddenMarkovModel, names: Sequence[str], field: str | None = None) -> HiddenMarkovModel:
    if len(names) != len(model.states) or len(set(names)) < len(names) or not all(names):
        raise InputError(f"Give each of the {len(model.states)} states a name of its own.", field)
    return replace(model, states=tuple(names))


def with_moves(model: HiddenMarkovModel, typed: Floats) -> HiddenMarkovModel:
    """`typed` has the shape of `moves_table`'s numbers, with NaN in the cells that were left alone."""
    chances = _rebalanced(np.vstack([model.hmm.transitions, model.hmm.start]), typed)
    return replace(model, hmm=Hmm(chances[-1].copy(), chances[:-1].copy(), model.hmm.emission))


def with_emissions(model: HiddenMarkovModel, typed: Floats) -> HiddenMarkovModel:
    """`typed` has the shape of `emission_table`'s numbers, with NaN in the cells that were left alone."""
    emission = model.hmm.emission
    if isinstance(emission, Categorical):
        chances, cuts = emission.probabilities.copy(), np.cumsum([len(labels) for labels in model.categories])
        for index, part in enumerate(np.split(typed, cuts[:-1], axis=1)):
            chances[:, index, : part.shape[1]] = _rebalanced(chances[:, index, : part.shape[1]], part)
        emission = Categorical(chances)
    else:
        emission = _numeric_emission(model, np.where(np.isnan(typed), _emission_numbers(model)[1], typed))
    return replace(model, hmm=replace(model.hmm, emission=emission))


def _numeric_emission(model: HiddenMarkovModel, numbers: Floats) -> Emission:
    columns = len(model.columns)
    means, deviations, pairs = (part.copy() for part in np.split(numbers, [columns, 2 * columns], axis=1))
    if np.abs(numbers).max() > _LARGEST:
        raise InputError(f"That number is too large. Keep below {_LARGEST:g}.")
    if model.family == "poisson":
        if (means <= 0).any():
            raise InputError("A mean count must be above 0.")
        return Poisson(means)
    if (deviations < 1 / _LARGEST).any():
        raise InputError("A standard deviation must be above 0.")
    if model.family == "gaussian":
        return Gaussian(means, deviations**2)
    correlations = np.zeros((len(means), columns, columns))
    correlations[:, *np.triu_indices(columns, 1)] = pairs
    correlations += correlations.transpose(0, 2, 1) + np.eye(columns)
    if np.linalg.eigvalsh(correlations).min() <= 1e-14:
        raise InputError("These correlations cannot all hold. Keep each between −1 and 1, and nearer to 0.")
    return FullGaussian(means, correlations * deviations[:, :, None] * deviations[:, None, :])


def _rebalanced(chances: Floats, typed: Floats) -> Floats:
    """Typed chances are kept, and the rest of their row shares what is left in its old proportions."""
    rows = chances.copy()
    for row, given in zip(rows, typed, strict=True):
        if (kept := np.isnan(given)).all():
            continue
        left = 1 - given[~kept].sum()
        if (given[~kept] < 0).any() or left < -0.005 or (left > 0.005 and not kept.any()):
            raise InputError("Chances lie between 0% and 100%, and a row adds up to 100%.")
        weights = row[kept] if row[kept].any() else np.ones(kept.sum())
        row[kept], row[~kept] = max(0.0, left) * weights / (weights.sum() or 1), given[~kept]
        row /= row.sum()
    return rows
