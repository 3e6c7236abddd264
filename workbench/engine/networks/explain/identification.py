"""Changes to a network's tables that no amount of such cases could detect.

A table whose family is observed whole is identified. For the others, the scores of made-up cases with the data's own
gaps span what the data can tell, and the rest is flat. This is done at tables in general position, so that the answer
depends on the arcs, the locks and the gaps, and not on an accident of the sample.
"""

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.refits import FittedTables
from workbench.engine.networks.learning.wide_rows import counts_of_row
from workbench.engine.networks.sampling import sample_cases
from workbench.engine.networks.structure import Structure
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress

_MOST_ENTRIES = 2_000
"""More take too long to test. The random prior of the refits still widens what only it decides."""
_CASES_FOR_AN_ENTRY = 6
_FEWEST_CASES = 300
_CASES_AT_ONCE = 1_000
_ROWS_EXPECTED = 3
"""A family that chance alone would have shown whole this often, and that never was, is kept apart by design."""
_RANDOM_SHARE = 0.4
_FLAT = 1e-12
"""An eigenvalue of the information, beside the largest, that is only rounding."""
_DIRECTIONS = 2
_STEP = 1e-4
LEAST_MOVE = 1e-5 * _STEP
"""Of a belief between the two ends of a flat step. Curvature and rounding move it less."""


def never_whole(graph: Structure, is_observed: Flags) -> Flags:
    """The nodes whose family more rows like these would never show whole. `is_observed` has shape (nodes, rows)."""
    shares = is_observed.mean(axis=1)
    found = np.zeros(len(graph.sizes), dtype=np.bool_)
    for node in range(len(found)):
        family = list(graph.family(node))
        by_chance = shares[family].prod() * is_observed.shape[1]
        found[node] = (by_chance == 0 or by_chance >= _ROWS_EXPECTED) and not is_observed[family].all(axis=0).any()
    return found


def flat_steps(fitted: FittedTables, is_doubtful: Flags, is_observed: Flags, progress: Progress) -> Floats:
    """Pairs of flat tables that no data tells apart, of shape (pairs, 2, entries).

    Only the tables of the variables that are `is_doubtful` differ.
    """
    structure = fitted.structure
    entries = np.flatnonzero(structure.per_entry(is_doubtful) & fitted.free)
    if not 0 < len(entries) <= _MOST_ENTRIES:
        return np.zeros((0, 2, len(fitted.tables)))
    random = np.random.default_rng(0)
    noise = fitted.normalised(random.exponential(size=len(fitted.tables)))
    tables = (1 - _RANDOM_SHARE) * fitted.tables + _RANDOM_SHARE * noise
    cases = _made_up_cases(fitted, is_observed, _FEWEST_CASES + _CASES_FOR_AN_ENTRY * len(entries), random, progress)

    def scores(row: Integers) -> Floats:
        counts = counts_of_row(structure, tables, row, progress)[0]
        return (counts - tables * structure.row_totals(counts))[entries]

    information = np.zeros((len(entries), len(entries)))
    for first, last in spans(len(cases), _CASES_AT_ONCE):
        some = np.array([scores(row) for row in cases[first:last]])
        information += some.T @ some
    # An entry that no case reached is merely thin.
    is_reached = information.diagonal() > _FLAT**2
    scales = is_reached / np.sqrt(np.where(is_reached, information.diagonal(), 1.0))
    values, vectors = np.linalg.eigh(information * scales * scales[:, None])
    flat = vectors[:, values <= _FLAT * values[-1]]
    directions = np.zeros((_DIRECTIONS, 1, len(tables)))
    directions[:, 0, entries] = random.standard_normal((_DIRECTIONS, flat.shape[1])) @ flat.T * scales
    directions /= max(np.abs(directions).max(), _FLAT)
    return fitted.normalised(tables * np.exp(_STEP * directions * [[-1], [1]]))


def _made_up_cases(
    fitted: FittedTables, is_observed: Flags, count: int, random: np.random.Generator, progress: Progress
) -> Integers:
    """Distinct rows, spread evenly over what is possible. Half have the gaps of the fullest rows, and half of any."""
    even = fitted.normalised(np.ones(len(fitted.tables)))
    even = (even > 0) / fitted.structure.row_totals((even > 0).astype(float))
    codes = sample_cases(fitted.structure, even, count, 0.0, 0, progress)
    fullest = np.argsort(-is_observed.sum(axis=0), kind="stable")[: count // 2]
    rows = np.append(np.resize(fullest, count // 2), random.integers(is_observed.shape[1], size=count - count // 2))
    cases = np.unique(np.where(is_observed[:, rows], codes, -1).T, axis=0)
    return cases[cases.max(axis=1) >= 0]
