"""The way on from predictions that were made on their own training rows: split the table, and train again."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.bounds.predictions import UNTESTED
from workbench.analyses.tables.preparation.revising import split_parts
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import COMPARE_CLASSIFIERS
from workbench.projects.state import new_id
from workbench.ui.jobs import Job
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import boxed, column
from workbench.ui.widgets.notice import Notice

_STEP = "Test it properly"


def proper_test_offer(page: AnalysisPage) -> QWidget:
    notice = Notice()
    offer = boxed(column(notice, None))
    notice.say("Set some rows aside at random, and train again on the rest.", "info", {_STEP: lambda: _split(page)})
    page.refreshed.connect(lambda: offer.setVisible(page.is_current() and _is_untested(page)))
    return offer


def _is_untested(page: AnalysisPage) -> bool:
    return page.result is not None and UNTESTED in page.result.values


def _split(page: AnalysisPage) -> None:
    workspace, table, target = page.workspace, page.items()["table"], page.options()["truth"]

    def set_up_classify(tables: list[Dataset]) -> None:
        state, items = workspace.state, {"table": new_id(), "test": new_id()}
        for key, part in zip(items.values(), tables, strict=True):
            state = state.with_item(key, part)
        no_networks = dict.fromkeys(state.page(COMPARE_CLASSIFIERS.key).items, "")
        workspace.project.apply(_STEP, state)
        workspace.hand_over(COMPARE_CLASSIFIERS, no_networks | items, {"target": target})
        sizes = f"{tables[0].rows:,} rows for training and {tables[1].rows:,} for testing"
        workspace.notified.emit(f"“{table.name}” was split at random: {sizes}. Press Run.", "info")

    workspace.jobs.start(Job("bounds/split", _STEP, lambda _: split_parts(table, {}), set_up_classify))
