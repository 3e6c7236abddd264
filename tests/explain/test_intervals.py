import numpy as np
import pytest
from scipy.stats import beta

from tests.explain.simulations import WORLDS, World, clinic, coverage, fitted_in, gaps_anywhere
from tests.support.nodes import chance_node
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.networks.learning import batches, reweighted_counts
from workbench.engine.progress import Progress
from workbench.examples.networks import burglary, candy, chest_clinic
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import add_arcs, remove_arcs, rename_nodes, set_states
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.archive import load_project, save_project
from workbench.projects.state import ProjectState


def asked(network, **options):
    return INTERVALS(NetworkInputs(network), IntervalSettings(**options), Progress()).values


def intervals(*nodes, **options):
    return asked(Network("fitted", nodes), **options)


def fitted(name, counts, parents=(), pseudo_count=1):
    counts = np.array(counts, dtype=float)
    table = (counts + pseudo_count) / (counts + pseudo_count).sum(axis=-1, keepdims=True)
    return chance_node(name, ("yes", "no"), parents, table, np.asarray(counts.sum(axis=-1)), zeros_fixed=False)


def test_a_root_has_the_interval_of_its_beta_distribution():
    found = intervals(fitted("coin", [12, 28]), draws=4000)
    assert found["intervals"]["coin"]["yes"] == pytest.approx(beta(12.5, 28.5).interval(0.9), abs=0.01)
    assert found["on_prior"] == []


def test_two_cases_without_a_prior_do_not_give_certainty():
    low, high = intervals(fitted("coin", [2, 0], pseudo_count=0), pseudo_count=0, draws=2000)["intervals"]["coin"][
        "yes"
    ]
    assert 0.3 < low < 0.7 and high == 1


def test_a_belief_is_marked_only_when_the_evidence_leads_to_an_empty_row():
    nodes = fitted("rare", [0, 5000]), fitted("effect", [[0, 0], [500, 4500]], ("rare",))
    assert intervals(*nodes)["on_prior"] == []
    assert intervals(*nodes, evidence={"rare": "yes"})["on_prior"] == ["effect"]
    low, high = intervals(*nodes, interventions={"rare": "yes"})["intervals"]["effect"]["yes"]
    assert low < 0.01 and high > 0.8


def test_rows_that_were_typed_in_are_taken_as_known():
    typed = chance_node("typed", ("yes", "no"), (), np.array([0.3, 0.7]), np.array(np.nan))
    assert intervals(typed)["intervals"]["typed"]["yes"] == pytest.approx((0.3, 0.3))


def fitted_to(arcs, **cells):
    names = dict.fromkeys([*cells, *(name for arc in arcs for name in arc)])
    network = add_arcs(Network("drawn", tuple(Node.uniform(name, ("0", "1")) for name in names)), arcs)
    table = Dataset("cases", tuple(Column.of_numbers(name, values) for name, values in cells.items()))
    return FIT(FitInputs(network, table), FitSettings(), Progress()).outputs.network


def width(network, node, **options):
    return np.ptp(asked(network, draws=2000, **options)["intervals"][node]["0"])


def test_filled_in_cases_count_for_what_they_tell():
    coin = [0] * 12 + [0, 1] * 2 + [1] * 24
    unrelated = fitted_to([("coin", "other")], coin=coin + [np.nan] * 360, other=[0, 1] * 200)
    assert width(unrelated, "coin") == pytest.approx(np.ptp(beta(14.3, 26.3).interval(0.9)), abs=0.02)
    copied = fitted_to([("coin", "other")], coin=[0, 1] * 100 + [np.nan] * 1800, other=[0, 1] * 1000)
    assert width(copied, "coin") == pytest.approx(np.ptp(beta(1000, 1000).interval(0.9)), abs=0.005)


def test_a_reshaped_table_falls_back_on_its_cases_seen_whole():
    network = fitted_to([("coin", "other")], coin=[0] * 12 + [0, 1] * 2 + [1] * 24 + [np.nan] * 360, other=[0, 1] * 200)
    assert (network["coin"].definition.cases, network["coin"].definition.seen) == pytest.approx((400, 40))
    swapped = set_states(network, "coin", [("1", 1), ("0", 0)])
    assert swapped["other"].definition.seen.tolist() == [26, 14]
    assert width(swapped, "coin") == pytest.approx(np.ptp(beta(14.3, 26.3).interval(0.9)), abs=0.02)
    assert remove_arcs(network, network.arcs)["other"].definition.seen == 40


def test_only_a_belief_that_the_data_cannot_identify_has_no_interval():
    network = fitted_to([("cause", "hidden"), ("hidden", "sign")], cause=[0, 0, 1, 1] * 20, sign=[0, 1, 1, 1] * 20)
    assert asked(network)["no_interval"] == ["hidden"]
    assert asked(network, evidence={"sign": "1"})["no_interval"] == ["hidden"]
    assert asked(network, interventions={"hidden": "1"})["no_interval"] == ["sign"]


def test_columns_that_are_never_seen_together_tell_nothing_of_each_other():
    network = fitted_to([("first", "second")], first=[0, 1, np.nan, np.nan] * 50, second=[np.nan, np.nan, 0, 1] * 50)
    assert asked(network)["no_interval"] == []
    assert asked(network, evidence={"first": "1"})["no_interval"] == ["second"]


def test_renaming_keeps_the_intervals_and_a_typed_row_is_known():
    _, network = fitted_in(WORLDS["a hidden node"], 0)
    before = asked(network)["intervals"]
    assert asked(rename_nodes(network, {"h": "cause"}))["intervals"]["cause"] == before["h"]
    typed = NetworkDocument(network).with_cells("h", np.array([[0.25, 0.75], network["h"].definition.rows[1]])).network
    assert asked(typed, evidence={"a": "yes"})["intervals"]["h"]["yes"] == pytest.approx((0.25, 0.25))
    assert asked(typed, evidence={"a": "no"})["intervals"]["h"]["yes"] == pytest.approx(
        asked(network, evidence={"a": "no"})["intervals"]["h"]["yes"]
    )


def test_refits_on_the_junction_tree_agree_with_the_solvers(monkeypatch):
    world = World(clinic, 12, gaps_anywhere)
    usual = asked(fitted_in(world, 0)[1], draws=39)["intervals"]["d"]["yes"]
    monkeypatch.setattr(batches, "_MOST_BYTES_FOR_A_GAP", 300)
    monkeypatch.setattr(reweighted_counts, "WORK_OF_A_ROW", 0)
    assert asked(fitted_in(world, 0)[1], draws=39)["intervals"]["d"]["yes"] == pytest.approx(usual, abs=1e-3)


@pytest.mark.parametrize("name", ["such gaps, 50 rows", "a hidden node", "a noisy node", "20 repeated subjects"])
def test_intervals_hold_the_truth_about_as_often_as_stated(name):
    assert 0.82 < coverage(name, 25) < 0.97


@pytest.mark.parametrize("example", [chest_clinic, burglary, candy])
def test_the_examples_have_no_question_marks(example):
    state = example()
    (document,) = state.of_kind(NetworkDocument).values()
    (table,) = state.of_kind(Dataset).values()
    found = asked(FIT(FitInputs(document.network, table), FitSettings(), Progress()).outputs.network)
    assert found["no_interval"] == found["on_prior"] == []


def test_a_project_keeps_the_cases_of_a_fit_only_while_it_keeps_their_table(tmp_path):
    state = candy()
    ((key, document),) = state.of_kind(NetworkDocument).items()
    (table,) = state.of_kind(Dataset).values()
    network = FIT(FitInputs(document.network, table), FitSettings(), Progress()).outputs.network

    def reopened(state):
        save_project(state.with_item(key, document.with_network(network)), tmp_path / "a.wbench", Progress())
        return load_project(tmp_path / "a.wbench", Progress()).items[key].network

    assert asked(reopened(state)) == asked(network)
    alone = reopened(ProjectState())
    assert alone.fit_record.cases is None and "Bag" in asked(alone)["no_interval"]


def test_a_table_that_nobody_filled_in_is_not_taken_as_known():
    network = fitted_to([("cause", "never asked")], cause=[0, 1] * 20)
    assert asked(network)["no_interval"] == ["never asked"]
