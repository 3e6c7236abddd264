"""The E-step of a hidden Markov model, by the quickest route that is exact for the model and the data.

Long data is cut into stretches that run side by side. What each stretch needs from its neighbours is first estimated
from a short run-up, since a chain forgets where it began, and afterwards checked against what they really produced.
"""

import operator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from workbench.arrays import Array, Floats, Integers
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.sequences import lanes, stepwise
from workbench.engine.sequences.distributions import LEAST_PROBABILITY
from workbench.engine.sequences.emissions import constant_term
from workbench.engine.sequences.hmm import Expected, Hmm, Observations

_FEWEST_STEPS = 2048
_LANES, _SHORTEST_STRETCH, _LONGEST_STRETCH = 64, 256, 1024
_SHORTEST_RUN_UP, _LONGEST_RUN_UP, _RUN_UP_UNIT = 24, 256, 8
_MOST_SWEEPS = 8
_AGREEMENT = 1e-10


@dataclass(frozen=True, eq=False)
class _Tile:
    """Consecutive stretches, interleaved. `firsts` are the places of real first steps, as opposed to padding."""

    data: Observations
    firsts: Integers


class Smoother:
    def __init__(self, data: Observations, progress: Progress) -> None:
        self.data, self._progress = data, progress
        self._tile_count = -(-len(data) // (_LANES * _LONGEST_STRETCH))
        self._tile_count += self._tile_count % 2 if len(data) > _LANES * _SHORTEST_STRETCH else 0
        self._lanes = max(1, min(_LANES, len(data) // (self._tile_count * _SHORTEST_STRETCH)))
        self._length = -(-len(data) // (self._tile_count * self._lanes))
        self._run_up = 2.0 * _SHORTEST_RUN_UP
        self._edges: dict[int, tuple[Observations, Observations]] = {}
        self._constants: dict[type, float] = {}

    def expected(self, hmm: Hmm) -> Expected:
        return self._run(hmm, None)[0]

    def smoothed(self, hmm: Hmm) -> tuple[Expected, Floats]:
        """Also each step's state probabilities, shape (states, steps)."""
        expected, beliefs = self._run(hmm, np.empty((hmm.states, self._tile_count, self._lanes, self._length)))
        assert beliefs is not None
        return expected, beliefs.reshape(hmm.states, -1)[:, : len(self.data)]

    def constant(self, hmm: Hmm) -> float:
        if (family := type(hmm.emission)) not in self._constants:
            self._constants[family] = constant_term(hmm.emission, self.data.values)
        return self._constants[family]

    def _run(self, hmm: Hmm, beliefs: Floats | None) -> tuple[Expected, Floats | None]:
        expected = None
        if len(self.data) >= _FEWEST_STEPS and min(hmm.start.min(), hmm.transitions.min()) >= LEAST_PROBABILITY:
            expected = self._side_by_side(hmm, beliefs)
        if expected is None:
            expected, beliefs = stepwise.forward_backward(hmm, self.data, self._progress)
        total = expected.log_likelihood + self.constant(hmm)
        return Expected(total, expected.firsts, expected.moves, expected.statistics), beliefs

    @cached_property
    def _tiles(self) -> list[_Tile]:
        size = self._lanes * self._length

        def interleaved(steps: Array, padding: float) -> Array:
            padded = np.full((*steps.shape[:-1], size), padding, dtype=steps.dtype)
            padded[..., : steps.shape[-1]] = steps
            return padded.reshape(-1, self._lanes, self._length).transpose(0, 2, 1).copy().reshape(padded.shape)

        def tile(index: int) -> _Tile:
            part = self.data[index * size : (index + 1) * size]
            labels = None if part.labels is None else interleaved(part.labels, -1)
            data = Observations(interleaved(part.values, np.nan), interleaved(part.opens, True), labels)
            return _Tile(data, np.flatnonzero(interleaved(part.opens, False)))

        return parallel_map(tile, range(self._tile_count), self._progress)

    def _run_ups(self) -> tuple[Observations, Observations]:
        """The last steps of every stretch, and the first, each interleaved as one wide tile."""
        steps = min(_RUN_UP_UNIT * round(self._run_up / _RUN_UP_UNIT), self._length)

        def joined(parts: list[Array]) -> Array:
            lead = parts[0].shape[:-1]
            return np.concatenate([part.reshape(*lead, steps, self._lanes) for part in parts], axis=-1).reshape(
                *lead, -1
            )

        def wide(places: slice) -> Observations:
            parts = [tile.data[places] for tile in self._tiles]
            labels = [part.labels for part in parts if part.labels is not None]
            values, opens = joined([part.values for part in parts]), joined([part.opens for part in parts])
            return Observations(values, opens, joined(labels) if labels else None)

        if steps not in self._edges:
            self._edges = {steps: (wide(slice(-steps * self._lanes, None)), wide(slice(steps * self._lanes)))}
        return self._edges[steps]

    def _side_by_side(self, hmm: Hmm, beliefs: Floats | None) -> Expected | None:
        """None if the chain forgets too slowly, or the data is impossible."""
        arrivals, tiles, (tails, heads) = hmm.transitions.T.copy(), self._tiles, self._run_ups()
        sent = np.ones((2, hmm.states, len(tiles) * self._lanes))

        def filtered(data: Observations, predicted: Floats) -> tuple[Floats, Floats, float]:
            densities = data.log_densities(hmm.emission)
            peaks, past = (
                lanes.relative_densities(densities),
                np.empty((len(data) // predicted.shape[1], *predicted.shape)),
            )
            return densities, past, peaks + lanes.forward(densities, past, data.opens, hmm.start, arrivals, predicted)

        def run_up(forwards: bool) -> None:
            if forwards:
                filtered(tails, sent[0])
            else:
                lanes.backward(*filtered(heads, sent[1].copy())[:2], heads.opens, hmm.transitions, sent[1])

        def sweep(index: int) -> Expected:
            tile, own = tiles[index], slice(index * self._lanes, (index + 1) * self._lanes)
            ahead, behind = received[:, :, own].copy()
            weights, past, log_likelihood = filtered(tile.data, ahead)
            moves = hmm.transitions * lanes.backward(weights, past, tile.data.opens, hmm.transitions, behind)
            sent[0, :, own], sent[1, :, own] = ahead, behind
            if beliefs is not None:
                beliefs[:, index] = weights.reshape(hmm.states, -1, self._lanes).transpose(0, 2, 1)
            statistics = hmm.emission.statistics(tile.data.values, weights)
            return Expected(log_likelihood, weights[:, tile.firsts].sum(axis=1), moves, statistics)

        parallel_map(run_up, (False, True), self._progress)
        received = _passed_on(sent)
        for attempt in range(_MOST_SWEEPS):
            expected = reduce(operator.add, parallel_map(sweep, range(len(tiles)), self._progress))
            if not np.isfinite(expected.log_likelihood):
                return None
            due = _passed_on(sent)
            if (np.abs(due - received) <= _AGREEMENT * due + 1e-80).all():
                self._run_up = max(_SHORTEST_RUN_UP, self._run_up * 0.98)
                return expected
            self._run_up = min(_LONGEST_RUN_UP, self._run_up * (1 if attempt else 1.6))
            received = due
        return None


def _passed_on(sent: Floats) -> Floats:
    """Shape (2, states, stretches): each stretch gets the prediction before it and the likelihood after it."""
    messages = np.empty_like(sent)
    messages[0, :, 1:], messages[0, :, 0] = sent[0, :, :-1], 1
    messages[1, :, :-1], messages[1, :, -1] = sent[1, :, 1:], 0
    return messages / np.maximum(messages.sum(axis=1, keepdims=True), 1e-300)
