import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.support.crossings import crossings, drawn_crossings, routed_paths
from tests.support.network_user import WET_GRASS, NetworkUser
from workbench.engine.arc_routes import route_arcs


def scattered_boxes(random):
    sizes = random.uniform(30, 240, (150, 2))
    centres = random.uniform(0, 1200, (150, 2))
    kept = []
    for box in range(150):
        if not (np.abs(centres[kept] - centres[box]) < (sizes[kept] + sizes[box]) / 2).all(axis=1).any():
            kept.append(box)
    return centres[kept], sizes[kept]


@pytest.mark.parametrize("seed", range(20))
def test_no_route_enters_a_box_that_is_not_its_end(seed):
    random = np.random.default_rng(seed)
    centres, sizes = scattered_boxes(random)
    arcs = np.array([random.choice(len(centres), 2, replace=False) for _ in range(40)])
    assert crossings(centres, sizes, arcs, centres[arcs])
    assert not crossings(centres, sizes, arcs, routed_paths(centres, arcs, route_arcs(centres, sizes, arcs)))


def test_an_arc_bends_round_a_node_and_is_clicked_where_it_is_drawn(user, tmp_path):
    (tmp_path / "row.bif").write_text(WET_GRASS.replace("(150, 160)", "(600, 0)"))
    user.open(tmp_path / "row.bif")
    canvas = NetworkUser(user).canvas
    assert not drawn_crossings(canvas)
    path = canvas.drawn().path(canvas.graph.arc_index["Rain", "Grass"])
    user.click(canvas, canvas.transform.map(QPointF(*path[len(path) // 2])))
    assert canvas.selected_arcs == [("Rain", "Grass")]


def test_the_line_for_a_middle_zoom_has_the_likeliest_state(user, tmp_path):
    editor = NetworkUser.on_wet_grass(user, tmp_path)
    rain = editor.canvas.graph.index["Rain"]
    user.settle()
    assert editor.canvas.node_gist(rain)[:2] == ("no", "80%")
    editor.observe("Rain", "yes")
    assert editor.canvas.node_gist(rain).text == "= yes"
