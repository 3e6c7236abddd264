"""The joint table of chosen nodes."""

import math

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.settings import option
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.influence import joint_table
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis
from workbench.models.result import Result, Table
from workbench.wording import listed, percent, unused_name


class JointSettings(EvidenceSettings):
    joint: tuple[str, ...] = option((), "Nodes", "The nodes whose joint table is wanted.", columns=(), in_form=False)


def run(inputs: NetworkInputs, settings: JointSettings, progress: Progress) -> Result:
    network = inputs.network
    nodes = list(dict.fromkeys(map(network.find, settings.joint)))
    if not nodes:
        raise InputError("Choose the nodes whose joint table you want.", "joint")
    combinations = math.prod(len(node.states) for node in nodes)
    limits.JOINT_COMBINATIONS.check(combinations, "That joint table", "Choose fewer nodes.")
    limits.NODE_PARENTS.check(len(nodes), "That joint table", "Choose fewer nodes.")
    case = Case(network, settings, progress)
    joint = joint_table(case.infer, case.findings, [network.index[node.name] for node in nodes], progress)
    order = np.argsort(-joint.ravel(), kind="stable")
    chances = joint.ravel()[order].tolist()
    states = [
        tuple(node.states[state] for node, state in zip(nodes, place, strict=True))
        for place in zip(*np.unravel_index(order, joint.shape), strict=True)
    ]
    labels = [node.label for node in nodes]
    likeliest = listed(f"{label} = {state}" for label, state in zip(labels, states[0], strict=True))
    heading = unused_name("Probability", labels)
    rows = tuple((*combination, chance) for combination, chance in zip(states, chances, strict=True))
    axis = Axis("Probability", style="percent")
    return Result(
        f"The likeliest combination is {likeliest}, at {percent(chances[0])}.",
        case.given("Each probability holds whatever states the other nodes are in."),
        (ranking(", ".join(labels), [", ".join(combination) for combination in states], axis, bars(chances)),),
        (Table("Joint table", (*labels, heading), rows, {heading: "percent"}, 0),),
        warnings=case.warnings,
        values={"joint": {"nodes": [node.name for node in nodes], "rows": rows}},
    )


JOINT = Analysis("joint table", "Joint table", run, propagation.warm_up)
