"""What the user can do with kept results, from a result's buttons, the navigator or their own panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from workbench.errors import InputError
from workbench.models.result import Result
from workbench.projects.keeping import MOST_COMPARED, is_current, kept_from, of_its_kind, replacing, showing
from workbench.projects.state import new_id
from workbench.ui.widgets.reopening import reopen
from workbench.ui.workspace import Workspace


def keep(workspace: Workspace, result: Result) -> None:
    state, key = workspace.state, new_id()
    try:
        state = showing(state.with_kept(key, kept_from(result, state)), key)
    except InputError as error:
        workspace.notified.emit(str(error), "warning")
        return
    workspace.project.apply("Keep the result", state)
    ways_on: dict[str, Callable[[], None]] = {}
    if others := of_its_kind(state, key):
        ways_on["Compare"] = partial(compare, workspace, key)
    if (origin := state.view.get("reopened", "")) in others:
        ways_on[f"Replace “{state.kept[origin].name}”"] = partial(_replace, workspace, origin, key)
    workspace.offered.emit(f"Kept as “{state.kept[key].name}”, under Kept results.", ways_on)


def show(workspace: Workspace, key: str, *beside: str) -> None:
    workspace.project.amend(showing(workspace.state, key, *beside))
    workspace.panel_requested.emit("kept")


def compare(workspace: Workspace, key: str) -> None:
    """With the newest others of its kind."""
    if key in workspace.state.kept:
        show(workspace, key, *of_its_kind(workspace.state, key)[1 - MOST_COMPARED :])


def open_again(workspace: Workspace, key: str) -> None:
    kept = workspace.state.kept[key]
    holds = kept.is_whole and is_current(kept, workspace.state)
    if reopen(workspace, kept.name, kept.request, kept.result if holds else None):
        workspace.project.amend(workspace.state.with_view("reopened", key))


def rename(workspace: Workspace, key: str, name: str) -> None:
    state = workspace.state
    if name and key in state.kept and name != state.kept[key].name:
        workspace.project.apply("Rename", state.with_kept(key, replace(state.kept[key], name=name)))


def duplicate(workspace: Workspace, key: str) -> None:
    state, copy = workspace.state, new_id()
    kept = state.kept[key]
    state = state.with_kept(copy, replace(kept, name=f"Copy of {kept.name}"))
    workspace.project.apply(f"Duplicate “{kept.name}”", showing(state, copy))


def remove(workspace: Workspace, key: str) -> None:
    name = workspace.state.kept[key].name
    workspace.project.apply(f"Remove “{name}”", workspace.state.without_kept(key))
    workspace.notified.emit(f"Removed “{name}”. Undo brings it back.", "info")


def _replace(workspace: Workspace, old: str, new: str) -> None:
    state = workspace.state
    if old in state.kept and new in state.kept:
        workspace.project.apply(f"Replace “{state.kept[old].name}”", showing(replacing(state, old, new), old))
