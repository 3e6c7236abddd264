"""The question put before anything learns from a table that was set aside for testing."""

from collections.abc import Callable
from functools import partial

from workbench.projects.splits import Tables, other_part
from workbench.ui.widgets.notice import Notice


def ask_about_test_table(
    notice: Notice, tables: Tables, key: str, switch_to: Callable[[str], object], go_on: Callable[[], object]
) -> None:
    answers: dict[str, Callable[[], object]] = {"Learn from it anyway": go_on}
    if training := other_part(tables, key):
        answers = {"Use the training table": partial(switch_to, training), **answers}
    question = f"“{tables[key].name}” was set aside for testing. A model that learns from it cannot be tested on it."
    notice.say(question, "warning", answers)
