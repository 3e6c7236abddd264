"""An analysis page that fills in the columns that a table makes obvious, until the user has chosen some."""

from collections.abc import Mapping
from typing import Any, ClassVar

from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.analysis_page import AnalysisPage


class SuggestingPage(AnalysisPage):
    """`suggest` gives options for the source "table". They hold while none of `deciding` names one of its columns."""

    deciding: ClassVar[tuple[str, ...]]
    _suggestion: tuple[str, Mapping[str, Any]] = ("", {})

    def suggest(self, table: Dataset) -> Mapping[str, Any]:
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        options, table = super().options(), self.item_for("table")
        if table is None or any(options[name] in table.names for name in self.deciding):
            return options
        if self._suggestion[0] != table.revision:
            self._suggestion = table.revision, self.suggest(table)
        return {**options, **self._suggestion[1]}
