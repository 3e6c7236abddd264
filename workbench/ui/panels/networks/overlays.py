"""What is worked out in the background and laid over the cards: intervals, arc strengths and d-separation."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.analyses.explain.arcs import arc_strengths, separated_from
from workbench.analyses.explain.intervals import INTERVALS, IntervalSettings, is_fitted
from workbench.analyses.networks.evidence import evidence_options
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.progress import Progress
from workbench.models.decisions.nodes import is_diagram
from workbench.models.networks.beliefs import BeliefIntervals
from workbench.models.networks.document import NetworkDocument
from workbench.models.temporal.nodes import is_temporal
from workbench.projects.fits import fit_key
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.follower import Follower

_ON_AT_FIRST = {"intervals": True, "strengths": False, "separated": False, "table": True}
_FOR_LARGE_NETWORKS = ("nodes", "overview")


class Overlays(QObject):
    """An overlay is there only while it is switched on and up to date. If one fails, the beliefs say why."""

    changed = Signal()

    def __init__(self, editing: Editing, parent: QObject) -> None:
        super().__init__(parent)
        self._editing, self._workspace = editing, editing.workspace
        self.is_large = self.is_narrow = False
        jobs = self._workspace.jobs
        self._intervals = Follower[BeliefIntervals](jobs, "network intervals", "", self.changed.emit)
        self._strengths = Follower[Sequence[float]](jobs, "network strengths", "", self.changed.emit)
        self._separated = Follower[Collection[str]](jobs, "network separated", "", self.changed.emit)

    @property
    def intervals(self) -> BeliefIntervals | None:
        return self._intervals.current

    @property
    def strengths(self) -> Sequence[float] | None:
        return self._strengths.current

    @property
    def separated(self) -> Collection[str]:
        return self._separated.current or ()

    def is_on(self, name: str) -> bool:
        # A diagram's advice has the room beside the canvas.
        has_room = not (self.is_narrow or is_diagram(self._editing.document.network))
        at_first = self.is_large and has_room if name in _FOR_LARGE_NETWORKS else _ON_AT_FIRST[name]
        return self._workspace.state.switches.get(f"network {name}", at_first)

    def toggle(self, name: str) -> None:
        self._workspace.project.amend(self._workspace.state.with_switch(f"network {name}", not self.is_on(name)))

    def remarks(self) -> list[str]:
        """A key to what is on show."""
        some_lack_one = bool(self.intervals and self.intervals.unfounded)
        keys: dict[Follower[Any], str] = {
            self._intervals: "⊢⊣ 90% interval" + ", except where marked ?" * some_lack_one,
            self._strengths: "thicker arcs are stronger",
            self._separated: f"faded: {len(self.separated):,} that tell nothing about the selection",
        }
        return [key for overlay, key in keys.items() if overlay.current is not None]

    def follow(self, document: NetworkDocument, selected: list[str], beliefs_are_exact: bool) -> None:
        network = document.network
        case = (network.revision, document.scenario)
        prior = self.prior_of_the_fit()

        def intervals(progress: Progress) -> BeliefIntervals:
            settings = IntervalSettings.parse(evidence_options(document.scenario) | prior)
            return INTERVALS(NetworkInputs(network), settings, progress).outputs

        self._follow(
            self._intervals, "intervals", (case, prior) if beliefs_are_exact and is_fitted(network) else None, intervals
        )
        self._follow(self._strengths, "strengths", network.revision, lambda progress: arc_strengths(network, progress))
        self._follow(
            self._separated,
            "separated",
            (case, selected) if selected else None,
            lambda _: set(separated_from(network, selected, document.scenario)),
        )

    def prior_of_the_fit(self) -> dict[str, Any]:
        fit = self._workspace.state.results.get(fit_key(self._editing.key))
        if fit is None:
            return {}
        if fit.settings["prior"] == "current":
            return {"pseudo_count": 0, "prior_weight": fit.settings["prior_weight"]}
        return {"pseudo_count": fit.settings["pseudo_count"] or 0}

    def _follow(self, overlay: Follower[Any], name: str, request: object, work: Callable[[Progress], Any]) -> None:
        if request is not None and self.is_on(name) and not is_temporal(self._editing.document.network):
            overlay.ask(request, work)
        elif overlay.request is not None:
            overlay.clear()
