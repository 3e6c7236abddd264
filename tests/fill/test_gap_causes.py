import json

import numpy as np
import pytest

from tests.fill.simulations import false_alarms, gaps_in
from workbench.engine.progress import Progress
from workbench.formats.tables.opening import read
from workbench.models.tables.column import Column


def test_the_cause_is_named_and_a_column_that_resembles_it_is_not():
    random = np.random.default_rng(1)
    age = random.integers(18, 80, 1000)
    town = random.integers(3, size=1000)
    chances = {"income": np.where(age > 60, 0.5, 0.05), "debt": np.where(town == 2, 0.4, 0.05), "luck": 0.2}
    result = gaps_in(
        Column.of_numbers("age", age),
        Column.of_numbers("years worked", age - 18 + random.normal(0, 8, 1000)),
        Column.of_categories("town", town, ("Ayr", "Bath", "Cork")),
        *(
            Column.of_numbers(name, np.where(random.random(1000) < chance, np.nan, random.normal(size=1000)))
            for name, chance in chances.items()
        ),
    )
    assert result.values["depends_on"] == {"income": ["age"], "debt": ["town"], "luck": []}
    how = {row[0]: row[2] for row in result.tables[0].rows}
    assert "where town is Cork" in how["debt"]
    assert abs(int(how["income"].split("above ")[1].split(",")[0]) - 60) <= 3


@pytest.mark.parametrize("kind", ["few rows", "subjects"])
def test_gaps_by_chance_seldom_get_a_cause(kind):
    assert false_alarms(kind, 60) <= 0.05


def test_the_reference_masks_show_their_drivers(reference):
    folder = reference / "continuous/imputation"
    drivers = json.loads((folder / "baselines.json").read_text())["drivers"]
    for name in ("abalone", "adult2000"):
        found = {
            mask: gaps_in(*read(folder / f"{name}.{mask}.csv.gz", Progress()).columns).values["depends_on"]
            for mask in ("mar", "mcar")
        }
        assert all(causes[0] == drivers[name] for causes in found["mar"].values())
        assert sum(map(bool, found["mcar"].values())) <= 1
