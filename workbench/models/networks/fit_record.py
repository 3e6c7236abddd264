"""What a network keeps of its fit, so that intervals on its beliefs can be worked out when they are wanted."""

from dataclasses import dataclass

from workbench.arrays import Flags, Floats, Integers
from workbench.checks import Checked, check_shapes
from workbench.models.networks.node import Node
from workbench.models.revision import Excerpt


@dataclass(frozen=True, eq=False)
class FittedCases(Excerpt, Checked):
    """`codes` has shape (nodes, rows), with -1 for missing. Rows with equal `subjects` are not independent."""

    codes: Integers
    weights: Floats
    subjects: Integers | None = None

    def check(self) -> None:
        check_shapes((self.codes, "nodes rows"), (self.weights, "rows"), (self.subjects, "rows"))


@dataclass(frozen=True, eq=False)
class FitRecord(Checked):
    """`nodes` are as the fit left them, whatever has been edited since. The arrays are flat, like their tables.

    The fit could change the `free` entries, and `known_counts` are the cases that its prior tables were worth. Where
    `counts` say all that the data does, no `cases` are kept.
    """

    nodes: tuple[Node, ...]
    free: Flags
    known_counts: Floats | None = None
    counts: Floats | None = None
    cases: FittedCases | None = None

    def check(self) -> None:
        check_shapes((self.free, "entries"), (self.known_counts, "entries"), (self.counts, "entries"))
        if self.cases is not None and len(self.cases.codes) != len(self.nodes):
            raise ValueError("the cases of a fit do not match its nodes")
