"""Brings an old project's JSON up to date, before any object is built. Only these modules know old shapes."""

from collections.abc import Callable

from workbench.projects.migrations import networks
from workbench.projects.migrations.columns import stored_values
from workbench.projects.migrations.defaults import keep_old_defaults
from workbench.projects.migrations.outputs import typed_outputs
from workbench.projects.migrations.pages import typed_pages
from workbench.projects.migrations.regression_gaps import keep_rows_left_out
from workbench.projects.migrations.steps import several_statistics
from workbench.projects.migrations.tree import Tree

Migration = Callable[[Tree], None]

MIGRATIONS: tuple[tuple[int, Migration], ...] = (
    # Each changes the tree in place. They run in order, on files older than the version beside them.
    (2, networks.give_nodes_definitions),
    (2, networks.type_the_findings),
    (2, typed_pages),
    (2, typed_outputs),
    (2, keep_old_defaults),
    (2, keep_rows_left_out),
    (2, stored_values),
    (2, several_statistics),
)


def migrate(project: Tree, version: int) -> None:
    for brings_to, migration in MIGRATIONS:
        if version < brings_to:
            migration(project)
