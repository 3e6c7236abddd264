"""What a network keeps of its fit, so that intervals on its beliefs can be worked out when they are wanted."""

from dataclasses import dataclass

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.models.networks.node import Node
from workbench.models.revision import Excerpt
from workbench.models.tables.column import Column


@dataclass(frozen=True, eq=False)
class FittedCases(Excerpt, Checked):
    """`codes` has shape (nodes, rows), with -1 for missing. Rows with equal `subjects` are not independent.

    `numbers` has a column for each number node, parents first.
    """

    codes: Integers
    weights: Floats
    subjects: Integers | None = None
    numbers: tuple[Column, ...] = ()

    def check(self) -> None:
        check_shapes((self.codes, "nodes rows"), (self.weights, "rows"), (self.subjects, "rows"))
        check_shapes((self.weights, "rows"), *((column, "rows") for column in self.numbers))


@dataclass(frozen=True, eq=False)
class FitRecord(Checked):
    """`nodes` are as the fit left them, whatever has been edited since. The arrays are flat, like their tables.

    The fit could change the `free` entries, and `known_counts` are the cases that its prior tables were worth. Where
    `counts` say all that the data does, no `cases` are kept. It left the `fixed` number nodes alone, and took the
    others' equations to be worth `prior_weight` cases.
    """

    nodes: tuple[Node, ...]
    free: Flags
    known_counts: Floats | None = None
    counts: Floats | None = None
    cases: FittedCases | None = None
    fixed: Flags | None = None
    prior_weight: float = 0.0

    def check(self) -> None:
        check_shapes((self.free, "entries"), (self.known_counts, "entries"), (self.counts, "entries"))
        numbers = [node for node in self.nodes if node.is_number]
        columns = None if self.cases is None else self.cases.numbers
        check_shapes((numbers, "numbers"), (self.fixed, "numbers"), (columns, "numbers"))
        if self.cases is not None and len(self.cases.codes) != len(self.nodes):
            raise ValueError("the cases of a fit do not match its nodes")
