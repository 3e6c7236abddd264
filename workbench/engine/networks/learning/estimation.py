"""Tables for a graph that has none yet: counted where possible, and by EM where cells are missing."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions, run_em
from workbench.engine.em_history import EmHistory
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.leaning import Leaning, state_counts
from workbench.engine.networks.learning.table_learning import TableBeliefs, TableLearning
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Estimate:
    """Flat tables, the (expected) counts behind them, and the log-likelihood of what was observed.

    If EM was needed, `work` is that of one pass, and `history` says how it went.
    """

    tables: Floats
    counts: Floats
    log_likelihood: float
    work: float = 0.0
    history: EmHistory | None = None


class TooCostlyError(Exception):
    pass


def normalised_tables(structure: Structure, masses: Floats) -> Floats:
    return masses / structure.row_totals(masses)


def free_beliefs(
    structure: Structure, pseudo_counts: Floats | float | None, start: Floats | None = None
) -> TableBeliefs:
    """Nothing locked or ruled out. Without a `start`, EM begins at random."""
    tables = normalised_tables(structure, np.ones(structure.offsets[-1])) if start is None else start
    flat = None if pseudo_counts is None else np.broadcast_to(pseudo_counts, len(tables))
    free, locked = np.ones(len(tables), dtype=np.bool_), np.zeros(len(structure.sizes), dtype=np.bool_)
    return TableBeliefs(tables, flat, free, locked, start is not None)


def estimate_tables(
    structure: Structure,
    codes: Integers,
    pseudo_counts: Floats | float | None,
    options: EmOptions,
    progress: Progress,
    weights: Floats | None = None,
    start: Floats | None = None,
    most_work: float = np.inf,
) -> Estimate:
    """EM shows nothing in the monitor. Unless given a `start`, it begins from the families that are complete.

    Without `pseudo_counts` the data chooses them. Raises `TooCostlyError` if a pass would take over `most_work`.
    """
    has_gaps = codes.min(axis=1) < 0
    if start is None or not has_gaps.any():
        counts = whole_family_counts(structure, codes, weights)
        if pseudo_counts is None:
            by_state = state_counts(structure.sizes, codes, weights)
            pseudo_counts = Leaning(structure, counts, by_state, np.ones(len(counts), dtype=np.bool_)).pseudo_counts()
        start = normalised_tables(structure, counts + pseudo_counts)
        if not any(structure.children[node] for node in np.flatnonzero(has_gaps)):
            return Estimate(start, counts, float(counts @ np.log(start)))
    weights, inner = np.ones(codes.shape[1]) if weights is None else weights, progress.inner()
    model = TableLearning(structure, codes, weights, free_beliefs(structure, pseudo_counts, start), inner)
    if (work := model.expected_counts.work) > most_work:
        raise TooCostlyError
    fit = run_em(model, options, inner)
    best = fit.best
    assert isinstance(best.statistics, np.ndarray)
    return Estimate(best.parameters, best.statistics, best.log_likelihood, work, fit.history)
