"""Keeps the beliefs up to date with the network, its evidence and any fit that is being watched."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.analyses.networks.beliefs import BeliefSettings, with_finding, written_out
from workbench.analyses.networks.evidence import evidence_options
from workbench.analyses.networks.infer import INFER, Inferred, InferSettings, NetworkInputs, numbers_before_evidence
from workbench.analyses.networks.preview import Preview
from workbench.analyses.temporal.infer import INFER_OVER_TIME, TimeSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals, NetworkBeliefs, NumberBelief
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result
from workbench.models.temporal.drawings import steps_covered
from workbench.models.temporal.nodes import is_temporal
from workbench.ui.widgets.controls import delayed
from workbench.ui.widgets.follower import Follower
from workbench.ui.workspace import Workspace

_STALE_AFTER_MILLISECONDS = 150


def _case_of(document: NetworkDocument) -> object:
    return document.revision, document.scenario, document.filtered, document.steps


class Beliefs(QObject):
    """`result` is the newest answer. It is marked `stale` if the next one is slow to come, or was cancelled."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._follower = Follower[Result[Inferred]](workspace.jobs, "network beliefs", "Updating beliefs", self._land)
        self.stale = False
        self.before: Mapping[str, NumberBelief] = {}
        self._case: object = None
        self._written: tuple[Result, bool, Result] | None = None
        self._preview: Preview | None = None
        self._waiting: tuple[NetworkDocument, Preview | None] | None = None
        self._slow = delayed(self, _STALE_AFTER_MILLISECONDS, self._mark_stale)

    @property
    def result(self) -> Result[Inferred] | None:
        return self._follower.answer

    @property
    def error(self) -> InputError | None:
        return self._follower.error

    @property
    def found(self) -> NetworkBeliefs | None:
        return None if self.result is None else self.result.outputs.beliefs

    @property
    def busy(self) -> bool:
        return self._follower.is_busy

    def written_out(
        self, document: NetworkDocument, intervals: BeliefIntervals | None, prior: Mapping[str, Any]
    ) -> Result | None:
        """The answer as it is copied and reported, if it is this document's. `intervals` are those on show."""
        if self.result is None or self.stale or self.busy or self._preview is not None or document.drafts:
            return None
        if self._case != _case_of(document):
            return None
        if self._written is None or self._written[:2] != (self.result, bool(intervals)):
            extra = {"intervals": True, **prior} if intervals else {}
            settings = BeliefSettings.parse({**self.result.settings, **extra})
            whole = written_out(self.result, document.network, settings, intervals)
            self._written = self.result, bool(intervals), replace(whole, settings=settings.model_dump(mode="json"))
        return self._written[2]

    def forget(self) -> None:
        """So that one network's beliefs are never shown on another."""
        self._follower.answer = None
        self.before = {}

    def follow(self, document: NetworkDocument, preview: Preview | None, again: bool = False) -> None:
        case = _case_of(document)
        self._waiting = None
        if case == self._case and self.busy and preview is not None and preview is not self._preview:
            # Superseding on every frame of a fit could starve a slow network of answers altogether.
            self._waiting = (document, preview)
            return
        is_new = case != self._case
        self._case = case
        self._preview = preview
        if not document.network.nodes:
            if is_new:
                self._follower.clear()
                self._settle()
            return

        def work(progress: Progress) -> Result[Inferred]:
            inputs = NetworkInputs(preview.network, preview.tables) if preview else NetworkInputs(document.network)
            options = evidence_options(document.scenario.within(inputs.network))
            if is_temporal(inputs.network):
                over_time = {"filter": document.filtered, "steps": steps_covered(document)}
                return INFER_OVER_TIME(inputs, TimeSettings.parse({**options, **over_time}), progress)
            settings = InferSettings.parse(options)
            result = INFER(inputs, settings, progress)
            if preview is None:
                result = with_finding(result, inputs.network, settings, progress)
            before = result.outputs.beliefs.numbers
            if before and (preview or document.scenario.nodes):
                before = numbers_before_evidence(document.network, progress)
            progress.check()
            self.before = before
            return result

        if self._follower.ask((case, preview), work, again):
            self._slow.start()

    def _mark_stale(self) -> None:
        self.stale = True
        self.changed.emit()

    def _land(self) -> None:
        if self._follower.is_current:
            self._settle()
        else:
            self._mark_stale()

    def _settle(self) -> None:
        self._slow.stop()
        self.stale = False
        self.changed.emit()
        if self._waiting is not None:
            self.follow(*self._waiting)
