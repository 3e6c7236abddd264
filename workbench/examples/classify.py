"""Examples for the Classify panel. All are simulated from figures made up for the purpose."""

import numpy as np

from workbench.examples.structure import customer_table, example_project
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.state import ProjectState

_WORDS = {
    "both": "the a to you your for now today call please get is on we and this at new week just send time back",
    "ordinary": "lunch meeting home tomorrow sorry later mum train dinner thanks love running late see work tonight ok",
    "spam": "free winner prize claim urgent cash offer £ guaranteed reply stop bonus click selected voucher ! 08001234",
}


def leavers() -> ProjectState:
    table, rows = customer_table(4000, 0.1), np.arange(4000)
    parts = {
        "table": table.take(rows[:3000]).renamed("past customers"),
        "test": table.take(rows[3000:]).renamed("test customers"),
    }
    return example_project("classify", "compare", parts, target="Left")


def messages() -> ProjectState:
    random = np.random.default_rng(3)
    is_spam = random.random(1200) < 0.2

    def message(spam: bool) -> str:
        kinds = random.choice(list(_WORDS), random.integers(5, 16), p=[0.56, 0.07, 0.37] if spam else [0.6, 0.36, 0.04])
        return " ".join((words := _WORDS[kind].split())[int(len(words) * random.random() ** 1.6)] for kind in kinds)

    columns = (
        Column.of_categories("Kind", 1 * is_spam, ("ordinary", "spam")),
        Column.of_text("Message", list(map(message, is_spam))),
    )
    return example_project("classify", "compare", {"table": Dataset("messages", columns)}, target="Kind")
