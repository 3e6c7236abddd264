"""Ranks the faults by their probability, and the tests by what they would tell for their cost."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.explain.case import Case
from workbench.analyses.explain.charts import bars, ranking
from workbench.analyses.explain.worth import information_about
from workbench.analyses.networks.evidence import EvidenceSettings
from workbench.analyses.networks.infer import NetworkInputs
from workbench.analyses.settings import option
from workbench.engine.networks.exact import propagation
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure
from workbench.models.networks.diagnosis_edits import usual_fault
from workbench.models.networks.diagnostic_parts import Fault, Observable
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.typed_numbers import typed_amount
from workbench.wording import listed, percent

_TESTS = "Tests, best for their cost first"


class DiagnoseSettings(EvidenceSettings):
    faults: tuple[str, ...] = option(
        (),
        "Faults",
        "What may be wrong: nodes, or NODE=STATE. By default, those marked in the network.",
        columns=(),
        in_form=False,
    )
    tests: tuple[str, ...] = option(
        (),
        "Tests",
        "What can be observed. By default, those marked in the network, or else every node that is no fault.",
        columns=(),
        in_form=False,
    )
    costs: dict[str, str] = option(
        {}, "Costs", "What a test costs, in any one unit. The default is 1.", flag="cost", metavar="NODE=X",
        in_form=False,
    )  # fmt: skip


class _Suspect(NamedTuple):
    node: str
    state: str
    probability: float
    prior: float


class _Advice(NamedTuple):
    """`results` has the probability of each of the test's states."""

    node: str
    information: float
    cost: float
    results: Mapping[str, float]


def run(inputs: NetworkInputs, settings: DiagnoseSettings, progress: Progress) -> Result:
    network = inputs.network
    faults = _faults(network, settings.faults)
    costs = _costs(network, settings, faults)
    case = Case(network, settings, progress)
    suspects = _suspects(case, faults)
    doubt, advice = _advice(case, faults, costs, progress)
    useful = [test for test in advice if test.information > 0]
    fault_names = [f"{network[each.node].label} = {each.state}" for each in suspects]
    test_names = [network[each.node].label for each in useful]
    shares = [test.information / doubt for test in useful]
    headline = _likeliest(fault_names, suspects)
    headline += f" Test “{test_names[0]}” next." if useful else " No test that is left would tell more."
    fault_rows = tuple((name, each.probability, each.prior) for name, each in zip(fault_names, suspects, strict=True))
    test_rows = tuple(zip(test_names, shares, (test.cost for test in useful), strict=True))
    return Result(
        headline,
        case.given(_assumptions(network, faults)),
        _figures(fault_names, suspects, test_names, shares),
        (
            Table("Faults", ("Fault", "Now", "Before"), fault_rows, {"Now": "percent", "Before": "percent"}, 0),
            Table(_TESTS, ("Test", "Doubt removed", "Cost"), test_rows, {"Doubt removed": "percent"}),
        ),
        case.warnings,
        {
            "faults": [each._asdict() for each in suspects],
            "tests": [each._asdict() for each in advice],
            "entropy": doubt,
        },
    )


def _faults(network: Network, given: Sequence[str]) -> dict[str, Fault]:
    faults: dict[str, Fault] = {}
    for text in given:
        name, _, state = (text, "", "") if text in network.index else text.partition("=")
        node = network.find(name.strip())
        states = (node.state_index(state.strip()),) if state else usual_fault(node).states
        faults[node.name] = Fault(tuple(sorted({*states, *faults.get(node.name, Fault(())).states})))
    marked = {node.name: node.diagnostic for node in network.nodes if isinstance(node.diagnostic, Fault)}
    if not (faults or marked):
        raise InputError("No node is marked as a fault. Choose the nodes that say what may be wrong.", "faults")
    return faults or marked


def _costs(network: Network, settings: DiagnoseSettings, faults: Mapping[str, Fault]) -> dict[str, float]:
    """Of every test."""
    marked = {node.name: node.diagnostic.cost for node in network.nodes if isinstance(node.diagnostic, Observable)}
    named = [network.find(name).name for name in settings.tests]
    if both := [name for name in named if name in faults]:
        raise InputError(f"“{both[0]}” is both a fault and a test. Take it out of one list.", "tests")
    costs = {name: marked.get(name, 1.0) for name in named or marked or network.names if name not in faults}
    for name, text in settings.costs.items():
        node = network.find(name)
        if node.name not in costs:
            raise InputError(f"“{node.name}” has a cost but is not a test. Add it to the tests.", "costs")
        costs[node.name] = read_cost(text).cost
    return costs


def read_cost(text: str) -> Observable:
    try:
        cost = float(typed_amount(text))
    except ValueError:
        raise InputError(f"“{text[:40]}” is not a cost. Enter a number such as 25.", "costs") from None
    return Observable(cost)


def _suspects(case: Case, faults: Mapping[str, Fault]) -> list[_Suspect]:
    network = case.network
    now = case.beliefs.posteriors
    before = case.before_the_findings().posteriors
    suspects = [
        _Suspect(name, network[name].states[state], float(now[at][state]), float(before[at][state]))
        for name, fault in faults.items()
        for at in [network.index[name]]
        for state in fault.states
    ]
    return sorted(suspects, key=lambda each: -each.probability)


def _advice(
    case: Case, faults: Mapping[str, Fault], costs: Mapping[str, float], progress: Progress
) -> tuple[float, list[_Advice]]:
    """The faults' summed entropy, and the tests that are still open, best first."""
    network = case.network
    places = [network.index[name] for name in faults]
    about = np.array([information_about(case, place, progress) for place in places])
    told = about.sum(axis=0)
    advice = []
    for name, cost in costs.items():
        at = network.index[name]
        if not case.is_settled(at):
            results = dict(zip(network[name].states_if_any, case.beliefs.posteriors[at].tolist(), strict=False))
            advice.append(_Advice(name, float(told[at]), cost, results))
    advice.sort(key=lambda test: (-_for_its_cost(test), -test.information))
    return float(about[np.arange(len(places)), places].sum()), advice


def _for_its_cost(test: _Advice) -> float:
    if not test.information:
        return 0.0
    return test.information / test.cost if test.cost else math.inf


def _likeliest(names: Sequence[str], suspects: Sequence[_Suspect]) -> str:
    """A common fault can head the list whatever is found, so the one that rose most is named too."""
    rises = [round(each.probability - each.prior, 12) for each in suspects]
    risen = rises.index(max(rises))
    words = f"The likeliest fault is “{names[0]}”, at {percent(suspects[0].probability)}"
    if rises[risen] <= 0:
        return f"{words}."
    if risen == 0:
        return f"{words}, up from {percent(suspects[0].prior)}."
    before = percent(suspects[risen].prior)
    return f"{words}. “{names[risen]}” has risen most, from {before} to {percent(suspects[risen].probability)}."


def _assumptions(network: Network, faults: Mapping[str, Fault]) -> str:
    words = "Several faults can be present at once."
    guessed = [
        f"{network[name].label} = {' or '.join(network[name].states[state] for state in fault.states)}"
        for name, fault in faults.items()
        if fault != network[name].diagnostic
    ]
    return words + f" Taken as faulty: {listed(guessed)}." * bool(guessed)


def _figures(
    fault_names: Sequence[str], suspects: Sequence[_Suspect], test_names: Sequence[str], shares: Sequence[float]
) -> tuple[Figure, ...]:
    now = bars([each.probability for each in suspects], "now", slot=(0, 2))
    before = bars([each.prior for each in suspects], "before the findings", "faint", slot=(1, 2))
    faults = ranking("Faults", fault_names, Axis("Probability", style="percent"), now, before)
    if not test_names:
        return (faults,)
    removed = Axis("Expected share of the doubt about the faults removed", style="percent")
    return faults, ranking(_TESTS, test_names, removed, bars(shares))


DIAGNOSE = Analysis("diagnose", "Diagnosis", run, propagation.warm_up)
