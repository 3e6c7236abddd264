"""Every explanation against the whole joint distribution, or against finite differences."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support.nodes import chance_node, table_of
from tests.support.small_networks import marginal, random_network, whole_joint
from workbench.analyses.explain.arcs import ARCS, separated_from
from workbench.analyses.explain.findings import FINDINGS
from workbench.analyses.explain.joint import JOINT
from workbench.analyses.explain.most_probable import MOST_PROBABLE
from workbench.analyses.explain.next_observation import NEXT_OBSERVATION
from workbench.analyses.explain.tornado import TORNADO
from workbench.analyses.networks.evidence import EvidenceSettings, evidence_options
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.findings import InState, Likelihood
from workbench.models.networks.network import Network
from workbench.models.networks.scenario import Scenario

SEEDS = st.integers(0, 10**6)


def causes_of(network, node):
    """What each row of a noisy node is given."""
    return [*({name: state} for name in node.parent_names for state in network[name].states), {}]


class Problem:
    """A random network with possible findings, likelihoods and interventions. `n0`, the target, has none."""

    def __init__(self, seed, **kind):
        self.random = random = np.random.default_rng(seed)
        self.network, scenario = random_network(random, least=3, **kind), Scenario()
        for node in self.network.nodes:
            state, draw = str(random.choice(node.states)), random.random()
            if node.name != "n0" and len(node.states) > 1 and draw < 0.6:
                weights = tuple((random.random(len(node.states)) + 0.1).round(2).tolist())
                scenario = (
                    scenario.with_finding(node.name, InState(state)) if draw < 0.35
                    else scenario.with_finding(node.name, Likelihood.unless_equal(weights)) if draw < 0.5
                    else scenario.with_intervention(node.name, InState(state))
                )  # fmt: skip
        self.scenario, self.target = scenario, self.network.index["n0"]
        self.weights = {
            name: scenario.weights(name) or np.array(self.network[name].states) == finding.state
            for name, finding in scenario.findings.items()
        }
        self.joint = self.given(self.weights)
        assume(self.joint.sum() > 0)

    def given(self, names, network=None):
        weights = {name: self.weights[name] for name in names}
        settings = {name: setting.state for name, setting in self.scenario.interventions.items()}
        return whole_joint(network or self.network, weights, settings)

    def ask(self, analysis, **options):
        settings = analysis.settings(**evidence_options(self.scenario), **options)
        return analysis(NetworkInputs(self.network), settings, Progress()).values

    def belief_with(self, entry, value):
        """P(n0 = a) with one entry changed, and the rest of its row scaled to make up for it."""
        node, table = self.network[entry["node"]], table_of(self.network[entry["node"]]).copy()
        if isinstance(node.definition, NoisyMax):
            row = table[causes_of(self.network, node).index(entry["given"])]
        else:
            row = table[
                tuple(self.network[parent].states.index(entry["given"][parent]) for parent in node.parent_names)
            ]
        assert row[node.states.index(entry["state"])] == entry["value"]
        row *= (1 - value) / (1 - entry["value"])
        row[node.states.index(entry["state"])] = value
        joint = self.given(
            self.weights, self.network.with_nodes([replace(node, definition=type(node.definition)(table))])
        )
        return marginal(joint, self.target)[0] if joint.sum() else math.nan

    def free_entries(self):
        for node in self.network.nodes:
            for place in np.argwhere((table_of(node) > 0) & (table_of(node) < 1)):
                if isinstance(node.definition, NoisyMax):
                    causes = causes_of(self.network, node)[place[0]]
                else:
                    causes = {
                        name: self.network[name].states[at] for name, at in zip(node.parent_names, place, strict=False)
                    }
                yield {
                    "node": node.name,
                    "state": node.states[place[-1]],
                    "given": causes,
                    "value": table_of(node)[*place],
                }


def information(joint, first, second):
    both = marginal(joint, first, second)
    apart = np.outer(both.sum(1), both.sum(0))
    return (both[both > 0] * np.log(both[both > 0] / apart[both > 0])).sum()


@given(SEEDS)
def test_most_probable_case_has_the_largest_joint_probability(seed):
    problem = Problem(seed)
    found = problem.ask(MOST_PROBABLE)
    place = tuple(node.states.index(found["most_probable"][node.name]) for node in problem.network.nodes)
    assert problem.joint[place] == pytest.approx(problem.joint.max(), rel=1e-12)
    assert math.exp(found["most_probable_log_probability"]) == pytest.approx(problem.joint.max() / problem.joint.sum())


@given(SEEDS)
def test_joint_table_is_the_marginal(seed):
    problem = Problem(seed)
    axes = problem.random.permutation(problem.joint.ndim)[:3].tolist()
    rows = problem.ask(JOINT, joint=[problem.network.names[axis] for axis in axes])["joint"]["rows"]
    expected = marginal(problem.joint, *axes)
    assert len(rows) == expected.size
    for *states, chance in rows:
        assert chance == pytest.approx(expected[tuple(map("abc".index, states))], abs=1e-12)


@given(SEEDS)
def test_shifts_and_conflicts_come_from_leaving_each_finding_out(seed):
    problem = Problem(seed)
    found, total = problem.ask(FINDINGS, target="n0", state="a"), problem.joint.sum()
    assert found["findings"].keys() == problem.weights.keys()
    for name, effect in found["findings"].items():
        without, alone = problem.given(set(problem.weights) - {name}), problem.given([name])
        shift = marginal(problem.joint, problem.target)[0] - marginal(without, problem.target)[0]
        assert effect["shift"] == pytest.approx(shift, abs=1e-12)
        assert effect["alone"] == pytest.approx(marginal(alone, problem.target)[0], abs=1e-12)
        assert effect["conflict"] == pytest.approx(math.log(alone.sum() * without.sum() / total), abs=1e-10)
    apart = math.prod(problem.given([name]).sum() for name in problem.weights)
    assert found["conflict"] == pytest.approx(math.log(apart / total), abs=1e-10)


@given(SEEDS)
def test_information_is_the_mutual_information(seed):
    problem = Problem(seed)
    found = problem.ask(NEXT_OBSERVATION, target="n0")["information"]
    assert found.keys() == set(problem.network.names) - {
        "n0",
        *problem.scenario.observed_states,
        *problem.scenario.interventions,
    }
    assert list(found.values()) == sorted(found.values(), reverse=True)
    for name, nats in found.items():
        assert nats == pytest.approx(information(problem.joint, problem.target, problem.network.index[name]), abs=1e-12)


@given(SEEDS)
def test_tornado_matches_finite_differences_and_misses_no_wider_bar(seed):
    problem = Problem(seed)
    found = problem.ask(TORNADO, target="n0", state="a")["sensitivity"]

    def ends(entry):
        odds = entry["value"] / (1 - entry["value"])
        return [problem.belief_with(entry, odds * by / (1 + odds * by)) for by in (0.5, 2)]

    for entry in found[:6]:
        higher, lower = (problem.belief_with(entry, entry["value"] + step) for step in (1e-6, -1e-6))
        assert entry["slope"] == pytest.approx((higher - lower) / 2e-6, abs=1e-7)
        assert [entry["if_lower"], entry["if_higher"]] == pytest.approx(ends(entry), abs=1e-12)
    widest = max((np.ptp(ends(entry)) for entry in problem.free_entries()), default=0)
    assert (np.ptp(ends(found[0])) if found else 0) == pytest.approx(widest, abs=1e-6)


@given(SEEDS)
def test_smallest_change_gives_the_wanted_belief_and_no_smaller_one_does(seed):
    problem = Problem(seed)
    now, wanted = marginal(problem.joint, problem.target)[0], problem.random.uniform(0.05, 0.95)
    change = problem.ask(TORNADO, target="n0", state="a", wanted=wanted)["smallest_change"]
    if change is not None:
        assert problem.belief_with(change, change["new_value"]) == pytest.approx(wanted, abs=1e-9)
    reach = 1 if change is None else 0.999 * abs(change["new_value"] - change["value"])
    for entry in problem.free_entries():
        for step in (-reach, reach):
            belief = problem.belief_with(entry, np.clip(entry["value"] + step, 1e-9, 1 - 1e-9))
            assert (belief < wanted) == (now < wanted)


@given(SEEDS)
def test_separated_nodes_are_exactly_the_independent_ones(seed):
    problem = Problem(seed, zeros=False, noisy=False)
    network, scenario = problem.network, problem.scenario
    assume(all(len(node.states) > 1 for node in network.nodes))
    free = [name for name in network.names if name not in {*scenario.observed_states, *scenario.interventions}]
    for source in free:
        independent = [
            name for name in free
            if name != source and information(problem.joint, network.index[source], network.index[name]) < 1e-14
        ]  # fmt: skip
        assert separated_from(network, [source], scenario) == independent


@given(SEEDS)
def test_arc_strength_is_the_mean_of_the_largest_distances(seed):
    problem = Problem(seed, noisy=False)
    found = problem.ask(ARCS)["strengths"]
    assert len(found) == len(problem.network.arcs)
    for parent, child, strength in found:
        node = problem.network[child]
        table = np.moveaxis(table_of(node), node.parent_names.index(parent), -2)
        largest = [
            max((np.abs(one - other).sum() / 2 for one, other in combinations(table[others], 2)), default=0)
            for others in np.ndindex(table.shape[:-2])
        ]
        assert strength == pytest.approx(np.mean(largest))


def test_a_noisy_node_too_wide_for_a_table_is_explained_with_a_warning():
    causes = [chance_node(f"c{index}", ("on", "off"), (), np.array([0.01, 0.99])) for index in range(40)]
    rows = np.array([[0.9, 0.1], [0, 1]] + [[0.5, 0.5], [0, 1]] * 39 + [[0, 1]])
    effect = chance_node("effect", ("on", "off"), tuple(cause.name for cause in causes), rows, kind=NoisyMax)
    inputs = NetworkInputs(Network("wide", (*causes, effect)))
    result = MOST_PROBABLE(inputs, EvidenceSettings(evidence={"effect": "on"}), Progress())
    assert [name for name, state in result.values["most_probable"].items() if state == "on"] == ["c0", "effect"]
    expected = 0.01 * 0.99**39 * 0.9 / (1 - 0.991 * 0.995**39)
    assert math.exp(result.values["most_probable_log_probability"]) == pytest.approx(expected)
    assert "likelier case may exist" in result.warnings[0]
