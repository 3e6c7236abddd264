"""A Bayesian network: nodes and arcs, without any drawing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from workbench import limits
from workbench.checks import require
from workbench.engine.graphs import directed_path
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.networks.family import Family
from workbench.models.networks.fit_record import FitRecord
from workbench.models.networks.node import Node, repeated
from workbench.models.networks.sheet import Sheet
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet
from workbench.models.temporal.step_length import StepLength
from workbench.wording import quoted


@dataclass(frozen=True, eq=False)
class Network(Revised):
    """`undecided_arcs` were learned from data that could not tell their direction; one that is removed is forgotten."""

    nodes: tuple[Node, ...] = ()
    trained_on: RowSet | None = None
    undecided_arcs: tuple[tuple[str, str], ...] = ()
    description: str = ""
    fit_record: FitRecord | None = None
    steps: int = 10
    """How many its repeating nodes cover, unless a question says otherwise."""
    step_length: StepLength | None = None
    """That of the table which its repeating nodes were fitted to."""

    def __post_init__(self) -> None:
        limits.NETWORK_NODES.check(len(self.nodes), f"“{self.name}”")
        require(self.steps > 0, "a network has no steps")
        limits.TIME_STEPS.check(self.steps, f"“{self.name}”", "Use fewer.")
        if len(self.index) < len(self.nodes):
            raise InputError(f"There is already a node named {quoted(repeated(self.names))}. Choose another name.")
        for node in self.nodes:
            node.definition.check_family(self.family(node))
        self._check_for_cycles()
        if self.undecided_arcs:
            arcs = set(self.arcs)
            object.__setattr__(self, "undecided_arcs", tuple(arc for arc in self.undecided_arcs if arc in arcs))

    def _check_for_cycles(self) -> None:
        """Most networks list parents first, which rules a cycle out far sooner than a sort would."""
        index = self.index
        if all(index[parent.name] < place for place, node in enumerate(self.nodes) for parent in node.parents):
            return
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as error:
            raise InputError(f"The arcs form a cycle: {' → '.join(error.args[1])}. Remove one of them.") from None

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(node.name for node in self.nodes)

    @cached_property
    def index(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        """Those in the node's own step. Only these can close a cycle."""
        return {node.name: tuple([parent.name for parent in node.parents if not parent.lag]) for node in self.nodes}

    @cached_property
    def arcs(self) -> tuple[tuple[str, str], ...]:
        """Those within one step."""
        return tuple((parent, name) for name, parents in self.parents.items() for parent in parents)

    def __getitem__(self, name: str) -> Node:
        return self.nodes[self.index[name]]

    def find(self, name: str) -> Node:
        """Looks up a name that a person typed."""
        found = name if name in self.index else match_names([name], self.names).get(name)
        if found is None:
            raise InputError(f"“{self.name}” has no node “{name}”. Its nodes are {quoted(self.names, 12)}.")
        return self[found]

    def family(self, node: Node) -> Family:
        nodes = self.nodes
        index = self.index
        return Family(node, tuple([nodes[index[parent.name]] for parent in node.parents]))

    def sheet(self, name: str) -> Sheet:
        node = self[name]
        return node.definition.sheet(self.family(node))

    def cycle_closed_by(self, parent: str, child: str) -> list[str] | None:
        """The path from `child` to `parent` that an arc from `parent` to `child` would close."""
        return directed_path(self.parents, child, parent)

    def with_nodes(self, changed: Iterable[Node]) -> "Network":
        """Replaces the nodes of the same names."""
        by_name = {node.name: node for node in changed}
        return replace(self, nodes=tuple(by_name.get(node.name, node) for node in self.nodes))
