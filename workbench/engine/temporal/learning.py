"""A temporal network's tables as a model for the EM driver."""

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.leaning import state_counts
from workbench.engine.networks.learning.table_learning import TableBeliefs, TableEstimation
from workbench.engine.progress import Progress
from workbench.engine.temporal.passes import distinct, expected_counts
from workbench.engine.temporal.plan import Plan
from workbench.engine.temporal.template import Template

_FLOOR = 1e-30
"""A probability that EM has driven below this counts as this, which changes no sum and spares the logarithms."""
_MOSTLY_WHOLE = 0.5


class AllImpossibleError(Exception):
    """Zeros in the tables rule out every sequence."""


class PanelLearning(TableEstimation):
    """`codes` has shape (steps, nodes), sequence after sequence. A node that does not repeat stands at first steps."""

    def __init__(
        self, template: Template, codes: Integers, firsts: Integers, prior: TableBeliefs, progress: Progress
    ) -> None:
        self._template = template
        self._codes = codes
        self._firsts = firsts
        self._lengths = np.diff(firsts, append=len(codes))
        self._progress = progress
        seen = codes.max(axis=0) >= 0
        informed = _with_ancestors(template, seen)
        super().__init__(template.tables, informed[template.owners], prior)
        self.hidden_nodes = np.flatnonzero(informed & ~seen).tolist()
        self.uninformed_nodes = np.flatnonzero(~informed).tolist()
        self.hidden = [
            table
            for table, node in enumerate(template.owners)
            if node in self.hidden_nodes and template.tables.children[table]
        ]
        always_seen = {node for node in range(len(seen)) if self._cells(node).min() >= 0}
        self.has_gaps = not always_seen.issuperset(np.flatnonzero(informed))
        self._plan = Plan(template, False, progress, always_seen)
        self._sequences, places = distinct(codes, firsts, self._lengths)
        even = self._normalised(self._allowed.astype(float))
        self._even_counts, log_likelihoods = self._counts(even)
        self.impossible = np.isinf(log_likelihoods)[places]
        if self.impossible.all():
            raise AllImpossibleError
        self._sequences = self._sequences.only(np.flatnonzero(np.isfinite(log_likelihoods)))
        self._firsts = firsts[~self.impossible]
        self._lengths = self._lengths[~self.impossible]
        self.observed_counts = self._whole_counts()
        by_state = [state_counts([size], self._cells(node)[None]) for node, size in enumerate(template.sizes)]
        self._take_prior(self.observed_counts, np.concatenate([by_state[node] for node in template.owners]))

    def expectation(self, tables: Floats) -> tuple[Floats, float]:
        counts, log_likelihoods = self._counts(np.where(tables > 0, np.maximum(tables, _FLOOR), 0))
        return counts, float((log_likelihoods * self._sequences.weights).sum())

    def may_have_local_optima(self) -> bool:
        """True if some family is mostly not seen whole, as happens around a hidden node or with many skipped steps."""
        starts = self._structure.offsets[:-1]
        whole, every = (
            np.add.reduceat(counts * self.free, starts) for counts in (self.observed_counts, self._even_counts)
        )
        return bool((whole < _MOSTLY_WHOLE * every).any())

    def _counts(self, tables: Floats) -> tuple[Floats, Floats]:
        return expected_counts(self._plan, tables, self._codes, self._sequences, self._progress)

    def _cells(self, node: int) -> Integers:
        return self._codes[:, node] if self._template.timings[node] == "repeating" else self._codes[self._firsts, node]

    def _whole_counts(self) -> Floats:
        """Of the steps at which a table's whole family was seen."""
        template = self._template
        lengths = self._lengths
        steps = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        firsts = np.repeat(self._firsts, lengths)
        counts = []
        for node, stages in enumerate(template.stages):
            for stage, parents in enumerate(stages):
                if template.timings[node] == "repeating":
                    serves = np.minimum(steps, len(stages) - 1) == stage
                    first, now = firsts[serves], (firsts + steps)[serves]
                else:
                    first, now = self._firsts, self._firsts + lengths - 1
                entries = np.zeros(len(now), dtype=np.int64)
                is_whole = np.ones(len(now), dtype=np.bool_)
                for member, lag in (*parents, (node, 0)):
                    states = self._codes[now - lag if template.timings[member] == "repeating" else first, member]
                    entries = entries * template.sizes[member] + states
                    is_whole &= states >= 0
                size = np.prod(template.tables.shape(template.table_at(node, stage)))
                counts.append(np.bincount(entries[is_whole], minlength=size))
        return np.concatenate(counts).astype(float)


def _with_ancestors(template: Template, marked: Flags) -> Flags:
    found = np.zeros(len(marked), dtype=np.bool_)
    waiting = np.flatnonzero(marked).tolist()
    while waiting:
        if not found[node := waiting.pop()]:
            found[node] = True
            waiting += [parent.node for stage in template.stages[node] for parent in stage]
    return found
