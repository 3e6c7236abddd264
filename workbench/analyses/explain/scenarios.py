"""Beliefs under several named scenarios, side by side."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import Settings, option
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis
from workbench.models.result import Cell, Result, Table
from workbench.wording import percent


class ScenarioSettings(Settings):
    scenarios: dict[str, EvidenceSettings] = option({}, "Scenarios", "The evidence of each scenario.", in_form=False)
    target: str = option("", "Target", "The node whose beliefs are drawn.", in_form=False)


def run(inputs: NetworkInputs, settings: ScenarioSettings, progress: Progress) -> Result:
    target, posteriors, warnings, meanings = inputs.network.find(settings.target), {}, [], []
    for name, evidence in settings.scenarios.items():
        try:
            answer = INFER(inputs, InferSettings(**evidence.model_dump()), progress)
        except InputError as error:
            warnings.append(f"“{name}” is left out. {error}")
            continue
        posteriors[name] = answer.outputs.beliefs.posteriors
        query = pose(inputs.network, read_scenario(inputs.network, evidence))
        if (given := query.in_words().removeprefix("Given ")) not in ("", f"{name}."):
            meanings.append(f"“{name}” has {given}")
        if not answer.outputs.beliefs.exact:
            warnings.append(f"“{name}”: {answer.headline}")
    if not posteriors:
        raise InputError(" ".join(warnings))

    names = list(posteriors)
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (f"{node.label} = {state}", *(posteriors[name][node.name][state] for name in names))
        for node in sorted(inputs.network.nodes, key=lambda node: node is not target)
        for state in node.states
    )
    beliefs = np.array([row[1:] for row in rows[: len(target.states)]])
    state = int(np.ptp(beliefs, axis=1).round(12).argmax())
    low, high = int(beliefs[state].argmin()), int(beliefs[state].argmax())
    if np.ptp(beliefs[state]) > 1e-12:
        headline = (
            f"P({rows[state][0]}) runs from {percent(beliefs[state, low])} in “{names[low]}” to "
            f"{percent(beliefs[state, high])} in “{names[high]}”."
        )
    elif len(names) == 1:
        headline = f"There is only one scenario so far, “{names[0]}”."
    else:
        headline = f"The belief in “{target.label}” is the same in every scenario."
    layers = (bars(beliefs[:, index], name, index, slot=(index, len(names))) for index, name in enumerate(names))
    return Result(
        headline,
        " ".join(meanings)
        if len(names) > 1
        else "A scenario is a set of findings. Add some, to compare them with none.",
        (ranking(target.label, target.states, Axis("Probability", style="percent", limits=(0, 1)), *layers),),
        (Table("Beliefs in each scenario", ("Belief", *names), rows, dict.fromkeys(names, "percent"), state),),
        tuple(warnings),
    )


SCENARIOS = Analysis("scenarios", "Scenarios", run)
