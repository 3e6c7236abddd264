"""All that is estimated for one group."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.curve import Curve
from workbench.engine.regression.summaries.bands import Bands, bands_of
from workbench.engine.regression.summaries.means import Mean, mean_of, place_values, tail_length
from workbench.engine.regression.summaries.sampling import variances_of


@dataclass(frozen=True, eq=False)
class GroupSummary:
    lower: Floats
    upper: Floats
    curve: Curve
    bands: Bands
    mean: Mean

    @property
    def censored(self) -> int:
        return int(np.count_nonzero(self.lower != self.upper))

    def quantile(self, share: float) -> tuple[float, float, float]:
        """The estimate and the ends of its interval. One that lies beyond every row's ends is infinite."""
        return self.curve.quantile(share), *self.bands.quantile_interval(share)


def common_horizon(lower: Floats, upper: Floats, members: list[Integers]) -> float | None:
    """How far every group's lifetimes are known. None if all ended in the event."""
    if np.isfinite(upper).all():
        return None
    ends = []
    for rows in members:
        unended = lower[rows][np.isinf(upper[rows])]
        if len(unended) and unended.max() >= lower[rows].max():
            ends.append(float(unended.max()))
    return min(ends, default=float(np.where(np.isinf(upper), lower, upper).max()))


def summarise_group(
    lower: Floats,
    upper: Floats,
    subjects: Integers | None,
    horizon: float | None,
    confidence: float,
    progress: Progress,
) -> GroupSummary:
    """Rows that share a number in `subjects` are related. With a `horizon`, lifetimes count only that long."""
    if subjects is not None:
        subjects = np.unique(subjects, return_inverse=True)[1]
        subjects = None if subjects.max() + 1 == len(subjects) else subjects
    curve = Curve.of(lower, upper, progress)
    values = place_values(curve, lower, upper, horizon, progress)
    variances = variances_of(curve, values.likely, subjects, progress)
    bands = bands_of(curve, lower, upper, variances, confidence)
    tail = tail_length(curve, lower, upper, progress) if horizon is None else 0.0
    mean = mean_of(curve, values, variances, tail, confidence)
    if subjects is not None and not subjects.any():
        return GroupSummary(lower, upper, curve, _no_bands(curve), Mean(mean.estimate, -np.inf, np.inf, np.inf))
    if np.isfinite(values.least[0]) and values.least[0] >= 0:
        mean = Mean(
            mean.estimate, max(mean.low, 0), *(min(end, horizon or np.inf) for end in (mean.high, mean.upper_limit))
        )
    return GroupSummary(lower, upper, curve, bands, mean)


def _no_bands(curve: Curve) -> Bands:
    """One subject says nothing of how others differ."""
    return Bands(curve, np.zeros(len(curve.x)), np.ones(len(curve.x)))
