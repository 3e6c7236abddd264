"""Repeating nodes through edits and files."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.temporal_networks import beliefs, chain, constant, random_network
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks import edits
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import OverTime
from workbench.models.networks.network import Network
from workbench.models.networks.node import Parent
from workbench.models.networks.scenario import Scenario
from workbench.models.temporal.nodes import add_lagged_arcs, is_temporal, repeats, start_repeating, stop_repeating


def write(network, path):
    NETWORKS.write(NetworkFile(NetworkDocument(network)), path, Progress())
    return path


def assert_same_beliefs(one, other, **options):
    first, second = (beliefs(network, **options).posteriors for network in (one, other))
    assert set(first) == set(second)
    for name in first:
        assert first[name] == pytest.approx(second[name], abs=1e-12)


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_a_written_network_reopens_to_the_same_beliefs(tmp_path_factory, seed):
    network = edits.rename_nodes(random_network(np.random.default_rng(seed)), {"x": "x ray (new)", "c": "1st"})
    network = replace(network, steps=6)
    reopened = NETWORKS.read(write(network, tmp_path_factory.mktemp("files") / "n.xdsl"), Progress()).document.network
    assert_same_beliefs(network, reopened, evidence={"z@4": "a", "g": "a"})


def test_new_arcs_and_reordered_states_change_no_belief():
    network = add_lagged_arcs(chain(), [(Parent("Sign", 2), "State"), (Parent("Sign", 1), "Sign")])
    network = edits.set_states(network, "State", [("b", 1), ("a", 0)])
    assert_same_beliefs(chain(), network, evidence={"Sign@3": "a"})


def test_what_depends_on_a_repeating_node_repeats_and_can_stop():
    plain = Network("n", (constant("A", [0.3, 0.7]), constant("B", np.eye(2), "A"), constant("C", np.eye(2), "B")))
    network = start_repeating(plain, ["B"])
    assert list(map(repeats, network.nodes)) == [False, True, True]
    network = stop_repeating(add_lagged_arcs(network, [(Parent("C", 1), "B")]), ["B", "C"])
    assert not is_temporal(network)
    assert_same_beliefs(plain, network)


def test_the_sheet_edits_each_stage_and_findings_follow_their_states():
    document = NetworkDocument(chain(), scenario=Scenario({"State": OverTime(((2, "a"), (3, "b")))}))
    sheet = document.network.sheet("State")
    assert [sheet.labels.text(row, 0) for row in range(3)] == ["0", "1 and later", "1 and later"]
    document = document.with_cells("State", np.array([[1, 0], [0.5, 0.5], [0.2, 0.8]]))
    assert beliefs(document.network).series["State"][:2, 0] == pytest.approx([1, 0.5])
    assert document.with_states("State", [("on", 0), ("new", None)]).scenario.findings["State"] == OverTime(
        ((2, "on"),)
    )


def test_unrolling_gives_a_network_that_any_format_holds(command, tmp_path):
    command.text("unroll", write(chain(), tmp_path / "n.xdsl"), "--steps", 3, "--out", tmp_path / "plain.bif")
    assert command.json("infer", tmp_path / "plain.bif")["posteriors"]["State@1"]["a"] == pytest.approx(0.62)
    assert "No node of" in command.refusal("infer", tmp_path / "plain.bif", "--steps", 2)
    with pytest.raises(InputError, match=r"“State” .* repeats over time"):
        write(chain(), tmp_path / "n.net")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("</nodes>", '<decision id="Act" dynamic="plate"><state id="a"/></decision></nodes>', "“Act” is a node of"),
        ('order="1"', 'order="9999"', "over the limit"),
        ('order="1"', 'order="x"', "whole number"),
        ('numslices="10"', 'numslices="0"', "whole number"),
        ("0.9 0.1 0.2 0.8", "0.9 0.1", "needs 4 numbers"),
        ('id="State" dynamic="plate"', 'id="State"', "not in the plate"),
    ],
)
def test_a_faulty_plate_is_refused(tmp_path, old, new, words):
    path = write(chain(), tmp_path / "n.xdsl")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=words):
        NETWORKS.read(path, Progress())
