import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.engine.graph_layout import layered_layout


@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([0.0, 0.05, 0.3]))
def test_no_boxes_overlap_and_arcs_point_down(seed, count, density):
    random = np.random.default_rng(seed)
    arcs = [(tail, head) for head in range(count) for tail in range(head) if random.random() < density]
    sizes = random.uniform(60, 240, (count, 2))
    centres = layered_layout(sizes, arcs)
    overlaps = (np.abs(centres[:, None] - centres) < (sizes[:, None] + sizes) / 2).all(axis=2)
    assert overlaps.sum() == count
    assert all(centres[tail, 1] < centres[head, 1] for tail, head in arcs)
