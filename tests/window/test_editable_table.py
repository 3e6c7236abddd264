import pytest
from PySide6.QtWidgets import QApplication

from workbench.errors import InputError
from workbench.ui.widgets.editable_table import EditableTable


@pytest.fixture
def page(user):
    page = user.go_to("bayes").hypotheses
    user.settle()
    return page


def paste(user, text):
    QApplication.clipboard().setText(text)
    user.keys("Ctrl+V")


def test_typing_moves_on_and_each_cell_is_one_undo_step(user, page):
    user.click_cell(page.table.grid, 0, 1)
    for text in ("1/5", "10%"):
        user.type(text)
        user.keys("Return")
    assert [row[1] for row in page.table.cells[:3]] == ["1/5", "10%", "0.4"]
    user.keys("Ctrl+Z")
    assert [row[1] for row in page.table.cells[:2]] == ["1/5", "0.2"]
    user.keys("Delete")
    assert page.table.cells[2][1] == ""


def test_a_pasted_block_grows_the_table_and_one_with_headings_replaces_it(user, page):
    user.click_cell(page.table.grid, 4, 3)
    paste(user, "a\tb\nc\td\n")
    assert page.table.cells[4:] == (("All lemon", "0.1", "0", "a", "b"), ("", "", "", "c", "d"))
    user.click_cell(page.table.grid, 0, 0)
    paste(user, "name\tprior\theads\ttails\r\nfair\t0,5\t0,5\t0,5\r\n\r\nbent\t0,5\t0,9\t0,1\r\n")
    assert page.table.headings == ("Hypothesis", "Prior", "heads", "tails")
    assert [row[0] for row in page.table.cells] == ["fair", "bent"]
    user.settle()
    assert page.result.values["prediction"]["heads"] == pytest.approx(0.7)


def test_rows_and_columns_are_added_named_and_removed(user, page):
    user.press_button("Add outcome")
    user.type("mint")
    user.keys("Return")
    user.press_button("Add hypothesis")
    assert (page.table.headings[-1], len(page.table.cells)) == ("mint", 6)
    user.press_button("Remove the selected hypothesis")
    user.click_cell(page.table.grid, 0, 2)
    user.press_button("Remove the selected outcome")
    assert (page.table.headings[2:], len(page.table.cells)) == (("lemon", "mint"), 5)


def test_a_fixed_table_keeps_its_shape_and_its_locked_names(qtbot):
    qtbot.addWidget(table := EditableTable("Fixed", locked=1))
    table.edited.connect(lambda step, headings, rows: table.show_cells(headings, rows))
    table.show_cells(("", "x"), [("a", "1"), ("b", "2")])
    QApplication.clipboard().setText("c\t3\nd\t4")
    table.grid.paste()
    assert table.cells == (("a", "3"), ("b", "4"))
    QApplication.clipboard().setText("c\t3\nd\t4\ne\t5")
    with pytest.raises(InputError, match="does not fit"):
        table.grid.paste()
