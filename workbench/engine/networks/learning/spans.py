"""Cases in which a node is known only to be in one of several states."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Span:
    """In these `rows` the `node`, whose code there is -1, is in one of the marked `states`."""

    node: int
    states: Flags
    rows: Integers


class SpannedCounts(ExpectedCounts):
    """Each span gets a witness: a child that is true just when its node is in the span, and is seen in its rows.

    Witnesses come last among the tables, and never show outside.
    """

    def __init__(
        self,
        structure: Structure,
        codes: Integers,
        weights: Floats,
        allowed: Flags,
        spans: Sequence[Span],
        progress: Progress,
    ) -> None:
        self._entries = len(allowed)
        tables = [np.column_stack([~span.states, span.states]) for span in spans]
        self._witnesses = np.concatenate(tables, axis=None).astype(float)
        seen = np.full((len(spans), codes.shape[1]), -1, dtype=codes.dtype)
        for witness, span in zip(seen, spans, strict=True):
            witness[span.rows] = 1
        sizes = (*structure.sizes, *(2 for _ in spans))
        parents = (*structure.parents, *((span.node,) for span in spans))
        allowed = np.append(allowed, self._witnesses > 0)
        super().__init__(Structure(sizes, parents), np.vstack([codes, seen]), weights, allowed, progress)
        self.observed_counts = self.observed_counts[: self._entries]

    def __call__(self, tables: Floats) -> tuple[Floats, float]:
        counts, log_likelihood = super().__call__(np.append(tables, self._witnesses))
        return counts[: self._entries], log_likelihood
