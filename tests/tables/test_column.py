"""A column keeps its limits, unit and marks, and never passes a limit off as a value or a gap."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.errors import InputError
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column

INF = np.inf


def lab_column():
    lower = np.array([2, -INF, -INF, 10, 800, 0.5, -INF])
    upper = np.array([2, 0.5, INF, 20, INF, 0.5, np.nan])
    column = Column.of_bounds("lead", Bounds.between(lower, upper), "mg/L")
    return replace(column, filled=np.arange(7) == 0)


def test_a_limit_is_neither_a_value_nor_a_gap():
    column = lab_column()
    assert column.missing == 1
    for ask in (column.numbers, lambda: column.values):
        with pytest.raises(InputError, match=r"“<0.5” in row 2 of column “lead” is a limit"):
            ask()
    with pytest.raises(InputError, match="“ND” in row 7 of column “lead” gives no limit"):
        column.bounds()
    assert column.take(np.arange(4)).bounds().upper.tolist() == [2, 0.5, INF, 20]
    assert column.take(np.array([0, 5])).numbers().tolist() == [2, 0.5]


def test_limits_are_shown_and_ordered():
    column = lab_column()
    shown = ["2", "<0.5", None, "10–20", ">800", "0.5", "ND"]
    assert column.as_text().to_pylist() == [column.cell(row) for row in range(7)] == shown
    assert column.categories()[1] == ("ND", "<0.5", "0.5", "2", "10–20", ">800")


def test_limits_and_marks_follow_their_rows():
    found = lab_column().looked_up(np.array([3, -1, 0]))
    assert found.as_text().to_pylist() == ["10–20", None, "2"]
    assert found.is_filled().tolist() == [False, False, True]
    assert found.unit == "mg/L"
    assert found.with_gaps(found.is_limit()).numbers()[2] == 2
