"""Version 1 had one flat class for every kind of node, and three mappings for the evidence."""

from workbench.projects.migrations.tree import Tree, change_each, mapping, saved

_DEFINITIONS = {"table": "probability table", "deterministic": "deterministic rule", "noisy": "noisy max"}


def give_nodes_definitions(project: Tree) -> None:
    change_each(project, "node", _node)


def type_the_findings(project: Tree) -> None:
    change_each(project, "scenario", lambda fields: fields.update(_scenario_taken_from(fields)))
    change_each(project, "network document", _document)


def _node(fields: Tree) -> None:
    fields["domain"] = saved("states", names=fields.pop("states"), intervals=fields.pop("intervals", None))
    fields["parents"] = [saved("parent", name=name) for name in fields["parents"]]
    cases = fields.pop("cases", None)
    seen = fields.pop("seen", None)
    fields["definition"] = saved(
        _DEFINITIONS[fields.pop("kind", "table")],
        probabilities=fields.pop("table"),
        cases=cases,
        # An arc drawn after a fit cleared the cases, but left these counts behind in their old shape.
        seen=None if cases is None else seen,
        zeros_fixed=fields.pop("zeros_fixed", True),
    )


def _document(fields: Tree) -> None:
    fields["scenario"] = saved("scenario", **_scenario_taken_from(fields))


def _scenario_taken_from(fields: Tree) -> Tree:
    def taken(key: str) -> Tree:
        return fields.pop(key, mapping({}))["map"]

    observed = {name: saved("in state", state=state) for name, state in taken("evidence").items()}
    weighted = {name: saved("likelihood", weights=weights) for name, weights in taken("likelihoods").items()}
    settings = {name: saved("in state", state=state) for name, state in taken("interventions").items()}
    return {"findings": mapping(observed | weighted), "interventions": mapping(settings)}
