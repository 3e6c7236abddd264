"""One explanation of the network on the canvas, under the evidence entered there."""

from collections import Counter
from functools import lru_cache
from heapq import nlargest
from itertools import chain
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.explain.joint import JointSettings
from workbench.analyses.networks.evidence import evidence_options
from workbench.analyses.networks.infer import NetworkInputs
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.findings import Finding
from workbench.projects.pages import PageState, explain_key
from workbench.ui.panels.explain.findings_box import FindingsBox
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import Choice, boxed, button, column, row
from workbench.ui.widgets.node_list import NodeList
from workbench.ui.widgets.option_form import Field
from workbench.ui.workspace import Workspace
from workbench.wording import listed, unused_name

_EVIDENCE_TIP = "What you have observed. It is the same evidence as on the network's canvas."


def _is_unsaved(document: NetworkDocument) -> bool:
    return bool(document.scenario.nodes) and document.scenario not in document.scenarios.values()


@lru_cache(maxsize=1)
def _best_connected(names: tuple[str, ...], arcs: tuple[tuple[str, str], ...], known: frozenset[str]) -> list[str]:
    """The two nodes with most arcs, among those not `known` if there are any."""
    degrees = Counter(chain.from_iterable(arcs))
    return nlargest(2, [name for name in names if name not in known] or names, degrees.__getitem__)


class ExplainPage(AnalysisPage):
    """All pages share their choice of nodes, which is kept for each network under `explain/<its id>`."""

    def __init__(self, workspace: Workspace, analysis: AnyAnalysis, placeholder: QWidget) -> None:
        super().__init__(
            workspace, f"explain {analysis.name}", "Explaining", analysis, live=True, placeholder=placeholder
        )
        self._declared = analysis.settings.options()
        self.network, self.target, self.state = Choice("Network"), Choice("Target"), Choice("State")
        self.nodes = NodeList(JointSettings.options()["joint"], lambda names: self._choose(joint=names))
        self.evidence = FindingsBox()
        self.evidence.finding_changed.connect(self._observe)
        change = button("Show on the network", lambda: workspace.panel_requested.emit("network"), "link")
        tip = "Saves this evidence under a name made from it, to set it beside the others."
        self.keep = button("Keep as a scenario", self._keep_scenario, tip=tip)
        self.controls.addWidget(self.keep)
        fields = [
            Field("Network", self.network),
            Field("Evidence", boxed(column(self.evidence, row(change, None), spacing=0)), _EVIDENCE_TIP),
        ]
        for name, control in (("target", self.target), ("state", self.state), ("joint", self.nodes.widget)):
            if name in self._declared:
                fields.append(Field(self._declared[name].label, control, self._declared[name].help))
        for place, field in enumerate(fields):
            self.controls.insertWidget(place, field)
        self.network.activated.connect(
            lambda: workspace.project.amend(workspace.state.with_view("network", self.network.key))
        )
        self.target.activated.connect(lambda: self._choose(target=self.target.key, state=None))
        self.state.activated.connect(lambda: self._choose(state=self.state.key or None))

    def _picked_sources(self) -> tuple[()]:
        """The network is the one on the canvas."""
        return ()

    def inputs(self) -> NetworkInputs:
        if (shown := self._shown()) is None:
            raise LookupError("Network")
        return NetworkInputs(shown[1].finished_network())

    def options(self) -> dict[str, Any]:
        options, shown = super().options(), self._shown()
        if shown is None:
            return options
        document = shown[1]
        scenarios = {"No evidence": {}, **{name: evidence_options(kept) for name, kept in document.scenarios.items()}}
        if _is_unsaved(document):
            scenarios[unused_name("Current evidence", scenarios)] = evidence_options(document.scenario)
        given = {**evidence_options(document.scenario), **self._choices(*shown), "scenarios": scenarios}
        return {**options, **{name: value for name, value in given.items() if name in options}}

    def refresh(self) -> None:
        documents, shown = self.workspace.state.of_kind(NetworkDocument), self._shown()
        self.network.set_choices({key: document.name for key, document in documents.items()})
        self.sidebar.setVisible(shown is not None)
        if shown is not None:
            self._show_choices(*shown)
        super().refresh()

    def _shown(self) -> tuple[str, NetworkDocument] | None:
        shown = self.workspace.state.shown("network", NetworkDocument)
        return shown if shown and shown[1].network.nodes else None

    def _choices(self, key: str, document: NetworkDocument) -> dict[str, Any]:
        """What the user chose and the network still has, or else a likely choice."""
        network, saved = document.network, self.workspace.state.page(explain_key(key)).options
        names = tuple(node.name for node in network.nodes if node.states_if_any) or network.names
        usual = _best_connected(names, network.arcs, frozenset(document.scenario.nodes))
        target = saved["target"] if saved.get("target") in network.index else usual[0]
        return {
            "target": target,
            "state": saved.get("state") if saved.get("state") in network[target].states_if_any else None,
            "joint": tuple(name for name in saved.get("joint", usual) if name in network.index),
        }

    def _choose(self, **changes: Any) -> None:
        if shown := self._shown():
            state = self.workspace.state.with_choices(
                explain_key(shown[0]), options={**self._choices(*shown), **changes}
            )
            self.workspace.project.apply("Change options", state, merge=self.key)

    def _observe(self, name: str, finding: Finding | None) -> None:
        """The target stays as it is, unless it is the node observed."""
        if (shown := self._shown()) is None:
            return
        key, document = shown
        choices = self._choices(key, document)
        if finding is not None and choices["target"] == name:
            del choices["target"], choices["state"]
        scenario = document.scenario.with_finding(name, finding)
        changed = self.workspace.state.with_item(key, document.with_scenario(scenario))
        step = f"Clear the finding on “{name}”" if finding is None else f"Observe “{name}”"
        self.workspace.project.apply(step, changed.with_page(explain_key(key), PageState(options=choices)))

    def _keep_scenario(self) -> None:
        if shown := self._shown():
            key, document = shown
            name = unused_name(listed(document.scenario.lines(document.network), 3), document.scenarios)
            saved = document.with_saved_scenario(name, document.scenario)
            self.workspace.project.apply("Save a scenario", self.workspace.state.with_item(key, saved))

    def _show_choices(self, key: str, document: NetworkDocument) -> None:
        network, choices = document.network, self._choices(key, document)
        self.network.choose(key)
        self.evidence.show_document(document)
        self.keep.setVisible("scenarios" in self._declared)
        self.keep.setEnabled(_is_unsaved(document))
        if "target" in self._declared:
            self.target.set_choices({node.name: node.label for node in network.nodes})
            self.target.choose(choices["target"])
            self.state.set_choices(
                {"": "The one raised most", **{name: name for name in network[choices["target"]].states_if_any}}
            )
            self.state.choose(choices["state"])
            self.state.setEnabled(not network[choices["target"]].is_number)
        if "joint" in self._declared:
            self.nodes.show([node for node in network.nodes if node.states_if_any], choices["joint"])
