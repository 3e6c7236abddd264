import numpy as np
import pytest

from workbench.examples.sequences import FRICTION
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def type_into(user, table, row, column, text):
    user.click_cell(table.grid, row, column)
    user.keys("F2", "Ctrl+A")
    user.type(text)
    user.keys("Return")
    user.settle()


def test_regimes_are_found_named_edited_and_kept(user, tmp_path):
    user.open_example("Machine regimes")
    panel = user.panel("sequences")
    assert panel.hmm.view.headline.text().startswith("3 hidden states")
    np.testing.assert_allclose(panel.hmm.result.values["means"].ravel(), [1.2, 3.0, 5.2], atol=0.3)
    user.wait_until(lambda: panel.hmm.view.is_drawn)
    assert [plot.figure.title for plot in panel.hmm.view.plots][1:] == [
        "State probabilities", "Number of states by BIC: lower is better", "Backtest of vibration",
    ]  # fmt: skip

    user.press_button("Model", panel)
    user.settle()
    assert panel.page is panel.use and "no test of it" in panel.use.view.detail.text()
    score = panel.use.result.values["log_likelihood"]
    assert score == pytest.approx(panel.hmm.result.values["log_likelihood"])
    type_into(user, panel.use.editor.states, 0, 0, "idle")
    type_into(user, panel.use.editor.moves, 0, 1, "50")
    assert panel.use.result.values["transitions"][0].tolist()[0] == pytest.approx(0.5)
    assert panel.use.result.values["log_likelihood"] < score
    user.menu("Edit", "Undo")
    type_into(user, panel.use.editor.states, 1, 2, "-1")
    assert "must be above 0" in panel.use.editor.notice.text
    assert panel.use.result.values["log_likelihood"] == pytest.approx(score)

    user.press_button("Decoded states", panel)
    decoded = list(user.state.of_kind(Dataset).values())[-1]
    assert (decoded.rows, decoded.column("State").states[0]) == (400, "idle")
    user.save_and_reopen(tmp_path / "pump.wbench")
    panel = user.go_to(*user.state.of_kind(HiddenMarkovModel))
    assert panel.page is panel.use and panel.use.editor.states.cells[0][0] == "idle"
    user.choose(panel.use.form.fields["task"], "Simulate new sequences")
    user.settle()
    assert [name for name, field in panel.use.form.fields.items() if field.isVisible()] == [
        "task",
        "steps",
        "sequences",
    ]
    user.press_button("Simulated data", panel)
    assert list(user.state.of_kind(Dataset).values())[-1].rows == 500

    user.go_to("sequences")
    user.click(panel.tabs, panel.tabs.tabRect(0).center())
    user.click(panel.hmm.form.fold)
    user.choose(panel.hmm.form.fields["begin"], "Adapt an existing one")
    user.click(panel.hmm.run_button)
    user.settle()
    assert panel.hmm.result.values["states"][0] == "idle"


def test_friction_is_recovered_and_the_plot_follows_the_fit(user):
    user.open_example("Friction of a sliding mass", full_speed=False)
    page = user.panel("sequences").kalman
    user.wait_until(lambda: page.previewed is not None)
    assert page.view.headline.text() == "The model at this iteration."
    user.workspace.monitored.progress.set_watched(False)
    user.settle()
    assert page.view.result is page.result
    assert 1 - page.result.values["transition"][1, 1] == pytest.approx(FRICTION, abs=0.03)

    user.panel("monitor").slider.setValue(0)
    user.settle()
    assert page.view.result.tables[0].rows[1][1] != page.result.tables[0].rows[1][1]
    user.panel("monitor").slider.setValue(10_000)
    user.press_button("Forecast", page)
    assert list(user.state.of_kind(Dataset).values())[-1].column("frame").values[-1] == 330


def test_a_chain_is_drawn(user):
    user.open_example("Customer plans")
    page = user.panel("sequences").chain
    graph = page.diagram.graph
    assert page.result.values["order"] == 1
    assert float(graph.labels[graph.arc_index["trial", "basic"]].rstrip("%")) == pytest.approx(30, abs=4)
    there, back = (graph.arc_ends[graph.arc_index[arc]] for arc in (("basic", "premium"), ("premium", "basic")))
    assert np.hypot(*(there[0] - back[1])) > 15


def test_zooming_into_a_long_series_brings_back_every_step(user):
    values = np.random.default_rng(0).normal(size=30_000) + np.arange(30_000) // 500 % 2 * 5
    values[12_345] = 11
    user.workspace.add_item("Add", Dataset("long", (Column.of_numbers("y", values),)))
    page = user.go_to("sequences").hmm
    user.fill(page.form.fields["states"], "2")
    page.edit(starts=1)
    user.click(page.run_button)
    user.settle()
    series, chances = page.view.plots[:2]
    assert "overview" in series.figure.title and series.figure.layers[0].y.max() == 11
    series.area.setXRange(1000, 1400, padding=0)
    user.wait_until(lambda: "overview" not in series.figure.title)
    assert np.isin(values[1000:1400], series.figure.layers[0].y).all()
    assert chances.area.vb.viewRange()[0] == pytest.approx([1000, 1400])


def test_the_obvious_column_is_fitted_and_its_model_exported_and_opened(user, tmp_path):
    levels = np.random.default_rng(0).normal(np.arange(80) // 20 % 2 * 6)
    table = Dataset("log", (Column.of_numbers("year", np.arange(1900, 1980)), Column.of_numbers("level", levels)))
    user.workspace.add_item("Add", table)
    panel = user.go_to("sequences")
    user.click(panel.hmm.run_button)
    user.settle()
    user.will_pick(tmp_path / "model.json")
    panel.export_menu.aboutToShow.emit()
    panel.export_menu.actions()[0].trigger()
    user.click(panel.tabs, panel.tabs.tabRect(1).center())
    user.settle()
    for way_in in ("Use the fitted model", "Open a model…"):
        user.press_button(way_in, panel)
        user.settle()
        assert panel.use.result.values["log_likelihood"] == pytest.approx(panel.hmm.result.values["log_likelihood"])
    assert panel.use.items()["model"].name == "model"
