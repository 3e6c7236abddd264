"""Applying a network with number nodes to a table: filled numbers, predictions and multiple imputations."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import truncnorm

from tests.support.mixed_networks import fit, number_node, numbers, random_mixed_network, sample, with_limit
from tests.support.random_networks import infer
from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs, ImputeSettings
from workbench.engine.networks.numbers import parts
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.domains import Real
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import node_for

LINE = Network("line", (number_node("X", [], [0, 1]), number_node("Y", ["X"], [1, 2, 1])))


def impute(network, table, **settings):
    return IMPUTE(ImputeInputs(network, table), ImputeSettings.parse(settings), Progress())


def evidence_of(table, row):
    return {column.name: column.cell(row) for column in table.columns if column.cell(row) is not None}


@pytest.mark.parametrize("seed", range(6))
def test_each_filled_cell_is_the_belief_about_its_row(seed):
    network = random_mixed_network(seed, discrete=seed % 4)
    network = network.with_nodes([replace(network["X1"], domain=Real(logarithmic=True))])
    table = with_limit(sample(network, 20, 0.4, seed), "X2", 0.25)
    result = impute(network, table)
    filled = result.outputs.table
    total = 0.0
    for row in range(table.rows):
        beliefs = infer(network, evidence=evidence_of(table, row)).outputs.beliefs
        total += beliefs.log_probability
        for name, belief in beliefs.numbers.items():
            value = filled.column(name).values[row]
            known = table.column(name).stored[~table.column(name).is_missing()]
            keeps_sign = (known * belief.mean < 0).all() and (known * value > 0).all()
            assert keeps_sign or value == pytest.approx(belief.mean, rel=1e-7)
            assert np.nan_to_num(filled.column(f"{name} sd").values[row]) == pytest.approx(belief.sd, rel=1e-6)
        for name, posterior in beliefs.posteriors.items():
            assert posterior[filled.column(name).cell(row)] == max(posterior.values())
    assert result.values["log_likelihood"] == pytest.approx(total)
    assert result.values["cells_filled"] == sum(column.is_filled().sum() for column in filled.columns)
    assert result.values["cells_filled"] == sum(column.missing + column.is_limit().sum() for column in table.columns)


def test_the_command_keeps_known_cells_as_typed_and_fills_within_limits(command, file, tmp_path):
    model = file('{"nodes": [{"id": "X", "rows": [{"intercept": 30, "variance": 4}]}]}', "n.json")
    found = command.json("impute", model, file("id,X\na,29.50\nb,<20\nc,\nd,31\n"), "--out", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert found["cells_filled"] == 2 and (rows[0]["X"], rows[0]["X sd"]) == ("29.50", "")
    assert float(rows[1]["X"]) == pytest.approx(truncnorm.mean(-np.inf, -5, 30, 2))
    assert (float(rows[2]["X"]), float(rows[2]["X sd"])) == pytest.approx((30, 2))


def test_a_node_of_ranges_fills_numbers_too():
    table = numbers(X=[*range(1, 10), np.nan])
    result = impute(Network("n", (node_for(table.column("X")),)), table)
    filled = result.outputs.table
    assert result.values["cells_filled"] == 1 and not filled.column("X").missing
    assert (filled.column("X").values[9], filled.column("X sd").values[9]) == pytest.approx((5, np.std(range(9))))
    drawn = impute(Network("n", (node_for(table.column("X")),)), table, imputations=30).outputs.table
    assert len(set(drawn.column("X").values[9::10]) & set(range(1, 10))) > 4


def test_a_number_is_predicted_from_the_other_cells():
    filled = impute(LINE, numbers(X=[1, np.nan], Y=[9, 9]), posteriors=["Y"]).outputs.table
    assert filled.column("Y predicted").values == pytest.approx([3, 1])
    assert filled.column("Y predicted sd").values == pytest.approx([1, 5**0.5])


def test_surprise_does_not_depend_on_the_units():
    network = Network("n", (number_node("Small", [], [0, 1e-6]), number_node("Large", [], [0, 1e6])))
    result = impute(network, numbers(Small=[0.004, np.nan], Large=[np.nan, 1000]))
    assert [entry["row"] for entry in result.values["surprising_rows"]] == [1, 2]


def test_a_row_that_leaves_too_much_open_is_not_counted_as_filled(monkeypatch):
    monkeypatch.setattr(parts, "_MOST_CHOICES", 1)
    network = random_mixed_network(3)
    table = sample(network, 40, 0.3)
    result = impute(network, table)
    left = sum(result.outputs.table.column(name).missing for name in table.names)
    assert left and result.values["cells_filled"] == sum(column.missing for column in table.columns) - left
    assert "too many combinations" in result.warnings[0]
    with pytest.raises(InputError, match="Too many combinations"):
        fit(network, table)


def test_draws_follow_the_joint_belief_of_a_given_network():
    network = random_mixed_network(3)
    one = with_limit(sample(network, 1), "X2", 50.0)
    one = replace(one, columns=tuple(each if each.name in ("X2", "X3") else each.all_gaps(1) for each in one.columns))
    result = impute(network, one.take(np.zeros(500, dtype=int)), imputations=12, refit="no")
    drawn = result.outputs.table
    assert drawn.names[:2] == ("imputation", "row") and not any(column.missing for column in drawn.columns)
    assert drawn.column("imputation").values[[0, 500]].tolist() == [1, 2] and drawn.column("row").values[499] == 500
    given = drawn.column("D0").values == 0
    for evidence, rows in ((evidence_of(one, 0), slice(None)), ({**evidence_of(one, 0), "D0": "s0"}, given)):
        beliefs = infer(network, evidence=evidence).outputs.beliefs
        assert (drawn.column("D2").values[rows] == 0).mean() == pytest.approx(beliefs.posteriors["D2"]["s0"], abs=0.04)
        for name in ("X0", "X1", "X2"):
            values = drawn.column(name).values[rows]
            belief = beliefs.numbers[name]
            assert (values.mean(), values.std()) == pytest.approx((belief.mean, belief.sd), abs=0.08 * belief.sd)


def test_a_network_is_refitted_for_each_draw_only_if_it_was_fitted_to_these_rows():
    table = sample(LINE, 60, 0.3)
    assert "as it stands" in impute(LINE, table, imputations=2).detail
    assert "refitted" in impute(fit(LINE, table).outputs.network, table, imputations=2).detail


def test_labels_alone_can_be_drawn():
    codes = np.repeat([0, 1, -1], [30, 10, 200])
    table = Dataset("t", (Column.of_categories("C", codes, "ab"),))
    network = fit(Network("n", (node_for(table.column("C")),)), table).outputs.network
    shares = (impute(network, table, imputations=40).outputs.table.column("C").values == 0).reshape(40, -1).mean(axis=1)
    assert shares.mean() == pytest.approx(0.74, abs=0.03) and 0.04 < shares.std() < 0.09


def test_the_example_is_filled_in_the_window(user):
    user.open_example("Blood tests")
    page = user.go_to("impute").page
    user.press_button("Run")
    user.settle()
    assert page.result.headline.startswith("Filled 3,")
    user.press_button("Add the result as a dataset")
    filled = list(user.state.of_kind(Dataset).values())[-1]
    assert not filled.column("CRP").missing and filled.column("CRP").values.min() > 0
