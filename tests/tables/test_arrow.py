"""The conversions that spare us pandas give what pyarrow's own do."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.models.tables import arrow


@given(st.lists(st.none() | st.text()))
def test_strings(texts):
    made = arrow.strings(texts)
    made.validate(full=True)
    assert made.equals(pa.array(texts, pa.string()))


@pytest.mark.parametrize(("dtype", "null"), [("?", False), ("i1", -1), ("i8", -1), ("f8", np.nan), ("M8[ms]", "NaT")])
@given(cells=st.lists(st.tuples(st.integers(0, 3), st.booleans())), cut=st.integers(0, 12))
def test_there_and_back_in_slices_and_chunks(dtype, null, cells, cut):
    pairs = np.array(cells, dtype=np.int64).reshape(-1, 2)
    values = pairs.astype(dtype)[:, 0]
    missing = pairs[:, 1] == 1
    made = arrow.from_numpy(values, missing)
    assert made.equals(pa.array(values, mask=missing))
    assert arrow.from_numpy(values).equals(pa.array(values))
    expected = np.where(missing, np.array(null, dtype), values)
    for whole in (made, pa.chunked_array([made[:cut], made[cut:]])):
        np.testing.assert_array_equal(arrow.to_numpy(whole, null), expected, strict=True)
    assert arrow.to_numpy(pa.chunked_array([], made.type)).dtype == dtype
