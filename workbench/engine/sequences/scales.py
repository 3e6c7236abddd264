"""How large a series' values are and how finely they were recorded."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats

_SAMPLE = 20_000
_FINEST_SHARE_OF_SPREAD = 1e-5


@dataclass(frozen=True, eq=False)
class Scales:
    """For each column: its median, a spread that one outlier cannot inflate, and the least believable variance."""

    centres: Floats
    spreads: Floats
    floors: Floats

    @classmethod
    def of(cls, values: Floats) -> "Scales":
        """`values` has shape (columns, steps)."""
        return cls(*np.array([_scales(column) for column in values]).T.copy())


def _scales(column: Floats) -> tuple[float, float, float]:
    """Rounding to a recording step has variance step² / 12, so no smaller variance can be told from the data."""
    present = column[~np.isnan(column)]
    if not len(present):
        return 0.0, 1.0, _FINEST_SHARE_OF_SPREAD**2
    sample = np.sort(present[:: 1 + len(present) // _SAMPLE])
    differences = np.diff(np.unique(np.append(sample, [present.min(), present.max()])))
    step = differences.min() if len(differences) else 1.0
    low, centre, high = np.quantile(sample, [0.16, 0.5, 0.84])
    spread = max((high - low) / 2, step)
    return centre, spread, max(step**2 / 12, (_FINEST_SHARE_OF_SPREAD * spread) ** 2)


def decimal_step(column: Floats) -> float:
    """The last decimal place that the values use, or 0. Unlike their least difference, it holds for a steady trend."""
    sample = column[~np.isnan(column)][:_SAMPLE]
    return next((10.0**-places for places in range(10) if (np.round(sample, places) == sample).all()), 0.0)


def typical_changes(column: Floats, opens: Flags) -> tuple[float, float]:
    """The mean change in a step within a sequence, and the spread of changes. Both are 0 if nothing changes."""
    known = np.flatnonzero(~np.isnan(column))
    joined = np.diff(np.cumsum(opens)[known]) == 0
    changes = np.diff(column[known])[joined]
    steps = np.diff(known)[joined]
    if not changes.any():
        return 0.0, 0.0
    drift = changes.sum() / steps.sum()
    return drift, max(np.std(changes - drift * steps), 1e-4 * np.abs(changes).mean())


def floored_covariance(covariance: Floats, floors: Floats) -> tuple[Floats, bool]:
    """The likeliest covariance that is at least diag(floors) in every direction, and whether it had to be raised."""
    deviations = np.sqrt(np.maximum(np.diag(covariance), floors))
    excess = (covariance - np.diag(floors)) / np.outer(deviations, deviations)
    if np.linalg.eigvalsh(excess)[0] > 1e-12:
        return covariance, False
    units = np.sqrt(np.outer(floors, floors))
    sizes, directions = np.linalg.eigh(covariance / units)
    raised = (directions * np.maximum(sizes, 1)) @ directions.T * units
    # The touch on the diagonal keeps a Cholesky factor within reach of floating point.
    return (raised + raised.T) / 2 + 1e-12 * np.diag(np.diag(raised)), True


def covariance_to_vector(covariance: Floats, spreads: Floats) -> Floats:
    """Coordinates in which every point is a positive definite matrix."""
    root = np.linalg.cholesky(covariance / np.outer(spreads, spreads))
    return np.concatenate([np.log(np.diag(root)), np.arcsinh(root[np.tril_indices(len(root), -1)])])


def covariance_from_vector(vector: Floats, spreads: Floats) -> Floats:
    root = np.diag(np.exp(vector[: len(spreads)]))
    root[np.tril_indices(len(root), -1)] = np.sinh(vector[len(spreads) :])
    return root @ root.T * np.outer(spreads, spreads)
