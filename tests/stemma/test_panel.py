import numpy as np
from PySide6.QtCore import QPointF

from workbench.engine.progress import Progress
from workbench.formats.stemma import STEMMATA


def _example(user):
    user.open_example("Who copied whom?")
    user.settle()
    return user.panel("stemma").page


def _export(user, entry, path):
    user.will_pick(path)
    menu = user.panel("stemma").export_menu
    menu.aboutToShow.emit()
    next(item for item in menu.actions() if item.text().startswith(entry)).trigger()
    user.settle()


def test_an_edge_lists_its_changes_and_a_variant_colours_the_tree(user):
    page = _example(user)
    canvas, grid = page.explorer.canvas, page.explorer.collation_view
    assert "Sign similarity" in page.view.headline.text()
    edge = int(np.hypot(*np.diff(canvas.graph.arc_ends, axis=1)[:, 0].T).argmax())
    user.click(canvas, canvas.transform.map(QPointF(*canvas.graph.arc_ends[edge].mean(axis=0))))
    assert grid.model().rowCount() == page.result.values["changes"][edge] > 0
    assert grid.model().text(0, 1) != grid.model().text(0, 2)
    user.click_cell(grid, 0, 1)
    one, other = canvas.graph.arcs[edge]
    assert [canvas.readings[canvas.tints[node]] for node in (one, other)] == [grid.model().text(0, c) for c in (1, 2)]


def test_the_panel_on_view_opens_the_files_that_it_can_read(user, tmp_path):
    page, path = _example(user), tmp_path / "three.json"
    path.write_text('{"witnesses": [{"id": "X", "content": "a b c"}, {"id": "Y", "content": "a d c"}]}')
    user.window.open_files([path])
    user.settle()
    assert page.items()["collation"].witnesses == ("X", "Y")


def test_the_root_is_undone_saved_and_exported(user, tmp_path):
    page = _example(user)
    user.click(page.explorer.canvas, page.explorer.canvas.position_of("C"))
    user.press_button("Root here")
    user.settle()
    assert page.explorer.canvas.graph.centres[:, 1].argmin() == 2
    user.menu("Edit", "Undo")
    user.settle()
    assert not page.explorer.canvas.graph.directed.any()
    user.menu("Edit", "Redo")
    user.save_and_reopen(tmp_path / "tradition.wbench")
    page = user.panel("stemma").page
    assert page.result.settings["root"] == "C"
    assert page.is_current() and page.explorer.canvas.graph.directed.all()
    _export(user, "Tree", tmp_path / "tree.nwk")
    assert (tmp_path / "tree.nwk").read_text().endswith(")C;\n")
    assert len(STEMMATA.read(tmp_path / "tree.nwk", Progress()).edges) == len(page.result.values["edges"])
    _export(user, "Picture", tmp_path / "tree.svg")
    assert "<svg" in (tmp_path / "tree.svg").read_text()


def test_rhm_shows_its_cost_while_it_searches(user):
    page = _example(user)
    user.click(page.watch, QPointF(8, 8))
    user.choose(page.form.fields["method"], "RHM (compression)")
    user.wait_until(lambda: "so far costs" in page.view.headline.text())
    user.click(page.watch, QPointF(8, 8))
    user.settle()
    assert page.result.values["cost"] > 0 and len(page.explorer.canvas.graph.names) == 38


def test_plain_texts_are_aligned_and_compared_with_a_reference(user, tmp_path):
    texts = {"A": "in the beginning was the word", "B": "In the beginning was a word", "C": "in beginning was a world"}
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    (tmp_path / "known.dot").write_text("digraph { A -> B -> C }")
    page = user.go_to("stemma").page
    user.will_pick(*sorted(tmp_path.glob("*.txt")))
    user.press_button("Open witnesses…")
    user.settle()
    assert page.explorer.collation_view.model().rowCount() == 3
    user.will_pick(tmp_path / "known.dot")
    user.press_button("Compare with a stemma…")
    user.settle()
    assert page.result.values["sign_similarity"] == 1
    user.click(page.form.fields["ignore_case"].control, QPointF(8, 8))
    user.settle()
    assert page.explorer.collation_view.model().rowCount() == 4
