"""An interval at each point of a curve, and from those an interval for any quantile."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats
from workbench.engine.regression.curve import Curve, shares_above
from workbench.engine.regression.summaries.sampling import Variances

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Bands:
    """`low` and `high` run along the curve's path."""

    curve: Curve
    low: Floats
    high: Floats

    def quantile_interval(self, share: float) -> tuple[float, float]:
        """Every level at which the band holds that share (Brookmeyer and Crowley 1982). An open end is infinite."""
        possible = np.flatnonzero(self.low <= 1 - share)
        passed = np.flatnonzero(self.high < 1 - share)
        last_too_low = possible[0] - 1 if len(possible) else len(self.low) - 1
        low = self.curve.x[last_too_low] if last_too_low >= 0 else -np.inf
        return float(low), float(self.curve.x[passed[0]]) if len(passed) else np.inf


def share_interval(
    shares: Floats, cases: Floats | float, confidence: float, cases_for_high: Floats | None = None
) -> tuple[Floats, Floats]:
    """Wilson's interval with a correction for continuity, which is close to the exact binomial one."""
    z = special.ndtri((1 + confidence) / 2)

    def low(share: Floats, count: Floats | float) -> Floats:
        count = np.maximum(count, _NEGLIGIBLE)
        hits = np.maximum(share * count - 0.5, 0)
        return ((hits + z**2 / 2 - z * np.sqrt(hits * (1 - hits / count) + z**2 / 4)) / (count + z**2)).clip(0)

    return low(shares, cases), 1 - low(1 - shares, cases if cases_for_high is None else cases_for_high)


def bands_of(curve: Curve, lower: Floats, upper: Floats, variances: Variances, confidence: float) -> Bands:
    """Each share is taken as one of as many uncensored, independent cases as would vary as much."""
    cases = _effective_cases(shares_above(curve.masses), variances, curve.rows)[curve.cuts]
    cases *= (special.ndtri((1 + confidence) / 2) / special.stdtrit(variances.freedom, (1 + confidence) / 2)) ** 2
    # Along a flat stretch the variance stays put while the rows that could have moved it run out (Dorey and Korn 1987).
    above = _known_above(curve.x, lower, upper)
    below = _known_above(-curve.x[::-1], -upper, -lower)[::-1]
    left_above = above / above[np.searchsorted(curve.cuts, curve.cuts, "left")].clip(1)
    left_below = below / below[np.searchsorted(curve.cuts, curve.cuts, "right") - 1].clip(1)
    low, high = share_interval(curve.above, cases * left_above, confidence, cases * left_below)
    return Bands(curve, np.minimum.accumulate(low), np.maximum.accumulate(high[::-1])[::-1])


def _effective_cases(shares: Floats, variances: Variances, rows: int) -> Floats:
    """Shares of 0 and 1 have no variance to go by, and take their neighbours' cases."""
    inside = np.flatnonzero((shares * (1 - shares) > _NEGLIGIBLE) & (variances.of_shares > _NEGLIGIBLE**2))
    if not len(inside):
        return np.full(len(shares), min(rows, variances.freedom + 1), dtype=float)
    cases = (shares[inside] * (1 - shares[inside]) / variances.of_shares[inside]).clip(max=rows)
    if np.isfinite(variances.freedom):
        # Resampling is too hopeful in the tails, where it has few rows to move.
        cases = cases.clip(max=cases[np.abs(shares[inside] - 0.5).argmin()])
    return np.interp(np.arange(len(shares)), inside, cases)


def _known_above(path: Floats, lower: Floats, upper: Floats) -> Floats:
    """The rows that surely lie above each point of a path, which visits each level just before it and just after."""
    known = len(lower) - np.searchsorted(np.sort(lower), path, "left")
    exact = np.sort(lower[lower == upper])
    known[1::2] -= np.searchsorted(exact, path[1::2], "right") - np.searchsorted(exact, path[1::2], "left")
    return known.astype(float)
