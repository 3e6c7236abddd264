import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.small_networks import marginal, random_network, whole_joint
from workbench.engine.networks.learning import batches
from workbench.engine.networks.learning import row_beliefs as module
from workbench.engine.progress import Progress
from workbench.models.networks.discrete_form import discrete_form


@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.3, 0.8]), st.sampled_from([1e8, 300]))
def test_each_row_matches_brute_force(seed, missing, most_bytes):
    random = np.random.default_rng(seed)
    network = random_network(random)
    codes = np.array([random.integers(len(node.states), size=25) for node in network.nodes], dtype=np.int16)
    codes[random.random(codes.shape) < missing] = -1
    wanted = random.permutation(len(codes))[: random.integers(len(codes) + 1)].tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CELLS_IN_A_BLOCK", 150)
        patch.setattr(batches, "_MOST_BYTES_FOR_A_GAP", most_bytes)
        given_codes = discrete_form(network).with_hidden_helpers(codes)
        found = module.row_beliefs(
            discrete_form(network).structure, discrete_form(network).tables, given_codes, wanted, Progress()
        )

    lines = [iter(posteriors) for posteriors in found.posteriors]
    for row, states in enumerate(codes.T):
        seen = {
            node.name: np.eye(len(node.states))[at] for node, at in zip(network.nodes, states, strict=True) if at >= 0
        }
        joint = whole_joint(network, seen)
        assert np.exp(found.log_likelihoods[row]) == pytest.approx(joint.sum(), rel=1e-10)
        for node, line in zip(wanted, lines, strict=True):
            if states[node] < 0:
                expected = marginal(joint, node) if joint.sum() else np.full(joint.shape[node], np.nan)
                np.testing.assert_allclose(next(line), expected, atol=1e-12)
    assert all(next(line, None) is None for line in lines)
