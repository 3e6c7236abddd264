"""Finding one's way: the list of nodes and the pinned beliefs."""

import pytest
from PySide6.QtCore import QPointF

from tests.support.network_user import NetworkUser


@pytest.fixture
def garden(user, tmp_path):
    return NetworkUser.on_wet_grass(user, tmp_path)


def lines(nodes):
    return [tuple(nodes.rows.text(line, column) for column in range(3)) for line in range(nodes.rows.row_count)]


def test_the_list_is_searched_observed_in_and_sorted_by_change(user, garden):
    garden.select("Rain")
    user.keys("Ctrl+B")
    user.settle()
    nodes = garden.panel.side_bar.nodes
    assert lines(nodes) == [("Grass", "dry 54%", ""), ("Rain", "no 80%", ""), ("Sprinkler", "off 60%", "")]
    user.fill(nodes.search, "gra")
    user.keys("Return")
    assert garden.canvas.selected == ["Grass"] and len(lines(nodes)) == 1
    user.right_click(nodes.grid.viewport(), nodes.grid.visualRect(nodes.rows.index(0, 0)).center())
    user.click_entry("Observe")
    user.click_entry("wet")
    user.activate(user.window)
    user.fill(nodes.search, "")
    user.choose(nodes.order, "By change")
    user.settle()
    wet = 0.08 * 0.99 + 0.12 * 0.8 + 0.32 * 0.9
    sprinkler = (0.08 * 0.99 + 0.32 * 0.9) / wet
    rain = (0.08 * 0.99 + 0.12 * 0.8) / wet
    assert lines(nodes) == [
        ("Sprinkler", f"on {sprinkler:.1%}", f"{100 * (sprinkler - 0.4):+.1f}"),
        ("Rain", f"yes {rain:.1%}", f"{100 * (rain - 0.2):+.1f}"),
        ("Grass", "= wet", ""),
    ]
    user.click_cell(nodes.grid, 1, 0)
    assert garden.canvas.selected == ["Rain"]
    user.keys("Up", "Return")
    assert garden.canvas.selected == ["Sprinkler"]


def test_pinned_beliefs_take_evidence_follow_a_rename_and_are_saved(user, garden, tmp_path):
    garden.select("Rain")
    before = garden.canvas.transform
    user.keys("P")
    user.settle()
    assert garden.panel.pinned.isVisible() and garden.canvas.transform == before
    user.keys("F2")
    user.type("Storm")
    user.keys("Return")
    user.save_and_reopen(tmp_path / "pinned.wbench")
    garden = NetworkUser(user)
    garden.canvas.look_at(QPointF(9000, 9000), 1.0)
    strip = garden.panel.pinned.cards
    ((node, box),) = strip.boxes.items()
    user.click(strip, box.topLeft() + QPointF(80, 38))
    assert node.name == "Storm" and garden.belief("Grass", "wet") == pytest.approx(0.876)
    assert garden.canvas.centre == QPointF(9000, 9000)
    user.click(strip, box.topLeft() + QPointF(30, 14))
    assert garden.canvas.rect().contains(garden.canvas.position_of("Storm").toPoint())
    user.click(strip, box.topRight() + QPointF(-12, 14))
    assert not garden.panel.pinned.isVisible()
    user.keys("Ctrl+Z")
    assert garden.document.drawing.pinned == ("Storm",)
