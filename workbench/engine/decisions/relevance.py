"""What each decision needs to know, from the graph alone (Shachter's Bayes-Ball, last decision first)."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Integers
from workbench.engine.decisions.diagram import Diagram
from workbench.engine.kernel import inlined, kernel
from workbench.limits import OverBudgetError

_MOST_OBSERVATIONS = 40
_PARENT, _CHILD, _NEXT_IN, _NEXT_OUT, _IS_LIVE = range(5)
_FIRST_IN, _FIRST_OUT = range(2)


@dataclass(frozen=True)
class Relevance:
    """`needed` has, for each decision, the things that it knows and that can bear on its choice.

    The best policy of some later decision depends on the policy of each of the `entangled` ones. Without any, one
    sweep from last to first finds the best strategy.
    """

    needed: dict[int, tuple[int, ...]]
    entangled: tuple[int, ...]


def relevance(diagram: Diagram) -> Relevance:
    count = len(diagram.sizes)
    arcs = [end for child, parents in enumerate(diagram.parents) for parent in parents for end in (parent, child)]
    is_utility = np.zeros(count, dtype=np.bool_)
    is_utility[list(diagram.utilities)] = True
    is_finding = np.zeros(count, dtype=np.bool_)
    is_finding[diagram.findings] = True
    decisions = np.array(diagram.decisions, dtype=np.int64)
    needed = np.empty((len(decisions), _MOST_OBSERVATIONS), dtype=np.int64)
    counts = np.zeros(len(decisions), dtype=np.int64)
    entangled = np.zeros(count, dtype=np.bool_)
    ends = np.array(arcs, dtype=np.int64).reshape(-1, 2)
    if not _reduce(ends, is_utility, is_finding, decisions, diagram.full_memory, needed, counts, entangled):
        raise OverBudgetError(
            f"A decision depends on more than {_MOST_OBSERVATIONS} things that it knows, so its policy is too large "
            "to work out. Use limited memory, or remove arcs into decisions."
        )
    rows = zip(diagram.decisions, needed.tolist(), counts.tolist(), strict=True)
    return Relevance(
        {decision: tuple(row[:length]) for decision, row, length in rows},
        tuple(decisions[entangled[decisions]].tolist()),
    )


@inlined
def _link(arcs: Integers, firsts: Integers, arc: int, parent: int, child: int) -> None:
    """Each node's arcs form linked lists, since those into decisions come and go."""
    arcs[arc, _PARENT] = parent
    arcs[arc, _CHILD] = child
    arcs[arc, _IS_LIVE] = 1
    arcs[arc, _NEXT_IN] = firsts[child, _FIRST_IN]
    arcs[arc, _NEXT_OUT] = firsts[parent, _FIRST_OUT]
    firsts[child, _FIRST_IN] = arc
    firsts[parent, _FIRST_OUT] = arc


@kernel
def _spread(
    arcs: Integers, firsts: Integers, known: Flags, is_finding: Flags, visited: Flags, waiting: Integers, count: int
) -> None:
    """Visit 2n comes to node n from a child, and 2n + 1 from a parent. The first `count` are `waiting`."""
    while count:
        count -= 1
        node, from_parent = divmod(waiting[count], 2)
        goes_up = known[node] or is_finding[node] if from_parent else not known[node]
        arc = firsts[node, _FIRST_IN] if goes_up else -1
        while arc >= 0:
            visit = 2 * arcs[arc, _PARENT]
            if not visited[visit]:
                visited[visit] = True
                waiting[count] = visit
                count += 1
            arc = arcs[arc, _NEXT_IN]
        arc = -1 if known[node] else firsts[node, _FIRST_OUT]
        while arc >= 0:
            visit = 2 * arcs[arc, _CHILD] + 1
            if arcs[arc, _IS_LIVE] and not visited[visit]:
                visited[visit] = True
                waiting[count] = visit
                count += 1
            arc = arcs[arc, _NEXT_OUT]


@kernel
def _reduce(
    ends: Integers,
    is_utility: Flags,
    is_finding: Flags,
    decisions: Integers,
    full_memory: bool,
    needed: Integers,
    counts: Integers,
    entangled: Flags,
) -> bool:
    """Fills the last three, unless a decision needs too much; says which."""
    nodes = len(is_utility)
    arcs = np.empty((len(ends) + needed.size, 5), dtype=np.int64)
    firsts = np.full((nodes, 2), -1, dtype=np.int64)
    ranks = np.full(nodes, len(decisions), dtype=np.int64)
    known_from = ranks.copy()
    for rank in range(len(decisions)):
        ranks[decisions[rank]] = rank
        known_from[decisions[rank]] = rank
    for arc in range(len(ends)):
        _link(arcs, firsts, arc, ends[arc, 0], ends[arc, 1])
        known_from[ends[arc, 0]] = min(known_from[ends[arc, 0]], ranks[ends[arc, 1]])
    used = len(ends)
    nothing = np.zeros(nodes, dtype=np.bool_)
    known = nothing.copy()
    visited = np.zeros(2 * nodes, dtype=np.bool_)
    waiting = np.empty(2 * nodes, dtype=np.int64)
    for rank in range(len(decisions) - 1, -1, -1):
        decision = decisions[rank]
        visited.fill(False)
        waiting[0] = 2 * decision + 1
        _spread(arcs, firsts, nothing, nothing, visited, waiting, 1)
        count = 0
        for node in range(nodes):
            known[node] = node == decision or (full_memory and known_from[node] <= rank)
            if is_utility[node] and visited[2 * node + 1]:
                waiting[count] = 2 * node
                count += 1
        arc = firsts[decision, _FIRST_IN]
        firsts[decision, _FIRST_IN] = -1
        while arc >= 0:
            known[arcs[arc, _PARENT]] = True
            arcs[arc, _IS_LIVE] = 0
            arc = arcs[arc, _NEXT_IN]
        visited.fill(False)
        _spread(arcs, firsts, known, is_finding, visited, waiting, count)
        for node in range(nodes):
            from_child, from_parent = visited[2 * node], visited[2 * node + 1]
            entangled[node] |= ranks[node] < rank and (from_parent if known[node] else from_child)
            if known[node] and node != decision and (from_child or from_parent):
                if counts[rank] == needed.shape[1]:
                    return False
                needed[rank, counts[rank]] = node
                counts[rank] += 1
                _link(arcs, firsts, used, node, decision)
                used += 1
    return True
