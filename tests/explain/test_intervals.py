import numpy as np
import pytest
from scipy.stats import beta

from tests.support.nodes import chance_node
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.progress import Progress
from workbench.models.networks.edits import add_arcs, remove_arcs, set_states
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def intervals(*nodes, **options):
    return INTERVALS(NetworkInputs(Network("fitted", nodes)), IntervalSettings(**options), Progress()).values


def fitted(name, counts, parents=(), pseudo_count=1):
    counts = np.array(counts, dtype=float)
    table = (counts + pseudo_count) / (counts + pseudo_count).sum(axis=-1, keepdims=True)
    return chance_node(name, ("yes", "no"), parents, table, np.asarray(counts.sum(axis=-1)), zeros_fixed=False)


def test_a_root_has_the_interval_of_its_beta_distribution():
    found = intervals(fitted("coin", [12, 28]), draws=4000)
    assert found["intervals"]["coin"]["yes"] == pytest.approx(beta(12.5, 28.5).interval(0.9), abs=0.006)
    assert found["on_prior"] == []


def test_two_cases_without_a_prior_do_not_give_certainty():
    low, high = intervals(fitted("coin", [2, 0], pseudo_count=0), pseudo_count=0, draws=2000)["intervals"]["coin"][
        "yes"
    ]
    assert (low, high) == pytest.approx((beta(2.5, 0.5).ppf(0.05), 1), abs=0.04)


def test_a_belief_is_marked_only_when_the_evidence_leads_to_an_empty_row():
    nodes = fitted("rare", [0, 5000]), fitted("effect", [[0, 0], [500, 4500]], ("rare",))
    assert intervals(*nodes)["on_prior"] == []
    assert intervals(*nodes, evidence={"rare": "yes"})["on_prior"] == ["effect"]
    assert intervals(*nodes, interventions={"rare": "yes"})["intervals"]["effect"]["yes"] == pytest.approx(
        beta(0.5, 0.5).interval(0.9), abs=0.02
    )


def test_rows_that_were_typed_in_are_taken_as_known():
    typed = chance_node("typed", ("yes", "no"), (), np.array([0.3, 0.7]), np.array(np.nan))
    assert intervals(typed)["intervals"]["typed"]["yes"] == pytest.approx((0.3, 0.3))


def fitted_to(arcs, **cells):
    names = dict.fromkeys([*cells, *(name for arc in arcs for name in arc)])
    network = add_arcs(Network("drawn", tuple(Node.uniform(name, ("0", "1")) for name in names)), arcs)
    table = Dataset("cases", tuple(Column.of_numbers(name, values) for name, values in cells.items()))
    return FIT(FitInputs(network, table), FitSettings(), Progress()).outputs.network


def test_cases_that_em_filled_in_do_not_narrow_an_interval():
    network = fitted_to([("coin", "other")], coin=[0] * 12 + [0, 1] * 2 + [1] * 24 + [np.nan] * 360, other=[0, 1] * 200)
    assert (network["coin"].definition.cases, network["coin"].definition.seen) == pytest.approx((400, 40))
    low, high = intervals(*network.nodes, draws=2000)["intervals"]["coin"]["0"]
    assert high - low == pytest.approx(np.ptp(beta(14.5, 26.5).interval(0.9)), abs=0.02)
    swapped = set_states(network, "coin", [("1", 1), ("0", 0)])
    assert swapped["other"].definition.seen.tolist() == [26, 14]
    assert remove_arcs(network, network.arcs)["other"].definition.seen == 40


def test_a_belief_that_rests_on_a_hidden_node_has_no_interval():
    network = fitted_to([("cause", "hidden"), ("hidden", "sign")], cause=[0, 0, 1, 1] * 20, sign=[0, 1, 1, 1] * 20)
    found = intervals(*network.nodes)
    assert (list(found["intervals"]), found["no_interval"]) == (["cause"], ["sign", "hidden"])
    assert intervals(*network.nodes, evidence={"sign": "1"})["no_interval"] == ["cause", "hidden"]
