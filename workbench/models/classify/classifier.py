"""A trained classifier that can be kept in a project and applied to other tables."""

import math
from dataclasses import dataclass

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_indices, check_shapes, require
from workbench.engine.classify.model import Model
from workbench.models.matching import match_names
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, percent


@dataclass(frozen=True, eq=False)
class Classifier(Revised, Checked):
    """`inputs` have the names, states and intervals of the model's inputs, and `words` come from the `texts` columns.

    `held_out` has its probabilities for rows that it did not train on, whose classes were `held_out_labels`.
    If it was `tested_on_training`, its test set did hold such rows. `numbers` name the columns that it takes uncut.
    With a `network`, the model is that network as it stands.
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
    numbers: tuple[str, ...] = ()
    network: Network | None = None

    def check(self) -> None:
        check_shapes(
            (self.held_out, "n classes"),
            (self.held_out_labels, "n"),
            (self.classes, "classes"),
            (self.model.offset, "classes"),
        )
        model = self.model
        check_indices(model.shape.inputs, len(self.inputs))
        check_indices(model.words, len(self.words))
        sizes = [len(self.classes), *(len(self.inputs[index].states) for index in model.shape.inputs)]
        families = zip(sizes, model.shape.parents, strict=True)
        entries = sum(size * math.prod(sizes[parent] for parent in parents) for size, parents in families)
        require(model.tables is None or len(model.tables) == entries, "the tables do not fit the inputs")
        require(
            len(self.numbers) == (len(model.numbers.scaling.means) if model.numbers else 0), "the numbers do not fit"
        )
        require(model.given == (None if self.network is None else 0), "the model does not fit its network")
        for factor in model.factors:
            shape = (*(sizes[node] + 1 for node in factor.nodes), len(self.classes))
            require(factor.weights.shape == shape, "a factor does not fit its inputs")

    @property
    def input_names(self) -> list[str]:
        if self.network is not None:
            return [name for name in self.network.names if not match_names([self.target], [name])]
        return [*(node.name for node in self.inputs), *self.numbers, *self.texts]

    @property
    def scored_rows(self) -> str:
        return "test rows (not held out)" if self.tested_on_training else "held-out rows"

    def summary(self) -> str:
        error = float((self.held_out.argmax(axis=1) != self.held_out_labels).mean())
        return f"{self.method}, {counted(len(self.input_names), 'input')}, {percent(error)} error"
