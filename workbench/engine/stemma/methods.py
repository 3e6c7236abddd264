"""Runs one of the four methods on a collation, and on resamples of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbench import limits
from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map, spans
from workbench.engine.progress import Progress
from workbench.engine.stemma import LOST
from workbench.engine.stemma.auto import find_tree
from workbench.engine.stemma.distances import distances, neighbour_joining
from workbench.engine.stemma.rhm import Annealing
from workbench.engine.stemma.segments import cut_into_segments
from workbench.engine.stemma.trees import Tree
from workbench.engine.stemma.variants import ranked, varies

_SHAKING_WORK, _MOST_SHAKES = 4e8, 30
_STEPS_AT_ONCE = 250
_RESAMPLE_STEPS_A_WITNESS = 30


@dataclass(frozen=True, eq=False)
class Estimate:
    """`trace` (points, 3) is RHM's step, present cost and least cost; `threshold` is Auto's."""

    tree: Tree
    trace: Floats | None = None
    threshold: int | None = None


Show = Callable[[Estimate, float], None]
"""Is told the best estimate so far, and the share of the search that is done."""


class Method(Protocol):
    def estimate(self, random: np.random.Generator, progress: Progress, show: Show) -> Estimate: ...

    def resampled(self, random: np.random.Generator, progress: Progress) -> Tree:
        """The tree of one bootstrap sample. `estimate` comes first."""


def _drawn(counts: Floats, random: np.random.Generator) -> Floats:
    return random.multinomial(int(counts.sum()), counts / counts.sum()).astype(float) if len(counts) else counts


class ByDistance:
    def __init__(self, rows: Integers, build: Callable[[Floats], Tree]) -> None:
        varied = varies(rows)
        plain, counts = np.unique(np.packbits(rows[~varied] == LOST, axis=1), axis=0, return_counts=True)
        lacunae = -np.unpackbits(plain, axis=1, count=rows.shape[1]).astype(np.int16)
        self._readings = np.ascontiguousarray(np.concatenate([ranked(rows[varied]), lacunae]).T)
        self._counts, self._build = np.concatenate([np.ones(varied.sum()), counts]), build

    def estimate(self, random: np.random.Generator, progress: Progress, show: Show) -> Estimate:
        return Estimate(self._build(distances(self._readings, self._counts)))

    def resampled(self, random: np.random.Generator, progress: Progress) -> Tree:
        return self._build(distances(self._readings, _drawn(self._counts, random)))


class Auto:
    def __init__(self, variants: Integers) -> None:
        limits.check_memory(80.0 * variants.size, "Auto", "Use part of the text, or neighbour joining.")
        patterns, counts = np.unique(variants, axis=1, return_counts=True)
        self._variants, self._counts = np.ascontiguousarray(patterns), counts.astype(float)
        self._bits: Floats | None = None

    def estimate(self, random: np.random.Generator, progress: Progress, show: Show) -> Estimate:
        shakes = int(min(_MOST_SHAKES, _SHAKING_WORK / max(1, len(self._variants) * self._variants.size)))
        found = find_tree(
            self._variants, self._counts, shakes, random, progress, show=lambda tree, done: show(Estimate(tree), done)
        )
        self._bits = found.bits
        return Estimate(found.tree, threshold=found.threshold)

    def resampled(self, random: np.random.Generator, progress: Progress) -> Tree:
        return find_tree(self._variants, _drawn(self._counts, random), 0, random, progress, self._bits).tree


class Rhm:
    """Annealing starts from neighbour joining on the segments."""

    def __init__(self, rows: Integers, words: Sequence[str], length: int, steps: int, progress: Progress) -> None:
        self._segments, self._steps = cut_into_segments(rows, words, length, progress), steps
        places = np.flatnonzero(varies(rows))
        segment_at = np.full(len(rows) // length + 1, -1)
        segment_at[self._segments.starts // length] = np.arange(self._segments.count)
        self._readings, self._segment_of = np.ascontiguousarray(ranked(rows[places]).T), segment_at[places // length]

    def _begin(self, weights: Floats) -> Annealing:
        apart = distances(self._readings, np.append(weights, 0)[self._segment_of])
        return Annealing(self._segments, weights, neighbour_joining(apart))

    def estimate(self, random: np.random.Generator, progress: Progress, show: Show) -> Estimate:
        annealing = self._begin(np.ones(self._segments.count))
        trace = [(0, annealing.cost, annealing.least)]
        for start, stop in spans(self._steps, _STEPS_AT_ONCE):
            annealing.advance(start, stop, self._steps, random)
            trace.append((stop, annealing.cost, annealing.least))
            show(Estimate(annealing.best, np.array(trace, float)), stop / self._steps)
        return Estimate(annealing.best, np.array(trace, float))

    def resampled(self, random: np.random.Generator, progress: Progress) -> Tree:
        """Takes only the cold half of a short schedule, which is all that many resamples can afford."""
        annealing = self._begin(_drawn(np.ones(self._segments.count), random))
        steps = min(self._steps, _RESAMPLE_STEPS_A_WITNESS * len(self._readings))
        for start, stop in spans(steps, _STEPS_AT_ONCE):
            progress.check()
            annealing.advance(steps + start, steps + stop, 2 * steps, random)
        return annealing.best


def bootstrap_support(method: Method, tree: Tree, resamples: int, seed: int, progress: Progress) -> Floats:
    """For each edge, the share of resamples with an edge that divides the witnesses in the same way."""
    done: list[int] = []

    def splits(resample: int) -> set[int]:
        found = method.resampled(np.random.default_rng([seed, 1 + resample]), progress)
        done.append(resample)
        progress.report(len(done) / resamples, "Resampling for support")
        return set(found.splits())

    seen = Counter(split for found in parallel_map(splits, range(resamples), progress) for split in found)
    return np.array([seen[split] / resamples for split in tree.splits()])
