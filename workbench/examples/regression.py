"""Simulated readings for the Regression panel."""

from typing import Any

import numpy as np

from workbench.models.tables.cells.kinds import retyped
from workbench.models.tables.cells.spelled import Conventions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId
from workbench.projects.state import ProjectState, new_id


def weak_signals() -> ProjectState:
    """The truth is -10 dBm at a metre and -32 dB a decade, σ = 8 dB. Only whole dBm above -105 are reported."""
    random = np.random.default_rng(0)
    distance = np.round(10 ** random.uniform(1.7, 3.7, 240))
    signal = np.round(-10 - 32 * np.log10(distance) + random.normal(0, 8, len(distance)))
    heard = np.where(signal > -105, signal, np.nan)
    table = Dataset(
        "drive test", (Column.of_numbers("distance (m)", distance), Column.of_numbers("signal (dBm)", heard))
    )
    return _project(
        table, given_as="limits", response="signal (dBm)", floor=-105, bin_width=1, empty_is_below=True,
        predictors=("distance (m)",), shapes={"distance (m)": "log10"}, accelerate=False,
    )  # fmt: skip


def well_water() -> ProjectState:
    return _project(_wells(), response="solvent (µg/l)", predictors=("depth (m)", "land use"))


def solvent_by_land() -> ProjectState:
    return _project(_wells(), "summarise", response="solvent (µg/l)", by="land use")


def _wells() -> Dataset:
    """ln(µg/l) is 1.2 - 0.03 a metre of depth, plus 0.7 for housing or 1.8 for industry, σ = 1.1."""
    random = np.random.default_rng(0)
    depth, land = np.round(random.uniform(5, 120, 200)), random.integers(0, 3, 200)
    solvent = np.exp(1.2 - 0.03 * depth + np.array([0, 0.7, 1.8])[land] + random.normal(0, 1.1, len(depth)))
    limits = random.choice([0.5, 1.0], len(depth), p=[0.7, 0.3])
    cells = [f"<{limit:g}" if value < limit else f"{value:.3g}" for value, limit in zip(solvent, limits, strict=True)]
    columns = (
        Column.of_numbers("depth (m)", depth),
        Column.of_categories("land use", land, ("farm", "housing", "industry")),
        retyped(Column.of_text("solvent (µg/l)", cells), "number", Conventions())[0],
    )
    return Dataset("wells", columns)


def missing_weights() -> ProjectState:
    """Pressure rises by 0.6 a kilogram, 0.4 a year and 6 for a smoker, σ = 11. At a low one, few are weighed."""
    random = np.random.default_rng(0)
    age = np.round(random.uniform(25, 75, 300))
    weight = np.round(70 + 0.15 * age + random.normal(0, 12, len(age)), 1)
    smokes = (random.random(len(age)) < 0.3).astype(int)
    pressure = np.round(62 + 0.6 * weight + 0.4 * age + 6 * smokes + random.normal(0, 11, len(age)))
    weighed = random.random(len(age)) < 1 / (1 + np.exp((125 - pressure) / 5))
    asked = random.random(len(age)) < 0.9
    columns = (
        Column.of_numbers("pressure (mmHg)", pressure),
        Column.of_numbers("weight (kg)", np.where(weighed, weight, np.nan)),
        Column.of_numbers("age", age),
        Column.of_categories("smokes", np.where(asked, smokes, -1), ("no", "yes")),
    )
    predictors = ("weight (kg)", "age", "smokes")
    return _project(Dataset("check-ups", columns), response="pressure (mmHg)", predictors=predictors, scale="raw")


def pump_lifetimes() -> ProjectState:
    return _project(_pumps(), given_as="event", response="months", event="state", predictors=("seal", "load (%)"))


def seal_survival() -> ProjectState:
    return _project(_pumps(), "summarise", given_as="event", response="months", event="state", by="seal")


def _pumps() -> Dataset:
    """Weibull lives of shape 2 and scale 30 months, 1.7 times as long with a ceramic seal, 1% less a point of load."""
    random = np.random.default_rng(0)
    seal = random.integers(0, 2, 160)
    load = np.round(random.uniform(40, 100, len(seal)))
    life = 30 * 1.7**seal * 0.99 ** (load - 70) * random.weibull(2, len(seal))
    watched = random.uniform(15, 72, len(seal))
    columns = (
        Column.of_numbers("months", np.minimum(life, watched).round(1)),
        Column.of_categories("state", (life < watched).astype(int), ("running", "failed")),
        Column.of_categories("seal", seal, ("rubber", "ceramic")),
        Column.of_numbers("load (%)", load),
    )
    return Dataset("pumps", columns)


def _project(table: Dataset, page: str = "regression", **options: Any) -> ProjectState:
    key = new_id()
    return ProjectState().with_item(key, table).handed_over(PageId("regression", page), {"table": key}, options)
