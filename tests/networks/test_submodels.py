from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from tests.support.network_user import NetworkUser
from workbench.engine.progress import Progress
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks import edits, folding
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.submodels import box_key, submodel_of

NAMES = [f"n{index}" for index in range(14)]


def flat():
    network = Network("ladder", tuple(Node.uniform(name, ("yes", "no")) for name in NAMES))
    return placed(NetworkDocument(edits.add_arcs(network, [*pairwise(NAMES[::2]), *pairwise(NAMES[1::2])])))


def nested():
    document = folding.grouped(flat(), ["n2", "n4", "n5"], "Inner & <b>")
    return folding.grouped(document, [box_key("Inner & <b>"), "n8", "n3"], "n0")


def assert_nothing_overlaps(document):
    document.check()
    floor = folding.Floor(document)
    for level in ["", *(each.name for each in floor.nesting.visible if not each.folded)]:
        for one, other in combinations(map(floor.bounds, floor.items_in(level)), 2):
            assert (one[0] >= other[1]).any() or (other[0] >= one[1]).any()


@pytest.mark.parametrize("seed", range(8))
def test_no_series_of_commands_makes_things_overlap(seed):
    random = np.random.default_rng(seed)
    document = flat()
    for step in range(25):
        nesting = document.drawing.nesting
        level = random.choice(["", *(each.name for each in nesting.visible if not each.folded)])
        items = folding.Floor(document).items_in(level)
        keys = [items[place] for place in random.permutation(len(items))[:3]]
        boxes = list(filter(None, map(submodel_of, items)))
        match random.integers(7) if boxes else 0:
            case 0:
                document = folding.grouped(document, keys, f"group {step}")
            case 1 | 2:
                document = folding.opened(document, [random.choice(boxes)])
            case 3:
                document = folding.folded(document, [random.choice(boxes)])
            case 4:
                document = folding.dissolved(document, boxes[:1])
            case 5 if box_key(boxes[0]) not in keys:
                document = folding.moved_into(document, keys, boxes[0])
            case _:
                document = folding.laid_out(document, folding.automatic_positions(document))
        assert_nothing_overlaps(document)


def test_folding_brings_the_neighbours_back():
    document = nested()
    opened = folding.opened(document, ["n0"])
    assert opened.drawing.positions != document.drawing.positions
    assert folding.folded(opened, ["n0"]).drawing.positions == document.drawing.positions


def test_submodels_follow_edits_to_their_nodes():
    document = nested().with_names({"n8": "eight"})
    assert document.drawing.nesting.homes["eight"] == "n0"
    document = document.with_network(edits.remove_nodes(document.network, ["n2", "n4", "n5"]))
    assert [submodel.name for submodel in document.drawing.submodels] == ["n0"]


@pytest.mark.parametrize("suffix", ["xdsl", "net", "bif"])
def test_nested_submodels_come_back_from_a_file(suffix, tmp_path):
    document = folding.opened(nested(), ["n0"])
    path = tmp_path / f"nested.{suffix}"
    warnings = NETWORKS.write(NetworkFile(document), path, Progress())
    again = placed(NETWORKS.read(path, Progress()).document)
    assert [(each.name, each.inside, each.nodes) for each in again.drawing.submodels] == [
        (each.name, each.inside, each.nodes) for each in document.drawing.submodels
    ]
    assert_nothing_overlaps(again)
    assert ("submodels" in " ".join(warnings)) == (suffix != "xdsl")
    if suffix == "xdsl":
        assert again.drawing.positions == document.drawing.positions
        assert [each.folded for each in again.drawing.submodels] == [False, True]
        genie = ElementTree.parse(path).find("extensions/genie")
        assert [node.get("id") for node in genie.findall("submodel/submodel/node")] == ["n2", "n4", "n5"]
        assert genie.find("submodel").get("id") not in NAMES


def test_a_submodel_is_made_moved_opened_folded_and_saved(user, tmp_path):
    garden = NetworkUser.on_wet_grass(user, tmp_path)
    canvas = garden.canvas
    garden.observe("Rain", "yes")
    garden.select("Sprinkler", modifier=Qt.KeyboardModifier.ShiftModifier)
    user.keys("Ctrl+G")
    user.dialog()
    user.type("Water")
    user.keys("Return")
    user.activate(user.window)
    box = box_key("Water")
    assert canvas.graph.names == ("Grass", box) and list(canvas.graph.arc_index) == [(box, "Grass")]
    assert "2 nodes, 1 with evidence" in canvas.tip_at(canvas.position_of(box))
    assert garden.belief("Grass", "wet") == pytest.approx(0.4 * 0.99 + 0.6 * 0.8)
    user.drag(canvas, garden.rim("Grass"), canvas.position_of(box))
    assert len(garden.network.nodes) == 3 and len(garden.network.arcs) == 2

    user.drag(canvas, canvas.position_of(box), canvas.position_of(box) + QPointF(60, 0))
    positions = garden.document.drawing.positions
    assert positions["Rain"][0] > 0 and positions["Sprinkler"][0] - positions["Rain"][0] == 300
    user.double_click(canvas, canvas.position_of(box))
    assert canvas.graph.names == garden.network.names
    user.double_click(canvas, canvas.transform.map(canvas.frames["Water"].center()))
    assert garden.document.drawing.nesting.homes["New node"] == "Water"
    user.keys("Esc", "Ctrl+Z")
    tab = canvas.transform.map(canvas.frames["Water"].topLeft() + QPointF(24, 20))
    user.click(canvas, tab)
    user.double_click(canvas, tab)
    assert canvas.graph.names == ("Grass", box)
    user.click(canvas, garden.place(box, 0.92, 16))
    user.click(canvas, canvas.transform.map(canvas.frames["Water"].topLeft() + QPointF(24, 20)))
    assert box in canvas.graph.names
    user.keys("O")
    assert box not in canvas.graph.names
    user.keys("O", "Del")
    assert garden.network.names == ("Grass",)
    user.keys("Ctrl+Z")

    user.save_and_reopen(tmp_path / "folded.wbench")
    garden = NetworkUser(user)
    assert box in garden.canvas.graph.names
    garden.canvas.setFocus()
    user.keys("Ctrl+F")
    user.type("sprink")
    user.keys("Return")
    assert garden.canvas.selected == ["Sprinkler"]
    garden.choose("Submodels", "Ungroup the submodel")
    assert not garden.document.drawing.submodels
