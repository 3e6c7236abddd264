"""Beliefs under several named scenarios, side by side."""

from collections.abc import Callable

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.charts import bars, densities, ranking
from workbench.analyses.networks.evidence import EvidenceSettings, read_scenario
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.analyses.networks.query import pose
from workbench.analyses.settings import Settings, option
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Result, Table
from workbench.wording import number, percent

_FIGURES = {"mean": "mean", "sd": "standard deviation", "lower_90": "90% range from", "upper_90": "90% range to"}
_ROUNDING = 1e-12


class ScenarioSettings(Settings):
    scenarios: dict[str, EvidenceSettings] = option({}, "Scenarios", "The evidence of each scenario.", in_form=False)
    target: str = option("", "Target", "The node whose beliefs are drawn.", in_form=False)


def run(inputs: NetworkInputs, settings: ScenarioSettings, progress: Progress) -> Result:
    target = inputs.network.find(settings.target)
    found = {}
    warnings = []
    meanings = []
    for name, evidence in settings.scenarios.items():
        try:
            answer = INFER(inputs, InferSettings(**evidence.model_dump()), progress)
        except InputError as error:
            warnings.append(f"“{name}” is left out. {error}")
            continue
        found[name] = answer.outputs.beliefs
        query = pose(inputs.network, read_scenario(inputs.network, evidence))
        if (given := query.in_words().removeprefix("Given ")) not in ("", f"{name}."):
            meanings.append(f"“{name}” has {given}")
        if not answer.outputs.beliefs.exact:
            warnings.append(f"“{name}”: {answer.headline}")
    if not found:
        raise InputError(" ".join(warnings))

    names = list(found)
    nodes = sorted(inputs.network.nodes, key=lambda node: node is not target)
    of_states: tuple[tuple[Cell, ...], ...] = tuple(
        (f"{node.label} = {state}", *(beliefs.posteriors[node.name][state] for beliefs in found.values()))
        for node in nodes
        for state in node.states_if_any
    )
    of_numbers: tuple[tuple[Cell, ...], ...] = tuple(
        (f"{node.label}: {figure}", *(beliefs.numbers[node.name].as_values()[key] for beliefs in found.values()))
        for node in nodes
        if node.is_number
        for key, figure in _FIGURES.items()
    )
    if target.is_number:
        state = None
        means = np.array(of_numbers[0][1:])
        headline = _headline(f"The mean of {target.label}", means, number, names, target)
        figure = densities(target, {name: beliefs.numbers[target.name] for name, beliefs in found.items()})
    else:
        chances = np.array([row[1:] for row in of_states[: len(target.states)]])
        state = int(np.ptp(chances, axis=1).round(12).argmax())
        headline = _headline(f"P({of_states[state][0]})", chances[state], percent, names, target)
        layers = (bars(chances[:, index], name, index, slot=(index, len(names))) for index, name in enumerate(names))
        figure = ranking(target.label, target.states, Axis("Probability", style="percent", limits=(0, 1)), *layers)
    tables = [
        Table("Beliefs in each scenario", ("Belief", *names), of_states, dict.fromkeys(names, "percent"), state),
        Table("Numbers in each scenario", ("Number", *names), of_numbers),
    ]
    return Result(
        headline,
        " ".join(meanings)
        if len(names) > 1
        else "A scenario is a set of findings. Add some, to compare them with none.",
        (figure,),
        tuple(table for table in (reversed(tables) if target.is_number else tables) if table.rows),
        tuple(warnings),
    )


def _headline(subject: str, figures: Floats, shown: Callable[[float], str], names: list[str], target: Node) -> str:
    if np.ptp(figures) > _ROUNDING * max(1.0, np.abs(figures).max()):
        low, high = (f"{shown(figures[at])} in “{names[at]}”" for at in (figures.argmin(), figures.argmax()))
        return f"{subject} runs from {low} to {high}."
    if len(names) == 1:
        return f"There is only one scenario so far, “{names[0]}”."
    return f"{subject if target.is_number else f'The belief in “{target.label}”'} is the same in every scenario."


SCENARIOS = Analysis("scenarios", "Scenarios", run)
