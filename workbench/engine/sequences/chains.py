"""Markov chains of observed states. `codes` are state numbers, -1 in a gap."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.em import Pass
from workbench.engine.kernel import summing_kernel
from workbench.engine.progress import Progress
from workbench.engine.sequences.distributions import logarithm, without_specks
from workbench.limits import check_memory

_MOST_CASES_OF_NOISE = 10.0
"""In each row of a start. More would drown the counts of a chain with many states."""
_LEAST_REACH = 1e-250


@dataclass(frozen=True, eq=False)
class _Moves:
    """How often each pair of states was seen so many steps apart, with nothing known between."""

    tails: Integers
    heads: Integers
    counts: Floats


def _halves(distance: int) -> tuple[int, int]:
    return distance // 2, distance - distance // 2


class ChainLearning:
    """The first-order table, given each sequence's first known state. A pair across a gap counts by A^distance.

    One entry of a power is a row of one half's power times a column of the other's, so only the halves are multiplied
    out. The expected moves are the table times the log-likelihood's gradient, which is passed back down the halves.
    A distance that few pairs span is cheaper still to walk a step at a time.
    """

    objective_name = "Log-likelihood"

    def __init__(self, codes: Integers, opens: Flags, states: int, progress: Progress) -> None:
        known = np.flatnonzero(codes >= 0)
        joined = np.diff(np.cumsum(opens)[known]) == 0
        tails = known[:-1][joined]
        heads = known[1:][joined]
        keys, counts = np.unique(((heads - tails) * states + codes[tails]) * states + codes[heads], return_counts=True)
        distances, pairs = np.divmod(keys, states**2)
        self._moves = {}
        for distance in np.unique(distances).tolist():
            chosen = distances == distance
            self._moves[distance] = _Moves(
                pairs[chosen] // states, pairs[chosen] % states, counts[chosen].astype(float)
            )
        self._next = self._moves.pop(1, _Moves(pairs[:0], pairs[:0], np.zeros(0)))
        are_few = [gap for gap, moves in self._moves.items() if gap > 2 and gap * len(moves.counts) < states]
        self._few_moves = {distance: self._moves.pop(distance) for distance in are_few}
        self._powers = _needed_powers(list(self._moves))
        way_out = "Merge some states, or cut the sequence at its long gaps."
        check_memory(32 * len(self._powers) * states**2, "Bridging gaps of so many lengths", way_out)
        self._states = states
        self._progress = progress
        self.moves = len(tails)
        self.moves_over_gaps = int(counts[distances > 1].sum())
        self.never_left = np.bincount(codes[tails], minlength=states) == 0

    def start(self, index: int, random: np.random.Generator) -> Floats:
        weights = np.zeros((self._states, self._states))
        weights[self._next.tails, self._next.heads] = self._next.counts
        if self.moves_over_gaps:
            weights += random.gamma(1.0, min(1.0, _MOST_CASES_OF_NOISE / self._states), weights.shape)
        weights[self.never_left] = np.eye(self._states)[self.never_left]
        return weights / weights.sum(axis=1, keepdims=True)

    def one_pass(self, transitions: Floats) -> Pass[Floats]:
        moves, log_likelihood = (
            self._over_gaps(transitions) if self.moves_over_gaps else (np.zeros(transitions.shape), 0.0)
        )
        moves[self._next.tails, self._next.heads] += self._next.counts
        log_likelihood += float(self._next.counts @ logarithm(transitions[self._next.tails, self._next.heads]))
        totals = moves.sum(axis=1, keepdims=True)
        moves /= np.where(totals > 0, totals, 1.0)
        moves[totals[:, 0] == 0] = transitions[totals[:, 0] == 0]
        return Pass(transitions, log_likelihood, log_likelihood, moves)

    def _over_gaps(self, transitions: Floats) -> tuple[Floats, float]:
        """The expected moves inside the gaps, and the log-likelihood of their far ends."""
        powers = {1: without_specks(transitions)}
        for distance in self._powers:
            self._progress.check()
            first, second = _halves(distance)
            powers[distance] = without_specks(powers[first] @ powers[second])
        gradients: dict[int, Floats] = defaultdict(lambda: np.zeros(transitions.shape))
        turned_gradients: dict[int, Floats] = defaultdict(lambda: np.zeros(transitions.shape))
        turned = {second: powers[second].T.copy() for second in {_halves(distance)[1] for distance in self._moves}}
        log_likelihood = 0.0
        for distance, moves in self._moves.items():
            self._progress.check()
            first, second = _halves(distance)
            halves = (powers[first], turned[second], gradients[first], turned_gradients[second])
            log_likelihood += _bridge(moves.tails, moves.heads, moves.counts, *halves)
        for distance, gradient in turned_gradients.items():
            gradients[distance] += gradient.T
        for distance in reversed(self._powers):
            self._progress.check()
            first, second = _halves(distance)
            gradients[first] += gradients[distance] @ powers[second].T
            gradients[second] += powers[first].T @ gradients[distance]
        if self._few_moves:
            walks = [_walk(moves, distance, powers[1]) for distance, moves in self._few_moves.items()]
            befores, afters, log_likelihoods = zip(*walks, strict=True)
            gradients[1] += np.vstack(befores).T @ np.vstack(afters)
            log_likelihood += sum(log_likelihoods)
        gradients[1] *= powers[1]
        return gradients[1], log_likelihood

    def to_vector(self, transitions: Floats) -> Floats:
        return np.sqrt(transitions).ravel()

    def from_vector(self, vector: Floats) -> Floats:
        weights = vector.reshape(self._states, -1) ** 2
        return weights / weights.sum(axis=1, keepdims=True)


def _walk(moves: _Moves, distance: int, transitions: Floats) -> tuple[Floats, Floats, float]:
    """For each step of each gap, the chance of reaching each state and the gradient beyond; and the log-likelihood."""
    places = np.arange(len(moves.counts))
    befores = np.zeros((distance, len(places), len(transitions)))
    afters = np.zeros(befores.shape)
    befores[0, places, moves.tails] = 1
    afters[-1, places, moves.heads] = 1
    befores[1] = transitions[moves.tails]
    afters[-2] = transitions[:, moves.heads].T
    for step in range(2, distance):
        befores[step] = without_specks(befores[step - 1] @ transitions)
        afters[-1 - step] = without_specks(afters[-step] @ transitions.T)
    reach = (befores[1] * afters[0]).sum(axis=1)
    afters *= np.divide(moves.counts, reach, out=np.zeros(len(reach)), where=reach > _LEAST_REACH)[:, None]
    shape = (-1, len(transitions))
    return befores.reshape(shape), afters.reshape(shape), float(moves.counts @ logarithm(reach))


def _needed_powers(distances: list[int]) -> list[int]:
    """The halves of these distances, and their halves, down to 2."""
    needed: set[int] = set()
    while distances:
        halves = {half for half in _halves(distances.pop()) if half > 1} - needed
        needed |= halves
        distances += halves
    return sorted(needed)


@summing_kernel
def _bridge(
    tails: Integers, heads: Integers, counts: Floats, rows: Floats, columns: Floats, by_rows: Floats, by_columns: Floats
) -> float:
    """The log-likelihood of moves whose chance is rows[tail] · columns[head]. Its gradient is added to the last two."""
    log_likelihood = 0.0
    for move in range(len(counts)):
        row = rows[tails[move]]
        column = columns[heads[move]]
        reach = 0.0
        for state in range(len(row)):
            reach += row[state] * column[state]
        log_likelihood += counts[move] * np.log(reach)
        ratio = counts[move] / reach if reach > _LEAST_REACH else 0.0
        by_row = by_rows[tails[move]]
        by_column = by_columns[heads[move]]
        for state in range(len(row)):
            by_row[state] += ratio * column[state]
            by_column[state] += ratio * row[state]
    return log_likelihood


def warm_up() -> None:
    model = ChainLearning(np.array([0, -1, 1, 0]), np.arange(4) == 0, 2, Progress())
    model.one_pass(np.full((2, 2), 0.5))
