"""Takes the network on view to the panels that do more with it."""

from workbench.models.temporal.nodes import is_temporal
from workbench.projects.pages import (
    APPLY_TO_DATA,
    COMPARE_SCENARIOS,
    DIAGNOSIS,
    LEARN_OVER_TIME,
    LEARN_STRUCTURE,
    REVIEW_NETWORK,
    TEST_ON_DATA,
    explain_key,
)
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.panels.networks.editing import Editing


class Onward:
    def __init__(self, editing: Editing, canvas: NetworkCanvas) -> None:
        self._editing, self._canvas, self._workspace = editing, canvas, editing.workspace

    def learn(self) -> None:
        self._workspace.hand_over(LEARN_OVER_TIME if is_temporal(self._editing.document.network) else LEARN_STRUCTURE)

    def review(self) -> None:
        self._workspace.hand_over(REVIEW_NETWORK, {"network": self._editing.key})

    def apply(self) -> None:
        self._workspace.hand_over(APPLY_TO_DATA, {"network": self._editing.key})

    def validate(self) -> None:
        targets = {"target": tuple(self._canvas.selected)} if self._canvas.selected else None
        self._workspace.hand_over(TEST_ON_DATA, {"network": self._editing.key}, targets)

    def diagnose(self) -> None:
        self._workspace.hand_over(DIAGNOSIS)

    def compare_scenarios(self) -> None:
        self._workspace.hand_over(COMPARE_SCENARIOS)

    def explain(self) -> None:
        """The selected node becomes the target, unless it has evidence of its own."""
        if free := [name for name in self._canvas.selected if name not in self._editing.document.scenario.nodes]:
            choices = {"target": free[-1], "state": None}
            state = self._workspace.state.with_choices(explain_key(self._editing.key), options=choices)
            self._workspace.project.amend(state)
        self._workspace.panel_requested.emit("explain")
