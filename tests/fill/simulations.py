"""Tables whose gaps depend on the response, and how often pooled intervals hold their true slope and mean."""

import numpy as np
from scipy import stats

from tests.support.rates import Rate
from workbench.analyses.fill.imputations import draw_imputations
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.missingness import MISSINGNESS
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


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


def gaps_in(*columns):
    return MISSINGNESS(TableInputs(Dataset("table", columns)), MISSINGNESS.settings(), Progress())


def false_alarms(kind, runs):
    """How often the Missing tab names any cause of gaps that have none. A subject's gaps and values are its own."""
    alarms = 0
    for seed in range(runs):
        random = np.random.default_rng(seed)
        owners = np.arange(300) // 10 if kind == "subjects" else np.arange(40 if kind == "few rows" else 1000)
        count = owners[-1] + 1
        columns = [Column.of_categories("rare", np.minimum(random.poisson(0.3, count), 3)[owners], "abcd")]
        for name, share in zip("wxyz", (0.02, 0.1, 0.3, 0.6), strict=True):
            values = random.lognormal(size=count)[owners] + 0.1 * random.random(len(owners))
            columns.append(Column.of_numbers(name, values).with_gaps((random.random(count) < share)[owners]))
        if kind == "subjects":
            columns.append(Column.of_categories("patient_id", owners, [f"P{owner}" for owner in range(count)]))
        alarms += any(gaps_in(*columns).values["depends_on"].values())
    return alarms / runs


def rates(runs=300):
    for kind in ("few rows", "many rows", "subjects"):
        yield Rate(f"A cause is named for gaps by chance: {kind}", 0.05, false_alarms(kind, runs), runs, most=0.07)
    for kind, rows in (("normal", 40), ("normal", 300), ("skewed", 300), ("labels", 300), ("subjects", 300)):
        found = np.array([errors(kind, rows, seed, 5) for seed in range(runs)])
        for what, (error, reach) in zip(("slope", "mean"), found.transpose(1, 2, 0), strict=True):
            name = f"Pooled {what} from imputations: {kind}, {rows} rows, gaps depend on the response"
            yield Rate(
                name, 0.95, float(np.mean(np.abs(error) <= reach)), runs, 0.92, remark=f"Bias {error.mean():+.3f}"
            )
