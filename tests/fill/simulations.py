"""Tables whose gaps depend on the response, and how often pooled intervals hold their true slope and mean."""

import numpy as np
from scipy import stats

from tests.support.rates import Rate
from workbench.analyses.fill.imputations import draw_imputations
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column


def hidden_as(values, driver, random):
    """About a third go missing, the more often the higher the driver."""
    return np.where(random.random(len(values)) < 0.7 * stats.rankdata(driver) / len(values), np.nan, values)


def world(kind, rows, random):
    """The columns x, y and z, where y rises by 1 with x; the subjects, if any; and the mean of x."""
    subjects = np.arange(rows) // 5 if kind == "subjects" else None
    noise = random.normal(size=(3, rows))
    if subjects is not None:
        noise = 0.8 * noise[:, subjects] + 0.6 * random.normal(size=(3, rows))
    x, mean = {"labels": (noise[0] > 0, 0.5), "skewed": (np.exp(noise[0] / 2), np.exp(1 / 8))}.get(kind, (noise[0], 0))
    y = x + noise[1]
    z = np.where(random.random(rows) < 0.2, np.nan, x + 2 * noise[2])
    x = hidden_as(x, y, random)
    first = Column.of_categories("x", np.nan_to_num(x, nan=-1), "ab") if kind == "labels" else Column.of_numbers("x", x)
    return [first, Column.of_numbers("y", y), Column.of_numbers("z", z)], subjects, mean


def last_coefficient(design, response, subjects):
    """With its squared standard error and degrees of freedom."""
    weights = np.linalg.pinv(design)
    residuals = response - design @ (weights @ response)
    if subjects is None:
        freedom = len(response) - design.shape[1]
        return weights[-1] @ response, residuals @ residuals / freedom * (weights[-1] @ weights[-1]), freedom
    sums = np.bincount(subjects, weights[-1] * residuals)
    return weights[-1] @ response, sums @ sums * len(sums) / (len(sums) - design.shape[1]), len(sums) - 1


def pooled(fits):
    """Rubin's rules: the estimate, and half the width of its 95% interval."""
    estimates, variances, (freedom, *_) = np.transpose(fits)
    between = (1 + 1 / len(fits)) * estimates.var(ddof=1)
    total = variances.mean() + between
    lost = between / total
    freedom = 1 / (lost**2 / (len(fits) - 1) + (freedom + 3) / (freedom * (freedom + 1) * (1 - lost)))
    return estimates.mean(), stats.t.ppf(0.975, freedom) * total**0.5


def errors(kind, rows, seed, count=10):
    """For the slope and the mean: the error, and half the width of the interval."""
    columns, subjects, mean = world(kind, rows, np.random.default_rng(seed))
    ones = np.ones((rows, 1))
    slopes, means = [], []
    for x, y, _ in draw_imputations(columns, count, seed, Progress(), subjects):
        slopes.append(last_coefficient(np.c_[ones, x.stored], y.stored, subjects))
        means.append(last_coefficient(ones, x.stored, subjects))
    return np.array([pooled(slopes), pooled(means)]) - [[1, 0], [mean, 0]]


def rates(runs=150):
    for kind, rows in (("normal", 40), ("normal", 300), ("skewed", 300), ("labels", 300), ("subjects", 300)):
        found = np.array([errors(kind, rows, seed, 5) for seed in range(runs)])
        for what, (error, reach) in zip(("slope", "mean"), found.transpose(1, 2, 0), strict=True):
            name = f"Pooled {what} from imputations: {kind}, {rows} rows, gaps depend on the response"
            yield Rate(
                name, 0.95, float(np.mean(np.abs(error) <= reach)), runs, 0.92, remark=f"Bias {error.mean():+.3f}"
            )
