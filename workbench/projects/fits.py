"""The fit that a project's network comes from."""

from typing import TYPE_CHECKING, cast

from workbench.models.report import Request
from workbench.models.result import Result
from workbench.projects.state import ProjectState

if TYPE_CHECKING:
    from workbench.analyses.networks.fit import Fitted


def fit_key(network_id: str) -> str:
    """Under it lie the fit's job, its result, and its choice of table and options."""
    return f"fit/{network_id}"


def last_fit(key: str, state: ProjectState) -> "Result[Fitted] | None":
    """The fit that made this item, unless the item has been edited since."""
    fit = cast("Result[Fitted] | None", state.results.get(fit_key(key)))
    return fit if fit and fit.outputs.network.revision == state.items[key].revision else None


def fit_behind(key: str, state: ProjectState) -> Request | None:
    """That fit's request, with the revision that its table then had; None if the table has been removed."""
    if (fit := last_fit(key, state)) is None:
        return None
    unchanged = (other for other, item in state.items.items() if item.revision == fit.inputs["table"])
    table = next(unchanged, state.page(fit_key(key)).items.get("table", ""))
    items = {"network": (key, state.items[key].revision), "table": (table, fit.inputs["table"])}
    return Request(fit.analysis, fit.settings, items) if table in state.items else None


def changed_table(key: str, state: ProjectState) -> str | None:
    """The name of the table that this item was fitted to, if that has changed since."""
    fit = fit_behind(key, state) if key in state.items else None
    return state.items[fit.items["table"][0]].name if fit and is_outdated(fit, state) else None


def is_outdated(fit: Request, state: ProjectState) -> bool:
    table, revision = fit.items["table"]
    return state.items[table].revision != revision
