"""What the numbers of one case say about the discrete nodes, and the other way round.

Each group of numbers gives a factor over its discrete parents. That reaches the discrete engines as the table of an
added variable, which has one state and is observed.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.exact.propagation import Findings
from workbench.engine.networks.numbers.conditioning import Conditioned, Known, condition
from workbench.engine.networks.numbers.equations import Equations, Group, distinct_columns
from workbench.engine.networks.numbers.shapes import Shape
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

_MOST_CONFIGURATIONS = 70_000
_MOST_LOADINGS = 50_000_000
"""Past either, a group takes seconds to enumerate, and its configurations are sampled instead."""
_FEW_CONFIGURATIONS = 256
_DEEPEST = 600.0
"""How far, in logarithms, a table's entry can lie below its largest without becoming 0."""
_CERTAINTY = 200.0
"""The log density that stands for an infinite one."""
_NO_WEIGHT = 1e-13


@dataclass(frozen=True, eq=False)
class Factored:
    """A discrete problem with the numbers' factors added. `log_scale` completes its log probability.

    `variables` gives, by scope, the first variable that holds each factor. Entries in `raised` were too small to hold.
    """

    structure: Structure
    tables: Floats
    findings: dict[int, Floats]
    log_scale: float
    variables: Mapping[tuple[int, ...], int]
    raised: Integers

    def is_faithful(self, family_posteriors: Floats) -> bool:
        """False if the other evidence has left weight on an entry that had to be raised."""
        return bool(family_posteriors[self.raised].sum() < _NO_WEIGHT)


class NumberCase:
    """`settled` has the states of the discrete variables that are observed or set; `cut` numbers are set.

    The groups in `wide` have too many configurations to enumerate, and give no factor.
    """

    def __init__(
        self,
        equations: Equations,
        flat: Floats,
        known: Known,
        cut: Collection[int],
        settled: Mapping[int, int],
        progress: Progress,
    ) -> None:
        self._equations = equations
        self._flat = flat
        self._known = known
        self._settled = settled
        self._progress = progress
        unknown = set(range(len(equations))) - known.values.keys()
        self.groups = equations.groups((number for number in range(len(equations)) if number not in cut), unknown)
        self.wide: list[Group] = []
        self._conditioned: dict[Group, Conditioned] = {}
        for group in self.groups:
            count = equations.configurations(self._open(group))
            loadings = count * len(unknown.intersection(group.members)) ** 2
            if count > _MOST_CONFIGURATIONS or (count > _FEW_CONFIGURATIONS and loadings > _MOST_LOADINGS):
                self.wide.append(group)
            else:
                self._conditioned[group] = self.condition(group, self._every_configuration(group))

    @property
    def joint_limits(self) -> list[int]:
        """The numbers whose limits bear on each other, which can only be applied approximately."""
        limited = ([number for number in group.members if number in self._known.limits] for group in self.groups)
        return [number for numbers in limited if len(numbers) > 1 for number in numbers]

    def factored(self, structure: Structure, tables: Floats, findings: Findings, most_roots: int) -> Factored:
        """A factor too steep for one table is shared among up to `most_roots` variables, each with a root of it."""
        logarithms: dict[tuple[int, ...], Floats] = {}
        for group, found in self._conditioned.items():
            scope = self._open(group)
            logarithms[scope] = logarithms.get(scope, 0.0) + _log_weights(found)
        parents = list(structure.parents)
        parts = [tables]
        raised = [np.zeros(len(tables), dtype=np.bool_)]
        variables = {}
        log_scale = 0.0
        for scope, factor in logarithms.items():
            is_possible = factor > -np.inf
            top = float(factor.max()) if is_possible.any() else 0.0
            depths = top - factor
            roots = int(np.clip(np.ceil(depths[is_possible].max(initial=0) / _DEEPEST), 1, most_roots))
            log_scale += top
            variables[scope] = len(parents)
            parents += [scope] * roots
            parts += [np.exp(-np.minimum(depths / roots, _DEEPEST)) * is_possible] * roots
            raised += [(depths / roots > _DEEPEST) & is_possible] * roots
        added = range(len(structure.sizes), len(parents))
        whole = Structure(structure.sizes + (1,) * len(added), tuple(parents))
        observed = {**findings, **{variable: np.ones(1) for variable in added}}
        flat = np.concatenate(parts)
        return Factored(whole, flat, observed, log_scale, variables, np.flatnonzero(np.concatenate(raised)))

    def exactly(self, factored: Factored, family_posteriors: Floats) -> tuple[dict[int, Shape], float]:
        """The unknown numbers' shapes, and what to add to the discrete problem's log probability."""
        weights = {
            group: factored.structure.table(family_posteriors, factored.variables[self._open(group)]).ravel()
            for group in self.groups
        }
        return _shapes([(self._conditioned[group], weights[group]) for group in self.groups], factored.log_scale)

    def _open(self, group: Group) -> tuple[int, ...]:
        return tuple(variable for variable in group.scope if variable not in self._settled)

    def _every_configuration(self, group: Group) -> Integers:
        sizes = [1 if variable in self._settled else self._equations.sizes[variable] for variable in group.scope]
        states = np.indices(sizes, dtype=np.int16).reshape(len(sizes), math.prod(sizes))
        return states + np.array([self._settled.get(variable, 0) for variable in group.scope], np.int16)[:, None]

    def condition(self, group: Group, states: Integers) -> Conditioned:
        return condition(self._equations, self._flat, group, self._known, states, self._progress)


class SampledNumbers:
    """Weighs drawn discrete cases by the numbers of the wide groups, and keeps them for the numbers' beliefs."""

    def __init__(self, case: NumberCase) -> None:
        self._case = case
        self._states: dict[Group, list[Integers]] = {group: [] for group in case.groups}
        self._log_weights: list[Floats] = []

    def weigh(self, codes: Integers, log_weights: Floats) -> None:
        """Changes `log_weights` in place."""
        for group, kept in self._states.items():
            kept.append(codes[list(group.scope)])
            if group in self._case.wide:
                found, places = self._at(group, kept[-1])
                log_weights += _log_weights(found)[places]
        self._log_weights.append(log_weights.copy())

    def shapes(self, factored: Factored) -> tuple[dict[int, Shape], float]:
        """As `NumberCase.exactly`."""
        log_weights = np.concatenate(self._log_weights)
        weights = np.exp(log_weights - log_weights.max())
        weights /= weights.sum()
        weighted = []
        for group, kept in self._states.items():
            found, places = self._at(group, np.hstack(kept))
            weighted.append((found, np.bincount(places, weights).astype(float)))
        return _shapes(weighted, factored.log_scale)

    def _at(self, group: Group, states: Integers) -> tuple[Conditioned, Integers]:
        distinct, places = distinct_columns(states)
        return self._case.condition(group, distinct), places


def _log_weights(found: Conditioned) -> Floats:
    return found.log_likelihoods + _CERTAINTY * found.certainties


def _shapes(weighted: list[tuple[Conditioned, Floats]], log_scale: float) -> tuple[dict[int, Shape], float]:
    shapes = {number: shape for found, weights in weighted for number, shape in found.shapes(weights).items()}
    certainties = round(sum(float(weights @ found.certainties) for found, weights in weighted))
    return shapes, log_scale - _CERTAINTY * certainties
