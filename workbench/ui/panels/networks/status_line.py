"""The line under the canvas: what the beliefs rest on, or why there are none."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.analyses.networks.query import ImpossibleEvidenceError
from workbench.models.decisions.diagram_form import TooEarlyError
from workbench.models.networks.document import NetworkDocument
from workbench.ui.panels.networks.beliefs import Beliefs
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.widgets.controls import ElidedLabel, column, row, set_role
from workbench.ui.widgets.notice import Notice
from workbench.wording import quoted


class StatusLine(QWidget):
    about_to_resize = Signal()

    def __init__(self, commands: EvidenceCommands, retry: Callable[[], None], refit: Callable[[], None]) -> None:
        super().__init__()
        self._commands, self._retry, self._refit = commands, retry, refit
        self.problem, self.summary = Notice(), ElidedLabel(role="caption")
        column(self.problem, row(None, self.summary), margins=(10, 0, 14, 5), spacing=4, on=self)
        set_role(self, "canvas")

    def show_beliefs(
        self,
        document: NetworkDocument,
        beliefs: Beliefs,
        previewing: bool,
        remarks: list[str],
        changed_table: str | None,
    ) -> None:
        if beliefs.error is not None:
            impossible = isinstance(beliefs.error, ImpossibleEvidenceError | TooEarlyError)
            self._say(str(beliefs.error), "error", {"Clear evidence": self._commands.clear} if impossible else {})
        elif beliefs.stale and not beliefs.busy:
            self._say("The beliefs are out of date: their update was cancelled.", "warning", {"Update": self._retry})
        elif document.drafts:
            self._say(
                f"A row of {quoted(document.drafts)} does not sum to 1. Until it does, beliefs use its old values.",
                "warning",
                {},
            )
        elif beliefs.result is not None and beliefs.result.warnings:
            self._say(" ".join(beliefs.result.warnings), "warning", {})
        elif changed_table is not None:
            self._say(
                f"“{changed_table}” has changed since this network was fitted.", "info", {"Fit again…": self._refit}
            )
        else:
            self._say("", "info", {})
        parts = ["showing the fit's progress"] if previewing else []
        if beliefs.stale and beliefs.busy:
            parts.append("updating…")
        elif (found := beliefs.found) is not None:
            parts += [*remarks, document.scenario.summary()]
            if document.scenario.findings:
                parts.append(found.evidence_text())
            if found.sampling is None:
                parts.append("exact" if found.exact else "approximate")
            else:
                parts.append(f"approximate: standard error up to {100 * found.sampling.largest_error:.2g} points")
        self.summary.setText("     ".join(parts))

    def _say(self, text: str, level: str, ways_out: dict[str, Callable[[], object]]) -> None:
        if text != self.problem.text:
            self.about_to_resize.emit()
            self.problem.say(text, level, ways_out)
