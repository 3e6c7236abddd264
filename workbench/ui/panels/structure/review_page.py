"""Suggests arcs for a drawn network, makes the chosen change, and compares networks."""

from PySide6.QtWidgets import QWidget

from workbench.analyses.structure.review import REVIEW
from workbench.errors import InputError
from workbench.models.networks.edits import add_arcs, remove_arcs
from workbench.projects.pages import REVIEW_NETWORK
from workbench.ui.widgets.matching_page import MatchingPage
from workbench.ui.workspace import Workspace


class ReviewPage(MatchingPage):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(workspace, REVIEW_NETWORK.key, "Review network", REVIEW, placeholder=placeholder)
        tip = "Makes the selected change, or else the first, in the network. Fit it again afterwards."
        self.change_button = self.next_step("Make the change", self._make_change, self._changes, tip)
        self.match = self.offer_matching()

    def _changes(self) -> tuple[tuple[str, str, str, float], ...]:
        result, document = self.result, self.items()["network"]
        return result.values["changes"] if result and document and result.inputs["network"] == document.revision else ()

    def _make_change(self) -> None:
        verb, parent, child, _ = self._changes()[max(0, self.view.tables[0].grid.currentIndex().row())]
        document, edit = self.items()["network"], add_arcs if verb == "add" else remove_arcs
        try:
            changed = document.with_network(edit(document.network, [(parent, child)]))
        except InputError as error:
            self.view.notice.say(str(error))
            return
        state = self.workspace.state.with_item(self.pickers["network"].key, changed)
        self.workspace.project.apply(f"{verb.capitalize()} arc", state)
        done = "Added" if verb == "add" else "Removed"
        self.workspace.notified.emit(
            f"{done} the arc. Fit “{document.name}” again to update its probabilities.", "info"
        )
        self.run()
