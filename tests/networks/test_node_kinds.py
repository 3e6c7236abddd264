from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import infer, joint, random_network
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

YES_NO = ("yes", "no")


def noisy_or(strengths, leak=0.05, prior=0.1):
    causes = [chance_node(f"c{index}", YES_NO, (), np.array([prior, 1 - prior])) for index in range(len(strengths))]
    rows = [row for strength in strengths for row in ([strength, 1 - strength], [0, 1])]
    names = tuple(cause.name for cause in causes)
    return Network(
        "or", (chance_node("Effect", YES_NO, names, np.array([*rows, [leak, 1 - leak]]), kind=NoisyMax), *causes)
    )


def test_eighty_causes_match_the_closed_form():
    strengths = np.linspace(0.01, 0.4, 80)
    network = noisy_or(strengths)
    quiet = 0.95 * (1 - 0.1 * strengths).prod()
    given_last = 1 - quiet * (1 - strengths[-1]) / (1 - 0.1 * strengths[-1])
    posteriors = infer(network, evidence={"Effect": "yes"}).values["posteriors"]
    assert posteriors["c79"]["yes"] == pytest.approx(0.1 * given_last / (1 - quiet), abs=1e-12)
    with pytest.raises(InputError, match="over the limit"):
        edits.as_tables(network)


def test_a_fit_recovers_noisy_strengths_and_leaves_logic_alone():
    truth = noisy_or([0.8, 0.3, 0.6], prior=0.4)
    truth = edits.add_nodes(truth, [chance_node("Not", YES_NO, ("c0",), np.eye(2)[::-1], kind=Rule)])
    table = SAMPLE(SampleInputs(truth), SampleSettings(rows=20_000, missing=0.1), Progress()).outputs.table
    assert table.names == truth.names
    start = truth.with_nodes([noisy_or([0.5] * 3, leak=0.5)["Effect"]])
    result = FIT(FitInputs(start, table), FitSettings(start="random", starts=1), Progress())
    fitted = result.outputs.network
    assert not result.warnings
    assert table_of(fitted["Effect"]) == pytest.approx(table_of(truth["Effect"]), abs=0.03)
    assert not table_of(fitted["Effect"])[1:-1:2, 0].any()
    assert fitted["Not"] is start["Not"]


@pytest.mark.parametrize("seed", range(25))
def test_edits_that_should_change_no_belief_change_none(seed):
    network = random_network(seed)
    before, kinds = joint(network), [type(node.definition) for node in network.nodes]
    for parent, child in product(network.names, repeat=2):
        if (parent, child) not in network.arcs and not network.cycle_closed_by(parent, child):
            joined = edits.add_arcs(network, [(parent, child)])
            assert edits.entries_with_arcs(network, [(parent, child)]) == {child: table_of(joined[child]).size}
            assert joint(edits.remove_arcs(joined, [(parent, child)])) == pytest.approx(before)
    assert joint(joined) == pytest.approx(before)
    plain = edits.as_tables(network)
    assert joint(plain) == pytest.approx(before)
    for index, node in enumerate(network.nodes):
        assert discrete_form(network).table_in(discrete_form(network).tables, node.name) == pytest.approx(
            table_of(node)
        )
        assert joint(edits.set_kind(plain, node.name, type(node.definition))) == pytest.approx(before)
        if np.ptp(table_of(node)):
            plan = [*((state, old) for old, state in enumerate(node.states)), ("new", None)]
            grown = edits.set_states(network, node.name, plan)
            assert joint(grown).take(range(len(node.states)), index) == pytest.approx(before)
            assert [type(other.definition) for other in grown.nodes] == kinds
        assert joint(edits.remove_nodes(network, [node.name])).sum() == pytest.approx(1)
        assert joint(edits.set_states(network, node.name, [("only", 0)])).sum() == pytest.approx(1)


def test_a_removed_cause_goes_into_the_leak():
    network = noisy_or([0.8, 0.3], prior=0.5)
    smaller = edits.remove_nodes(network, ["c0"])
    assert isinstance(smaller["Effect"].definition, NoisyMax)
    assert joint(smaller) == pytest.approx(joint(network).sum(axis=1))


def colliders(arcs):
    joined = set(map(frozenset, arcs))
    return {(frozenset((a, b)), c) for (a, c), (b, d) in combinations(arcs, 2) if c == d and {a, b} not in joined}


def equivalent_graphs(arcs):
    for turns in product((1, -1), repeat=len(arcs)):
        turned = [arc[::turn] for arc, turn in zip(arcs, turns, strict=True)]
        left = turned
        for _ in arcs:
            left = [(a, b) for a, b in left if any(a == head for _, head in left)]
        if not left and colliders(turned) == colliders(arcs):
            yield set(turned)


@pytest.mark.parametrize("seed", range(30))
def test_orienting_keeps_the_distribution_and_settles_what_follows(seed):
    network, random = random_network(seed, 6, [Table], (2,), zeros=0), np.random.default_rng(seed)
    before, graphs = joint(network), list(equivalent_graphs(network.arcs))
    network = replace(network, undecided_arcs=tuple(arc for arc in network.arcs if any(arc not in g for g in graphs)))
    while network.undecided_arcs:
        arc = network.undecided_arcs[random.integers(len(network.undecided_arcs))][:: random.choice([1, -1])]
        network, graphs = edits.orient_arc(network, arc), [graph for graph in graphs if arc in graph]
        assert set(network.arcs) in graphs
        assert joint(network) == pytest.approx(before)
        assert set(network.undecided_arcs) == set(network.arcs) - set.intersection(*graphs)


def test_undecided_arcs_follow_renames_and_removals():
    network = edits.add_arcs(Network("pair", tuple(Node.uniform(name, YES_NO) for name in "ab")), [("a", "b")])
    network = edits.rename_nodes(replace(network, undecided_arcs=network.arcs), {"a": "z"})
    assert network.undecided_arcs == (("z", "b"),)
    assert not edits.reverse_arc(network, ("z", "b")).undecided_arcs
    assert not edits.remove_nodes(network, ["z"]).undecided_arcs
