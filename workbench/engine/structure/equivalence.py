"""Which arcs of a graph could point either way without changing what it says about the data."""

from itertools import combinations

from workbench.engine.structure.constraints import Constraints, Graph, arcs_of


def undecided_arcs(graph: Graph, constraints: Constraints) -> list[tuple[int, int]]:
    """An arc is decided by a collider, by the constraints, or by what follows from those (Meek's four rules, 1995)."""
    arcs = arcs_of(graph)
    around = [set(parents) for parents in graph]
    for parent, child in arcs:
        around[parent].add(child)
    decided: list[set[int]] = [set() for _ in graph]
    for parent, child in arcs:
        collides = any(other != parent and other not in around[parent] for other in graph[child])
        if collides or parent in constraints.required[child] or not constraints.allowed[child, parent]:
            decided[child].add(parent)

    def follows(parent: int, child: int) -> bool:
        if decided[parent] - around[child] or any(parent in decided[middle] for middle in decided[child]):
            return True
        return any(
            first not in around[second]
            for first, second in combinations(around[parent] & decided[child] - decided[parent], 2)
        ) or any(
            first not in around[child] and first != child
            for second in decided[child] & around[parent]
            for first in decided[second] & around[parent]
        )

    while True:
        undecided = [(parent, child) for parent, child in arcs if parent not in decided[child]]
        if not (settled := [arc for arc in undecided if follows(*arc)]):
            return undecided
        for parent, child in settled:
            decided[child].add(parent)
