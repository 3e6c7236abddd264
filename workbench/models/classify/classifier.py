"""A trained classifier that can be kept in a project and applied to other tables."""

from dataclasses import dataclass

from workbench.arrays import Floats, Integers
from workbench.engine.classify.model import Model
from workbench.models.networks.network import Node
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, percent


@dataclass(frozen=True, eq=False)
class Classifier(Revised):
    """`inputs` have the names, states and intervals of the model's inputs, and `words` come from the `texts` columns.

    `held_out` has its probabilities for rows that it did not train on, whose classes were `held_out_labels`.
    If it was `tested_on_training`, its test set did hold such rows.
    """

    method: str
    target: str
    classes: tuple[str, ...]
    inputs: tuple[Node, ...]
    texts: tuple[str, ...]
    words: tuple[str, ...]
    model: Model
    trained_on: RowSet
    held_out: Floats
    held_out_labels: Integers
    tested_on_training: bool = False

    @property
    def scored_rows(self) -> str:
        return "test rows (not held out)" if self.tested_on_training else "held-out rows"

    def summary(self) -> str:
        error = float((self.held_out.argmax(axis=1) != self.held_out_labels).mean())
        return f"{self.method}, {counted(len(self.inputs) + len(self.texts), 'input')}, {percent(error)} error"
