"""Approximate beliefs, for networks too densely connected for exact inference.

Cases are drawn from tables that lean towards the evidence, and weighted to undo that lean. How far to lean comes from
loopy belief propagation; it affects only the size of the error, which is estimated from the weights.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.networks.exact.propagation import Beliefs, Findings
from workbench.engine.networks.sampling import draw_into
from workbench.engine.networks.structure import Structure, normalised
from workbench.engine.parallel import spans
from workbench.engine.progress import Progress

_SWEEPS = 4
_CASES_AT_ONCE = 10_000
# A share of the plain tables is mixed in, so that no possible case is left with a tiny chance and a huge weight.
_PLAIN_SHARE = 0.02
_LEAST_MESSAGE = 1e-30


@dataclass(frozen=True, eq=False)
class Estimate:
    """`errors` are the standard errors of `beliefs.flat`. The cases are worth `effective_samples` plain ones."""

    beliefs: Beliefs
    errors: Floats
    effective_samples: float


def estimate_beliefs(
    structure: Structure,
    tables: Floats,
    findings: Findings,
    samples: int,
    seed: int,
    progress: Progress,
    weigh: Callable[[Integers, Floats], None] | None = None,
) -> Estimate | None:
    """None if no drawn case agrees with the evidence. `weigh` sees each batch, and may add to its log weights."""
    proposal, log_ratios = _proposal(structure, tables, findings, progress)
    random, starts = np.random.default_rng(seed), structure.state_offsets
    sums, squares = np.zeros((2, starts[-1]))
    shift = -math.inf
    for first, last in spans(samples, _CASES_AT_ONCE):
        codes, log_weights = np.empty((len(structure.sizes), last - first), dtype=np.int16), np.zeros(last - first)
        for node, rows in draw_into(codes, structure, proposal, random):
            progress.report(first / samples, "Sampling")
            log_weights += log_ratios[structure.offsets[node] + rows * structure.sizes[node] + codes[node]]
        if weigh is not None:
            weigh(codes, log_weights)
        if math.isinf(largest := max(shift, log_weights.max())):
            continue
        sums *= math.exp(shift - largest)
        squares *= math.exp(shift - largest) ** 2
        shift, weights = largest, np.exp(log_weights - largest)
        for node, size in enumerate(structure.sizes):
            progress.check()
            sums[starts[node] : starts[node + 1]] += np.bincount(codes[node], weights, size)
            squares[starts[node] : starts[node + 1]] += np.bincount(codes[node], weights * weights, size)
    if math.isinf(shift):
        return None
    total, total_square = sums[: starts[1]].sum(), squares[: starts[1]].sum()
    shares = sums / np.repeat(np.add.reduceat(sums, starts[:-1]), structure.sizes)
    variances = (squares * (1 - shares) ** 2 + np.abs(total_square - squares) * shares**2) / total**2
    effective = float(total**2 / total_square)
    # A state that was never drawn is still uncertain, by about one case.
    errors = np.minimum(np.sqrt(variances + effective**-2), 0.5)
    for node, likelihood in findings.items():
        errors[starts[node] : starts[node + 1]] *= (likelihood > 0) & (np.count_nonzero(likelihood) > 1)
    log_probability = shift + math.log(total / samples) if findings or weigh else 0.0
    return Estimate(Beliefs(float(log_probability), shares, structure), errors, effective)


def _proposal(structure: Structure, tables: Floats, findings: Findings, progress: Progress) -> tuple[Floats, Floats]:
    """Flat tables to draw from, and the logarithm of the weight that drawing each entry earns."""
    proposal, target = np.empty((2, len(tables)))
    for node, support in enumerate(_support_from_below(structure, tables, findings, progress)):
        progress.check()
        wanted = structure.table(tables, node) * findings.get(node, 1.0)
        plain = normalised(wanted)
        structure.table(target, node)[...] = wanted
        structure.table(proposal, node)[...] = _PLAIN_SHARE * plain + (1 - _PLAIN_SHARE) * normalised(plain * support)
    with np.errstate(divide="ignore", invalid="ignore"):
        return proposal, np.log(target) - np.log(proposal)


def _support_from_below(structure: Structure, tables: Floats, findings: Findings, progress: Progress) -> list[Floats]:
    """For each node, roughly how well each of its states explains the evidence among its descendants."""
    relevant = set(structure.ancestral(findings))
    order = [node for node in structure.topological_order if node in relevant]
    log_support = [np.zeros(size) for size in structure.sizes]
    upward = {(node, parent): np.zeros(structure.sizes[parent]) for node in order for parent in structure.parents[node]}
    priors: dict[int, Floats] = {}

    def downward(node: int) -> list[Floats]:
        others = (_unlogged(log_support[parent] - upward[node, parent]) for parent in structure.parents[node])
        return [
            normalised(priors[parent] * other) for parent, other in zip(structure.parents[node], others, strict=True)
        ]

    for _ in range(_SWEEPS):
        for node in order:
            progress.check()
            priors[node] = _averaged(structure.table(tables, node), downward(node)) * findings.get(node, 1.0)
        for node in reversed(order):
            fit = structure.table(tables, node) @ (_unlogged(log_support[node]) * findings.get(node, 1.0))
            inputs = downward(node)
            for axis, parent in enumerate(structure.parents[node]):
                progress.check()
                message = _averaged(np.moveaxis(fit, axis, -1), inputs[:axis] + inputs[axis + 1 :])
                logarithm = np.log(normalised(message) + _LEAST_MESSAGE)
                log_support[parent] += logarithm - upward[node, parent]
                upward[node, parent] = logarithm
    return [_unlogged(logarithms) for logarithms in log_support]


def _averaged(table: Floats, distributions: list[Floats]) -> Floats:
    """Over the table's leading axes."""
    for distribution in distributions:
        table = distribution @ table.reshape(len(distribution), -1)
    return table


def _unlogged(logarithms: Floats) -> Floats:
    return np.exp(logarithms - logarithms.max()) + _LEAST_MESSAGE
