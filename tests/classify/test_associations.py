"""Which columns go with a category."""

import numpy as np
import pytest
from scipy import stats

from workbench.analyses.classify.associations import ASSOCIATIONS, AssociationInputs, AssociationSettings
from workbench.engine.classify.association import association, holm
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def ranked(outcome, **numbers):
    columns = [Column.of_numbers(name, values) for name, values in numbers.items()]
    table = Dataset("cases", (*columns, Column.of_categories("y", outcome.astype(int), ("no", "yes"))))
    return ASSOCIATIONS(AssociationInputs(table), AssociationSettings(target="y"), Progress())


def test_p_values_match_scipy_for_full_and_sparse_tables():
    random = np.random.default_rng(0)
    full, sparse = np.array([[30, 12, 20], [14, 25, 22]]), np.array([[7, 1], [2, 6]])
    assert association(full, 1, 0.05, random).p_value == pytest.approx(stats.chi2_contingency(full).pvalue)
    assert association(sparse, 1, 0.001, random).p_value == pytest.approx(stats.fisher_exact(sparse).pvalue, abs=0.02)
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_planted_columns_come_first_in_order_despite_gaps():
    random = np.random.default_rng(1)
    noise, weak, strong = random.normal(size=(3, 1500))
    outcome = 2 * strong + 0.8 * weak + random.logistic(size=1500) > 0
    strong[::4] = np.nan
    result = ranked(outcome, noise=noise, weak=weak, strong=strong)
    assert result.headline == "“strong” goes most strongly with “y”, then “weak”. The link is clear for 2 of 3 columns."
    assert result.values["columns"][0]["rows"] == 1125


def test_noise_in_few_rows_seldom_gives_a_finding():
    random = np.random.default_rng(2)
    results = [ranked(np.arange(30) < 5, **{f"x{at}": random.normal(size=30) for at in range(5)}) for _ in range(100)]
    assert sum(result.headline.startswith("No column goes with “y”") for result in results) >= 89
