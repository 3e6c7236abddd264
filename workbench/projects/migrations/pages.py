"""Version 1 kept a page's choices in a plain mapping, of several shapes, and switches as the words True and False."""

from contextlib import suppress

from workbench.projects.migrations.tree import DAMAGED, Tree, change_each, mapping, saved

_SWITCHES = tuple(f"network {name}" for name in ("intervals", "strengths", "separated", "overview", "table"))


def typed_pages(project: Tree) -> None:
    change_each(project, "project", _change)


def _change(project: Tree) -> None:
    pages = project["pages"] = project.pop("settings", mapping({}))
    for key, choices in pages["map"].items():
        # Damaged choices stay as they are, to be named as lost.
        with suppress(*DAMAGED):
            pages["map"][key] = _page(key, choices["map"])
    view = project.get("view", mapping({}))["map"]
    project["switches"] = mapping({name: view.pop(name) == "True" for name in _SWITCHES if name in view})


def _page(key: str, choices: Tree) -> Tree:
    if key.startswith("explain/"):
        return saved("page", options=mapping(choices))
    if key == "positioning plan":
        floors = choices.get("floors", mapping({}))["map"]
        return saved("page", options=mapping({"": choices.get("plan"), **floors}))
    items = mapping({"table": choices["table"]}) if key.startswith("fit/") else choices.get("items", mapping({}))
    return saved("page", items=items, options=choices.get("options", mapping({})))
