"""Version 1 kept a result's outputs in a plain mapping."""

from workbench.projects.migrations.tree import Tree, change_each, mapping, saved

_ALWAYS_TYPED = ("regression prediction",)


def typed_outputs(project: Tree) -> None:
    change_each(project, "result", _change)


def _change(result: Tree) -> None:
    outputs = result["outputs"]["map"]
    analysis = result["analysis"]
    result["full_figures"] = outputs.pop("full figures", [])
    if analysis in ("cluster", "predict"):
        outputs["table"] = outputs.pop("columns")
    if analysis == "regress":
        outputs.pop("suggests_groups", None)
    if analysis == "cluster" and result.get("history"):
        for _, frame in result["history"]["fields"]["frames"]:
            frame.append([])
    if analysis == "classify":
        drawn = [name for name in outputs if name.startswith("drawn")]
        outputs["drawn"] = mapping({name.replace("drawn", "network"): outputs.pop(name) for name in drawn})
    result["outputs"] = saved(f"{analysis} outputs", **outputs) if outputs or analysis in _ALWAYS_TYPED else None
