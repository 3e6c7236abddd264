"""Noise that carries over from row to row: whether it does, and what that costs.

A cosine transform makes such noise independent again, with a variance that falls with the frequency. One family of
spectra serves from slight carry-over to random walks and their sums, each with or without white noise on top.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.progress import Progress

FEWEST_ROWS = 12
# How often independent rows may be taken for dependent ones. Carry-over harms slopes only where a predictor carries
# over too. One that does so in measured steps shows the rows to be a series; one in order may only have been sorted.
_LEVEL_IN_A_SERIES = 0.25
_LEVEL_IN_ORDER = 0.05
_STRICT_LEVEL = 0.003
# A correlation between neighbours that widens an interval by a tenth at most.
_HARMLESS = 0.1
_BLOCKS = (10, 100)
_LEAST_BLOCK = 4
# A table in which no more of the steps go against the rest was sorted.
_STEPS_AGAINST = 0.1
# The correlation with the row's number above which values rise through the whole table, not afresh in each group.
_RUNS_THROUGH = 0.8
_SMOOTH = 0.6
_FEWEST_STRETCHES = 3
_MEMORIES_IN_A_STRETCH = 8
_BANDS_IN_A_DECADE = 16
_MOST_SPECTRA = 400
_FEWEST_SPECTRA = 16
_CELLS_OF_SPECTRA = 4_000_000
_ZOOMS = 3
# Noise wanders if the table is no longer than this many times the span over which it remembers.
_MOST_MEMORIES = 20
# Spectra this far below the best in log-likelihood carry no weight to speak of.
_OUT_OF_THE_RUNNING = 8.0


@dataclass(frozen=True, eq=False)
class CarryOver:
    """`widening` is the slopes' covariance in units of that for independent rows, and `spread` the same for ln σ."""

    widening: Floats
    freedom: Floats
    spread: float


def neighbour_correlation(values: Floats) -> float:
    """Of values whose mean is 0."""
    return float(values[1:] @ values[:-1] / (values @ values or 1.0))


def _p_values(columns: Floats, residuals: Floats) -> tuple[float, float]:
    """For likeness between neighbours, and for a slow drift. `columns` (terms, rows) have unit mean squares."""
    terms, rows = columns.shape
    freedom = rows - terms
    expected = -sum(column[1:] @ column[:-1] for column in columns) / rows / freedom
    near = special.ndtr((expected - neighbour_correlation(residuals)) * np.sqrt(rows + 2))
    drifts = [1.0]
    for count in _BLOCKS:
        if (size := rows // count) >= _LEAST_BLOCK:
            sums = residuals[: size * count].reshape(count, size).sum(axis=1)
            spent = np.square(columns[:, : size * count].reshape(terms, count, size).sum(axis=2)).sum() / size / rows
            left = max(1.0, count - spent)
            drifts.append(special.chdtrc(left, sums @ sums / size / (residuals @ residuals / freedom)))
    return float(near), float(min(drifts))


def carries_over(columns: Floats, residuals: Floats, is_timed: bool) -> bool:
    """Whether the residuals of rows in this order are not independent."""
    near, drift = _p_values(columns, residuals)
    if min(near, drift) < _STRICT_LEVEL:
        return True
    if near > _LEVEL_IN_A_SERIES:
        return False
    terms, rows = columns.shape
    clear = -special.ndtri(_LEVEL_IN_ORDER / terms) / np.sqrt(rows)
    ordered = [column for column in columns[1:] if neighbour_correlation(column) > clear]
    is_series = any(not _is_sorted(column) and len(np.unique(column)) > rows / 2 for column in ordered)
    if is_series and neighbour_correlation(residuals) > _HARMLESS - terms / rows:
        return True
    return (bool(ordered) or is_timed or terms == 1) and near < _LEVEL_IN_ORDER


def stretch_length(deviations: Floats) -> int:
    """How many successive rows make a stretch whose mean is nearly independent of the next one's. 1 if rows are."""
    rows = len(deviations)
    correlation = neighbour_correlation(deviations)
    if rows < FEWEST_ROWS or correlation < max(_HARMLESS / 2, -special.ndtri(_LEVEL_IN_ORDER) / np.sqrt(rows)):
        return 1
    return int(min(rows // _FEWEST_STRETCHES, np.ceil(_MEMORIES_IN_A_STRETCH / (1 - correlation))))


def _is_sorted(values: Floats) -> bool:
    rises = np.count_nonzero(values[1:] > values[:-1])
    falls = np.count_nonzero(values[1:] < values[:-1])
    return bool(min(rises, falls) <= _STEPS_AGAINST * (rises + falls))


def is_sorted_by(response: Floats, fitted: Floats) -> bool:
    """Sorting by the response makes neighbours alike for no reason.

    A series that only grows looks the same, but there the predictors also drift smoothly about the response.
    """
    if _is_sorted(response):
        if abs(np.corrcoef(response, np.arange(len(response)))[0, 1]) < _RUNS_THROUGH:
            return True
    elif not (_begins_with_its_ties(response) or _begins_with_its_ties(response[::-1])):
        return False
    if len(np.unique(fitted.round(12))) < len(fitted) / 2:
        return True
    return neighbour_correlation(fitted - np.polyval(np.polyfit(response, fitted, 1), response)) < _SMOOTH


def _begins_with_its_ties(values: Floats) -> bool:
    """As when all the zeros, or all the rows below a limit, come first."""
    tied = np.count_nonzero(values == values[0])
    return bool(tied > _STEPS_AGAINST * len(values) and (values[:tied] == values[0]).all())


def carry_over(columns: Floats, residuals: Floats, basis: Floats, progress: Progress) -> CarryOver:
    """The squared error of least squares, averaged over spectra by their restricted likelihood.

    Where the noise wanders, one table's error may be far above the average. There it is also worked out from the
    changes: as the variance of generalised least squares, plus the square of the way from its estimate to ours.
    """
    terms, rows = columns.shape
    frequencies, counts, products = _bands(columns, residuals / np.sqrt(residuals @ residuals / (rows - terms)))
    size = int(np.clip(_CELLS_OF_SPECTRA // terms**2, _FEWEST_SPECTRA, _MOST_SPECTRA))
    # ln of the frequency below which the spectrum levels off, ln of that above which white noise rules, and the power.
    limits = np.array([[np.log(1 / rows), np.log(np.pi / rows), 1.0], [np.log(4.0), np.log(30.0), 2.0]])
    box = limits
    for _ in range(_ZOOMS):
        progress.check()
        shapes = box[0] + (box[1] - box[0]) * _evenly_scattered(size)
        spectra = _spectra(shapes, frequencies)
        roots = np.linalg.cholesky(np.tensordot(1 / spectra, products, 1))
        logarithms = np.log(np.einsum("sii->si", roots))
        scores = -np.log(spectra) @ counts / 2 - logarithms[:, :-1].sum(axis=1) - (rows - terms) * logarithms[:, -1]
        running = shapes[scores > scores.max() - _OUT_OF_THE_RUNNING]
        margin = (box[1] - box[0]) / size ** (1 / 3)
        box = np.clip([running.min(axis=0) - margin, running.max(axis=0) + margin], *limits)

    weights = special.softmax(scores)
    noises = roots[:, -1, -1] ** 2 / (rows - terms)
    plain = np.tensordot(spectra * noises[:, None], products[:, :-1, :-1], 1) / rows
    inverse_roots = np.linalg.inv(roots[:, :-1, :-1])
    shifts = np.einsum("sji,sj->si", inverse_roots, roots[:, -1, :-1])
    variances = inverse_roots.transpose(0, 2, 1) @ inverse_roots * noises[:, None, None]
    by_changes = rows * (variances + shifts[:, :, None] * shifts[:, None, :])
    wanders = shapes[:, 0] < np.log(_MOST_MEMORIES / rows)
    errors = np.where(wanders[:, None, None], by_changes, plain)
    widening = at_least(np.tensordot(weights, errors, 1), np.tensordot(weights, plain, 1))

    own = (basis @ plain * basis).sum(axis=2)
    doubt = weights @ np.square(own / (weights @ own) - 1)
    shares = spectra[:, 1:] / (spectra[:, 1:] @ counts[1:])[:, None]
    # Student's t with this freedom has the kurtosis of the mixture.
    freedom = np.minimum(rows - terms, 4 + 2 / (doubt + 2 / rows))
    return CarryOver(widening, freedom, float(rows * weights @ np.square(shares) @ counts[1:]))


def at_least(covariance: Floats, floor: Floats) -> Floats:
    """No smaller than either, in any direction."""
    root = np.linalg.cholesky(floor)
    sizes, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, covariance).T))
    return (root @ axes * np.maximum(sizes, 1)) @ (root @ axes).T


def _bands(columns: Floats, residuals: Floats) -> tuple[Floats, Floats, Floats]:
    """Frequencies in bands that widen geometrically: each one's middle, size, and products of (columns, residuals)."""
    from scipy.fft import dct

    rows = len(residuals)
    waves = dct(np.vstack([columns, residuals]), norm="ortho", overwrite_x=True)
    stops = np.unique(np.geomspace(1, rows, int(_BANDS_IN_A_DECADE * np.log10(rows))).round().astype(int))
    starts = np.append(0, stops[:-1])
    products = np.array([band @ band.T for band in np.split(waves, stops[:-1], axis=1)])
    # The mean varies about as a wave of half the lowest frequency would.
    middles = np.maximum((starts + stops - 1) / 2, 0.5)
    return 2 * np.sin(np.pi * middles / rows / 2), (stops - starts).astype(float), products


def _spectra(shapes: Floats, frequencies: Floats) -> Floats:
    """(shapes, frequencies), each 1 at the top. With power 1 these are autoregressions of order 1, plus white noise."""
    level, white = np.exp(2 * shapes.T[:2, :, None])
    spectra = 1 + ((level + white) / (level + frequencies**2)) ** shapes[:, 2:]
    return spectra / spectra[:, -1:]


def _evenly_scattered(count: int) -> Floats:
    """Points in the unit cube, stepped by the powers of the root of x⁴ = x + 1."""
    return (0.5 + np.arange(count)[:, None] / 1.2207440846057596 ** np.arange(1, 4)) % 1
