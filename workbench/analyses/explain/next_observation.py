"""What to observe next, ranked by information about a target."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.networks.number_inference import solve
from workbench.analyses.networks.query import pose
from workbench.engine.networks.exact import propagation
from workbench.engine.networks.explain.influence import information_in, mutual_information
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis
from workbench.models.networks.findings import InState
from workbench.models.result import Result, Table
from workbench.wording import counted, percent

_NEGLIGIBLE = 1e-12


def run(inputs: NetworkInputs, settings: TargetSettings, progress: Progress) -> Result:
    case = Case(inputs.network, settings, progress)
    target, names = case.target_with_states(settings), inputs.network.names
    information = mutual_information(case.infer, case.findings, target, progress).tolist()
    candidates = [node for node in case.open_nodes() if node != target]
    for name, nats in _from_numbers(case, target, progress).items():
        candidates.append(inputs.network.index[name])
        information[candidates[-1]] = nats
    candidates.sort(key=lambda node: -information[node])
    entropy, subject = information[target], case.label(target)
    values = {"information": {names[node]: information[node] for node in candidates}, "entropy": entropy}
    useful = [node for node in candidates if information[node] > 0]
    if not useful or not entropy:
        reason = "No unobserved node can tell you more about" if entropy else "There is no doubt left about"
        return Result(f"{reason} “{subject}”.", values=values)

    labels, shares = [case.label(node) for node in useful], [min(1.0, information[node] / entropy) for node in useful]
    rows = tuple(zip(labels, shares, (information[node] for node in useful), strict=True))
    headings = ("Node", "Uncertainty removed", "Mutual information (nats)")
    silent = len(candidates) - len(useful)
    axis = Axis("Expected share of the uncertainty removed", style="percent")
    return Result(
        f"Observe “{labels[0]}” next: on average it removes {percent(shares[0])} of the uncertainty about “{subject}”.",
        case.given(
            "Ranked by how much each would tell (mutual information), whatever it costs to observe."
            + f" Left out, as they would tell nothing: {counted(silent, 'node')}." * bool(silent)
        ),
        (ranking(f"Information about {subject}", labels, axis, bars(shares)),),
        (Table("What to observe next", headings, rows, {headings[1]: "percent"}, 0),),
        case.warnings,
        values,
    )


def _from_numbers(case: Case, target: int, progress: Progress) -> dict[str, float]:
    if not case.shapes:
        return {}
    node = case.network.nodes[target]
    chances = case.beliefs.posteriors[target]
    possible = np.flatnonzero(chances > _NEGLIGIBLE)
    scenarios = (case.scenario.with_finding(node.name, InState(node.states[state])) for state in possible)
    given = [solve(pose(case.network, scenario), progress).shapes for scenario in scenarios]
    return {name: information_in([shapes[name] for shapes in given], chances[possible]) for name in case.shapes}


NEXT_OBSERVATION = Analysis("next observation", "What to observe next", run, propagation.warm_up)
