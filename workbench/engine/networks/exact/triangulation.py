"""Elimination orders for the moral graph, chosen to keep the cliques small."""

import heapq
import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress

Graph = dict[int, set[int]]

# A clique this wide cannot be held anyway, so scoring it exactly would only cost time.
_HOPELESS_DEGREE = 64
_SMALL_ENOUGH_CELLS = 20_000
# The search counts its own steps, so that the order is the same on every machine.
_CELLS_WORTH_A_STEP = 250
_MOST_STEPS = 500_000
_NOISE = 0.5


@dataclass(frozen=True)
class Elimination:
    """`cells` is the total size of the cliques that the order makes."""

    order: tuple[int, ...]
    cells: float


@dataclass(frozen=True)
class _Heuristic:
    """The next node is the one that adds the least fill, each new edge weighing the product of its ends' `weights`.

    Without weights it is the one with the smallest clique. Each node's score is multiplied by its `noise`.
    """

    weights: Sequence[float] | None
    noise: Mapping[int, float]


def eliminate(
    structure: Structure, progress: Progress, observed: Collection[int] = (), thorough: bool = False
) -> Elimination:
    """The cheapest of three greedy orders and, if `thorough`, of noisy repeats while a better order could repay them.

    Variables that are always `observed` join nothing.
    """
    sizes = structure.sizes
    core = _moral_graph(structure, {*observed, *(node for node, size in enumerate(sizes) if size == 1)})
    free = _remove_simplicial(core, sizes, progress)
    weightings = [sizes, [1] * len(sizes), None] if len({sizes[node] for node in core}) > 1 else [sizes, None]
    best, steps, draws = Elimination(tuple(core), math.inf), 0, random.Random(0)
    merits = [math.inf] * len(weightings)
    for attempt in count():
        first_round = attempt < len(weightings)
        affordable = thorough * min(best.cells / _CELLS_WORTH_A_STEP, _MOST_STEPS)
        if best.cells <= _SMALL_ENOUGH_CELLS or not (first_round or (steps < affordable and best.cells < 1e13)):
            break
        choice = attempt if first_round else sorted(range(len(merits)), key=merits.__getitem__)[attempt % 3 == 0]
        noise = {node: 1.0 if first_round else 1 + _NOISE * draws.random() for node in core}
        found, taken = _greedy(core, sizes, _Heuristic(weightings[choice], noise), progress)
        steps += taken
        merits[choice] = min(merits[choice], found.cells)
        best = min(found, best, key=lambda elimination: elimination.cells)
    return Elimination(free.order + best.order, free.cells + best.cells)


def _moral_graph(structure: Structure, observed: set[int]) -> Graph:
    graph: Graph = {node: set() for node in range(len(structure.sizes))}
    for node in graph:
        family = set(structure.family(node)) - observed
        for member in family:
            graph[member] |= family - {member}
    return graph


def _remove_simplicial(graph: Graph, sizes: Sequence[int], progress: Progress) -> Elimination:
    """Takes out the nodes whose neighbours are already joined, which no order can improve on."""
    order, cells, waiting = [], 0.0, sorted(graph, key=lambda node: -len(graph[node]))
    while waiting:
        progress.check()
        around = graph.get(node := waiting.pop())
        if around is None or len(around) > _HOPELESS_DEGREE or any(len(around - graph[near]) > 1 for near in around):
            continue
        for near in graph.pop(node):
            graph[near].remove(node)
            waiting.append(near)
        order.append(node)
        cells += sizes[node] * math.prod(map(sizes.__getitem__, around))
    return Elimination(tuple(order), cells)


def _greedy(core: Graph, sizes: Sequence[int], heuristic: _Heuristic, progress: Progress) -> tuple[Elimination, int]:
    """An order, and the steps that it took to find. Each node's fill is kept up to date as edges come and go."""
    graph = {node: set(around) for node, around in core.items()}
    weights = heuristic.weights or [1] * len(sizes)
    weight, size = weights.__getitem__, sizes.__getitem__
    fill = {}
    for node, around in graph.items():
        progress.check()
        total = sum(map(weight, around))
        unjoined = (weight(near) * (total - weight(near) - sum(map(weight, around & graph[near]))) for near in around)
        fill[node] = sum(unjoined) / 2

    def score(node: int) -> tuple[float, float, int]:
        if len(graph[node]) > _HOPELESS_DEGREE:
            return math.inf, len(graph[node]), node
        cells = sizes[node] * math.prod(map(size, graph[node]))
        return heuristic.noise[node] * (fill[node] if heuristic.weights else cells), cells, node

    scores = {node: score(node) for node in graph}
    heap = sorted(scores.values())
    order: list[int] = []
    cells, steps = 0.0, 0
    while heap:
        entry = heapq.heappop(heap)
        if scores.get(node := entry[2]) != entry:
            continue
        progress.check()
        if math.isinf(entry[0]):
            return Elimination((*order, *scores), math.inf), steps
        del scores[node]
        order.append(node)
        cells += entry[1]
        around = graph[node]
        changed = set(around)
        for one in around:
            for other in around - graph[one] - {one}:
                common = graph[one] & graph[other]
                for shared in common:
                    fill[shared] -= weight(one) * weight(other)
                fill[one] += weight(other) * sum(map(weight, graph[one] - common))
                fill[other] += weight(one) * sum(map(weight, graph[other] - common))
                graph[one].add(other)
                graph[other].add(one)
                changed |= common
                steps += 2
        for near in around:
            graph[near].remove(node)
            fill[near] -= weight(node) * sum(map(weight, graph[near] - around))
        for near in changed - {node}:
            scores[near] = score(near)
            heapq.heappush(heap, scores[near])
        steps += 2 * len(changed)
    return Elimination(tuple(order), cells), steps
