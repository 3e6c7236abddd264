"""In version 1 a summary had one statistic."""

from workbench.projects.migrations.tree import Tree, change_each


def several_statistics(project: Tree) -> None:
    change_each(project, "step", _change)


def _change(step: Tree) -> None:
    if step["kind"] == "summarise":
        options = step["options"]["map"]
        chosen = options.pop("statistic", "mean")
        options["mean"] = False
        options[chosen] = True
