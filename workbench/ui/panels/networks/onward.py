"""Takes the network on view to the panels that do more with it."""

from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.editing import Editing


class Onward:
    def __init__(self, editing: Editing, canvas: NetworkCanvas) -> None:
        self._editing, self._canvas, self._workspace = editing, canvas, editing.workspace

    def learn(self) -> None:
        self._show("structure", "structure/search")

    def review(self) -> None:
        self._pick_for("structure/review")
        self._show("structure", "structure/review")

    def apply(self) -> None:
        self._pick_for("impute")
        self._show("impute", "impute")

    def compare_scenarios(self) -> None:
        self._show("explain", "explain scenarios")

    def explain(self) -> None:
        """The selected node becomes the target, unless it has evidence of its own."""
        state, key = self._workspace.state, f"explain/{self._editing.key}"
        if free := [name for name in self._canvas.selected if name not in self._editing.document.scenario.nodes]:
            choices = {**state.settings.get(key, {}), "target": free[-1], "state": None}
            self._workspace.project.amend(state.with_settings(key, choices))
        self._workspace.panel_requested.emit("explain")

    def _pick_for(self, page: str) -> None:
        state = self._workspace.state
        saved = state.settings.get(page, {})
        items = {**saved.get("items", {}), "network": self._editing.key}
        self._workspace.project.amend(state.with_settings(page, {**saved, "items": items}))

    def _show(self, panel: str, page: str) -> None:
        self._workspace.project.amend(self._workspace.state.with_view(f"{panel} page", page))
        self._workspace.panel_requested.emit(panel)
