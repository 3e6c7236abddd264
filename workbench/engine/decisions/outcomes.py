"""The distribution of the total utility in a plain network, such as a diagram with its policies as tables."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Findings, Propagator
from workbench.engine.networks.sampling import draw_into
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.limits import OverBudgetError

_MOST_CELLS = 4_000_000
_MOST_CASES = 200_000
_MOST_DRAWS = 20_000_000


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`totals` rise. They are exact unless they come from weighted draws, worth `cases` plain ones."""

    totals: Floats
    chances: Floats
    cases: float | None = None

    def quantile(self, share: float) -> float:
        return float(self.totals[np.searchsorted(self.chances.cumsum(), share * (1 - 1e-12))])


def outcomes(
    structure: Structure, tables: Floats, findings: Findings, utilities: Mapping[int, Floats], progress: Progress
) -> Outcomes:
    """`utilities` run over the parents of their nodes. What is forbidden is taken never to happen."""
    terms = {node: np.where(np.isfinite(table), table, 0.0) for node, table in utilities.items()}
    with suppress(OverBudgetError):
        if found := _summed(structure, tables, findings, terms, progress):
            return found
    return _drawn(structure, tables, findings, terms, progress)


def _summed(
    structure: Structure, tables: Floats, findings: Findings, terms: Mapping[int, Floats], progress: Progress
) -> Outcomes | None:
    """Adds a chain of variables whose states are the running totals. None if those are too many."""
    sizes, parents = [*structure.sizes, 1], [*structure.parents, ()]
    parts: list[Floats] = [tables, np.ones(1)]
    totals = np.zeros(1)
    decimals = _decimals(list(terms.values()))
    cells = 0
    for node, term in terms.items():
        if totals.size * term.size > _MOST_CELLS:
            return None
        totals, codes = np.unique(np.add.outer(totals, term.ravel()).round(decimals).ravel(), return_inverse=True)
        if (cells := cells + codes.size * totals.size) > _MOST_CELLS:
            return None
        parents.append((len(sizes) - 1, *structure.parents[node]))
        sizes.append(len(totals))
        parts.append(np.equal.outer(codes, np.arange(len(totals))).astype(float))
    propagator = Propagator(Structure(tuple(sizes), tuple(parents)), progress)
    chances = propagator.beliefs(np.concatenate(parts, axis=None), findings, progress).posteriors[-1]
    return Outcomes(totals[chances > 0] + 0.0, chances[chances > 0])


def _drawn(
    structure: Structure, tables: Floats, findings: Findings, terms: Mapping[int, Floats], progress: Progress
) -> Outcomes:
    count = min(_MOST_CASES, _MOST_DRAWS // len(structure.sizes))
    codes = np.empty((len(structure.sizes), count), dtype=np.int16)
    totals, weights = np.zeros(count), np.ones(count)
    for node, rows in draw_into(codes, structure, tables, np.random.default_rng(0)):
        progress.check()
        if node in terms:
            totals += terms[node].ravel()[rows]
        elif node in findings:
            # The state is drawn again from those that the finding allows, and the case weighed by their chance.
            allowed = (structure.table(tables, node).reshape(-1, structure.sizes[node]) * findings[node]).cumsum(axis=1)
            draws = np.random.default_rng(node + 1).random(count) * allowed[rows, -1]
            codes[node] = sum(draws >= threshold[rows] for threshold in allowed.T[:-1])
            weights *= allowed[rows, -1]
            weights /= weights.max() or 1.0
    if not weights.any():
        raise OverBudgetError(
            "No simulated case agrees with the evidence, so the outcomes are unknown. Clear a finding."
        )
    distinct, places = np.unique(totals[weights > 0].round(_decimals(list(terms.values()))), return_inverse=True)
    chances = np.bincount(places, weights[weights > 0]) / weights.sum()
    return Outcomes(distinct + 0.0, chances, float(weights.sum() ** 2 / (weights**2).sum()))


def _decimals(terms: Sequence[Floats]) -> int:
    """Totals that differ only by rounding are one."""
    return 13 - math.ceil(math.log10(sum(float(np.abs(term).max()) for term in terms) or 1.0))
