"""Tables that do and do not share rows, and how often the sharing is recognised."""

import numpy as np

from tests.support.rates import Rate
from workbench.analyses.classify.associations import ASSOCIATIONS, AssociationInputs, AssociationSettings
from workbench.analyses.tables.preparation.row_identity import as_copy_of_any
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def related_categories(random, rows, columns, states=3, likeness=0.6):
    """Each column repeats the one before it with the chance `likeness`, so a few kinds of row are common."""
    codes = random.integers(states, size=(columns, rows))
    for index in range(1, columns):
        codes[index] = np.where(random.random(rows) < likeness, codes[index - 1], codes[index])
    return codes


def table_of(codes, name="table"):
    columns = (Column.of_categories(f"x{index}", row, "abcdef"[: codes.max() + 1]) for index, row in enumerate(codes))
    return Dataset(name, tuple(columns))


def recognised(training, test):
    return as_copy_of_any(table_of(test), [table_of(training)], Progress()) is not None


def false_alarm(random):
    shape = int(random.choice([2, 3, 5, 8, 12, 30])), int(random.integers(2, 5)), random.choice([0, 0.6, 0.95])
    sizes = random.choice([20, 60, 200, 1000], 2)
    return recognised(*(related_categories(random, rows, *shape) for rows in sizes))


def copies_found(random):
    """A tenth of the test rows, or all, are training rows."""
    training = related_categories(random, 300, 40, likeness=0)
    test = related_categories(random, 150, 40, likeness=0)
    copied = random.choice([15, 150])
    test[:, :copied] = training[:, random.choice(300, copied, replace=False)]
    return recognised(training, test)


def driver_in_noise(random):
    """Six unrelated columns with gaps, on few rows or many."""
    rows = random.choice([30, 300])
    numbers = np.where(random.random((6, rows)) < 0.2, np.nan, random.normal(size=(6, rows)))
    outcome = Column.of_categories("y", random.permutation(rows) % 3, ("a", "b", "c"))
    table = Dataset("noise", (outcome, *(Column.of_numbers(f"x{at}", cells) for at, cells in enumerate(numbers))))
    found = ASSOCIATIONS(AssociationInputs(table), AssociationSettings(target="y"), Progress())
    return any(column["matters"] for column in found.values["columns"])


def rates(runs=1000):
    random = np.random.default_rng(0)
    alarms = np.mean([false_alarm(random) for _ in range(runs)])
    yield Rate("Independent test rows taken for training rows", 0, alarms, runs, most=0.01)
    found = np.mean([copies_found(random) for _ in range(runs // 10)])
    yield Rate("Training rows recognised in a test set", 1, found, runs // 10, least=0.99)
    claims = np.mean([driver_in_noise(random) for _ in range(runs)])
    yield Rate("A column said to go with a category, in noise", 0.05, claims, runs, most=0.07)
