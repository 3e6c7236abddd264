import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.models.matching import match_names, pair_names
from workbench.models.tables.row_set import RowSet


@pytest.mark.parametrize(
    ("typed", "meant"), [(" YES", "yes"), ("lung_cancer", "Lung cancer"), ("2.0", "2"), ("A", "A")]
)
def test_case_spaces_and_number_spellings_are_forgiven(typed, meant):
    assert match_names([typed], ["yes", "Lung cancer", "2", "a", "A"]) == {typed: meant}


@pytest.mark.parametrize("typed", ["a ", "-2", "1-2", "maybe"])
def test_what_is_ambiguous_or_different_is_not_matched(typed):
    assert match_names([typed], ["a", "A", "2", "12"]) == {}


def test_one_column_does_not_feed_two_nodes():
    assert pair_names(["age", "AGE"], ["age"]) == {"age": "age"}


@given(st.lists(st.integers(0, 30)), st.lists(st.integers(0, 30)))
def test_a_row_set_is_a_set(first, second):
    rows = RowSet.of(np.array(first, dtype=int)).union(RowSet.of(np.array(second, dtype=int)))
    assert np.flatnonzero(rows.contains(np.arange(33))).tolist() == sorted({*first, *second})
    assert len(rows) == len({*first, *second})
