"""The seasonal Kalman model against statsmodels, and sequence models at their stated limits. Times are CPU times."""

import time
import warnings

import numpy as np
from statsmodels.tsa.statespace.structural import UnobservedComponents

from tests.benchmarks.timing import REFERENCE
from tests.sequences.seasonal import STATSMODELS_ERRORS, YEAR, kalman, monthly, seasonal, undated, with_gaps
from tests.sequences.simulations import order_of
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def cpu_seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def against_statsmodels(name, table, period, is_log=False):
    """The peer is told the period and the scale. Ours is timed so too, and then with its search and backtest."""
    values = table.column("y").values
    told = {"period": period, "scale": "log" if is_log else "linear", "forecast": 0}
    model = UnobservedComponents(np.log(values) if is_log else values, "local linear trend", seasonal=period)
    with warnings.catch_warnings(action="ignore"):
        peer = cpu_seconds(lambda: model.fit(disp=False), 2)
    for task, options, target in (("period given", told, "5x"), ("with search and backtest", {}, "")):
        ours = cpu_seconds(lambda options=options: kalman(table, **options), 3)
        yield f"{name}, {task}", f"{peer / ours:.1f}x ({ours * 1e3:.0f} ms against {peer * 1e3:.0f} ms)", target


def reference_series():
    for name, peer_error in STATSMODELS_ERRORS.items():
        values = TABLES.read(REFERENCE / "sequences" / f"{name}.csv", Progress()).column("value").values
        forecast = kalman(monthly(values[:-YEAR])).outputs.forecast.column("y").values
        error = np.abs(forecast - values[-YEAR:]).mean()
        yield f"{name}, error over a held-out year", f"{error:.3g}", f"{peer_error} + 10%"
        yield from against_statsmodels(name, monthly(values), YEAR, name == "air_passengers")


def run():
    yield from reference_series()
    random = np.random.default_rng(0)
    for steps, period in ((3000, 7), (2000, 24)):
        table = undated(with_gaps(random, seasonal(random, steps, period)))
        yield from against_statsmodels(f"{steps:,} steps with gaps, period {period}", table, period)
    walks = random.normal(0, 0.3, (40, 2000)).cumsum(axis=1) + random.normal(size=(40, 2000))
    names = tuple(f"c{index}" for index in range(len(walks)))
    table = Dataset("walks", tuple(map(Column.of_numbers, names, walks)))
    seconds = cpu_seconds(lambda: kalman(table, columns=names))
    yield "`kalman`, 40 independent columns of 2,000 steps", f"{seconds:.1f} s", "7 s"
    codes = np.where(random.random(100_000) < 0.1, -1, np.cumsum(random.integers(1, 6, 100_000)) % 1000)
    yield "`markov`, 1,000 states, 100,000 steps with gaps", f"{cpu_seconds(lambda: order_of(codes)):.1f} s", "16 s"
