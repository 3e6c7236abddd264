import numpy as np
from PySide6.QtCore import QPointF, Qt

from tests.support.drawn import drawn, with_guess
from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.analyses.tables.preparation.replay import with_results
from workbench.engine.progress import Progress
from workbench.examples.structure import customer_table
from workbench.models.networks.document import NetworkDocument

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_constraints_are_set_by_pointing_and_the_graph_opens_as_a_network(user, tmp_path):
    user.workspace.add_item("Add", customer_table(1500, 0.05))
    page = user.go_to("structure").search
    canvas = page.canvas
    box = canvas.graph.box(canvas.graph.index["Paid late"])
    user.drag(canvas, canvas.transform.map(QPointF(box.center().x(), box.top())), canvas.position_of("Rural"))
    user.click(canvas, canvas.position_of("Outages"))
    user.click(canvas, canvas.position_of("Complained"), SHIFT)
    user.click(page.constraints.forbid)
    page.constraints.tiers.actions()[1].trigger()
    assert page.options()["tiers"] == {"Outages": "2", "Complained": "2"}
    user.keys("Del")
    assert not page.options()["tiers"]
    user.menu("Edit", "Undo")
    user.menu("Edit", "Undo")
    assert not page.options()["tiers"]
    user.click(page.run_button)
    user.settle()
    arcs = page.result.values["arcs"]
    assert ("Paid late", "Rural") in arcs and ("Outages", "Complained") not in arcs
    assert set(arcs) <= canvas.graph.arc_index.keys() and np.ptp(canvas.graph.widths) > 1

    user.save_and_reopen(tmp_path / "a.wbench")
    page = user.go_to("structure").search
    user.go_to("monitor").slider.setValue(2)
    user.settle()
    assert len(page.canvas.sketch.arcs) == 3
    user.click(page.open_button)
    (document,) = user.state.of_kind(NetworkDocument).values()
    assert set(document.network.arcs) == set(arcs) and len(document.network.trained_on) == 1500
    assert document.network.undecided_arcs == page.result.values["undecided"]


def test_a_suggested_arc_is_made_with_one_click(user):
    user.workspace.add_item("Add", customer_table(800, 0.05))
    key = user.workspace.add_item("Add", drawn(("Rural", "Old line"), ("Family", "Outages")))
    panel = user.go_to("structure")
    user.click(panel.tabs, panel.tabs.tabRect(1).center())
    user.click(panel.review.run_button)
    user.settle()
    user.click(panel.review.change_button)
    user.settle()
    assert {"Old line", "Outages"} in map(set, user.state.items[key].network.arcs)


def test_hidden_classes_join_the_data_and_open_as_a_network(user, tmp_path):
    user.open_example("Kinds of commuter")
    user.save_and_reopen(tmp_path / "a.wbench")
    page = user.go_to("structure").classes
    assert "3 classes" in page.view.headline.text()
    user.go_to("monitor").slider.setValue(1)
    user.settle()
    assert page.view.headline.text() == "Fitting 3 classes…"
    user.click(page.add_button)
    assert page.items()["table"].column("Hidden class").states == ("class 1", "class 2", "class 3")
    user.click(user.go_to("structure").classes.run_button)
    user.workspace.monitored.progress.set_watched(False)
    user.settle()
    user.click(page.open_button)
    assert [len(document.network.arcs) for document in user.state.of_kind(NetworkDocument).values()] == [8]


def test_predictions_are_not_learned_from_and_leave_the_graph_on_view(user):
    key = user.workspace.add_item("Add", customer_table(300, 0))
    page = user.go_to("structure").search
    user.click(page.run_button)
    user.settle()
    arcs = page.result.values["arcs"]
    table = with_results(page.items()["table"], with_guess(page.items()["table"]).columns[-1:])
    user.workspace.project.apply("Add predictions", user.state.with_item(key, table))
    assert page.canvas.sketch.arcs == arcs and page.open_button.isEnabled()
    assert "out of date" in page.view.notice.text
    user.click(page.run_button)
    user.settle()
    assert page.result.values["arcs"] == arcs and "earlier model: “Guess”" in page.view.warnings.text

    page.edit(forbid=("Left->Rural", "Rural->Left"))
    user.workspace.jobs.changed.emit()
    assert page.canvas.graph.labels.count("forbidden") == 1 and not page.view._veil.isVisible()


def test_review_leaves_out_predictions(user):
    user.workspace.add_item("Add", with_guess(customer_table(200, 0)))
    user.workspace.add_item("Add", drawn(("Left", "Guess"), ("Left", "Complained")))
    panel = user.go_to("structure")
    user.click(panel.tabs, panel.tabs.tabRect(1).center())
    user.click(panel.review.run_button)
    user.settle()
    assert "earlier model: “Guess”" in panel.review.view.warnings.text
    assert "Hidden in “drawn”" in panel.review.view.warnings.text


def test_a_models_column_can_be_put_back(user):
    table = with_guess(customer_table(200, 0))
    user.workspace.add_item("Add", table)
    page = user.go_to("structure").search
    user.click(page.form.fold)
    user.tick(page.form.fields["include"], "Guess")
    user.click(page.run_button)
    user.settle()
    assert {"Left", "Guess"} in map(set, page.result.values["arcs"])
    assert "partly repeats that model" in page.view.warnings.text

    settings = ClassifySettings(target="Left", training="generative", include=("guess",))
    result = CLASSIFY(ClassifyInputs(table.take(np.arange(100)), table.take(np.arange(100, 200))), settings, Progress())
    assert "Guess" in result.values["inputs"] and result.values["upper_bound"] is None
    assert any("error is flattering" in warning for warning in result.warnings)


def test_several_networks_are_compared_at_once(user):
    user.workspace.add_item("Add", customer_table(300, 0.05))
    joined = drawn(("Left", "Complained"), ("Left", "Outages")).renamed("joined")
    for document in (drawn(("Outages", "Complained"), ("Complained", "Left")), joined):
        user.workspace.add_item("Add", document)
    page = user.go_to("classify").compare
    page.edit(target="Left", folds=2, model="network")
    assert not page.pickers["network_2"].isVisible()
    user.choose(page.pickers["network"], "drawn")
    user.choose(page.pickers["network_2"], "joined")
    assert not page.pickers["network_3"].isVisible()
    user.click(page.form.fold)
    user.choose(page.positive, "no")
    user.click(page.run_button)
    user.settle()
    both = {line["name"]: line for line in page.result.values["leaderboard"]}
    assert page.result.figures[1].title == "ROC curve for “no”"
    alone = CLASSIFY(ClassifyInputs(page.items()["table"], None, joined.network), page.settings(), Progress())
    assert all(both[line["name"]] == line for line in alone.values["leaderboard"] if "joined" in line["name"])
    assert {"“drawn” refitted (generative)", "“joined” refitted (discriminative)"} <= both.keys()

    panel = user.go_to("structure")
    user.click(panel.tabs, panel.tabs.tabRect(1).center())
    user.choose(panel.review.pickers["rival"], "drawn")
    user.click(panel.review.run_button)
    user.settle()
    assert [line[0] for line in panel.review.result.tables[-1].rows] == ["joined", "drawn", "No arcs"]
