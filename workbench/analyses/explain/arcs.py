"""How strong each arc is, and which nodes the graph cuts off from a target."""

from collections.abc import Collection

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import TargetSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.evidence import read_scenario
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.engine.networks.explain.influence import arc_strength
from workbench.engine.networks.separation import separated
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.network import Network
from workbench.models.networks.scenario import Scenario
from workbench.models.result import Result, Table
from workbench.wording import percent, quoted

_UNDECIDED = " A dash marks an arc whose direction the data could not tell; it is measured from left to right."


def arc_strengths(network: Network, progress: Progress) -> list[float]:
    """In the order of `network.arcs`. A cause of a noisy node is measured when it acts alone."""
    strengths = []
    for node in network.nodes:
        definition = tabular(network, node)
        family = network.family(node)
        strengths += [arc_strength(definition.rows_along(family, axis), progress) for axis in range(len(node.parents))]
    return strengths


def separated_from(network: Network, names: Collection[str], scenario: Scenario) -> list[str]:
    """The unobserved nodes that are d-separated from all of `names`, once interventions have cut their arcs."""
    query = pose(network, scenario)
    uncut = query.form.graph
    parents = tuple(() if node in query.interventions else above for node, above in enumerate(uncut.parents))
    graph = Structure(uncut.sizes, parents)
    known = {**query.findings, **{node: np.ones(1) for node in query.interventions}}
    return [network.names[node] for node in sorted(separated(graph, [network.index[name] for name in names], known))]


def run(inputs: NetworkInputs, settings: TargetSettings, progress: Progress) -> Result:
    network = inputs.network
    ranked = sorted(zip(arc_strengths(network, progress), network.arcs, strict=True), key=lambda pair: -pair[0])
    undecided = set(network.undecided_arcs)
    rows = tuple(
        ((" – " if arc in undecided else " → ").join(network[name].label for name in arc), strength)
        for strength, arc in ranked
    )
    values: dict[str, object] = {"strengths": [[*arc, strength] for strength, arc in ranked]}
    tables, detail = [Table("Strength of influence", ("Arc", "Strength"), rows, {"Strength": "percent"})], ""
    if settings.target is not None:
        target = network.find(settings.target)
        scenario = read_scenario(network, settings)
        values["separated"] = names = separated_from(network, [target.name], scenario)
        labels = [network[name].label for name in names]
        given = pose(network, scenario).in_words()
        detail = f"{given} The arcs let every unobserved node tell something about “{target.label}”."
        if names:
            detail = f"{given} Whatever the tables, {quoted(labels)} can tell nothing about “{target.label}”."
            tables.append(
                Table(f"Cut off (d-separated) from {target.label}", ("Node",), tuple(zip(labels, strict=True)))
            )
    detail = (detail + _UNDECIDED * bool(undecided)).strip()
    if not rows:
        return Result("The network has no arcs.", detail, values=values)
    axis = Axis("Most probability that the parent can move in the child", style="percent", limits=(0, 1))
    return Result(
        f"The strongest arc is {rows[0][0]}: changing the parent can move {percent(rows[0][1])} of the child's "
        "probability.",
        detail,
        (ranking("Strength of influence", [row[0] for row in rows], axis, bars([row[1] for row in rows])),),
        tuple(tables),
        values=values,
    )


ARCS = Analysis("arcs", "Strength of the arcs", run)
