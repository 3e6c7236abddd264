"""How strong each arc is, and which nodes the graph cuts off from a target."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import TargetSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.evidence import read_scenario
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.engine.networks.explain.influence import arc_strength, shift_strength
from workbench.engine.networks.separation import separated
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis
from workbench.models.networks.discrete_form import refuse_lags, tabular
from workbench.models.networks.findings import WithinLimits
from workbench.models.networks.mixed_form import equations_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.number_edits import Normal, typical
from workbench.models.networks.scenario import Scenario
from workbench.models.result import Result, Table
from workbench.wording import percent, quoted

_SDS_IN_90_PERCENT = 3.29
_UNDECIDED = " A dash marks an arc whose direction the data could not tell; it is measured from left to right."


def arc_strengths(network: Network, progress: Progress) -> list[float]:
    """In the order of `network.arcs`. A cause of a noisy node is measured when it acts alone."""
    strengths = []
    usual = typical(network)
    for node in network.nodes:
        if node.name in usual:
            strengths += _into_a_number(network, node, usual)
            continue
        definition = tabular(network, node)
        family = network.family(node)
        strengths += [arc_strength(definition.rows_along(family, axis), progress) for axis in range(len(node.parents))]
    return strengths


def _into_a_number(network: Network, node: Node, usual: Mapping[str, Normal]) -> list[float]:
    """A numeric parent moves across its 90% range. A discrete one is judged by how far it moves the mean."""
    refuse_lags(network, node)
    family = network.family(node)
    equations = equations_of(node).equations
    means = equations[..., 0] + equations[..., 1:-1] @ [usual[parent.name].mean for parent in family.numeric_parents]
    variances = equations[..., -1]
    strengths = []
    for axis, parent in enumerate(family.parents):
        place = family.place_among_its_like(axis)
        if parent.name in usual:
            reach = _SDS_IN_90_PERCENT * math.sqrt(usual[parent.name].variance)
            strengths.append(shift_strength(equations[..., 1 + place] * reach, variances))
        else:
            strengths.append(shift_strength(np.ptp(means, axis=place), variances.mean(axis=place)))
    return strengths


def separated_from(network: Network, names: Collection[str], scenario: Scenario) -> list[str]:
    """The unobserved nodes that are d-separated from all of `names`, once interventions have cut their arcs."""
    query = pose(network, scenario)
    index = network.index
    parents = (() if node.name in scenario.interventions else network.parents[node.name] for node in network.nodes)
    graph = Structure(query.form.graph.sizes, tuple(tuple(index[name] for name in above) for above in parents))
    # A value or a setting blocks as an observed state does, and a limit is an uncertain finding.
    known = {index[name]: np.ones(1 + isinstance(scenario.known(name), WithinLimits)) for name in scenario.nodes}
    known.update({node: seen for node, seen in query.findings.items() if node not in query.interventions})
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
