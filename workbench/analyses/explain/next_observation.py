"""What to observe next, ranked by information about a target."""

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case, TargetSettings
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.explain.worth import information_about
from workbench.analyses.networks.infer import NetworkInputs
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis
from workbench.models.networks.diagnostic_parts import Observable
from workbench.models.result import Result, Table
from workbench.wording import counted, percent


def run(inputs: NetworkInputs, settings: TargetSettings, progress: Progress) -> Result:
    case = Case(inputs.network, settings, progress)
    target, names = case.target_with_states(settings), inputs.network.names
    information = information_about(case, target, progress).tolist()
    candidates = [node for node in case.open_nodes() if node != target]
    candidates += [inputs.network.index[name] for name in case.shapes]
    candidates.sort(key=lambda node: -information[node])
    entropy, subject = information[target], case.label(target)
    values = {"information": {names[node]: information[node] for node in candidates}, "entropy": entropy}
    tests = {at for at, node in enumerate(inputs.network.nodes) if isinstance(node.diagnostic, Observable)}
    candidates = [node for node in candidates if node in tests or not tests]
    useful = [node for node in candidates if information[node] > 0]
    if not useful or not entropy:
        reason = "No unobserved node can tell you more about" if entropy else "There is no doubt left about"
        return Result(f"{reason} “{subject}”.", values=values)

    labels, shares = [case.label(node) for node in useful], [min(1.0, information[node] / entropy) for node in useful]
    rows = tuple(zip(labels, shares, (information[node] for node in useful), strict=True))
    headings = ("Node", "Uncertainty removed", "Mutual information")
    silent = len(candidates) - len(useful)
    axis = Axis("Expected share of the uncertainty removed", style="percent")
    return Result(
        f"Observe “{labels[0]}” next: on average it removes {percent(shares[0])} of the uncertainty about “{subject}”.",
        case.given(
            "Ranked by how much each would tell (mutual information), whatever it costs to observe."
            + " Only the nodes marked as tests are listed." * bool(tests)
            + f" Left out, as they would tell nothing: {counted(silent, 'node')}." * bool(silent)
        ),
        (ranking(f"Information about {subject}", labels, axis, bars(shares)),),
        (Table("What to observe next", headings, rows, {headings[1]: "percent"}, 0),),
        case.warnings,
        values,
    )


NEXT_OBSERVATION = Analysis("next observation", "What to observe next", run, propagation.warm_up)
