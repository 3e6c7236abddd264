import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.support.nodes import chance_node, table_of
from tests.support.random_networks import assert_answers, infer, joint, marginal, random_network
from workbench.analyses.networks.evidence import weights_text
from workbench.analyses.networks.query import ImpossibleEvidenceError, UndecidedArcsError
from workbench.engine.networks.exact import product_plan, propagation
from workbench.engine.networks.exact.propagation import propagator_for
from workbench.engine.progress import CancelledError, Progress
from workbench.errors import InputError
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node

YES_NO = ("yes", "no")
STANDARD = "alarm andes asia barley cancer child diabetes earthquake hailfinder hepar2 insurance link munin munin1 "
STANDARD += "pathfinder pigs survey"


@pytest.fixture(autouse=True)
def _nothing_remembered():
    yield
    propagation._remembered.clear()


def weighted(network, findings):
    distribution = joint(network)
    for node, likelihood in findings.items():
        np.moveaxis(distribution := distribution.copy(), node, -1)[...] *= likelihood
    return distribution


def some_findings(network, random):
    chosen = random.permutation(len(network.nodes))[: random.integers(4)]
    sizes = discrete_form(network).structure.sizes
    return {int(node): random.random(sizes[node]) * (random.random(sizes[node]) > 0.3) for node in chosen}


@pytest.mark.parametrize("name", STANDARD.split())
def test_standard_networks_are_exact(reference, name):
    (answers,) = (reference / "networks").glob(f"{name}.bif*.json")
    path = answers.with_name(answers.name.removesuffix(".answers.json"))
    assert_answers(NETWORKS.read(path, Progress()).document.network, answers)


@pytest.mark.parametrize("tiny", [1, 1e-290], ids=["plain", "logarithms"])
def test_a_run_of_clicks_and_edits_matches_brute_force(tiny, monkeypatch):
    monkeypatch.setattr(product_plan, "_CELLS_IN_AN_OPERATION", 4)
    monkeypatch.setattr(product_plan, "_ROW_CELLS", 3)
    for seed in range(60):
        network, random = random_network(seed, nodes=1 + seed % 7), np.random.default_rng(seed)
        propagator = propagator_for(discrete_form(network).structure, Progress())
        for click in range(6):
            findings, node = some_findings(network, random), network.nodes[0]
            if click == 3 and isinstance(node.definition, Table):
                network = network.with_nodes([replace(node, definition=Table(table_of(node)[..., ::-1]))])
            truth, scale = weighted(network, findings), tiny if click % 2 else 1
            scaled = {variable: scale * likelihood for variable, likelihood in findings.items()}
            beliefs = propagator.beliefs(discrete_form(network).tables, scaled, Progress())
            if not truth.any():
                assert beliefs.log_probability == -math.inf
                continue
            assert beliefs.log_probability == pytest.approx(math.log(truth.sum()) + len(findings) * math.log(scale))
            for index in range(len(network.nodes)):
                assert beliefs.posteriors[index] == pytest.approx(marginal(truth, [index]), abs=1e-11)


def test_trees_made_for_the_observed_nodes_match_brute_force(monkeypatch):
    monkeypatch.setattr(propagation, "_COST_OF_A_TREE", 0)
    monkeypatch.setattr(propagation, "_COST_FOR_EACH_VARIABLE", 0)
    tailored = 0
    for seed in range(30):
        network, random = random_network(seed, 8, [Table], (1, 2, 3), zeros=0), np.random.default_rng(seed)
        propagator, sizes = (
            propagator_for(discrete_form(network).structure, Progress()),
            discrete_form(network).structure.sizes,
        )
        monkeypatch.setattr(propagator._plan, "cost_given", lambda observed: math.inf)
        for count in (2, 3, 3, 1, 8):
            findings = {node: np.eye(sizes[node])[random.integers(sizes[node])] for node in range(count)}
            beliefs, truth = (
                propagator.beliefs(discrete_form(network).tables, findings, Progress()),
                weighted(network, findings),
            )
            assert beliefs.log_probability == pytest.approx(math.log(truth.sum()))
            assert beliefs.flat == pytest.approx(np.concatenate([marginal(truth, [node]) for node in range(8)]))
        tailored += propagator._tailored is not None
    assert tailored == 30


def test_family_posteriors_and_the_most_probable_states_match_brute_force():
    for seed in range(40):
        network = random_network(seed, kinds=[Table], zeros=0.1)
        findings = {
            node: weights + 0.01 for node, weights in some_findings(network, np.random.default_rng(seed)).items()
        }
        structure, truth = discrete_form(network).structure, weighted(network, findings)
        propagator = propagator_for(structure, Progress())
        log_joint, states = propagator.most_probable(discrete_form(network).tables, findings, Progress())
        assert [math.exp(log_joint), truth[tuple(states)]] == pytest.approx([truth.max()] * 2)
        _, families = propagator.family_posteriors(discrete_form(network).tables, findings, Progress())
        for node in range(len(network.nodes)):
            assert structure.table(families, node) == pytest.approx(marginal(truth, structure.family(node)))


def test_tables_changed_in_place_are_noticed():
    network = Network("coin", (Node.uniform("Coin", YES_NO),))
    propagator, tables = propagator_for(discrete_form(network).structure, Progress()), np.array([0.5, 0.5])
    propagator.beliefs(tables, {}, Progress())
    tables[:] = 0.9, 0.1
    assert propagator.beliefs(tables, {}, Progress()).flat == pytest.approx([0.9, 0.1])


def test_cancelled_and_simultaneous_calls_leave_no_trace(monkeypatch):
    class CancelledAfter(Progress):
        def __init__(self, checks):
            super().__init__()
            self.checks = checks

        def check(self):
            self.checks -= 1
            if self.checks < 0:
                raise CancelledError

    monkeypatch.setattr(propagation, "_CELLS_BETWEEN_CHECKS", 1)
    network = random_network(3, 8, [Table], (2, 3), zeros=0)
    propagator = propagator_for(discrete_form(network).structure, Progress())

    def ask(seed):
        random = np.random.default_rng(seed)
        first, second = (
            {node: random.random(discrete_form(network).structure.sizes[node])} for node in (seed % 8, seed % 5)
        )
        with pytest.raises(CancelledError):
            propagator.beliefs(discrete_form(network).tables, first, CancelledAfter(seed % 12))
        beliefs = propagator.beliefs(discrete_form(network).tables, second, Progress())
        assert beliefs.posteriors[7] == pytest.approx(marginal(weighted(network, second), [7]))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ask, range(40)))


@pytest.mark.parametrize(("supporting", "opposing"), [(400, 0), (401, 400)])
def test_hundreds_of_findings_do_not_underflow(supporting, opposing):
    table = np.array([[0.999, 0.001], [0.001, 0.999]])
    # Each side's findings hang from an exact copy of the cause, so no order of multiplication lets them cancel early.
    copies = [chance_node(side, YES_NO, ("Cause",), np.eye(2)) for side in YES_NO]
    sides = ["yes"] * supporting + ["no"] * opposing
    signs = [chance_node(f"sign {index}", YES_NO, (side,), table) for index, side in enumerate(sides)]
    network = Network("many", (Node.uniform("Cause", YES_NO), *copies, *signs))
    values = infer(network, evidence={sign.name: sign.parent_names[0] for sign in signs}).values
    logs = np.log(table) @ [supporting, opposing] + math.log(0.5)
    assert values["log_probability"] == pytest.approx(np.logaddexp(*logs), abs=1e-8)
    assert values["posteriors"]["Cause"]["yes"] == pytest.approx(math.exp(logs[0] - np.logaddexp(*logs)), abs=1e-10)


def test_interventions_soft_findings_and_pruning_match_brute_force():
    for seed in range(40):
        network = random_network(seed, kinds=[Table, NoisyMax], states=(2, 3), zeros=0)
        set_node, soft, excluded, wanted = network.nodes[:4]
        weights = np.linspace(0.2, 0.9, len(soft.states))
        truth = joint(network, {set_node.name: np.eye(len(set_node.states))[1]}).copy()
        np.moveaxis(truth, 1, -1)[...] *= weights
        truth[:, :, 0] = 0
        for nodes in ((), (wanted.name,)):
            values = infer(
                network, interventions={set_node.name: "s1"}, likelihoods={soft.name: weights_text(weights)},
                ruled_out={excluded.name: "s0"}, nodes=nodes,
            ).values  # fmt: skip
            assert list(values["posteriors"]) == list(nodes or network.names)
            assert list(values["posteriors"][wanted.name].values()) == pytest.approx(marginal(truth, [3]))
            assert values["log_probability"] == pytest.approx(math.log(truth.sum()))


def test_sampling_past_the_budget_states_honest_errors(monkeypatch):
    networks = [random_network(seed, 12, [Table, NoisyMax], (2, 3), zeros=0) for seed in range(8)]
    evidence = {"n11": "s0", "n10": "s1", "n9": "s0"}
    exact = [infer(network, evidence=evidence).values for network in networks]
    propagation._remembered.clear()
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "0")
    scores = []
    for network, truth in zip(networks, exact, strict=True):
        result = infer(network, evidence=evidence, samples=20_000)
        values = result.values
        assert result.headline.startswith("Approximate")
        assert not values["exact"]
        assert values["largest_error"] < 0.01
        assert values["log_probability"] == pytest.approx(truth["log_probability"], abs=0.03)
        for name in set(network.names) - set(evidence):
            miss = values["posteriors"][name]["s0"] - truth["posteriors"][name]["s0"]
            scores.append(miss / values["standard_errors"][name]["s0"])
    assert 0.6 < np.std(scores) < 1.4


def test_a_dense_network_is_exact_piece_by_piece_until_the_evidence_joins_it_up(monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "1")
    random, roots = np.random.default_rng(0), [Node.uniform(f"r{index}", YES_NO) for index in range(20)]
    pairs = [(a.name, b.name) for index, a in enumerate(roots) for b in roots[:index]]
    effects = [chance_node(a + b, YES_NO, (a, b), random.dirichlet([1, 1], (2, 2))) for a, b in pairs]
    network = Network("dense", (*roots, *effects))
    values = infer(network, evidence={"r1r0": "yes"}).values
    assert values["exact"]
    assert tuple(values["posteriors"]) == network.names
    corner = Network("corner", (*roots[:3], network["r1r0"], network["r2r0"]))
    assert values["posteriors"]["r2r0"] == pytest.approx(
        infer(corner, evidence={"r1r0": "yes"}).values["posteriors"]["r2r0"]
    )
    everything = {effect.name: "yes" for effect in effects}
    assert not infer(network, evidence=everything, samples=100).values["exact"]
    assert infer(network, evidence=everything | {root.name: "no" for root in roots[:12]}).values["exact"]


@pytest.fixture
def lamp():
    light = chance_node("Light", YES_NO, ("Switch",), np.eye(2))
    return Network("lamp", (Node.uniform("Rain", ("none", "a, b", "much")), Node.uniform("Switch", YES_NO), light))


def test_impossible_evidence_names_a_minimal_conflict(lamp, monkeypatch):
    with pytest.raises(ImpossibleEvidenceError, match="Switch = yes and Light = no cannot") as refusal:
        infer(lamp, evidence={"Rain": "none", "Switch": "yes"}, ruled_out={"Light": "yes"})
    assert refusal.value.nodes == ("Switch", "Light")
    with pytest.raises(ImpossibleEvidenceError, match="Light = no has probability 0 with Switch set to yes"):
        infer(lamp, evidence={"Light": "no"}, interventions={"Switch": "yes"}, nodes=("Light",))
    propagation._remembered.clear()
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "0")
    with pytest.raises(InputError, match="impossible or very rare"):
        infer(lamp, evidence={"Switch": "yes", "Light": "no"})


def test_an_intervention_waits_for_its_undecided_arcs(lamp):
    learned = replace(lamp, undecided_arcs=(("Switch", "Light"),))
    assert infer(learned, interventions={"Rain": "much"}).values["posteriors"]["Rain"]["much"] == 1
    with pytest.raises(UndecidedArcsError, match="Switch – Light"):
        infer(learned, interventions={"Light": "yes"})


def test_the_command(command, lamp, tmp_path):
    path = tmp_path / "lamp.bif"
    NETWORKS.write(NetworkFile(NetworkDocument(lamp)), path, Progress())
    answer = command.json("infer", path, "--likelihood", "light=3, 1", "--not", "Rain=a, b")
    assert answer["posteriors"]["Switch"]["yes"] == pytest.approx(0.75)
    assert answer["posteriors"]["Rain"] == pytest.approx({"none": 0.5, "a, b": 0, "much": 0.5})
    assert command.json("infer", path, "--do", "Light=YES")["posteriors"]["Switch"]["yes"] == pytest.approx(0.5)
    assert "Switch  yes" in command.text("infer", path, "--evidence", "Light=yes")
    assert "every state" in command.refusal("infer", path, "--not", "Light=yes,no")
    assert "2 numbers" in command.refusal("infer", path, "--likelihood", "Light=nan,1")
    assert "no state “dim”" in command.refusal("infer", path, "--evidence", "Light=dim")
