from tests.support.forms import choose
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.tables.table_view import DatasetModel


def test_air_quality_is_filled_in_two_clicks(user, reference, tmp_path):
    user.open(reference / "continuous/tables/airquality.csv")
    user.press_button("Fill the gaps")
    user.settle()
    assert user.panel("fill").page.view.headline.text().startswith("Filled 44 cells")
    user.press_button("Add the filled table")
    user.settle()
    assert user.window.docks.current == "data"
    _, filled = user.state.shown("data", Dataset)
    assert filled.column("Ozone").filled.sum() == 37
    assert filled.summary() == "153 rows, 6 columns, no cells missing, 44 filled"

    user.menu("Edit", "Undo")
    assert len(user.state.items) == 1
    user.menu("Edit", "Redo")
    user.save_and_reopen(tmp_path / "air.wbench")
    assert user.state.shown("data", Dataset)[1].column("Solar").filled.sum() == 7
    assert user.go_to("fill").page.is_current()


def test_the_example_exports_multiple_imputations(user, tmp_path):
    user.open_example("Fill a table of measurements")
    page = user.panel("fill").page
    assert page.result.values["model"] == "linear with trees"
    user.fill(page.form.fields["imputations"], "3")
    user.keys("Return")
    user.wait_until(lambda: page.is_current() and page.result.headline.startswith("Drew 3"))
    user.will_pick(tmp_path / "stack.csv")
    user.press_button("Export it…")
    user.settle()
    lines = (tmp_path / "stack.csv").read_text().splitlines()
    assert len(lines) == 1 + 3 * 600
    assert lines[0].lstrip("\ufeff").startswith("imputation,row,Age")


def test_a_filled_table_reads_well_and_can_be_regressed_on_all_its_columns(user, reference):
    user.open(reference / "continuous/tables/airquality.csv")
    for text in ("Fill the gaps", "Add the filled table"):
        user.press_button(text)
        user.settle()
    cells = user.panel("data").findChild(DatasetModel)
    sd = cells.headings.index("Ozone sd")
    assert len(cells.text(4, sd)) <= 5 < len(cells.exact(4, sd))

    page = user.go_to("regression").page
    choose(user, page, response="Ozone")
    user.press_button("All")
    user.press_button("Run")
    user.settle()
    assert list(page.result.values["coefficients"]) == ["Intercept", "Solar", "Wind", "Temp"]
    assert page.result.values["gaps"] == {"Ozone": 37, "Solar": 7}
