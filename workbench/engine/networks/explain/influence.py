"""How findings, unobserved nodes and arcs bear on each other, from repeated propagation."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks.exact.propagation import Beliefs, Findings
from workbench.engine.progress import Progress

Infer = Callable[[Findings], Beliefs]
_ROUNDING = 1e-14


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


def _only(state: int, size: int) -> Floats:
    return (np.arange(size) == state).astype(float)
