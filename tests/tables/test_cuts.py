"""Cut points, and how a node keeps to them."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from tests.support.nodes import table_of
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.engine.progress import Progress
from workbench.engine.tables import discretisation as cuts
from workbench.engine.tables.supervised_cuts import fayyad_irani
from workbench.formats.tables import TABLES
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import cut_column, node_for

values = st.lists(st.sampled_from([0.0, 0.0, 0.1, math.nan]) | st.floats(-1e9, 1e9, width=32), max_size=60).map(
    np.array
)


def fitted(table, names, arcs, **options):
    network = add_arcs(Network("n", tuple(node_for(table.column(name)) for name in names)), arcs)
    return FIT(FitInputs(network, table), FitSettings(**options), Progress()).outputs.network


@given(values)
def test_no_state_is_empty_and_two_values_give_two_states(numbers):
    distinct = len(set(numbers[~np.isnan(numbers)]))
    for chosen in (cuts.default_cuts(numbers), cuts.equal_frequency(numbers, 4)):
        assert bool(len(chosen)) == (distinct > 1)
        if distinct:
            column = cut_column(Column.of_numbers("x", numbers), chosen)
            assert set(column.values) - {-1} == set(range(len(set(column.states))))
    assert (np.diff(cuts.mdl_histogram(numbers)) > 0).all()


def test_a_spike_gets_its_own_state():
    numbers = np.concatenate([np.zeros(900), np.arange(100, 200)])
    node = node_for(Column.of_numbers("gain", numbers))
    assert node.states == ("0", "1 to 150", "150 and up")
    assert [node.state_index(text) for text in ("0", "20", "1e6")] == [0, 1, 2]
    assert cuts.equal_width(numbers, 2).tolist() == [99.5]


def test_fayyad_irani_matches_a_plain_recursion():
    def plain(x, y):
        def bits(part):
            return entropy(np.bincount(part), base=2)

        options = [(sum(len(p) * bits(p) for p in (y[x < c], y[x >= c])) / len(y), c) for c in np.unique(x)[1:]]
        if not options:
            return []
        remaining, cut = min(options)
        k = [len(set(part)) * bits(part) for part in (y, y[x < cut], y[x >= cut])]
        if bits(y) - remaining <= (math.log2(len(y) - 1) + math.log2(3 ** len(set(y)) - 2) - k[0] + k[1] + k[2]) / len(
            y
        ):
            return []
        return [*plain(x[x < cut], y[x < cut]), cut, *plain(x[x >= cut], y[x >= cut])]

    random = np.random.default_rng(1)
    x = random.integers(0, 30, 500).astype(float)
    y = np.where(random.random(500) < 0.75, x // 10, random.integers(0, 3, 500)).astype(int)
    assert fayyad_irani(x, y).tolist() == plain(x, y) != []


def test_the_mdl_histogram_has_the_shortest_code_of_all():
    counts = np.array([3, 5, 4, 60, 55, 9, 12, 1])
    rows = counts.sum()
    two = sum(math.comb(rows, k) * (k / rows) ** k * (1 - k / rows) ** (rows - k) for k in range(rows + 1))
    sums = [1, two]
    for states in range(1, 8):
        sums.append(sums[-1] + rows / states * sums[-2])

    def length(chosen):
        inside, widths = np.add.reduceat(counts, [0, *chosen]), np.diff([0, *chosen, 8])
        return -inside @ np.log(inside / rows / widths) + math.log(sums[len(chosen)] * math.comb(7, len(chosen)))

    best = min((chosen for size in range(8) for chosen in combinations(range(1, 8), size)), key=length)
    assert cuts.mdl_histogram(np.repeat(np.arange(8.0), counts)).tolist() == list(best)


def test_family_cuts_see_what_shows_only_beside_another_parent():
    random = np.random.default_rng(0)
    x, other = random.integers(0, 100, 2000).astype(float), random.integers(0, 2, 2000)
    child = (x >= 20) ^ other ^ (random.random(2000) < 0.1)
    assert cuts.family_cuts(x, [(child, [other])]).tolist() == [20]
    assert not len(fayyad_irani(x, child))


def test_rechosen_cuts_separate_the_children_on_the_titanic(reference):
    table = TABLES.read(reference / "tables" / "titanic.csv", Progress())
    parents = ("age", "sex", "passengerClass")
    arcs = [(parent, "survived") for parent in parents]
    assert fitted(table, (*parents, "survived"), arcs)["age"].intervals[0][1] > 20
    assert 5 < fitted(table, (*parents, "survived"), arcs, recut=True)["age"].intervals[0][1] < 17


def test_raw_numbers_and_gaps_reach_their_states():
    table = Dataset("t", (Column.of_numbers("x", [*range(9), math.nan, math.nan, math.nan]),))
    node = fitted(table, ["x"], [], missing_as_state=("x",), pseudo_count=0)["x"]
    assert node.states == ("below 3", "3 to 6", "6 and up", "missing")
    assert table_of(node) == pytest.approx([0.25] * 4)


@pytest.mark.parametrize("states", [("NA", "None", "TRUE", "true"), ("1", "01", "1.0", "?"), ("=a", "-", "N/A", "a b")])
def test_a_sample_fits_back_whatever_its_states_are_named(tmp_path, states):
    codes = np.repeat([0, 1, 2, 3, -1], [10, 20, 30, 40, 5])
    TABLES.write(Dataset("t", (Column.of_categories("x", codes, states),)), tmp_path / "t.csv", Progress())
    table = TABLES.read(tmp_path / "t.csv", Progress())
    result = FIT(FitInputs(Network("n", (Node.uniform("x", states),)), table), FitSettings(pseudo_count=0), Progress())
    assert table.rows == 105
    assert table_of(result.outputs.network["x"]) == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=1e-4)
