"""The changes to a graph that would raise the score of what was observed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

import numpy as np

from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.structure.completion import Completion
from workbench.engine.structure.constraints import Parents, is_acyclic, toggled, with_families
from workbench.engine.structure.hill_climbing import descendants_in
from workbench.engine.structure.problem import Problem

Change: TypeAlias = Mapping[int, Parents]
"""New parents for one node, or for the two ends of an arc that is turned."""

_ADDITIONS_TRIED = 3
"""For each node."""
_LEAST_OBSERVED_SHARE = 0.02
"""Of what the copies know about a family. With less, no arc shows through their noise."""
_SHORTLIST = 12
_HOPELESS_LOSS = 10.0
"""More than other copies, or changes elsewhere in the graph, are likely to undo."""
_LEAST_GAIN = 0.5
"""Smaller ones are within the noise of the draws."""


class Changes:
    """Around the completion's present graph. The copies' own scores pick the changes that are worth a refit."""

    def __init__(self, completion: Completion, problem: Problem, progress: Progress) -> None:
        self._completion = completion
        self._constraints = problem.constraints
        self._freedoms = np.maximum(1, np.array(problem.sizes) - 1)
        self._progress = progress
        self._graph = tuple(completion.graph)
        self._below = descendants_in(self._graph)

    def make_the_best(self, hopeless: set[object]) -> None:
        """Adds to `hopeless` the changes that lose too much to be worth another try while their nodes stay the same."""

        def around(child: int) -> list[Change]:
            changes = [*self.additions(child)]
            for parent in self._graph[child]:
                changes += (*filter(self._may_gain, self.without(parent, child)), *self._turned(parent, child))
            return changes

        def key(change: Change) -> object:
            return tuple((child, self._graph[child], parents) for child, parents in change.items())

        changes = [change for change in self._gathered(around) if key(change) not in hopeless]
        gains = self._gains(changes, 1.0)
        hopeless.update(key(change) for change, gain in zip(changes, gains, strict=True) if gain < -_HOPELESS_LOSS)
        self._make(changes, gains, 1.0)

    def enrich(self, strictness: float) -> None:
        """Adds the arcs that repay this share of their penalty."""
        changes = self._gathered(self.additions)
        self._make(changes, self._gains(changes, strictness), strictness)

    def _gathered(self, around: Callable[[int], Iterable[Change]]) -> list[Change]:
        found = parallel_map(lambda child: list(around(child)), range(len(self._graph)), self._progress)
        return [change for changes in found for change in changes]

    def _gains(self, changes: list[Change], strictness: float) -> list[float]:
        return parallel_map(lambda change: self._completion.refit(change).gain(strictness), changes, self._progress)

    def _make(self, changes: list[Change], gains: list[float], strictness: float) -> None:
        """The best first, each judged again given those made before it. No node changes twice."""
        completion = self._completion
        changed: set[int] = set()
        for gain, change in sorted(zip(gains, changes, strict=True), key=lambda pair: -pair[0]):
            self._progress.check()
            if gain < _LEAST_GAIN:
                break
            if changed.intersection(change) or not is_acyclic(with_families(tuple(completion.graph), change)):
                continue
            refit = completion.refit(change)
            unchanged = completion.refit({child: self._graph[child] for child in change})
            if refit.gain(strictness) - unchanged.gain() >= _LEAST_GAIN:
                completion.accept(refit)
                changed.update(change)

    def additions(self, child: int) -> Iterator[Change]:
        parents = self._graph[child]
        for parent in self._likeliest_parents(child, parents, _ADDITIONS_TRIED):
            yield {child: toggled(parents, parent)}

    def without(self, parent: int, child: int) -> list[Change]:
        """The arc removed, and another parent in its place."""
        if parent in self._constraints.required[child]:
            return []
        others = toggled(self._graph[child], parent)
        rivals = self._likeliest_parents(child, others, 1, parent)
        return [{child: parents} for parents in (others, *(toggled(others, rival) for rival in rivals))]

    def single_arcs(self) -> list[tuple[float, Change]]:
        """The additions and removals that may gain, each with its estimated gain, best first."""

        def around(child: int) -> list[Change]:
            removals = (change for parent in self._graph[child] for change in self.without(parent, child)[:1])
            return [*self.additions(child), *filter(self._may_gain, removals)]

        changes = self._gathered(around)
        return sorted(zip(self._gains(changes, 1.0), changes, strict=True), key=lambda pair: -pair[0])

    def _turned(self, parent: int, child: int) -> Iterator[Change]:
        """As it is, and with one other parent of either node removed."""
        graph = self._graph
        if parent in self._constraints.required[child] or self._below[parent, list(graph[child])].any():
            return
        others = toggled(graph[child], parent)
        own = toggled(graph[parent], child)
        changes = [{child: others, parent: own}] if others != graph[parent] else []
        changes += [{child: toggled(others, rival), parent: own} for rival in others]
        changes += [{child: others, parent: toggled(own, rival)} for rival in graph[parent]]
        for change in changes:
            if all(self._is_allowed(node, parents) for node, parents in change.items()) and self._may_gain(change):
                yield change

    def _is_allowed(self, child: int, parents: Parents) -> bool:
        constraints = self._constraints
        is_within = len(parents) <= constraints.most_parents and constraints.allowed[list(parents), child].all()
        return bool(is_within) and set(constraints.required[child]) <= set(parents)

    def _may_gain(self, change: Change) -> bool:
        """The observed cells feel at least their share of any loss in the copies' likelihood."""
        scores = self._completion.scores
        penalty = self._completion.penalty
        saved = sum(penalty(child, self._graph[child]) - penalty(child, parents) for child, parents in change.items())
        gained = sum(
            scores.family(child, new) - scores.family(child, self._graph[child]) for child, new in change.items()
        )
        lost = saved - gained
        return lost * _LEAST_OBSERVED_SHARE < abs(saved) + _LEAST_GAIN or lost < 0

    def _likeliest_parents(self, child: int, parents: Parents, count: int, but: int = -1) -> list[int]:
        """Those whose gain in the copies' likelihood repays the largest share of their penalty."""
        scores = self._completion.scores
        candidates = self._constraints.candidates(child, parents)
        candidates = candidates[~self._below[child, candidates] & (candidates != but)]
        own, with_each = scores.log_likelihoods(child, parents, candidates)
        shortlist = np.argsort((own - with_each) / self._freedoms[candidates], kind="stable")[:_SHORTLIST]
        shortlist = shortlist[np.isfinite(with_each[shortlist])]
        candidates = candidates[shortlist]
        gained = with_each[shortlist] - own
        charged = gained - scores.additions(child, parents, candidates) + scores.family(child, parents)
        repaid = gained / np.maximum(charged, _LEAST_GAIN)
        best = np.argsort(-repaid, kind="stable")[:count]
        return candidates[best[repaid[best] > _LEAST_OBSERVED_SHARE]].tolist()
