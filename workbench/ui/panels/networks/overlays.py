"""What is worked out in the background and laid over the cards: intervals, arc strengths and d-separation."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.analyses.explain.arcs import arc_strengths, separated_from
from workbench.analyses.explain.case import evidence_options
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings, is_fitted
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.progress import Progress
from workbench.models.networks.document import NetworkDocument
from workbench.projects.fits import fit_key
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.editing import Editing

_ON_AT_FIRST = {"intervals": True, "strengths": False, "separated": False, "overview": True, "table": True}


class Overlays(QObject):
    """`found` has each overlay that is switched on and up to date. One that fails is left out: the beliefs say why."""

    changed = Signal()

    def __init__(self, editing: Editing, parent: QObject) -> None:
        super().__init__(parent)
        self._editing, self._workspace = editing, editing.workspace
        self._asked: dict[str, object] = {}
        self.found: dict[str, Any] = {}

    def is_on(self, name: str) -> bool:
        return self._workspace.state.view.get(f"network {name}", str(_ON_AT_FIRST[name])) == "True"

    def toggle(self, name: str) -> None:
        self._workspace.project.amend(self._workspace.state.with_view(f"network {name}", str(not self.is_on(name))))

    def remarks(self) -> list[str]:
        """A key to what is on show."""
        some_lack_one = bool(self.found.get("intervals", {}).get("no_interval"))
        keys = {
            "intervals": "⊢⊣ 90% interval" + ", except where marked ?" * some_lack_one,
            "strengths": "thicker arcs are stronger",
            "separated": f"faded: {len(self.found.get('separated', ())):,} that tell nothing about the selection",
        }
        return [key for name, key in keys.items() if name in self.found]

    def follow(self, document: NetworkDocument, selected: list[str], beliefs_are_exact: bool) -> None:
        network, options = document.network, evidence_options(document.scenario)
        case = (network.revision, document.scenario)
        prior = self.prior_of_the_fit()
        self._follow(
            "intervals",
            (case, prior) if beliefs_are_exact and is_fitted(network) else None,
            lambda progress: (
                INTERVALS(NetworkInputs(network), IntervalSettings.parse(options | prior), progress).values
            ),
        )
        self._follow("strengths", network.revision, lambda progress: arc_strengths(network, progress))
        self._follow(
            "separated",
            (case, selected) if selected else None,
            lambda _: set(separated_from(network, selected, EvidenceSettings.parse(options))),
        )

    def prior_of_the_fit(self) -> dict[str, Any]:
        fit = self._workspace.state.results.get(fit_key(self._editing.key))
        if fit is None:
            return {}
        if fit.settings["prior"] == "current":
            return {"pseudo_count": 0, "prior_weight": fit.settings["prior_weight"]}
        return {"pseudo_count": fit.settings["pseudo_count"]}

    def _follow(self, name: str, request: object, work: Callable[[Progress], Any]) -> None:
        request = request if self.is_on(name) else None
        if request == self._asked.get(name):
            return
        self._asked[name] = request
        self.found.pop(name, None)

        def land(answer: Any) -> None:
            self.found[name] = answer
            self.changed.emit()

        if request is None:
            self._workspace.jobs.cancel(f"network {name}")
        else:
            self._workspace.jobs.start(Job(f"network {name}", "", work, land, lambda _: None))
