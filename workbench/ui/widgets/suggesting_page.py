"""An analysis page that fills in the columns that a table makes obvious, until the user has chosen some."""

from collections.abc import Mapping
from typing import Any, ClassVar

from workbench.models.result import Made
from workbench.models.tables.dataset import Dataset
from workbench.ui.widgets.analysis_page import AnalysisPage


class SuggestingPage(AnalysisPage[Made]):
    """`suggest` gives options for the source "table". They hold while none of `deciding` names one of its columns."""

    deciding: ClassVar[tuple[str, ...]]
    heeded: ClassVar[tuple[str, ...]] = ()
    """The other options on which a suggestion depends."""
    _suggestion: tuple[object, Mapping[str, Any]] = (None, {})

    def suggest(self, table: Dataset, options: Mapping[str, Any]) -> Mapping[str, Any]:
        raise NotImplementedError

    def options(self) -> dict[str, Any]:
        options, table = super().options(), self.item_for("table")
        if table is None or any(_is_chosen(options[name], table) for name in self.deciding):
            return options
        subject = (table.revision, *(options[name] for name in self.heeded))
        if self._suggestion[0] != subject:
            self._suggestion = subject, self.suggest(table, options)
        return {**options, **self._suggestion[1]}


def _is_chosen(value: object, table: Dataset) -> bool:
    """Unticking every column is a choice too."""
    if isinstance(value, list | tuple):
        return not value or any(name in table.names for name in value)
    return value in table.names
