import numpy as np
import pytest

from tests.support.nodes import chance_node, table_of
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

RAIN = chance_node("rain", ("none", "light", "heavy"), (), np.array([0.5, 0.3, 0.2]))
GRASS = chance_node(
    "grass", ("wet", "dry"), ("rain",), np.array([[0.1, 0.9], [0.6, 0.4], [1.0, 0.0]]), np.array([8.0, 2, 0])
)
GARDEN = Network("garden", (RAIN, GRASS, Node.uniform("hose", ("on", "off"))))


def test_a_new_parent_changes_no_probability_and_leaves_no_trace():
    joined = edits.add_arcs(GARDEN, [("hose", "grass")])
    assert (table_of(joined["grass"]) == table_of(GRASS)[:, None]).all()
    assert table_of(edits.remove_nodes(joined, {"hose"})["grass"]) == pytest.approx(table_of(GRASS))


def test_a_removed_parent_is_averaged_by_its_cases():
    assert table_of(edits.remove_arcs(GARDEN, [("rain", "grass")])["grass"]) == pytest.approx([0.2, 0.8])


def test_reversing_an_arc_keeps_the_joint_distribution():
    turned = edits.reverse_arc(GARDEN, ("rain", "grass"))
    assert turned.arcs == (("grass", "rain"),)
    assert table_of(turned["grass"]) * table_of(turned["rain"]).T == pytest.approx(
        table_of(RAIN)[:, None] * table_of(GRASS)
    )


def test_states_carry_their_probabilities_and_their_childrens_rows():
    changed = edits.set_states(GARDEN, "rain", [("storm", 2), ("none", 0), ("hail", None)])
    assert table_of(changed["rain"]) == pytest.approx([2 / 7, 5 / 7, 0])
    assert table_of(changed["grass"]).tolist() == [[1, 0], [0.1, 0.9], [0.5, 0.5]]
    assert not changed["rain"].definition.zeros_fixed


def test_a_table_over_the_limit_is_refused_before_it_is_made():
    names = [f"n{index}" for index in range(4)]
    network = Network("wide", tuple(Node.uniform(name, [str(state) for state in range(300)]) for name in names))
    with pytest.raises(InputError, match="50,000,000 entries"):
        edits.add_arcs(edits.add_arcs(network, [("n1", "n0")]), [("n2", "n0"), ("n3", "n0")])
