"""A page saves only the options that were touched, so a result made under an old default must now spell it out."""

from contextlib import suppress

from workbench.projects.migrations.tree import DAMAGED, Tree, change_each, mapping, saved

_CHANGED_DEFAULTS = {
    "fit": ("pseudo_count",),
    "structure": ("pseudo_count", "score", "numbers"),
    "review": ("score",),
    "cluster": ("pseudo_count", "numbers"),
    "classify": ("numbers", "folds"),
    "plan": ("errors",),
    "kalman": ("model",),
}
"""By analysis."""
_BEFORE_THE_OPTION = {"numbers": "ranges"}
"""What version 1 did, where it had no option."""


def keep_old_defaults(project: Tree) -> None:
    change_each(project, "project", _change)


def _change(project: Tree) -> None:
    pages = project["pages"]["map"]
    for key, result in project.get("results", mapping({}))["map"].items():
        # A damaged result or page stays as it is, to be named as lost.
        with suppress(*DAMAGED):
            for name in _CHANGED_DEFAULTS.get(result["fields"]["analysis"], ()):
                settings = result["fields"]["settings"]["map"]
                if name in _BEFORE_THE_OPTION:
                    settings[name] = _BEFORE_THE_OPTION[name]
                used = settings[name]
                page = pages.setdefault(key, saved("page", items=mapping({}), options=mapping({})))
                page["fields"]["options"]["map"].setdefault(name, used)
