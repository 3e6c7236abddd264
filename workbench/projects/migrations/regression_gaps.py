"""Version 1 left out the rows that lack a predictor, so a regression that did must now say so among its options."""

from contextlib import suppress

from workbench.projects.migrations.tree import DAMAGED, Tree, change_each, mapping, saved


def keep_rows_left_out(project: Tree) -> None:
    change_each(project, "request", _drop)
    change_each(project, "result", _drop_if_it_did)
    change_each(project, "project", _tell_the_page)


def _drop(made: Tree) -> None:
    if made.get("analysis") == "regress":
        made["settings"]["map"]["gaps"] = "drop"


def _drop_if_it_did(result: Tree) -> None:
    if "Left out" in str(result.get("warnings")):
        _drop(result)


def _tell_the_page(project: Tree) -> None:
    for key, result in project.get("results", mapping({}))["map"].items():
        # A damaged result or page stays as it is, to be named as lost.
        with suppress(*DAMAGED):
            if result["fields"]["analysis"] == "regress" and "gaps" in result["fields"]["settings"]["map"]:
                blank = saved("page", items=mapping({}), options=mapping({}))
                project["pages"]["map"].setdefault(key, blank)["fields"]["options"]["map"]["gaps"] = "drop"
