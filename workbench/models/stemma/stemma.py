"""A family tree of manuscripts, with names."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.checks import Checked, check_indices, check_shapes, require
from workbench.engine.stemma.trees import Tree
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.wording import quoted, unused_name


@dataclass(frozen=True, eq=False)
class Stemma(Checked):
    """The first `witnesses` of the `names` survive. `support` has a share for each edge.

    With a `root`, each edge runs from exemplar to copy. One read from a file may have cycles, for contamination.
    """

    names: tuple[str, ...]
    witnesses: int
    edges: Integers
    support: Floats | None = None
    root: int | None = None

    def check(self) -> None:
        check_shapes((self.edges, "n 2"), (self.support, "n"))
        check_indices(self.edges, len(self.names))
        require(self.witnesses <= len(self.names), "a witness has no name")

    @classmethod
    def of_tree(cls, tree: Tree, witnesses: Iterable[str], support: Floats | None = None) -> "Stemma":
        names = list(witnesses)
        for number in range(1, tree.nodes - tree.witnesses + 1):
            names.append(unused_name(f"lost{number}", names))
        return cls(tuple(names), tree.witnesses, tree.edges, support)

    @property
    def tree(self) -> Tree:
        return Tree(self.witnesses, self.edges)

    @property
    def named_edges(self) -> list[tuple[str, str]]:
        return [(self.names[one], self.names[other]) for one, other in self.edges.tolist()]

    def rooted_at(self, name: str) -> "Stemma":
        if (found := match_names([name], self.names).get(name)) is None:
            raise InputError(f"The tree has no node “{name}”. Its nodes are {quoted(self.names, 12)}.", "root")
        root = self.names.index(found)
        upwards = self.tree.hung_from(root)[1][self.edges[:, 0]] == self.edges[:, 1]
        return replace(self, edges=np.where(upwards[:, None], self.edges[:, ::-1], self.edges), root=root)

    def steps_between(self, names: Iterable[str]) -> Floats:
        nodes = [self.names.index(name) for name in names]
        return self.tree.steps()[np.ix_(nodes, nodes)]
