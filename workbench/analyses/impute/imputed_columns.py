"""Turns beliefs about missing cells into columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.analyses.networks.binding import Binding
from workbench.arrays import Floats, Integers
from workbench.models.networks.node import Node
from workbench.models.tables import arrow
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset


def filled_columns(
    table: Dataset, bindings: Sequence[Binding], codes: Integers, posteriors: Mapping[int, Floats], probabilities: bool
) -> tuple[dict[str, Column], list[Column]]:
    """The columns with their gaps filled, by name, and the columns to add.

    A range is no number, so a column of numbers that a node cuts into ranges stays as it is and gets a companion.
    """
    changed, added = {}, []
    for node, beliefs in posteriors.items():
        binding, missing = bindings[node], np.flatnonzero(codes[node] < 0)
        column, best = table.column(binding.column or ""), beliefs.max(axis=1)
        guesses = np.full(table.rows, -1, dtype=np.int16)
        guesses[missing] = np.where(np.isnan(best), -1, beliefs.argmax(axis=1))
        if binding.node.intervals is not None and column.kind == "number":
            added.append(
                Column.of_categories(f"{column.name} range", np.maximum(codes[node], guesses), binding.node.states)
            )
        else:
            changed[column.name] = _filled(column, binding, guesses)
        if probabilities:
            chances = np.full(table.rows, np.nan)
            chances[missing] = best
            added.append(Column.of_numbers(f"{column.name} probability", chances))
    return changed, added


def posterior_columns(node: Node, codes: Integers, beliefs: Floats) -> list[Column]:
    """`beliefs` are for the rows in which the node is missing; in the others its state is certain."""
    chances = (np.arange(len(node.states))[:, None] == codes).astype(float)
    chances[:, codes < 0] = beliefs.T
    return [
        Column.of_numbers(f"P({node.name} = {state})", row) for state, row in zip(node.states, chances, strict=True)
    ]


def _filled(column: Column, binding: Binding, guesses: Integers) -> Column:
    """A guess is spelt as the column most often spells that state, and the other cells stay as they were typed."""
    by_use = (binding.labels[index] for index in np.argsort(binding.counts, kind="stable"))
    usual = {binding.states.get(label): label for label in by_use}
    spellings = [usual.get(state, state) for state in binding.node.states]
    labels = {label: index for index, label in enumerate(dict.fromkeys([*binding.labels, *spellings]))}
    codes = np.where(guesses < 0, binding.codes, recoded(guesses, [labels[spelling] for spelling in spellings]))
    used = np.bincount(codes[codes >= 0], minlength=len(labels)) > 0
    kept = [label for label, is_used in zip(labels, used, strict=True) if is_used]
    filled = Column.of_categories(column.name, recoded(codes, np.cumsum(used) - 1), kept)
    filled = replace(filled, trained_on=column.trained_on, filled=column.is_filled() | (guesses >= 0))
    if column.kind != "number" or column.limits is not None:
        return filled
    try:
        numbers = np.array([*map(float, spellings), np.nan])[guesses]
    except ValueError:
        return filled
    typed = pc.if_else(arrow.from_numpy(guesses < 0), column.as_text(), filled.as_text())
    return replace(column, stored=np.where(guesses < 0, column.values, numbers), typed=typed, filled=filled.filled)
