"""The fit that a project's network comes from."""

from workbench.models.report import Request
from workbench.models.result import Result
from workbench.projects.state import ProjectState

BEFORE = "before"
"""The output under which a project keeps the network that a fit began with."""


def fit_key(network_id: str) -> str:
    """Under it lie the fit's job, its result, and its settings: {"table": id, "options": values}."""
    return f"fit/{network_id}"


def last_fit(key: str, state: ProjectState) -> Result | None:
    """The fit that made this item, unless the item has been edited since."""
    fit = state.results.get(fit_key(key))
    return fit if fit and fit.outputs["network"].revision == state.items[key].revision else None


def fit_behind(key: str, state: ProjectState) -> Request | None:
    """That fit's request, with the revision that its table then had; None if the table has been removed."""
    if (fit := last_fit(key, state)) is None:
        return None
    unchanged = (other for other, item in state.items.items() if item.revision == fit.inputs["table"])
    table = next(unchanged, state.settings.get(fit_key(key), {}).get("table", ""))
    items = {"network": (key, state.items[key].revision), "table": (table, fit.inputs["table"])}
    return Request(fit.analysis, fit.settings, items) if table in state.items else None


def changed_table(key: str, state: ProjectState) -> str | None:
    """The name of the table that this item was fitted to, if that has changed since."""
    fit = fit_behind(key, state) if key in state.items else None
    return state.items[fit.items["table"][0]].name if fit and is_outdated(fit, state) else None


def is_outdated(fit: Request, state: ProjectState) -> bool:
    table, revision = fit.items["table"]
    return state.items[table].revision != revision
