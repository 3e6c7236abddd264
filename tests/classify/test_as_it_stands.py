from dataclasses import replace

import numpy as np
import pytest

from tests.structure.number_worlds import planted
from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.analyses.classify.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.progress import Progress
from workbench.models.classify.classifier import Classifier
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.row_set import RowSet
from workbench.ui.panels.impute.panel import ImputePage


def expert(sensitivity):
    """Its states are in another order than the table's."""
    ill = replace(Node.uniform("Ill", ("yes", "no")), definition=Table(np.array([0.3, 0.7])))
    chances = Table(np.array([[sensitivity, 1 - sensitivity], [0.1, 0.9]]))
    test = replace(Node.uniform("Test", ("positive", "negative")), parents=same_step(["Ill"]), definition=chances)
    return Network("expert", (replace(test, locked=True), ill))


def patients(rows=200):
    random = np.random.default_rng(0)
    ill = random.random(rows) < 0.3
    test = np.where(random.random(rows) < 0.1, -1, random.random(rows) < np.where(ill, 0.96, 0.1))
    columns = (
        Column.of_categories("Ill", ill.astype(int), ("no", "yes")),
        Column.of_categories("Test", test, ("negative", "positive")),
    )
    return Dataset("patients", columns)


def compared(network, table, test=None, target="Ill", **options):
    settings = ClassifySettings(target=target, folds=3, **options)
    return CLASSIFY(ClassifyInputs(table, test, network), settings, Progress())


@pytest.mark.parametrize("sensitivity", [0.96, 0.01])
def test_a_networks_score_follows_its_own_probabilities(sensitivity):
    table = patients()
    ill, test = (column.values for column in table.columns)
    joint = np.array([[0.7 * 0.9, 0.3 * (1 - sensitivity)], [0.7 * 0.1, 0.3 * sensitivity], [0.7, 0.3]])[test]
    chances = joint[np.arange(200), ill] / joint.sum(axis=1)
    values = compared(expert(sensitivity), table, model="network").values
    assert (values["error"], values["log_loss"]) == pytest.approx((np.mean(chances < 0.5), -np.log(chances).mean()))
    assert values["training"] == "as it stands"
    errors = {row["name"]: row["error"] for row in values["leaderboard"]}
    assert errors["“expert” as it stands"] == values["error"] and errors["“expert” refitted (generative)"] < 0.15
    on_others = compared(
        expert(sensitivity), table.take(np.arange(50)), table.take(np.arange(50, 200)), model="network"
    )
    assert on_others.values["error"] == pytest.approx(np.mean(chances[50:] < 0.5))


def test_a_chosen_way_of_training_picks_the_refit():
    result = compared(expert(0.01), patients(), model="network", training="generative")
    assert result.headline.startswith("“expert” refitted (standard)")


def test_a_network_of_numbers_is_scored_and_not_called_held_out_on_its_own_rows():
    table = planted(np.random.default_rng(0), 300, 0.1)
    network = STRUCTURE(TableInputs(table), StructureSettings(resamples=0), Progress()).outputs.network
    own = compared(network, table, target="c0", model="network")
    assert "that it was trained on" in own.headline and own.values["error"] < own.values["baseline_error"] - 0.15
    assert compared(network, table, target="c0").values["model"] != "network"
    explained = PREDICT(PredictInputs(own.outputs.classifier, table), PredictSettings(), Progress())
    assert any(name.startswith("x0 = ") for name in explained.figures[0].y.categories)


def test_scoring_new_rows_leads_with_the_predicted_class(user):
    table = Dataset("new", patients().columns[1:])
    user.workspace.add_item("Add", table)
    user.workspace.add_item("Add", placed(NetworkDocument(expert(0.96))))
    page = user.go_to("impute").findChild(ImputePage)
    page.edit(posteriors=("Ill",))
    user.click(page.run_button)
    user.settle()
    is_positive = table.column("Test").values == 1
    assert page.view.headline.text().endswith(f"{is_positive.sum()} “yes”.")
    assert page.view.tables[0].y() < page.view.plots[0].y() and page.result.tables[0].title.startswith("Predictions")
    assert np.array_equal(page.outputs.table.column("Predicted Ill").values == 0, is_positive)


def test_a_network_is_kept_as_a_classifier(user, tmp_path):
    user.workspace.add_item("Add", patients())
    user.workspace.add_item("Add", placed(NetworkDocument(expert(0.96))))
    page = user.go_to("classify").compare
    user.choose(page.form.fields["target"], "Ill")
    user.choose(page.pickers["network"], "expert")
    user.choose(page.form.fields["model"], "The chosen network")
    user.click(page.run_button)
    user.settle()
    assert page.view.headline.text().startswith("“expert” as it stands")
    user.click(page.keep_button)
    user.settle()
    user.save_and_reopen(tmp_path / "a.wbench")
    panel = user.go_to(*user.state.of_kind(Classifier))
    user.settle()
    user.click(panel.add_button)
    table = panel.apply.items()["table"]
    assert table.column("P(Ill: yes)").values[table.column("Test").values == 1] == pytest.approx(0.288 / 0.358)


def test_a_network_does_not_win_on_the_training_rows_that_it_was_fitted_to():
    table = patients(400)
    test = table.take(np.arange(200, 400))
    parts = [table.take(np.arange(start, start + 40)) for start in range(0, 200, 40)]
    assert any(compared(expert(0.96), part, test).values["training"] == "as it stands" for part in parts)
    for part in parts:
        result = compared(replace(expert(0.96), trained_on=RowSet.of(part.row_ids())), part, test)
        assert result.values["training"] != "as it stands"
        assert any("fitted on the training rows" in warning for warning in result.warnings)


def test_the_baseline_is_not_compared_with_itself():
    table = Dataset(
        "patients", (patients().columns[0], Column.of_categories("Test", np.arange(200) // 199, ("a", "b")))
    )
    assert compared(None, table).headline.startswith("For “Ill”, no model earned its place over always guessing")
