"""Version 1 called a column's array `values`."""

from workbench.projects.migrations.tree import Tree, change_each


def stored_values(project: Tree) -> None:
    change_each(project, "column", _change)


def _change(column: Tree) -> None:
    column["stored"] = column.pop("values")
