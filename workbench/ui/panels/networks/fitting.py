"""Runs a fit, and makes its outcome one undoable step."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings, Fitted
from workbench.analyses.tables.role_choices import OpenQuestionError
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.fits import fit_key
from workbench.projects.pages import PageState
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.widgets.role_changes import answer_buttons


def start_fit(editing: Editing, table_id: str, options: Mapping[str, Any], watch: bool = False) -> None:
    """Raises InputError if it cannot begin."""
    workspace, network_id, settings = editing.workspace, editing.key, FitSettings.parse(options)
    key = fit_key(network_id)
    editing.document.finished_network()

    def document() -> NetworkDocument:
        return workspace.state.of_kind(NetworkDocument)[network_id]

    def inputs() -> FitInputs:
        return FitInputs(document().network, workspace.state.of_kind(Dataset)[table_id])

    def done(result: Result[Fitted]) -> None:
        before = document().renamed(f"{document().name} before the fit")
        result = replace(result, outputs=replace(result.outputs, before=before))
        fitted = document().with_network(result.outputs.network.renamed(document().name))
        state = workspace.state.with_item(network_id, fitted).with_result(key, result).with_view("monitor", key)
        workspace.project.apply("Fit to data", state)

    def failed(error: InputError) -> None:
        if isinstance(error, OpenQuestionError):
            workspace.offered.emit(
                error.question.text, answer_buttons(workspace, error.table.name, error.question, again)
            )
        else:
            editing.refused.emit(f"The fit failed. {error}")

    def again() -> None:
        if editing.key == network_id:
            start_fit(editing, table_id, options, watch)

    # Remembered at once, so that a fit that fails or is discarded does not cost the user their choices.
    workspace.project.amend(workspace.state.with_page(key, PageState({"table": table_id}, dict(options))))
    title = f"Fitting “{document().name}” to “{inputs().table.name}”"
    workspace.analyse(key, title, FIT, inputs, settings, monitored=True, watch=watch, on_done=done, on_error=failed)
