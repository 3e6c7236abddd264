"""What a network predicts for a node in each row: as columns, and as the head of a result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.analyses.impute.imputed_columns import posterior_columns
from workbench.arrays import Floats, Integers
from workbench.models.networks.node import Node
from workbench.models.result import Cell, Table
from workbench.models.tables.column import Column
from workbench.wording import counted, listed, number

_MOST_LISTED = 20


class Prediction(NamedTuple):
    """The first of the `columns` is the prediction itself. `doubt` is its probability, or a number's sd."""

    node: Node
    columns: list[Column]
    doubt: Floats

    @classmethod
    def of_states(cls, node: Node, codes: Integers, beliefs: Floats) -> "Prediction":
        """As `posterior_columns`. A row that the network rules out gets no state."""
        columns = posterior_columns(node, codes, beliefs)
        chances = np.array([column.values for column in columns])
        likeliest = np.where(np.isnan(chances[0]), -1, chances.argmax(axis=0))
        predicted = Column.of_categories(f"Predicted {node.name}", likeliest, node.states)
        return cls(node, [predicted, *columns], chances.max(axis=0))

    @classmethod
    def of_numbers(cls, node: Node, means: Floats, sds: Floats) -> "Prediction":
        named = {f"{node.name} predicted": means.copy(), f"{node.name} predicted sd": sds}
        return cls(node, [Column.of_numbers(name, values) for name, values in named.items()], sds)

    def headline(self, table: str) -> str:
        column = self.columns[0]
        known = column.values[~column.is_missing()]
        start = f"Predicted “{self.node.name}” for {counted(len(known), 'row')} of “{table}”"
        if not len(known):
            return f"{start}."
        if self.node.is_number:
            return f"{start}: from {number(known.min())} to {number(known.max())}."
        counts = np.bincount(known)
        shares = (f"{counts[state]:,} “{column.states[state]}”" for state in np.argsort(-counts) if counts[state])
        return f"{start}: {listed(shares, 4)}."


def prediction_table(predictions: Sequence[Prediction], rows: int) -> Table:
    shown = range(min(rows, _MOST_LISTED))
    cells: dict[str, Sequence[Cell]] = {"Data row": [row + 1 for row in shown]}
    chances = []
    for node, (predicted, *_), doubt in predictions:
        heading = f"{node.name}: {'sd' if node.is_number else 'probability'}"
        cells[predicted.name] = [predicted.shown(row) for row in shown]
        cells[heading] = doubt[: len(shown)].tolist()
        chances += [] if node.is_number else [heading]
    title = "Predictions" + f" (first {len(shown)} of {rows:,})" * (len(shown) < rows)
    return Table(title, tuple(cells), tuple(zip(*cells.values(), strict=True)), dict.fromkeys(chances, "percent"))
