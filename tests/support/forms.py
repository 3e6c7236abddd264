"""Gestures on an analysis page."""


def fill(user, page, **texts):
    for name, text in texts.items():
        user.fill(page.form.fields[name], text)
    user.settle()
    return page.view.headline.text()


def choose(user, page, **choices):
    for name, text in choices.items():
        user.choose(page.form.fields[name], text)
    user.settle()
    return page.view.headline.text()


def turn_to(user, panel, index):
    user.click(panel.tabs, panel.tabs.tabRect(index).center())
    user.settle()
    return panel.page


def type_in(user, table, row, column, text):
    user.click_cell(table.grid, row, column)
    user.type(text)
    user.keys("Return")
    user.settle()
