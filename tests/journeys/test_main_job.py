"""From a table with gaps to a saved, fitted network. Under X11 the pointer is the real one, moved by xdotool."""

import subprocess

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from tests.support.network_user import NetworkUser
from workbench.models.networks.discrete_form import discrete_form


def use_the_real_pointer(user):
    def gesture(*steps):
        for step in steps:
            words = ["mousemove", f"{step.x():.0f}", f"{step.y():.0f}"] if isinstance(step, QPointF) else [step, "1"]
            yield from [*words, "sleep", "0.06"]

    def perform(*steps):
        process = subprocess.Popen(["xdotool", *gesture(*steps)])
        user.wait_until(lambda: process.poll() is not None)
        user.qtbot.wait(80)

    def drag(widget, start, end, onto=None):
        start, end = widget.mapToGlobal(QPointF(start)), (onto or widget).mapToGlobal(QPointF(end))
        perform(start, "mousedown", *(start + (end - start) * share for share in (0.1, 0.3, 0.6, 0.9, 1.0)), "mouseup")

    def click(widget, place=None):
        perform(widget.mapToGlobal(QPointF(widget.rect().center() if place is None else place)), "click")

    user.drag, user.click = drag, click


def drag_columns_to_canvas(user, columns, canvas):
    user.click(columns.viewport(), columns.visualRect(columns.model().index(0, 0)).center())
    user.keys("Ctrl+A")
    centre = canvas.rect().center()
    if QApplication.platformName() == "xcb":
        user.drag(columns.viewport(), columns.visualRect(columns.model().index(1, 0)).center(), centre, onto=canvas)
    else:
        user.drop(canvas, columns.model().mimeData(columns.selectedIndexes()), centre)


def generated_votes(folder):
    random = np.random.default_rng(3)
    party = random.random(200) < 0.6
    votes = np.where(random.random((200, 3)) < np.where(party, 0.8, 0.3)[:, None], "y", "n")
    votes[random.random(votes.shape) < 0.2] = ""
    rows = np.column_stack([votes, np.where(party, "democrat", "republican")])
    (folder / "votes.csv").write_text("\n".join(["crime,tax,aid,Class", *map(",".join, rows)]))
    return folder / "votes.csv"


def naive_bayes_by_counting(path):
    """The log-likelihood and P(democrat | crime = y) in closed form, and the number of rows."""
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    cells, log_likelihood, joint = np.array(rows), 0.0, {}
    for party in ("democrat", "republican"):
        members = cells[cells[:, -1] == party]
        log_likelihood += len(members) * np.log(len(members) / len(cells))
        for votes in members.T[:-1]:
            counts = np.array([(votes == "y").sum(), (votes == "n").sum()])
            log_likelihood += counts @ np.log(counts / counts.sum())
        crime = members[:, header.index("crime")]
        joint[party] = len(members) * (crime == "y").sum() / (crime != "").sum()
    return log_likelihood, joint["democrat"] / sum(joint.values()), len(cells)


@pytest.mark.parametrize("source", ["generated", "house votes"])
def test_open_draw_fit_observe_save_and_reopen(user, tmp_path, request, source):
    real = source == "house votes"
    path = request.getfixturevalue("reference") / "tables" / "house_votes_84.csv" if real else generated_votes(tmp_path)
    log_likelihood, democrat, rows = naive_bayes_by_counting(path)
    if QApplication.platformName() == "xcb":
        use_the_real_pointer(user)
    user.open(path)
    editor = NetworkUser(user)
    drag_columns_to_canvas(user, editor.panel.drawer.columns, editor.canvas)
    user.wait_until(lambda: editor.network.nodes)
    user.settle()
    user.click(editor.canvas, QPointF(4, 4))
    for name in editor.network.names[:-1]:
        editor.draw_arc("Class", name)
    assert len(editor.network.arcs) == len(editor.network.nodes) - 1

    dialog = editor.open_fit_dialog()
    user.fill(dialog.form.fields["pseudo_count"], "0")
    fit = editor.fit(dialog)
    assert fit.values["rows_used"] == rows
    assert fit.values["log_likelihood"] == pytest.approx(log_likelihood, abs=1e-8)
    assert not real or fit.detail.endswith("The log-likelihood is -3,485.43.")
    editor.canvas.reveal("crime", closely=True)
    editor.observe("crime", "y")
    assert editor.belief("Class", "democrat") == pytest.approx(democrat)

    before = editor.document
    user.save_and_reopen(tmp_path / "votes.wbench")
    assert user.window.docks.current == "network"
    editor = NetworkUser(user)
    after = editor.document
    assert (after.scenario, after.drawing.positions) == (before.scenario, before.drawing.positions)
    assert after.network.arcs == before.network.arcs
    assert (discrete_form(after.network).tables == discrete_form(before.network).tables).all()
    assert after.network["Class"].definition.cases == rows
    assert editor.belief("Class", "democrat") == pytest.approx(democrat)
    assert user.panel("monitor").headline.text() == fit.headline
    assert not user.workspace.project.modified
