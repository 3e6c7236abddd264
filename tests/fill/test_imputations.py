import numpy as np
import pytest

from tests.fill.simulations import errors, last_coefficient, pooled
from tests.support.tables import table_of
from workbench.analyses.fill.imputations import draw_imputations, stacked
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.opening import read
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column


@pytest.mark.parametrize("kind", ["normal", "labels", "subjects"])
def test_slope_and_mean_are_recovered_when_gaps_depend_on_the_response(kind):
    error, reach = errors(kind, 5000, 0, count=5).T
    assert (np.abs(error) < 0.08).all()
    assert (reach < 0.15).all()


def test_air_quality_pools_near_the_maximum_likelihood_slope(reference):
    table = read(reference / "continuous/tables/airquality.csv", Progress())
    fits = []
    for ozone, solar, wind, temp in draw_imputations(table.columns, 100, 0, Progress()):
        assert ozone.stored.min() > 0
        assert not (ozone.stored % 1).any()
        assert ozone.filled.sum() == 37
        design = np.c_[np.ones(153), solar.stored, wind.stored, temp.stored]
        fits.append(last_coefficient(design, ozone.stored, None))
    slope, reach = pooled(fits)
    # By maximum likelihood the slope on temperature is 1.661, with a standard error of 0.249. That normal
    # model puts a tenth of ozone below zero, and draws that may not go there flatten the slope a little.
    assert slope == pytest.approx(1.661, abs=0.4 * 0.249)
    assert reach == pytest.approx(1.98 * 0.249, rel=0.15)


def test_non_detects_are_drawn_below_their_limit_and_above_zero():
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    y = np.exp(x + random.normal(size=2000))
    is_low = y < 0.5
    censored = Column.of_bounds("y", Bounds.between(np.where(is_low, -np.inf, y), np.where(is_low, 0.5, y)))
    ((_, drawn),) = draw_imputations([Column.of_numbers("x", x), censored], 1, 0, Progress())
    assert 0 < drawn.numbers()[is_low].min() <= drawn.numbers()[is_low].max() < 0.5
    assert np.polyfit(x, np.log(drawn.numbers()), 1)[0] == pytest.approx(1, abs=0.08)


def test_copies_are_stacked_behind_their_numbers():
    table = table_of(x=[1.5, 2.5, "", 4.1], y=["a", "", "b", "a"])
    whole = stacked(table, draw_imputations(table.columns, 2, 0, Progress()))
    assert whole.names == ("imputation", "row", "x", "y")
    assert whole.columns[0].stored.tolist() == [1] * 4 + [2] * 4
    assert whole.columns[1].stored.tolist() == [1, 2, 3, 4] * 2
    assert whole.columns[3].filled.tolist() == [False, True, False, False] * 2
    assert not whole.missing


def test_an_empty_column_is_named():
    with pytest.raises(InputError, match="“x” has no known cell"):
        next(draw_imputations([Column.of_numbers("x", [np.nan] * 3)], 2, 0, Progress()))
