"""A report keeps the view on screen, and lists individual rows only when asked."""

import pytest
from PySide6.QtCore import Qt

from tests.report.test_report_panel import Page, add, exported
from workbench.features.catalogue import ANALYSES
from workbench.lazy import resolve
from workbench.ui.panels.positioning import drawings as map_drawings


def pictures(user):
    return user.state.report.blocks[-1].excerpt.illustrations


def refresh(user):
    user.go_to("report")
    user.keys("F5")
    user.settle()


def test_the_error_map_stays_the_error_map(user, tmp_path, monkeypatch):
    drawn = []
    scene = map_drawings.Scene
    monkeypatch.setattr(map_drawings, "Scene", lambda *parts: drawn.append(scene(*parts)) or drawn[-1])
    user.open_example("Follow a phone through town")
    box = user.panel("positioning").page.map
    user.choose(box.shade, "Where errors are large")
    box.layers["survey"].trigger()
    on_screen = box.view.shown
    add(user, "positioning")
    user.save_and_reopen(tmp_path / "a.wbench")
    refresh(user)
    assert len(drawn) == 2
    for shown in drawn:
        assert (shown.shading.label, shown.layers, shown.scan) == (
            on_screen.shading.label,
            on_screen.layers,
            on_screen.scan,
        )


def zoom_a_plot(user, panel):
    plot = panel.page.view.plots[0]
    plot.setFocus()
    user.keys("+", "+")


def zoom_the_image(user, panel):
    panel.page.images.compared.zoom_by(4)


def move_a_node(user, panel):
    canvas = panel.page.canvas
    canvas.nodes_moved.emit({canvas.graph.names[0]: (900.0, 40.0)})


def colour_by_a_place(user, panel):
    user.click_cell(panel.page.explorer.collation_view, 0, 1)


def show_strengths(user, panel):
    panel.controls.shown["strengths"].trigger()


@pytest.mark.parametrize(
    ("example", "name", "look"),
    [
        ("Friction of a sliding mass", "sequences", zoom_a_plot),
        ("A noisy picture", "denoise", zoom_the_image),
        ("Why customers leave", "structure", move_a_node),
        ("Who copied whom?", "stemma", colour_by_a_place),
        ("Chest clinic", "network", show_strengths),
    ],
)
def test_another_view_gives_another_picture_and_refreshing_keeps_it(user, example, name, look):
    def content():
        return [picture.png.tobytes() for picture in pictures(user)]

    user.open_example(example)
    add(user, name)
    plain = content()
    look(user, user.panel(name))
    add(user, name)
    chosen = content()
    assert chosen != plain
    assert "Log-likelihood" not in [picture.title for picture in pictures(user)]
    refresh(user)
    assert content() == chosen


def test_a_fit_added_from_the_monitor_shows_how_it_converged(user):
    user.open_example("Friction of a sliding mass")
    user.go_to("monitor")
    add(user, "monitor")
    assert pictures(user)[0].title == "Log-likelihood"


def test_every_drawing_takes_the_view():
    for entry in ANALYSES.values():
        assert not entry.drawings or resolve(entry.drawings).__code__.co_argcount == 4


def test_rows_are_listed_only_once_their_table_is_ticked(user, tmp_path, command):
    user.open_example("Fill the gaps in clinic records")
    add(user, "impute")
    assert "Most surprising rows" not in Page(exported(user, tmp_path / "a.html")).text
    parts = user.panel("report").form.parts
    (rows,) = parts.findItems("Individual rows", Qt.MatchFlag.MatchStartsWith)
    parts.setCurrentItem(rows)
    parts.setFocus()
    user.keys("Space")
    user.save_and_reopen(tmp_path / "a.wbench")
    command.text("report", tmp_path / "a.wbench", "--out", tmp_path / "b.html")
    assert "Most surprising rows" in Page(tmp_path / "b.html").text
