import numpy as np

from tests.regression.worlds import regress
from workbench.models.tables.column import Column


def test_an_interval_that_one_far_row_widens_says_so():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(1, 5, 59), 400)
    columns = {"x": x, "y": x * np.exp(random.normal(0, 0.3, 60))}
    (warning,) = regress(columns, errors="robust").warnings
    assert "400 in row 60" in warning and "logarithmic shape" in warning
    assert not regress(columns, errors="classical").warnings
    assert not regress(columns, errors="robust", scale="log", shapes={"x": "log"}).warnings


def test_the_lack_of_a_fit_on_complete_rows_is_explained():
    random = np.random.default_rng(0)
    kinds = np.arange(90) % 3
    x, y = random.normal(size=(2, 90))
    z = Column.of_categories("z", kinds, ("car", "coupe", "van"))
    result = regress({"x": np.where(kinds == 2, np.nan, x), "z": z, "y": y}, imputations=2)
    assert result.values["complete_rows_coefficients"] is None
    assert "lack a category" in " ".join(result.warnings)
