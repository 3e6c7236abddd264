"""Kinds of node, kinds of evidence, and the drawing's aids, by real clicks."""

from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from tests.support.network_user import NetworkUser
from tests.support.nodes import chance_node, table_of
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import add_arcs, remove_arcs
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.networks.fitting import start_fit
from workbench.ui.panels.networks.note_shape import note_box

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def garden(user, tmp_path):
    return NetworkUser.on_wet_grass(user, tmp_path)


def showing(user, network):
    user.workspace.add_item("Add", placed(NetworkDocument(network)))
    user.settle()
    return NetworkUser(user)


def confirm(user, dialog):
    user.click(dialog.confirm)
    user.activate(user.window)
    user.settle()


def test_a_state_named_no_becomes_the_absent_one(user, garden):
    garden.select("Grass")
    garden.panel.editing.apply("Rename", lambda document: document.with_states("Grass", [("No", 1), ("Yes", 0)]))
    user.choose(garden.panel.editor.kind, "Noisy-OR")
    assert garden.network["Grass"].states == ("Yes", "No")
    assert "“No”, counts as absent" in garden.panel.notice.text


def test_a_noisy_or_is_typed_one_cause_at_a_time(user, garden):
    garden.select("Grass")
    user.choose(garden.panel.editor.kind, "Noisy-OR")
    assert "could not keep its probabilities exactly" in garden.panel.notice.text
    sheet = garden.panel.editor.current.body
    assert [sheet.model().text(4, 0), sheet.model().text(0, 0)] == ["Leak: all other causes", "Rain"]
    for row, text in ((0, "0.5"), (2, "0.25"), (4, "0.1")):
        user.click_cell(sheet, row, 2)
        user.type(text)
        user.keys("Return")
    assert not garden.document.drafts
    assert garden.belief("Grass", "dry") == pytest.approx(0.9 * (1 - 0.2 * 0.5) * (1 - 0.4 * 0.25))


def test_a_deterministic_node_takes_its_outcomes_by_click_and_key(user, garden):
    garden.select("Grass")
    user.choose(garden.panel.editor.kind, "Deterministic")
    user.click_cell(garden.panel.editor.current.body, 1, 3)
    user.keys("Down", "Space")
    assert garden.belief("Grass", "wet") == pytest.approx(0.2 * 0.4)
    user.menu("Edit", "Delete")
    assert "exactly one outcome" in garden.panel.notice.text and not garden.document.drafts


def test_an_arc_that_makes_a_huge_table_asks_first(user):
    nodes = (*(Node.uniform(name, list("0123456789")) for name in "abcd"), Node.uniform("child", ["yes", "no"]))
    wide = showing(user, add_arcs(Network("wide", nodes), [(name, "child") for name in "abc"]))
    wide.draw_arc("d", "child")
    assert "20,000 probabilities" in wide.panel.notice.text and len(wide.network.arcs) == 3
    user.press_button("Make it noisy and draw")
    assert table_of(wide.network["child"]).shape == (41, 2)
    user.menu("Edit", "Undo")
    wide.draw_arc("d", "child")
    user.press_button("Draw it anyway")
    assert table_of(wide.network["child"]).size == 20_000


def test_uncertain_evidence_ruling_out_and_intervening(user, garden):
    garden.select("Rain")
    user.keys("L")
    dialog = user.dialog()
    user.fill(dialog.weights[0], "-1")
    user.click(dialog.confirm)
    assert "0 or more" in dialog.notice.text
    user.fill(dialog.weights[0], "4")
    confirm(user, dialog)
    assert garden.belief("Rain", "yes") == pytest.approx(0.5)

    user.click(garden.canvas, garden.place("Rain", 0.5, 36), Qt.KeyboardModifier.AltModifier)
    assert garden.belief("Rain", "yes") == 0
    user.keys("Ctrl+E")
    garden.select("Grass")
    garden.choose("Evidence", "Intervene: set to", "wet")
    assert (garden.belief("Grass", "wet"), garden.belief("Rain", "yes")) == pytest.approx((1, 0.2))
    assert "1 intervention" in garden.panel.status.summary.text()
    garden.observe("Grass", "wet")
    assert not garden.document.scenario.nodes


def test_a_number_is_observed_as_its_range(user):
    fever = Node.uniform("Temperature", ["normal", "fever"], ((34, 37.5), (37.5, 43)))
    ward = showing(user, Network("ward", (fever,)))
    ward.select("Temperature")
    ward.choose("Evidence", "Observe a number…")
    dialog = user.dialog()
    user.fill(dialog.value, "99")
    user.click(dialog.confirm)
    assert "No state holds 99" in dialog.notice.text
    user.fill(dialog.value, "38,2")
    confirm(user, dialog)
    assert ward.document.scenario.observed_states == {"Temperature": "fever"}


def test_an_intervention_waits_for_an_undecided_arc_to_be_oriented(user):
    cause = chance_node("a", ("yes", "no"), (), np.array([0.5, 0.5]))
    effect = chance_node("b", ("yes", "no"), ("a",), np.array([[0.9, 0.1], [0.1, 0.9]]))
    pair = showing(user, Network("pair", (cause, effect), undecided_arcs=(("a", "b"),)))
    assert pair.canvas.graph.directed.tolist() == [False]
    pair.select("b")
    pair.choose("Evidence", "Intervene: set to", "yes")
    assert not pair.document.scenario.interventions
    user.press_button("b → a")
    assert pair.belief("a", "yes") == pytest.approx(0.9) and pair.canvas.graph.directed.tolist() == [True]


def test_details_notes_and_scenarios_follow_a_rename_and_reopen(user, garden, tmp_path):
    garden.select("Rain")
    user.keys("D")
    dialog = user.dialog()
    user.fill(dialog.title, "Downpour")
    dialog.description.setPlainText("From the gauge.")
    user.choose(dialog.colour, "Green")
    confirm(user, dialog)
    garden.choose("Notes", "Add a note…")
    dialog = user.dialog()
    user.type("Summer only")
    confirm(user, dialog)
    before = garden.document.drawing.notes[0].position
    grip = garden.canvas.transform.map(note_box(garden.document.drawing.notes[0]).center())
    user.drag(garden.canvas, grip, grip + QPointF(0, 150))
    garden.observe("Rain", "yes")
    garden.choose("Scenarios", "Save the evidence as a scenario…")
    dialog = user.dialog()
    user.fill(dialog.name, "Rainy")
    confirm(user, dialog)
    user.keys("Ctrl+E", "F2")
    user.type("Rain <b>today")
    user.keys("Return", "D")
    dialog = user.dialog()
    user.fill(dialog.name, "Shower")
    confirm(user, dialog)

    user.save_and_reopen(tmp_path / "garden.wbench")
    garden = NetworkUser(user)
    garden.choose("Scenarios", "Rainy")
    assert garden.belief("Grass", "wet") == pytest.approx(0.876)
    assert "Rain <b>today (Shower)\nFrom the gauge." in garden.canvas.tip_at(garden.title("Shower"))
    drawing = garden.document.drawing
    assert drawing.colours == {"Shower": "#14906a"}
    assert drawing.notes[0].text == "Summer only" and drawing.notes[0].position[1] > before[1] + 100


def test_align_and_distribute(user, garden):
    garden.select("Rain")
    user.menu("Edit", "Select all")
    garden.choose("Arrange", "Align tops")
    garden.choose("Arrange", "Distribute across")
    left, middle, right = (
        garden.canvas.graph.box(garden.network.index[name]) for name in ("Rain", "Grass", "Sprinkler")
    )
    assert left.top() == middle.top() == right.top()
    assert middle.left() - left.right() == right.left() - middle.right() > 0


def test_focus_and_the_overview_map_leave_the_drawing_alone(user):
    names = [f"n{index}" for index in range(12)]
    nodes = tuple(Node.uniform(name, ["yes", "no"]) for name in names)
    chain = showing(user, add_arcs(Network("chain", nodes), [*pairwise(names), ("n0", "n6")]))
    drawing, overview = chain.document.drawing, chain.panel.side_bar.overview
    assert not overview.isVisible()
    chain.choose("Show", "Overview map")
    user.settle()
    assert overview.mapToGlobal(QPointF()).x() > chain.canvas.mapToGlobal(QPointF()).x() + chain.canvas.width()
    chain.canvas.setFocus()
    user.keys("Ctrl+F")
    user.type("n5")
    user.keys("Return")
    user.click(overview, QPointF(overview.width() / 2, overview.height() - 8))
    assert chain.canvas.visible_area().contains(QPointF(*drawing.positions["n11"]))
    user.keys("G")
    user.settle()
    assert chain.canvas.graph.names == ("n0", "n4", "n5", "n6")
    chain.observe("n6", "no")
    user.keys("Ctrl+Right", "G")
    assert chain.canvas.graph.names == tuple(names) and chain.document.scenario.observed_states == {"n6": "no"}
    assert chain.document.drawing.positions == drawing.positions


def test_arc_thickness_and_d_separation(user, garden):
    garden.choose("Show", "Arc thickness by strength of influence")
    garden.choose("Show", "Fade nodes that tell nothing about the selection")
    garden.select("Rain")
    user.settle()
    rain, sprinkler = garden.canvas.graph.widths
    assert rain < sprinkler and garden.canvas.cards.separated == {"Sprinkler"}
    garden.observe("Grass", "wet")
    garden.select("Rain")
    user.settle()
    assert not garden.canvas.cards.separated


def test_a_fitted_network_shows_intervals_unless_the_data_cannot_identify_them(user):
    user.open_example("Candy from unlabelled bags")
    candy = NetworkUser(user)
    assert len(candy.canvas.cards.shown.intervals.limits) == 4
    candy.panel.editing.change_network("Remove an arc", lambda network: remove_arcs(network, [("Bag", "Hole")]))
    start_fit(candy.panel.editing, next(iter(user.state.of_kind(Dataset))), {})
    user.wait_until(lambda: candy.canvas.cards.shown.intervals.unfounded == ("Bag",))
    user.settle()
    assert "No interval" in candy.canvas.tip_at(candy.title("Bag"))
    low, high = candy.canvas.cards.shown.intervals.limits["Flavour"]["cherry"]
    assert low < candy.belief("Flavour", "cherry") < high
    assert high - low == pytest.approx(2 * 1.645 * np.sqrt(0.56 * 0.44 / 1000), rel=0.2)


def test_sampled_beliefs_are_marked_with_their_error(user, monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "0")
    cramped = showing(user, Network("cramped", (Node.uniform("a", list("0123456")), Node.uniform("b", list("01234")))))
    assert "approximate: standard error up to" in cramped.panel.status.summary.text()
    assert "standard error" in cramped.canvas.tip_at(cramped.title("a"))
