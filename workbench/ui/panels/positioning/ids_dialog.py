"""Matches the ids of the scans and the transmitter table to the survey's."""

from collections.abc import Mapping, Sequence

from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import label
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.mapping_table import MappingRow, MappingTable


class IdsDialog(Dialog):
    def __init__(self, page: AnalysisPage, matches: Mapping[str, str | None], survey_ids: Sequence[str]) -> None:
        super().__init__(page, "Match ids", "Use these")
        self._page, self._same = page, dict(page.options()["same"])
        self._matches = dict(sorted(matches.items(), key=lambda entry: entry[1] is not None))
        self._choices = {"": "Leave out", **{name: name for name in survey_ids}}
        self.table = MappingTable(("Id in the scans or transmitters", "Id in the survey", ""), self._choose)
        advice = (
            "Say which survey id each one means. If a file lists them, open it and choose it under "
            "“Other names of transmitters”."
        )
        self.fill(label(advice, "muted", wrap=True), self.table)
        self.resize(680, 480)
        self._show_rows()

    def _choose(self, name: str, meant: str) -> None:
        self._same[name] = meant
        self._show_rows()

    def _show_rows(self) -> None:
        def mapped(name: str, match: str | None) -> MappingRow:
            if self._same.get(name) in self._choices:
                return MappingRow(name, name, self._choices, self._same[name], "your choice")
            return MappingRow(name, name, self._choices, match, "no match" if match is None else "matched")

        self.table.show_rows([mapped(*entry) for entry in self._matches.items()])

    def commit(self) -> None:
        self._page.change("Match ids", {"same": self._same})
