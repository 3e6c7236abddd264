"""Codes are found by their name, or else by how another column depends on them."""

import numpy as np
import pytest

from tests.support.tables import written


@pytest.mark.parametrize("name", ["region", "v7"])
def test_structure_finds_what_depends_on_unordered_codes(command, tmp_path, name):
    random = np.random.default_rng(0)
    codes = random.integers(1, 10, 900)
    rating = random.integers(1, 11, 900)
    columns = {
        name: codes,
        "buys": np.where(random.random(900) < np.where(codes % 3 == 0, 0.8, 0.2), "y", "n"),
        "rating": rating,
        "returns": np.where(random.random(900) < rating / 11, "y", "n"),
    }
    answer = command.json("structure", written(tmp_path, columns))
    assert sorted(map(sorted, answer["arcs"])) == [["buys", name], ["rating", "returns"]]
    assert not any("“rating”" in warning for warning in answer["warnings"])
