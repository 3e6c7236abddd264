"""Examples for the Structure panel. All are simulated from figures made up for the purpose."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from workbench.arrays import Floats
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId
from workbench.projects.state import ProjectState, new_id

_CUSTOMERS: Mapping[str, tuple[float, Mapping[str, float]]] = {
    "Rural": (-0.8, {}),
    "Family": (-0.2, {}),
    "Discount": (-0.6, {}),
    "Old line": (-1.8, {"Rural": 3.0}),
    "Streams TV": (-1.0, {"Family": 2.2}),
    "Outages": (-2.6, {"Old line": 2.8, "Streams TV": 1.4}),
    "High bill": (-0.6, {"Streams TV": 2.4, "Discount": -2.4}),
    "Complained": (-2.4, {"Outages": 3.0, "High bill": 1.3}),
    "Paid late": (-2.2, {"High bill": 1.9}),
    "Left": (-2.6, {"Complained": 2.8, "Outages": 1.2, "Discount": -1.3}),
}
"""Each yes-or-no column's log-odds, and what each of its causes adds to them."""

_COMMUTERS = {
    "Owns a car": (0.96, 0.3, 0.35),
    "Has a season ticket": (0.05, 0.9, 0.15),
    "Cycles weekly": (0.1, 0.2, 0.95),
    "Lives in town": (0.2, 0.55, 0.9),
    "Trip over 30 minutes": (0.55, 0.85, 0.15),
    "Has children": (0.7, 0.3, 0.35),
    "Minds the weather": (0.1, 0.35, 0.8),
    "Wants more parking": (0.85, 0.15, 0.05),
}


class _Style(NamedTuple):
    """The figures are for alcohol, acidity and the logarithm of sugar."""

    share: float
    means: tuple[float, float, float]
    with_ripeness: tuple[float, float, float]
    oaked: float


_WINES = (
    _Style(0.45, (13.6, 5.2, 0.8), (0.6, -0.3, 0.1), 0.8),
    _Style(0.35, (12.0, 7.4, 1.1), (0.45, -0.55, 0.2), 0.25),
    _Style(0.2, (10.2, 6.3, 2.0), (0.5, 0.5, -0.3), 0.05),
)
_WINE_NOISE = (0.3, 0.28, 0.45)
_HARVEST_GAPS = 0.08
_WINE_GAPS = 0.08


def customers() -> ProjectState:
    return example_project("structure", "search", {"table": customer_table(5000, 0.1)})


def commuters() -> ProjectState:
    random = np.random.default_rng(2)
    kinds = random.choice(3, 1500, p=[0.5, 0.3, 0.2])
    answers = {name: random.random(len(kinds)) < np.array(chances)[kinds] for name, chances in _COMMUTERS.items()}
    return example_project("structure", "classes", {"table": _yes_or_no("travel survey", answers, 0.08, random)})


def harvests() -> ProjectState:
    return example_project("structure", "search", {"table": harvest_table(500)})


def harvest_table(rows: int, seed: int = 1) -> Dataset:
    random = np.random.default_rng(seed)
    soil = random.integers(3, size=rows)
    is_irrigated = random.random(rows) < 0.4
    rain = random.normal(420, 70, rows)
    sunshine = random.normal(1500 - 0.9 * rain, 60)
    moisture = random.normal(4 + 0.04 * rain + 6 * is_irrigated, 2.5)
    nitrogen = random.normal(140, 25, rows)
    crop = random.normal(0.15 * moisture + 0.02 * nitrogen + np.array([0.0, 1.2, 0.5])[soil], 0.5)
    protein = random.normal(6 + 0.04 * nitrogen, 0.8)

    def measured(name: str, values: Floats, decimals: int) -> Column:
        return Column.of_numbers(name, np.where(random.random(rows) < _HARVEST_GAPS, np.nan, values.round(decimals)))

    columns = (
        Column.of_categories("Soil", soil, ("sand", "loam", "clay")),
        Column.of_categories("Irrigated", is_irrigated.astype(int), ("no", "yes")),
        measured("Rain (mm)", rain, 0),
        measured("Sunshine (h)", sunshine, 0),
        measured("Moisture (%)", moisture, 1),
        measured("Nitrogen (kg/ha)", nitrogen, 0),
        measured("Yield (t/ha)", crop, 2),
        measured("Protein (%)", protein, 1),
    )
    return Dataset("harvests", columns)


def wines() -> ProjectState:
    return example_project("structure", "classes", {"table": wine_table(600)})


def wine_table(rows: int, seed: int = 4) -> Dataset:
    """Three styles, whose alcohol, acidity and sugar are correlated within each."""
    random = np.random.default_rng(seed)
    styles = random.choice(len(_WINES), rows, p=[style.share for style in _WINES])
    ripeness = random.standard_normal((rows, 1))
    means = np.array([style.means for style in _WINES])[styles]
    with_ripeness = np.array([style.with_ripeness for style in _WINES])[styles]
    alcohol, acidity, log_sugar = (means + ripeness * with_ripeness + random.normal(0, _WINE_NOISE, (rows, 3))).T
    is_oaked = random.random(rows) < np.array([style.oaked for style in _WINES])[styles]

    def with_gaps(values: Floats) -> Floats:
        return np.where(random.random(rows) < _WINE_GAPS, np.nan, values)

    columns = (
        Column.of_numbers("Alcohol (%)", with_gaps(alcohol.round(1))),
        Column.of_numbers("Acidity (g/L)", with_gaps(acidity.round(2))),
        Column.of_numbers("Sugar (g/L)", with_gaps(np.exp(log_sugar).round(2))),
        Column.of_categories("Oak aged", is_oaked.astype(int), ("no", "yes")),
    )
    return Dataset("wines", columns)


def customer_table(rows: int, missing: float, seed: int = 1) -> Dataset:
    random, answers = np.random.default_rng(seed), dict[str, Any]()
    for name, (log_odds, causes) in _CUSTOMERS.items():
        answers[name] = random.random(rows) < expit(
            log_odds + sum(effect * answers[cause] for cause, effect in causes.items())
        )
    return _yes_or_no("customers", answers, missing, random)


def _yes_or_no(name: str, answers: Mapping[str, Any], missing: float, random: np.random.Generator) -> Dataset:
    def column(name: str) -> Column:
        codes = np.where(random.random(len(answers[name])) < missing, -1, answers[name])
        return Column.of_categories(name, codes, ("no", "yes"))

    return Dataset(name, tuple(map(column, answers)))


def example_project(panel: str, page: str, tables: Mapping[str, Dataset], **options: Any) -> ProjectState:
    state, key, ids = ProjectState(), f"{panel}/{page}", {source: new_id() for source in tables}
    for source, table in tables.items():
        state = state.with_item(ids[source], table)
    return state.handed_over(PageId(panel, key), ids, options)
