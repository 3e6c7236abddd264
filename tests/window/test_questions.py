import numpy as np
import pytest

from tests.support.tables import opened
from workbench.engine.progress import Progress
from workbench.projects.questions import Questions


def shop(rows=120):
    """Sales follow the price, and a return follows the region. The noise column drives nothing."""
    random = np.random.default_rng(3)
    price, north = random.normal(20, 3, rows), random.random(rows) < 0.5
    sales = 200 - 5 * price + random.normal(0, 4, rows)
    returned = random.random(rows) < np.where(north, 0.9, 0.1)
    lines = ["order id,date,region,noise,price,returned,sales"]
    for at in range(rows):
        cells = (
            1000 + at, np.datetime64("2024-01-01") + at, "north" if north[at] else "south",
            f"{random.normal():.2f}" if at % 9 else "", f"{price[at]:.2f}", int(returned[at]), f"{sales[at]:.1f}",
        )  # fmt: skip
        lines.append(",".join(map(str, cells)))
    return "\n".join(lines)


def offered(text, name=None):
    questions = Questions.of(opened(text).table, Progress())
    about = questions.about(name or questions.likely_outcome)
    return {question.caption: question.options for question in (*about, *questions.about_the_table())}


@pytest.mark.parametrize(
    ("column", "question", "panel", "answer"),
    [
        ("sales", "What drives it?", "regression", "Where price is"),
        ("sales", "Predict it", "regression", "The predicted sales is"),
        ("sales", "Compare groups", "regression", "by region"),
        ("sales", "Forecast it", "sequences", "“sales”"),
        ("returned", "What drives it?", "classify", "“region” clearly goes with “returned”"),
        ("returned", "Predict it", "classify", "predicts “returned”"),
        ("sales", "Fill the gaps", "fill", "Filled 14 cells"),
        ("sales", "Find groups", "structure", "120 rows"),
    ],
)
def test_each_question_is_one_click_from_its_answer(user, file, column, question, panel, answer):
    user.open(file(shop()))
    user.choose(user.panel("data").questions.column, column)
    user.press_button(question)
    user.settle()
    assert user.window.docks.current == panel
    user.wait_until(
        lambda: answer in user.panel(panel).page.view.headline.text() and user.panel(panel).page.is_current()
    )


def test_a_question_follows_the_clicked_column_sets_old_choices_aside_and_can_be_undone(user, file):
    user.open(file(shop()))
    page = user.go_to("regression").page
    page.change("Choose", {"response": "noise", "floor": 0.0})
    user.click_cell(user.go_to("data").table, 0, 4)
    user.press_button("What drives it?")
    user.settle()
    assert (page.result.settings["response"], page.result.settings["floor"]) == ("price", None)
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert page.result is None and page.options()["floor"] == 0


def test_identifiers_and_the_time_are_no_predictors():
    assert offered(shop())["What drives it?"] == {
        "response": "sales",
        "predictors": ("region", "noise", "price", "returned"),
    }
    assert list(offered(shop(), "order id")) == ["Fill the gaps", "Find groups"]


def test_only_what_the_columns_allow_is_offered():
    numbers = np.random.default_rng(0).normal(size=(30, 2)).round(2)
    assert list(offered("a,b\n" + "\n".join(f"{a},{b}" for a, b in numbers))) == [
        "What drives it?",
        "Predict it",
        "Find groups",
    ]
    assert list(offered("year,flow\n" + "\n".join(f"{1990 + at},{a}" for at, (a, _) in enumerate(numbers)))) == [
        "Forecast it"
    ]
    assert not offered("a,b\n1.5,2\n2.5,7\n0.1,3")


def test_the_open_ends_of_intervals_are_no_gaps():
    numbers = np.random.default_rng(0).normal(size=(30, 2)).round(2)
    questions = offered("dose,lower,upper\n" + "\n".join(f"{a},{b if b > 0 else ''},{max(b, 0)}" for a, b in numbers))
    assert "Fill the gaps" not in questions and questions["What drives it?"]["given_as"] == "interval"


def test_the_navigator_fits_a_laptop_with_room_for_the_project(user):
    navigator = user.window.navigator
    assert navigator.visualItemRect(navigator.entry("report")).bottom() <= 520
