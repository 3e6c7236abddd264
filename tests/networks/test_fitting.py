import numpy as np
import pytest

from tests.support.network_user import NetworkUser
from tests.support.nodes import table_of
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.networks.fitting import start_fit


def pick(user, table, row, text):
    user.click_cell(table, row, 1)
    choice = table.indexWidget(table.model().index(row, 1))
    user.wait_until(choice.view().isVisible)
    entry = choice.view().visualRect(choice.model().index(choice.findText(text), 0))
    user.click(choice.view().viewport(), entry.center())
    user.settle()


def test_what_does_not_match_is_shown_and_mapped(user, tmp_path):
    editor = NetworkUser.on_wet_grass(user, tmp_path)
    (tmp_path / "days.csv").write_text("RAIN ,lawn\nYes,wet\nno,soaked\nno,dry\nno,dry\n,wet\nunsure,dry\n")
    user.open(tmp_path / "days.csv")
    user.go_to("network")
    dialog = editor.open_fit_dialog()
    assert [bool(row.chosen) for row in dialog.matcher.nodes.rows] == [True, False, False]
    pick(user, dialog.matcher.nodes, 2, "lawn")
    user.click(dialog.confirm)
    assert "“unsure” and “soaked”" in dialog.notice.text
    pick(user, dialog.matcher.values, 1, "wet")
    user.click(dialog.matcher.blank_all)
    user.settle()
    unfitted = editor.network
    fit = editor.fit(dialog)
    assert (fit.values["rows_used"], editor.network["Grass"].definition.cases.sum()) == (6, pytest.approx(6))
    assert "treated as missing: “unsure”" in user.panel("monitor").warnings.text
    user.menu("Edit", "Undo fit")
    assert editor.network is unfitted


def test_a_sample_is_added_and_a_locked_node_is_left_alone(user, tmp_path):
    editor = NetworkUser.on_wet_grass(user, tmp_path)
    editor.select("Rain")
    user.click(editor.panel.editor.lock)
    user.menu("Network", "Sample")
    dialog = user.dialog()
    user.fill(dialog.form.fields["rows"], "2,000")
    user.fill(dialog.form.fields["missing"], "25")
    user.click(dialog.confirm)
    user.settle()
    (table,) = user.state.of_kind(Dataset).values()
    assert (table.rows, table.columns[0].missing) == (2000, pytest.approx(500, abs=70))
    user.go_to("network")
    editor.fit()
    assert table_of(editor.network["Rain"]).tolist() == [0.2, 0.8]
    assert 0 < abs(table_of(editor.network["Sprinkler"])[0] - 0.4) < 0.04


@pytest.mark.parametrize(
    ("title", "node", "truth"),
    [("Chest clinic", "Abnormal X-ray", [0.98, 0.05]), ("Burglary and earthquake", "John calls", [0.9, 0.05])],
)
def test_an_example_recovers_the_tables_that_made_its_data(user, title, node, truth):
    user.open_example(title)
    assert NetworkUser(user).network[node].definition.rows[:, 0] == pytest.approx(truth, abs=0.04)
    assert user.panel("monitor").verdict.text().startswith("Converged")


@pytest.fixture
def paused(user, monkeypatch):
    """The candy example, paused near the beginning of its fit."""
    monkeypatch.setattr("workbench.engine.em._WATCH_SECONDS", 1e4)
    user.open_example("Candy from unlabelled bags", full_speed=False)
    user.wait_until(lambda: user.workspace.monitored.last_snapshot)
    user.click(user.panel("monitor").pause_button)
    return user.panel("monitor")


def iterations_shown(user):
    return sum(len(start.trace) for start in user.workspace.monitored.last_snapshot.starts)


def step(user, monitor):
    before = iterations_shown(user)
    user.click(monitor.step_button)
    user.wait_until(lambda: iterations_shown(user) > before)
    return iterations_shown(user) - before


def test_each_step_moves_the_bars_and_the_table_but_not_the_project(user, paused):
    editor = NetworkUser(user)
    network, rows = editor.network, editor.panel.editor.current.model.cells.copy()
    assert [step(user, paused) for _ in range(3)] == [1, 1, 1]
    assert not np.allclose(editor.panel.editor.current.model.cells, rows)
    user.wait_until(lambda: editor.canvas.posteriors.get("Flavour", {}).get("cherry") == pytest.approx(0.56, abs=1e-3))
    assert editor.network is network
    user.click(paused.full_speed)
    user.click(paused.pause_button)
    user.settle()
    assert paused.verdict.text().startswith("Converged")


def test_stopping_keeps_the_best_so_far_and_says_so(user, paused):
    step(user, paused)
    user.click(paused.stop)
    user.settle()
    assert "Stopped" in paused.verdict.text()
    assert user.workspace.project.undo_label == "Fit to data"


def test_discarding_leaves_the_network_as_it_was(user, paused):
    editor = NetworkUser(user)
    network = editor.network
    step(user, paused)
    user.click(paused.discard)
    assert editor.belief("Flavour", "cherry") == pytest.approx(0.52)
    assert editor.network is network


def test_evidence_does_not_disturb_a_fit_but_an_edit_ends_it(user, paused):
    editor, job = NetworkUser(user), user.workspace.monitored
    editor.select("Hole")
    user.keys("1")
    assert editor.document.scenario.observed_states and not job.progress.cancelled
    user.keys("Del")
    user.settle()
    assert job.progress.cancelled
    assert "inputs changed" in user.window.notice.text


def test_the_slider_replays_the_fit_even_after_reopening(user, tmp_path):
    user.open_example("Candy from unlabelled bags")
    user.save_and_reopen(tmp_path / "candy.wbench")
    editor = NetworkUser(user)
    user.panel("monitor").slider.setFocus()
    user.keys("Home")
    assert editor.belief("Flavour", "cherry") == pytest.approx(0.52)
    user.keys("End")
    assert editor.belief("Flavour", "cherry") == pytest.approx(0.56, abs=1e-3)
    assert not user.workspace.project.modified


def test_the_monitor_follows_the_network_on_view(user):
    user.open_example("Candy from unlabelled bags")
    first = user.state.view["network"]
    user.open_example("Burglary and earthquake")
    user.go_to(first)
    assert "Candy" in user.panel("monitor").headline.text()


def test_a_fit_that_changes_states_is_previewed_on_its_own_network(user, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.em._WATCH_SECONDS", 1e6)
    rows = "".join(f"{age},{'yes' if age < 12 else 'no'}\n" for age in list(range(80)) * 2)
    (tmp_path / "ship.csv").write_text(f"age,saved\n{rows}")
    user.open(tmp_path / "ship.csv")
    editor = NetworkUser(user)
    user.press_button("Add all")
    user.settle()
    editor.draw_arc("age", "saved")
    user.press_button("Cut “age” into ranges")
    editor.observe("age", "below 27")
    editor.select("saved")
    (table,) = user.state.of_kind(Dataset)
    start_fit(editor.panel.editing, table, {"recut": True}, watch=True)

    user.wait_until(lambda: "below 12" in editor.canvas.posteriors.get("age", {}))
    model = editor.panel.editor.current.model
    assert [model.text(row, 0) for row in range(model.row_count)] == ["below 12", "12 and up"]
    assert len(editor.network["age"].states) == 3
    user.click(user.panel("monitor").discard)
    assert editor.belief("age", "below 27") == 1
    assert model.row_count == 3
