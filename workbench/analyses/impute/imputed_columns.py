"""Turns beliefs about missing cells into columns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from workbench.analyses.impute.number_fills import RangeValues, is_cut, with_its_sign, with_numbers
from workbench.analyses.networks.binding import Binding
from workbench.arrays import Floats, Integers
from workbench.models.networks.node import Node
from workbench.models.tables import arrow
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.fills import CHANCE_NAME, RANGE_NAME, SD_NAME


class Filling(NamedTuple):
    """A `column` with its gaps filled, and the columns to add beside it.

    For each cell that was filled, `chances` has the probability of its label, or `sds` the doubt about its number.
    """

    column: Column
    added: list[Column]
    chances: Floats
    sds: Floats

    @property
    def cells(self) -> int:
        return len(self.chances) + len(self.sds)


def of_states(column: Column, binding: Binding, codes: Integers, beliefs: Floats, with_doubt: bool) -> Filling:
    """`beliefs` are for the rows in which the node is missing. A node of ranges fills in the mean of its ranges."""
    node = binding.node
    missing = codes < 0
    best = beliefs.max(axis=1)
    guesses = np.full(len(codes), -1, dtype=np.int16)
    guesses[missing] = np.where(np.isnan(best), -1, beliefs.argmax(axis=1))
    chances, means, sds = np.full((3, len(codes)), np.nan)
    chances[missing] = best
    doubt = [Column.of_numbers(CHANCE_NAME.format(column.name), chances)] if with_doubt else []
    if not is_cut(node, column):
        return Filling(with_labels(column, binding, guesses), doubt, best[~np.isnan(best)], np.empty(0))
    means[missing], sds[missing] = RangeValues(node, column, codes).moments(beliefs)
    filling = of_numbers(column, np.where(column.is_missing(), means, np.nan), sds, with_doubt)
    ranges = Column.of_categories(RANGE_NAME.format(column.name), np.maximum(codes, guesses), node.states)
    return filling._replace(added=[ranges, *doubt, *filling.added])


def of_numbers(column: Column, means: Floats, sds: Floats, with_doubt: bool) -> Filling:
    is_filled = (column.is_missing() | column.is_limit()) & np.isfinite(means)
    doubt = Column.of_numbers(SD_NAME.format(column.name), np.where(is_filled, sds, np.nan), column.unit)
    return Filling(
        with_numbers(column, with_its_sign(column, means)), [doubt] if with_doubt else [], np.empty(0), sds[is_filled]
    )


def posterior_columns(node: Node, codes: Integers, beliefs: Floats) -> list[Column]:
    """`beliefs` are for the rows in which the node is missing; in the others its state is certain."""
    chances = (np.arange(len(node.states))[:, None] == codes).astype(float)
    chances[:, codes < 0] = beliefs.T
    return [
        Column.of_numbers(f"P({node.name} = {state})", row) for state, row in zip(node.states, chances, strict=True)
    ]


def with_labels(column: Column, binding: Binding, guesses: Integers) -> Column:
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
