import numpy as np
import pytest

from workbench.engine.stemma.layout import layout
from workbench.engine.stemma.trees import Tree


@pytest.mark.parametrize("root", [None, 3])
@pytest.mark.parametrize("seed", range(5))
def test_no_two_names_of_a_large_tree_overlap(seed, root):
    random = np.random.default_rng(seed)
    tree = Tree(60, np.array([(random.integers(node), node) for node in range(1, 80)]))
    sizes = np.column_stack([random.uniform(32, 170, 80), np.full(80, 26.0)])
    sizes[60:] = 18
    centres = layout(tree, root, sizes)
    overlapping = (np.abs(centres[:, None] - centres) < (sizes[:, None] + sizes) / 2).all(axis=2)
    assert np.array_equal(overlapping, np.eye(80, dtype=bool))
