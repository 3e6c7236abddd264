"""How many steps back a chain of observed states remembers. `codes` are state numbers, -1 in a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaln, gammaln, logsumexp

from workbench.arrays import Flags, Floats, Integers

MOST_RUNS = 2**62
"""A run of states is numbered by one integer."""
_MOST_RUNS_TO_TALLY = 4_000_000
_STRENGTHS = np.geomspace(1e-2, 1e5, 29)
"""In cases: from a past that decides the next state, to one that hardly shifts it."""


@dataclass(frozen=True, eq=False)
class Histories:
    """The `runs` of `order` + 1 states that occur, numbered with the oldest as the first digit, and their `counts`."""

    states: int
    order: int
    runs: Integers
    counts: Floats

    @cached_property
    def _pasts(self) -> tuple[Integers, Integers]:
        return np.unique(self.runs // self.states, return_inverse=True)

    @cached_property
    def totals(self) -> Floats:
        """For each past that occurs."""
        return np.bincount(self._pasts[1], self.counts).astype(float)

    @property
    def chances(self) -> Floats:
        """Of each run's last state, given the others."""
        return self.counts / self.totals[self._pasts[1]]

    @property
    def bic(self) -> float:
        parameters = float(self.states) ** self.order * (self.states - 1)
        return float(parameters * np.log(self.counts.sum()) - 2 * self.counts @ np.log(self.chances))

    def after(self, pasts: Integers) -> tuple[Integers, Floats]:
        """For these places among the `totals`, in rising order: their states, and the chance of each next state."""
        numbers, past_of_run = self._pasts
        is_shown = np.isin(past_of_run, pasts)
        chances = np.zeros((len(pasts), self.states))
        chances[np.searchsorted(pasts, past_of_run[is_shown]), self.runs[is_shown] % self.states] = self.chances[
            is_shown
        ]
        return numbers[pasts, None] // self.states ** np.arange(self.order - 1, -1, -1) % self.states, chances

    def evidence(self) -> float:
        """The log Bayes factor for the oldest step mattering, given the later ones.

        Each past's chances are drawn from a Dirichlet distribution around those of the shorter past. Only what occurs
        is charged for, so this bears tables with far more cells than steps.
        """
        runs, shorter_of_run = np.unique(self.runs % self.states**self.order, return_inverse=True)
        shorter = Histories(self.states, self.order - 1, runs, np.bincount(shorter_of_run, self.counts).astype(float))
        centres = shorter.chances[shorter_of_run]
        totals, times = np.unique(self.totals, return_counts=True)
        # Many runs have the same count and centre, and are scored once.
        kinds, repeats = np.unique(self.counts + 1j * centres, return_counts=True)
        logs = [
            times @ _log_falling(strength, totals) - repeats @ _log_falling(strength * kinds.imag, kinds.real)
            for strength in _STRENGTHS
        ]
        return float(logsumexp(logs) - np.log(len(logs)) - self.counts @ np.log(centres))


def _log_falling(start: Floats | float, steps: Floats) -> Floats:
    """ln Γ(start) / Γ(start + steps)."""
    return betaln(start, steps) - gammaln(steps)


def known_before(codes: Integers, opens: Flags) -> Integers:
    """For each step, how many steps just before it are known and in its sequence; -1 if it is itself a gap."""
    steps = np.arange(len(codes))
    return steps - np.maximum.accumulate(np.where(codes < 0, steps + 1, steps * opens))


def histories(codes: Integers, steps: Integers, states: int, order: int) -> Histories:
    """Counted at these steps, each of which has `order` known steps before it."""
    keys = np.zeros(len(steps), dtype=np.int64)
    for lag in range(order, -1, -1):
        keys = keys * states + codes[steps - lag]
    if states ** (order + 1) > _MOST_RUNS_TO_TALLY:
        runs, counts = np.unique(keys, return_counts=True)
        return Histories(states, order, runs, counts.astype(float))
    tally = np.bincount(keys)
    return Histories(states, order, np.flatnonzero(tally), tally[tally > 0].astype(float))
