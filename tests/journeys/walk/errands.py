"""Actions that take several gestures in a row, which chance alone would seldom string together."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.journeys.walk import hands
from workbench.ui.panels.networks.kind_choice import KindChoice

_ON_NODES = ("Add a decision", "Add a utility", "Submodels", "Submodels", "Time", "Switch between", "Mark as",
             "Evidence", "Draw arcs", "Edit the table", "Set states")  # fmt: skip


def keep(walk):
    walk.press("Keep")


def use_kept(walk):
    if not walk.state.kept or walk.random.random() < 0.3:
        keep(walk)
    if not walk.state.kept or hands.open_dialog():
        return
    navigator, key = walk.window.navigator, walk.random.choice(list(walk.state.kept))
    gesture = walk.random.choice(("reopen", "reopen", "menu", "menu", "rename", "remove"))
    walk.click_entry(f"{gesture} kept", key)
    place = navigator.visualItemRect(navigator.entry(key)).center()
    if gesture == "reopen":
        QTest.mouseDClick(navigator.viewport(), hands.LEFT, hands.NO_KEY, place)
    elif gesture == "menu":
        hands.right_click(navigator.viewport(), place)
    elif gesture == "rename":
        walk.type_a_name()
    else:
        hands.press_keys("Delete", walk.window)


def reopen_block(walk):
    if not walk.state.report.blocks:
        walk.add_to_report()
        walk.settle()
    if not walk.state.report.blocks or hands.open_dialog():
        return
    walk.go_to_panel("report")
    QApplication.processEvents()
    if sheets := [sheet for sheet in walk.panel.preview.sheets.values() if sheet.isVisible()]:
        walk.say("reopen block", place := walk.random.randrange(len(sheets)))
        QTest.mouseDClick(sheets[place], hands.LEFT, hands.NO_KEY, sheets[place].rect().topLeft())


def edit_figure(walk):
    walk.wanted = "Edit figure"
    walk.press("Edit figure…", "Export…")


def select_nodes(walk, most=3):
    canvas = walk.panel.canvas
    if not (drawn := list(canvas.graph.index)) or not canvas.isVisible():
        return
    hands.activate(canvas.window())
    count = min(len(drawn), most, walk.random.choice((1, 1, 1, 2, 3)))
    for place, name in enumerate(walk.random.sample(drawn, count)):
        if name in canvas.graph.index:
            walk.say("select", name)
            canvas.reveal(name)
            box = canvas.graph.box(canvas.graph.index[name])
            title = canvas.transform.map((3 * box.topLeft() + box.topRight()) / 4 + hands.BELOW_AN_EDGE).toPoint()
            QTest.mouseClick(canvas, hands.LEFT, hands.SHIFT if place else hands.NO_KEY, title)


def change_nodes(walk):
    select_nodes(walk)
    walk.use_menu_bar("Network", walk.random.choice(_ON_NODES))


def change_kind(walk):
    """To the kind on offer that has been worked on least."""
    select_nodes(walk, most=1)
    QApplication.processEvents()
    if (choice := walk.panel.findChild(KindChoice)).isVisible() and choice.count():
        index = min(range(choice.count()), key=lambda index: walk.covered[f"node: {choice.itemData(index)}"])
        hands.choose_entry(choice, index, walk.say)
