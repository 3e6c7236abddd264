"""Rows whose gaps are too wide for the gap solver, solved one at a time on the junction tree."""

import math

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.exact.propagation import Beliefs, Findings, Propagator, observed_in, propagator_for
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.limits import OverBudgetError

WORK_OF_A_ROW = 1e7
"""At the least, in reads of a table entry."""


def counts_of_row(structure: Structure, tables: Floats, row: Integers, progress: Progress) -> tuple[Floats, float]:
    """One row's expected counts and log-likelihood. As in any row, a node with no observed descendant has no counts."""
    findings = _findings(structure, row)
    log_likelihood, counts = _tree(structure, findings, progress).family_posteriors(tables, findings, progress)
    if math.isinf(log_likelihood):
        return np.zeros(len(tables)), log_likelihood
    is_informed = row >= 0
    for node in reversed(structure.topological_order):
        if structure.sizes[node] > 1:
            is_informed[node] |= is_informed[list(structure.children[node])].any()
    return counts * structure.per_entry(is_informed), log_likelihood


def beliefs_of_row(structure: Structure, tables: Floats, row: Integers, progress: Progress) -> Beliefs:
    findings = _findings(structure, row)
    return _tree(structure, findings, progress).beliefs(tables, findings, progress)


def _findings(structure: Structure, row: Integers) -> Findings:
    states = enumerate(row.tolist())
    return {node: 1.0 * (np.arange(structure.sizes[node]) == state) for node, state in states if state >= 0}


def _tree(structure: Structure, findings: Findings, progress: Progress) -> Propagator:
    """One for all rows if it fits in memory, and otherwise one without this row's observed nodes."""
    try:
        return propagator_for(structure, progress)
    except OverBudgetError:
        return Propagator(structure, progress, observed_in(findings))
