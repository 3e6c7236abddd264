"""Keeps the beliefs up to date with the network, its evidence and any fit that is being watched."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.analyses.networks.beliefs import BeliefSettings, written_out
from workbench.analyses.networks.evidence import evidence_options
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.analyses.networks.preview import Preview
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals, NetworkBeliefs
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result
from workbench.ui.jobs import Job
from workbench.ui.widgets.controls import delayed
from workbench.ui.workspace import Workspace

_KEY = "network beliefs"
_STALE_AFTER_MILLISECONDS = 150


class Beliefs(QObject):
    """`result` is the newest answer. It is marked `stale` if the next one is slow to come, or was cancelled."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = workspace.jobs
        self.result: Result | None = None
        self.error: InputError | None = None
        self.stale = False
        self._asked: object = None
        self._written: tuple[Result, bool, Result] | None = None
        self._preview: Preview | None = None
        self._waiting: tuple[NetworkDocument, Preview | None] | None = None
        self._slow = delayed(self, _STALE_AFTER_MILLISECONDS, self._mark_stale)

    @property
    def found(self) -> NetworkBeliefs | None:
        return None if self.result is None else self.result.outputs["beliefs"]

    @property
    def busy(self) -> bool:
        return _KEY in self._jobs.running

    def written_out(
        self, document: NetworkDocument, intervals: BeliefIntervals | None, prior: Mapping[str, Any]
    ) -> Result | None:
        """The answer as it is copied and reported, if it is this document's. `intervals` are those on show."""
        if self.result is None or self.stale or self.busy or self._preview is not None or document.drafts:
            return None
        if self._asked != (document.revision, document.scenario):
            return None
        if self._written is None or self._written[:2] != (self.result, bool(intervals)):
            extra = {"intervals": True, **prior} if intervals else {}
            settings = BeliefSettings.parse({**self.result.settings, **extra})
            whole = written_out(self.result, document.network, settings, intervals)
            self._written = self.result, bool(intervals), replace(whole, settings=settings.model_dump(mode="json"))
        return self._written[2]

    def follow(self, document: NetworkDocument, preview: Preview | None, again: bool = False) -> None:
        asked = (document.revision, document.scenario)
        self._waiting = None
        if asked == self._asked and preview is self._preview and not again:
            return
        if asked == self._asked and self.busy and preview is not None:
            # Superseding on every frame of a fit could starve a slow network of answers altogether.
            self._waiting = (document, preview)
            return
        self._asked = asked
        self._preview = preview
        if not document.network.nodes:
            self._jobs.cancel(_KEY)
            self._land(None, None)
            return
        inputs = NetworkInputs(preview.network, preview.tables) if preview else NetworkInputs(document.network)
        options = evidence_options(document.scenario.within(inputs.network))
        self._slow.start()
        self._jobs.start(
            Job(
                _KEY, "Updating beliefs", lambda progress: INFER(inputs, InferSettings.parse(options), progress),
                lambda result: self._land(result, None), lambda error: self._land(None, error), self._mark_stale,
            )
        )  # fmt: skip

    def _mark_stale(self) -> None:
        self.stale = True
        self.changed.emit()

    def _land(self, result: Result | None, error: InputError | None) -> None:
        self._slow.stop()
        self.result, self.error, self.stale = result, error, False
        self.changed.emit()
        if self._waiting is not None:
            self.follow(*self._waiting)
