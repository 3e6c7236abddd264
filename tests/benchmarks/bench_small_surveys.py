"""Auto against tuned nearest neighbours when the survey has only 15 points."""

import numpy as np

from tests.benchmarks.bench_positioning import SETS, files
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES

POINTS, DRAWS = 15, 3


def errors(survey, scans, transmitters, seed):
    """Auto's mean error and the fingerprints', on the scans that both locate."""
    where = [column.values for column in survey.columns if column.name in ("x", "y", "lat", "lon", "floor")]
    point = np.unique(np.column_stack(where), axis=0, return_inverse=True)[1]
    chosen = np.random.default_rng(seed).choice(point.max() + 1, POINTS, replace=False)
    inputs = LocateInputs(survey.take(np.flatnonzero(np.isin(point, chosen))), scans, transmitters)
    results = (
        LOCATE(inputs, LocateSettings(method=name, compare=False), Progress()) for name in ("auto", "fingerprint")
    )
    both = np.array([result.outputs.positions.column("error").values for result in results])
    return both[:, np.isfinite(both).all(axis=0)].mean(axis=1)


def run():
    gains = []
    for name in SETS:
        tables = [path and TABLES.read(path, Progress()) for path in files(name)]
        auto, nearest = np.mean([errors(*tables, seed) for seed in range(DRAWS)], axis=0)
        gains.append(1 - auto / nearest)
        yield (
            f"{name}: {DRAWS} draws of {POINTS} points",
            f"{auto:.3g} m against {nearest:.3g} m, {gains[-1]:.1%} better",
            "",
        )
    yield "Mean gain over the tuned kNN", f"{np.mean(gains):.1%}", "25%"
