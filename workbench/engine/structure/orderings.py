"""Searches over orderings of the nodes. Given one, each node takes its best parent set among the nodes before it.

One move puts a node in its best place, which can turn many arcs at once. Several chains descend by such moves, shake
their order, and descend again.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.kernel import inlined, kernel
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.constraints import Constraints, Graph, Parents
from workbench.engine.structure.hill_climbing import LEAST_GAIN, summit
from workbench.engine.structure.parent_sets import good_parent_sets
from workbench.engine.structure.scores import Scores

_COUNTING_WORK, _ORDERING_WORK = 1.2e10, 1.5e8
_CHAINS, _ROUNDS, _MOST_SHAKES = 4, 5, 100


class _Menu(NamedTuple):
    """Node i's parent sets are those from `firsts[i]` to `firsts[i + 1]`, best first, the last one being empty.

    Set s belongs to `owners[s]` and is `members[starts[s]:starts[s + 1]]`. Node i is in the sets
    `holders[holder_starts[i]:holder_starts[i + 1]]`.
    """

    scores: Floats
    firsts: Integers
    owners: Integers
    starts: Integers
    members: Integers
    holder_starts: Integers
    holders: Integers

    @classmethod
    def of(cls, pools: Sequence[dict[Parents, float]]) -> "_Menu":
        # An order that breaks a required arc leaves a node only this empty set, at a price that no gain repays.
        forfeit = 2 * sum(min(pool.values()) for pool in pools) - 1
        listed = [[*sorted(pool.items(), key=lambda entry: -entry[1]), ((), forfeit)] for pool in pools]
        sets = [parents for entries in listed for parents, _ in entries]
        lengths, counts = list(map(len, sets)), list(map(len, listed))
        members = np.array([parent for parents in sets for parent in parents], dtype=np.int64)
        return cls(
            np.array([score for entries in listed for _, score in entries]),
            np.cumsum([0, *counts]),
            np.repeat(np.arange(len(pools)), counts),
            np.cumsum([0, *lengths]),
            members,
            np.cumsum([0, *np.bincount(members, minlength=len(pools))]),
            np.repeat(np.arange(len(sets)), lengths)[np.argsort(members, kind="stable")],
        )

    def graph(self, chosen: Integers) -> Graph:
        return tuple(tuple(self.members[self.starts[index] : self.starts[index + 1]].tolist()) for index in chosen)


def search_orderings(
    scores: Scores, constraints: Constraints, start: Graph, seed: Sequence[int], progress: Progress
) -> Iterator[tuple[Graph, float]]:
    """Yields each graph that beats the best so far, with its score. The work done depends on the data alone."""
    nodes, best, best_score = scores.nodes, start, scores.graph(start)
    work = max(_COUNTING_WORK / nodes, nodes * scores.rows / 2)
    progress.report(None, "Finding good parents for each column")
    pools = parallel_map(
        lambda child: good_parent_sets(scores, constraints, child, work, progress), range(nodes), progress
    )
    randoms = [np.random.default_rng([*seed, chain]) for chain in range(_CHAINS)]

    def explore(menu: _Menu, origin: Graph, shakes: int, chain: int) -> Graph:
        """Hill climbing then finds families that the menu lacks, and they join it for the next round."""
        return summit(
            scores, constraints, _chain(menu, origin, shakes, progress, randoms[chain], chain % 2 == 1), progress
        )

    graphs = [start]
    for round_ in range(_ROUNDS):
        progress.report(round_ / _ROUNDS, "Searching over orderings")
        for graph in graphs:
            for child, parents in enumerate(graph):
                pools[child][parents] = scores.family(child, parents)
        menu = _Menu.of(pools)
        descents = _ORDERING_WORK / (_CHAINS * _ROUNDS) / (nodes**2 + len(menu.members))
        graphs = parallel_map(
            partial(explore, menu, best, int(np.clip(descents, 3, _MOST_SHAKES))), range(_CHAINS), progress
        )
        for graph in graphs:
            if (score := scores.graph(graph)) > best_score + LEAST_GAIN:
                best, best_score = graph, score
                yield best, best_score
        if progress.stopping:
            return


def _chain(
    menu: _Menu, start: Graph, shakes: int, progress: Progress, random: np.random.Generator, afresh: bool
) -> Graph:
    nodes, chosen = len(start), np.empty(len(start), dtype=np.int64)
    order = np.array(list(TopologicalSorter(dict(enumerate(start))).static_order()))
    order = random.permutation(nodes) if afresh else order
    score = _descend(menu, order, random.permutation(nodes), chosen)
    for _ in range(shakes):
        progress.check()
        shaken, places = order.copy(), random.permutation(nodes)[: random.integers(2, 4 + nodes // 4)]
        shaken[places] = np.roll(shaken[places], 1)
        if (found := _descend(menu, shaken, random.permutation(nodes), chosen)) >= score - LEAST_GAIN:
            order, score = shaken, found
    _descend(menu, order, order.copy(), chosen)
    return start if (chosen == menu.firsts[1:] - 1).any() else menu.graph(chosen)


def warm_up() -> None:
    _chain(_Menu.of([{(): -1.0}]), ((),), 0, Progress(), np.random.default_rng(0), False)


@inlined
def _last_place(starts: Array, members: Array, places: Array, index: int) -> int:
    last = -1
    for member in range(starts[index], starts[index + 1]):
        last = max(last, places[members[member]])
    return last


@kernel
def _descend(menu: _Menu, order: Array, turns: Array, chosen: Array) -> float:
    """Moves nodes, in these `turns`, until no move gains. Leaves each node's set in `chosen` and returns the score."""
    scores, firsts, owners, starts, members, holder_starts, holders = menu
    nodes = len(order)
    places, other, own = np.empty(nodes, np.int64), np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    for place in range(nodes):
        places[order[place]] = place
    for node in range(nodes):
        chosen[node] = firsts[node]
        while _last_place(starts, members, places, chosen[node]) > places[node]:
            chosen[node] += 1
    turn = idle = 0
    while idle < nodes:
        node, turn, idle = turns[turn % nodes], turn + 1, idle + 1
        home = places[node]
        # `other` is each node's set once `node` has passed it, and `own` is the set of `node` at each place.
        for index in range(nodes):
            other[index], own[index] = chosen[index], firsts[node + 1] - 1
        for holder in range(holder_starts[node], holder_starts[node + 1]):
            index = holders[holder]
            owner = owners[index]
            if places[owner] < home and index < other[owner]:
                places[node] = -1
                if _last_place(starts, members, places, index) < places[owner]:
                    other[owner] = index
            elif index == chosen[owner]:
                places[node] = nodes
                while _last_place(starts, members, places, other[owner]) > places[owner]:
                    other[owner] += 1
        places[node] = home
        for index in range(firsts[node], firsts[node + 1]):
            last = _last_place(starts, members, places, index)
            earliest = last + 1 if last < home else last
            own[earliest] = min(own[earliest], index)
            if last < 0:
                break
        for place in range(1, nodes):
            own[place] = min(own[place], own[place - 1])

        best_gain, best_place = 1e-6, home
        for step in (-1, 1):
            passed, place = 0.0, home + step
            while 0 <= place < nodes:
                passed += scores[other[order[place]]] - scores[chosen[order[place]]]
                gain = passed + scores[own[place]] - scores[chosen[node]]
                if gain > best_gain + 1e-13 * abs(scores[chosen[node]]):
                    best_gain, best_place = gain, place
                place += step
        if best_place != home:
            step, idle = 1 if best_place > home else -1, 0
            for place in range(home, best_place, step):
                moved = order[place + step]
                order[place], places[moved], chosen[moved] = moved, place, other[moved]
            order[best_place], places[node], chosen[node] = node, best_place, own[best_place]
    total = 0.0
    for node in range(nodes):
        total += scores[chosen[node]]
    return total
