"""What a definition, a family and the discrete form refuse."""

import gc
import weakref
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import infer
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import SAVED_TYPES
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks import edits
from workbench.models.networks.definition import Definition
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import Real
from workbench.models.networks.findings import Finding, InState
from workbench.models.networks.layout import TITLE_HEIGHT, card_sizes
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.ui.panels.networks.kinds import KINDS

YES_NO = ("yes", "no")
STICKY = np.array([[0.9, 0.1], [0.2, 0.8]])


def weather():
    """Rain follows yesterday's ground, which follows today's rain."""
    rain = replace(chance_node("Rain", YES_NO, (), STICKY), parents=(Parent("Ground", lag=1),))
    return Network("weather", (rain, chance_node("Ground", ("wet", "dry"), ("Rain",), STICKY)))


def test_every_kind_has_a_card_and_can_be_saved():
    assert set(KINDS) == set(get_args(Definition))
    for kind in (*get_args(Definition), *get_args(Finding)):
        assert f"{kind.__module__}:{kind.__name__}" in SAVED_TYPES.values()


@pytest.mark.parametrize("kind", [Table, Rule, NoisyMax])
@pytest.mark.parametrize("row", [[2, -1], [1, 1], [0, 0], [np.nan, 1], [np.inf, 0]])
def test_a_row_must_be_a_set_of_probabilities(kind, row):
    with pytest.raises(ValueError, match="not a set of probabilities"):
        kind(np.array([[0, 1], row], dtype=float))


def test_a_rule_refuses_doubt_however_it_comes():
    with pytest.raises(ValueError, match="not certain"):
        Rule(np.array([0.5, 0.5]))
    document = NetworkDocument(Network("gate", (chance_node("Gate", YES_NO, (), [1.0, 0.0], kind=Rule),)))
    with pytest.raises(InputError, match="exactly one outcome"):
        document.with_cells("Gate", np.array([[0.5, 0.5]]))


def test_a_definition_must_fit_its_family():
    cause = Node.uniform("Cause", YES_NO)
    with pytest.raises(ValueError, match="'Effect' does not fit"):
        Network("n", (cause, chance_node("Effect", YES_NO, ("Cause",), STICKY, kind=NoisyMax)))
    with pytest.raises(InputError, match="“Cause” holds numbers"):
        Network("n", (replace(cause, domain=Real()), chance_node("Effect", YES_NO, ("Cause",), STICKY)))


def test_a_node_of_numbers_has_a_card_but_no_states():
    number = replace(Node.uniform("Age", YES_NO), domain=Real())
    assert card_sizes([number])[0, 1] > TITLE_HEIGHT
    assert not InState("yes").fits(number)


def test_only_arcs_within_a_step_can_close_a_cycle():
    network = weather()
    assert network.arcs == (("Rain", "Ground"),)
    with pytest.raises(InputError, match="cycle"):
        edits.add_arcs(network, [("Ground", "Rain")])


def test_edits_follow_a_lagged_parent():
    network = edits.rename_nodes(weather(), {"Ground": "Soil"})
    assert network["Rain"].parents == (Parent("Soil", 1),)
    assert edits.remove_nodes(network, ["Soil"])["Rain"].parents == ()
    own_past = Network("chain", (replace(network["Rain"], parents=(Parent("Rain", 1),)),))
    swapped = edits.set_states(own_past, "Rain", [("no", 1), ("yes", 0)])
    assert table_of(swapped["Rain"]) == pytest.approx(STICKY[::-1, ::-1])


def test_a_node_that_cannot_be_used_is_refused_by_name(tmp_path):
    refusal = "“Rain” in “weather” depends on an earlier step of “Ground”"
    with pytest.raises(InputError, match=refusal):
        infer(weather())
    with pytest.raises(InputError, match=refusal):
        NETWORKS.write(NetworkFile(NetworkDocument(weather())), tmp_path / "weather.xdsl", Progress())


def test_a_form_is_compiled_once_and_freed_with_its_network():
    network = Network("coin", (Node.uniform("Coin", YES_NO),))
    form = weakref.ref(discrete_form(network))
    assert discrete_form(network) is form()
    del network
    gc.collect()
    assert form() is None
