"""How findings, unobserved nodes and arcs bear on each other, from repeated propagation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Beliefs, Findings
from workbench.engine.networks.numbers.shapes import Shape
from workbench.engine.progress import Progress

Infer = Callable[[Findings], Beliefs]
_ROUNDING = 1e-14
_REACH = 6.0
_STEPS = 400
"""Across that many standard deviations either way. They lose about a ten-thousandth of the information."""
_ROUNDING_IN_STEPS = 1e-10


@dataclass(frozen=True, eq=False)
class FindingEffect:
    """The target's beliefs `without` this finding and with it `alone`.

    `conflict` is ln P(finding) - ln P(finding | the others), and `pair_conflicts` the same against each other finding
    alone. Above 0, the others make it less likely.
    """

    without: Floats
    alone: Floats
    conflict: float
    pair_conflicts: Mapping[int, float]


def finding_effects(
    infer: Infer, findings: Findings, target: int, progress: Progress
) -> tuple[dict[int, FindingEffect], float]:
    """Each finding's effect, and Jensen's measure of conflict: ln of Π P(finding) / P(all findings)."""

    def log_chance(beliefs: Beliefs, node: int) -> float:
        return math.log(max(float(beliefs.posteriors[node] @ findings[node]), 1e-300))

    prior, together, effects = infer({}), infer(findings).log_probability, {}
    expected = {node: log_chance(prior, node) for node in findings}
    for done, node in enumerate(findings):
        progress.report(done / len(findings))
        others = {other: weights for other, weights in findings.items() if other != node}
        without, alone = infer(others), infer({node: findings[node]})
        effects[node] = FindingEffect(
            without.posteriors[target],
            alone.posteriors[target],
            expected[node] + without.log_probability - together,
            {other: expected[other] - log_chance(alone, other) for other in others},
        )
    return effects, sum(expected.values()) - together


def effects_by_subsets(
    infer: Callable[[Sequence[int]], tuple[float, Floats]], findings: Sequence[int], progress: Progress
) -> tuple[dict[int, FindingEffect], float]:
    """As `finding_effects`, where `infer` gives the log density of some of the findings, and the target's belief."""
    together = infer(findings)[0]
    alone = {node: infer([node]) for node in findings}
    effects = {}
    for done, node in enumerate(findings):
        progress.report(done / len(findings))
        others = [other for other in findings if other != node]
        log_others, without = infer(others)
        conflict = alone[node][0] + log_others - together
        # The pairs are read only to name the opponents of a finding in conflict, and there are many.
        opponents = others if conflict > 0 else []
        pairs = {other: alone[node][0] + alone[other][0] - infer([node, other])[0] for other in opponents}
        effects[node] = FindingEffect(without, alone[node][1], conflict, pairs)
    return effects, sum(log_density for log_density, _ in alone.values()) - together


def mutual_information(infer: Infer, findings: Findings, target: int, progress: Progress) -> Floats:
    """I(target; node | evidence) in nats for every node. The target's own entry is its entropy."""
    now = infer(findings).posteriors
    starts = np.cumsum([0, *map(len, now)])[:-1]
    before, size = np.concatenate(now), len(now[target])
    terms = np.zeros(len(before))
    for state in np.flatnonzero(now[target]).tolist():
        progress.report(state / size)
        after = np.concatenate(infer({**findings, target: _only(state, size)}).posteriors)
        possible = (after > 0) & (before > 0)
        terms[possible] += now[target][state] * after[possible] * np.log(after[possible] / before[possible])
    information = np.add.reduceat(terms, starts)
    return np.where(information > _ROUNDING, information, 0.0)


def information_in(shapes: Sequence[Shape], chances: Floats) -> float:
    """I(target; number) in nats, from the number's shape in each state of the target, over fine steps."""
    shapes = [shape.thinned() for shape in shapes]
    steps = np.linspace(-_REACH, _REACH, _STEPS)
    edges = np.unique([mean + sd * steps for mean, sd in map(Shape.moments, shapes)])
    middles = (edges[1:] + edges[:-1]) / 2
    given = np.maximum(0, [np.diff(shape.below(middles), prepend=0, append=1) for shape in shapes])
    overall = np.broadcast_to(chances @ given, given.shape)
    ratios = np.divide(given, overall, out=np.ones(given.shape), where=(given > 0) & (overall > 0))
    information = float(chances @ (given * np.log(ratios)).sum(axis=1))
    return information if information > _ROUNDING_IN_STEPS else 0.0


def joint_table(infer: Infer, findings: Findings, nodes: Sequence[int], progress: Progress) -> Floats:
    """P(nodes | evidence) by the chain rule, one axis a node. The last node costs no propagations of its own."""
    now = infer(findings).posteriors
    sizes = [len(now[node]) for node in nodes]
    joint = np.zeros(sizes)

    def fill(states: tuple[int, ...], chance: float, given: Findings) -> None:
        node, *later = nodes[len(states) :]
        chances = chance * infer(given).posteriors[node]
        if not later:
            progress.report(float(np.ravel_multi_index((*states, 0), sizes)) / joint.size)
            joint[states] = chances
        for state in np.flatnonzero(chances).tolist() if later else ():
            fill((*states, state), chances[state], {**given, node: _only(state, len(chances))})

    fill((), 1.0, findings)
    return joint


def arc_strength(rows: Floats, progress: Progress) -> float:
    """The most probability that changing a parent can move in its child, averaged over the other parents' states.

    `rows` has the shape (the parent's states, the other parents' combinations, the child's states).
    """
    widest = np.zeros(rows.shape[1])
    for state in range(1, len(rows)):
        progress.check()
        widest = np.maximum(widest, np.abs(rows[:state] - rows[state]).sum(axis=2).max(axis=0) / 2)
    return float(widest.mean())


def shift_strength(shifts: Floats, variances: Floats) -> float:
    """The probability that these shifts of their means move in normal children, on average."""
    with np.errstate(divide="ignore", invalid="ignore"):
        apart = np.nan_to_num(np.abs(shifts) / np.sqrt(8 * variances))
    return float(np.mean([math.erf(half) for half in apart.ravel().tolist()]))


def _only(state: int, size: int) -> Floats:
    return (np.arange(size) == state).astype(float)
