"""Limits such as <5 that span several of a node's ranges. A fit can use what they say, so they need no state."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.networks.binding import Binding
from workbench.engine.networks.learning.spans import Span
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import states_within


def with_spans(bindings: Sequence[Binding], table: Dataset) -> tuple[list[Binding], list[Span]]:
    """The bindings without those limits among their unmatched values, and what the limits say.

    Networks with number nodes are fitted by an engine that cannot use them, so there they stay unmatched.
    """
    if any(binding.node.is_number for binding in bindings):
        return list(bindings), []
    settled = []
    spans = []
    for place, binding in enumerate(bindings):
        found = _spans_of(place, binding, table)
        spanned = {binding.labels[code] for span in found for code in np.unique(binding.codes[span.rows])}
        states = {label: state for label, state in binding.states.items() if label not in spanned}
        settled.append(replace(binding, states=states))
        spans += found
    return settled, spans


def _spans_of(place: int, binding: Binding, table: Dataset) -> list[Span]:
    if not binding.unmatched or not binding.node.intervals:
        return []
    column = table.column(binding.column or "")
    unmatched = np.isin(binding.codes, [binding.labels.index(label) for label in binding.unmatched])
    rows = np.flatnonzero(unmatched & column.is_limit())
    if not len(rows):
        return []
    within = states_within(column.take(rows).stated_bounds(), binding.node.intervals)
    patterns, pattern_of = np.unique(within, axis=0, return_inverse=True)
    return [Span(place, states, rows[pattern_of == at]) for at, states in enumerate(patterns) if states.any()]
