"""The steps of docs/tutorial.md, click by click. The journey test and the screenshots both follow them."""

from PySide6.QtGui import QTextCursor

from tests.support.network_user import NetworkUser

ARCS = (
    ("Age", "Heart disease"),
    ("Smoker", "Heart disease"),
    ("Heart disease", "Chest pain"),
    ("Heart disease", "ECG"),
)


def click_link(user, view, text):
    view.moveCursor(QTextCursor.MoveOperation.Start)
    assert view.find(text)
    inside = view.textCursor()
    inside.setPosition(inside.selectionStart() + 2)
    view.setTextCursor(inside)
    user.click(view.viewport(), view.cursorRect().center())


def follow_tutorial(user, folder):
    """Yields the name of each stage as it is reached."""
    user.press_button("Five-minute tutorial")
    click_link(user, user.window.help.view, "visits.csv")
    user.window.help.close()
    user.activate(user.window)
    user.settle()
    data = user.panel("data")
    yield "opened"

    user.press_button("Change roles")
    user.settle()
    assert "-999" in data.roles.cell_effects.text()
    yield "roles"
    user.click(data.tabs, data.tabs.tabRect(1).center())
    user.settle()
    yield "gaps"

    user.press_button("Draw a network")
    user.press_button("Add all")
    user.settle()
    editor = NetworkUser(user)
    yield "nodes"
    for arc in ARCS:
        editor.draw_arc(*arc)
        if arc[0] == "Age":
            user.press_button("Cut “Age” into ranges")
    user.keys("Ctrl+L")
    user.settle()
    editor.fit()
    user.click(user.panel("monitor").result_buttons.add_button)
    user.settle()
    yield "fitted"

    editor.observe("Smoker", "yes")
    editor.observe("Chest pain", "yes")
    user.keys("Ctrl+Shift+R")
    user.settle()
    yield "asked"

    user.keys("Ctrl+K")
    user.type("classify")
    user.keys("Return")
    page = user.panel("classify").page
    user.choose(page.form.fields["target"], "Heart disease")
    user.click(page.run_button)
    user.settle()
    user.press_button("Add to report")
    user.settle()
    yield "measured"

    user.press_button("Show the report")
    report = user.panel("report")
    user.fill(report.title_field, "Heart disease at the clinic")
    user.will_pick(folder / "heart.html")
    menu = report.export_menu
    user.click(report.export_button)
    user.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    user.settle()
    yield "reported"

    user.will_pick(folder / "heart.wbench")
    user.keys("Ctrl+S")
    user.settle()
