"""What is chosen for someone who draws a network over one half of a table and tests it on the other."""

from tests.support.network_user import NetworkUser
from tests.support.pages import show_page
from workbench.analyses.explain.case import TargetStateSettings
from workbench.analyses.explain.drivers import DRIVERS
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.progress import Progress
from workbench.projects.pages import TEST_ON_DATA


def births(shift=0):
    lines = (
        f"{'yes' if (row + shift) % 3 else 'no'},{'yes' if row % 4 else 'no'},{'ab'[row % 7 % 2]}" for row in range(40)
    )
    return "\n".join(["low,smoker,ward", *lines])


def drawn_over(user, *paths):
    user.open(paths[0])
    editor = NetworkUser(user)
    user.click(editor.panel.drawer.add_all)
    user.settle()
    for path in paths[1:]:
        user.open(path)
    return NetworkUser(user)


def test_a_fit_starts_from_the_table_that_the_network_was_drawn_from(user, file):
    editor = drawn_over(user, file(births(), "first.csv"), file(births(1), "second.csv"))
    dialog = editor.open_fit_dialog()
    assert dialog.table.currentText() == "first"
    dialog.reject()


def test_add_all_leaves_out_the_subject(user, file):
    lines = (f"P{row // 4},{row % 4},{'yn'[row % 3 % 2]}" for row in range(80))
    editor = drawn_over(user, file("\n".join(["patient,week,ill", *lines]), "visits.csv"))
    assert editor.network.names == ("week", "ill")


def test_the_first_target_has_an_arc_and_its_drivers_are_about_yes(user, file):
    editor = drawn_over(user, file(births(), "first.csv"))
    editor.draw_arc("smoker", "low")
    editor.fit()
    assert show_page(user.window, "impute", TEST_ON_DATA.key).options()["target"] == ("smoker",)
    assert editor.network["low"].states == ("no", "yes")
    drivers = DRIVERS(NetworkInputs(editor.network), TargetStateSettings(target="low"), Progress())
    assert "“low = yes”" in drivers.headline


def test_add_all_leaves_out_row_numbers(user, file):
    user.open(file("row,smoker\n" + "".join(f"{row},{'yes' if row % 3 else 'no'}\n" for row in range(1, 41))))
    editor = NetworkUser(user)
    user.click(editor.panel.drawer.add_all)
    user.settle()
    assert list(editor.network.names) == ["smoker"]
