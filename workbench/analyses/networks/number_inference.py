"""Inference in a network that has number nodes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.analyses.networks.query import Query, blame
from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Propagator, observed_in, propagator_for
from workbench.engine.networks.importance_sampling import Estimate, estimate_beliefs
from workbench.engine.networks.numbers.case import Factored, NumberCase, SampledNumbers
from workbench.engine.networks.numbers.conditioning import Known
from workbench.engine.networks.numbers.shapes import Shape
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.limits import OverBudgetError
from workbench.models.networks.beliefs import NumberBelief
from workbench.models.networks.domains import Real
from workbench.models.networks.findings import AtValue, WithinLimits
from workbench.wording import quoted

_ROOTS = (1, 16, 256, 4096)
"""How many variables a steep factor may be shared among, at each try."""
_STEPS_DRAWN = 96
_RANGE = np.array([0.05, 0.95])
_SPAN_DRAWN = np.array([0.001, 0.999])


@dataclass(frozen=True, eq=False)
class Solved:
    """The discrete nodes' problem once the numbers have had their say, and the numbers' own `shapes`, by name."""

    factored: Factored
    propagator: Propagator
    log_probability: float
    shapes: Mapping[str, Shape]
    joint_limits: tuple[str, ...]


def solve(query: Query, progress: Progress) -> Solved:
    """Exactly. Refuses impossible evidence, and raises `OverBudgetError` where only sampling is left."""
    solved = _solved(query, progress)
    if solved is None:
        conflict = list(query.scenario.findings)
        for name in query.scenario.findings:
            rest = [other for other in conflict if other != name]
            if _solved(query.with_only(rest), progress) is None:
                conflict = rest
        raise blame(query, [query.network.index[name] for name in conflict])
    return solved


def sample(
    query: Query, samples: int, seed: int, progress: Progress
) -> tuple[Estimate, float, Mapping[str, Shape], tuple[str, ...]] | None:
    """Draws the discrete nodes only. Gives their estimate, and the last three fields of a `Solved`."""
    case = _number_case(query, progress)
    factored = case.factored(query.form.structure, query.tables, query.findings, _ROOTS[1])
    numbers = SampledNumbers(case)
    problem = (factored.structure, factored.tables, factored.findings)
    estimate = estimate_beliefs(*problem, samples, seed, progress, numbers.weigh)
    if estimate is None:
        return None
    return estimate, *_named(query, case, estimate.beliefs.log_probability, *numbers.shapes(factored))


def number_beliefs(query: Query, shapes: Mapping[str, Shape], progress: Progress) -> dict[str, NumberBelief]:
    """Of every number node, in the network's order."""
    beliefs = {}
    for node in query.network.nodes:
        progress.check()
        if node.name in shapes:
            beliefs[node.name] = _belief(shapes[node.name], node.scale)
        elif isinstance(known := query.scenario.known(node.name), AtValue):
            value = known.value
            scaled = float(node.scale.scaled(np.array(value)))
            beliefs[node.name] = NumberBelief(value, 0.0, value, value, (scaled, scaled))
    return beliefs


def moments_of(shape: Shape, scale: Real) -> tuple[float, float]:
    """The mean and the standard deviation, in the node's own units."""
    return shape.exponential_moments() if scale.logarithmic else shape.moments()


def _belief(shape: Shape, scale: Real) -> NumberBelief:
    drawn = shape.thinned()
    ends = shape.quantiles(_RANGE)
    lower, upper = scale.unscaled(ends).tolist()
    span = np.append(ends, drawn.quantiles(_SPAN_DRAWN))
    first = float(span.min())
    last = float(span.max())
    shares: Floats = np.empty(0)
    if last > first:
        shares = np.diff(drawn.below(np.linspace(first, last, _STEPS_DRAWN + 1)))
    return NumberBelief(*moments_of(shape, scale), lower, upper, (first, last), tuple(shares.tolist()))


def _solved(query: Query, progress: Progress) -> Solved | None:
    """None if the evidence is impossible."""
    case = _number_case(query, progress)
    if case.wide:
        names = quoted((query.mixed.numbers[member].name for member in case.wide[0].members), 4)
        count = query.mixed.equations.configurations(case.wide[0].scope)
        raise OverBudgetError(f"The numbers {names} depend together on {count:,} combinations of states.")
    for roots in _ROOTS:
        factored = case.factored(query.form.structure, query.tables, query.findings, roots)
        propagator = propagator_for(factored.structure, progress)
        log_probability, families = propagator.family_posteriors(factored.tables, factored.findings, progress)
        if math.isinf(log_probability):
            return None
        if factored.is_faithful(families):
            return Solved(
                factored, propagator, *_named(query, case, log_probability, *case.exactly(factored, families))
            )
    raise InputError(
        "The findings contradict each other by thousands of standard deviations, which is too far to compute with. "
        "Check their units, or clear one of them."
    )


def _named(
    query: Query, case: NumberCase, log_probability: float, shapes: Mapping[int, Shape], log_scale: float
) -> tuple[float, dict[str, Shape], tuple[str, ...]]:
    numbers = query.mixed.numbers
    findings = query.scenario.findings
    # A density on a log scale is per unit of the logarithm.
    jacobian = sum(
        math.log(finding.value)
        for name, finding in findings.items()
        if isinstance(finding, AtValue) and query.network[name].scale.logarithmic
    )
    return (
        log_probability + log_scale - jacobian if findings else 0.0,
        {numbers[place].name: shape for place, shape in shapes.items()},
        tuple(numbers[place].name for place in case.joint_limits),
    )


def _number_case(query: Query, progress: Progress) -> NumberCase:
    values = {}
    limits = {}
    for place, node in enumerate(query.mixed.numbers):
        known = query.scenario.known(node.name)
        if isinstance(known, AtValue):
            values[place] = float(node.scale.scaled(np.array(known.value)))
        elif isinstance(known, WithinLimits):
            lower, upper = node.scale.scaled(np.array([known.lower, known.upper])).tolist()
            limits[place] = (lower, upper)
    cut = {query.mixed.places[name] for name in query.scenario.interventions if name in query.mixed.places}
    settled = {variable: int(query.findings[variable].argmax()) for variable in observed_in(query.findings)}
    known_numbers = Known(values, limits)
    return NumberCase(
        query.mixed.equations, query.equations, known_numbers, cut, settled | query.interventions, progress
    )
