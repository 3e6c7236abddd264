"""Gives a script's tables the roles that its flags name."""

from collections.abc import Mapping
from typing import TypeVar

from workbench.analyses.tables.role_choices import OPTION_OF, RoleSettings, named_role
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.role import Role

Item = TypeVar("Item")


def with_roles_named(
    items: Mapping[str, Item], settings: RoleSettings, progress: Progress
) -> dict[str, Item | Dataset]:
    """A role goes to every table that has its column, and some table must."""
    requests = settings.requests()
    if not requests:
        return dict(items)
    # Imported late, since few scripts need the steps.
    from workbench.analyses.tables.preparation.recasting import recast

    tables = {name: item for name, item in items.items() if isinstance(item, Dataset)}
    chosen: dict[str, list[Role]] = {name: [] for name in tables}
    for kind, column, detail in requests:
        problems = []
        for name, table in tables.items():
            try:
                chosen[name].append(named_role(table, kind, column, OPTION_OF[kind], detail))
            except InputError as error:
                problems.append(error)
        if len(problems) == len(tables):
            raise problems[0] if problems else InputError("No table is read here. Leave the flag out.", OPTION_OF[kind])
    changed = {
        name: recast(tables[name], {role.topic: role for role in roles}, progress)
        for name, roles in chosen.items()
        if roles
    }
    return {**items, **changed}
