"""A generated table with gaps in its numbers and labels."""

import numpy as np

from workbench.arrays import Floats
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import FILL_THE_GAPS
from workbench.projects.state import ProjectState, new_id

_CHILDREN = 600


def check_ups() -> ProjectState:
    """Growth bends with age, and older children more often decline to be weighed."""
    random = np.random.default_rng(0)
    age = random.uniform(0.5, 17, _CHILDREN)
    is_boy = random.random(_CHILDREN) < 0.5
    height = (52 + 21 * age**0.6 + is_boy * 2.5 * np.maximum(age - 12, 0)) * random.normal(1, 0.03, _CHILDREN)
    weight = (15 + 0.022 * age**2) * (height / 100) ** 2 * random.lognormal(0, 0.09, _CHILDREN)
    shoe = 0.225 * height + 2 + is_boy + random.normal(0, 1, _CHILDREN)
    school = np.digitize(age + random.normal(0, 0.4, _CHILDREN), [5, 11])

    def with_gaps(column: Column, chance: float | Floats) -> Column:
        return column.with_gaps(random.random(_CHILDREN) < chance)

    columns = (
        Column.of_numbers("Age", age.round(1), "years"),
        with_gaps(Column.of_numbers("Height", height.round(1), "cm"), 0.15),
        with_gaps(Column.of_numbers("Weight", weight.round(1), "kg"), 0.05 + 0.025 * age),
        with_gaps(Column.of_numbers("Shoe size", shoe.round()), 0.2),
        with_gaps(Column.of_categories("Sex", is_boy.astype(int), ("girl", "boy")), 0.05),
        with_gaps(Column.of_categories("School", school, ("none", "primary", "secondary")), 0.15),
    )
    key = new_id()
    return ProjectState().with_item(key, Dataset("check-ups", columns)).handed_over(FILL_THE_GAPS, {"table": key})
