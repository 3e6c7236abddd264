"""A network as the user has it open: with its drawing, its evidence and any half-edited table rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from workbench.arrays import Floats
from workbench.checks import Checked, require
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.domains import StatePlan
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario, rekeyed
from workbench.models.networks.submodels import Nesting, Submodel
from workbench.wording import counted, quoted, unused_name

Point = tuple[float, float]
_nesting = lru_cache(maxsize=8)(Nesting)


@dataclass(frozen=True)
class Note:
    """`position` is its top left corner."""

    text: str
    position: Point


@dataclass(frozen=True, eq=False)
class Drawing:
    """`positions` are node centres; a node that has none is placed automatically. `colours` are `#rrggbb`.

    The nodes in a folded submodel keep their positions, and its box lies at their middle. The beliefs of the `pinned`
    nodes stay in view.
    """

    positions: Mapping[str, Point] = field(default_factory=dict)
    colours: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    submodels: tuple[Submodel, ...] = ()
    pinned: tuple[str, ...] = ()

    @property
    def nesting(self) -> Nesting:
        return _nesting(self.submodels)

    def within(self, network: Network) -> "Drawing":
        positions = {name: point for name, point in self.positions.items() if name in network.index}
        colours = {name: tint for name, tint in self.colours.items() if name in network.index}
        pinned = tuple(name for name in self.pinned if name in network.index)
        return Drawing(positions, colours, self.notes, self.nesting.within(network.index), pinned)

    def renamed(self, new_names: Mapping[str, str]) -> "Drawing":
        return replace(
            self,
            positions=rekeyed(self.positions, new_names),
            colours=rekeyed(self.colours, new_names),
            submodels=self.nesting.with_node_names(new_names),
            pinned=tuple(new_names.get(name, name) for name in self.pinned),
        )


@dataclass(frozen=True, eq=False)
class NetworkDocument(Checked):
    """`scenario` is the one on view, and `scenarios` are the saved ones.

    `drafts` holds, for a node with unfinished rows, all the cells of its sheet as typed. The network keeps the last
    complete values of those rows. Moving a node or observing a state leaves its revision alone.
    """

    network: Network
    drawing: Drawing = field(default_factory=Drawing)
    scenario: Scenario = field(default_factory=Scenario)
    drafts: Mapping[str, Floats] = field(default_factory=dict)
    scenarios: Mapping[str, Scenario] = field(default_factory=dict)
    filtered: bool = False
    """Whether each step's beliefs are shown without the findings of later steps."""
    steps: int | None = None
    """How many are shown, if not the network's own. Looking further ahead changes no model."""

    def check(self) -> None:
        require(self.steps is None or self.steps > 0, "no step is shown")
        self.drawing.nesting.check(self.network.index)
        require(set(self.drawing.pinned) <= self.network.index.keys(), "a pinned node is not in its network")
        for scenario in (self.scenario, *self.scenarios.values()):
            require(scenario.within(self.network) == scenario, "a scenario does not fit its network")
        for name, cells in self.drafts.items():
            require(cells.shape == self.network.sheet(name).cells.shape, "a half-edited table does not fit its node")

    @property
    def name(self) -> str:
        return self.network.name

    @property
    def revision(self) -> str:
        return self.network.revision

    def renamed(self, name: str) -> "NetworkDocument":
        return replace(self, network=self.network.renamed(name))

    def summary(self) -> str:
        arcs = sum(len(node.parents) for node in self.network.nodes)
        return f"{counted(len(self.network.nodes), 'node')}, {counted(arcs, 'arc')}"

    def with_network(self, network: Network) -> "NetworkDocument":
        """Drops the positions and evidence that no longer apply. Refuses to reshape a half-edited table."""
        drafts = {name: rows for name, rows in self.drafts.items() if name in network.index}
        for name in drafts:
            if network[name].definition is not self.network[name].definition:
                raise InputError(f"“{name}” has a half-edited row. Finish or revert it first.")
        changed = replace(self, network=network, drawing=self.drawing.within(network), drafts=drafts)
        return changed._with_every_scenario(lambda scenario: scenario.within(network))

    def finished_network(self) -> Network:
        """The network, for uses in which a half-edited row would go unnoticed."""
        if self.drafts:
            raise InputError(f"A row of {quoted(self.drafts)} does not sum to 1. Finish or revert it first.")
        return self.network

    def moved(self, positions: Mapping[str, Point]) -> "NetworkDocument":
        return replace(self, drawing=replace(self.drawing, positions={**self.drawing.positions, **positions}))

    def coloured(self, names: Collection[str], tint: str) -> "NetworkDocument":
        """An empty `tint` removes their colour."""
        colours = {**self.drawing.colours, **dict.fromkeys(names, tint)}
        return replace(
            self, drawing=replace(self.drawing, colours={name: kept for name, kept in colours.items() if kept})
        )

    def with_note(self, index: int, note: Note | None) -> "NetworkDocument":
        """Replaces, removes, or past the last one adds."""
        notes = (*self.drawing.notes[:index], *filter(None, [note]), *self.drawing.notes[index + 1 :])
        return replace(self, drawing=replace(self.drawing, notes=notes))

    def with_scenario(self, scenario: Scenario) -> "NetworkDocument":
        return replace(self, scenario=scenario)

    def with_saved_scenario(self, name: str, scenario: Scenario | None) -> "NetworkDocument":
        saved = {**self.scenarios, name: scenario}
        return replace(self, scenarios={key: kept for key, kept in saved.items() if kept is not None})

    def with_added(self, nodes: Iterable[Node], positions: Mapping[str, Point]) -> "NetworkDocument":
        return self.with_network(edits.add_nodes(self.network, nodes)).moved(positions)

    def with_names(self, new_names: Mapping[str, str]) -> "NetworkDocument":
        network, drawing = edits.rename_nodes(self.network, new_names), self.drawing.renamed(new_names)
        changed = replace(self, network=network, drawing=drawing, drafts=rekeyed(self.drafts, new_names))
        return changed._with_every_scenario(lambda scenario: scenario.renamed(new_names))

    def with_states(self, name: str, plan: StatePlan) -> "NetworkDocument":
        network = edits.set_states(self.network, name, plan)
        followed = self._with_every_scenario(
            lambda scenario: scenario.with_states(name, self.network[name].states, plan)
        )
        return followed.with_network(network)

    def typed_cells(self, name: str) -> Floats:
        return self.drafts[name] if name in self.drafts else self.network.sheet(name).cells

    def with_cells(self, name: str, cells: Floats) -> "NetworkDocument":
        """Takes the edited rows that are finished into the network, and keeps the others as a draft."""
        network = self.network
        sheet = network.sheet(name)
        edited = sheet.changed_rows(cells)
        cells = np.where(edited[:, None], sheet.rule.settled(cells), cells)
        unfinished = sheet.rule.unfinished(cells)
        if (edited & ~unfinished).any():
            definition = network[name].definition.with_cells(np.where(unfinished[:, None], sheet.cells, cells))
            network = network.with_nodes([replace(network[name], definition=definition)])
        drafts = {other: draft for other, draft in self.drafts.items() if other != name}
        return replace(self, network=network, drafts={**drafts, name: cells} if unfinished.any() else drafts)

    def extract(self, names: Collection[str]) -> "NetworkDocument":
        """The named nodes and the arcs among them."""
        others = set(self.network.names) - set(names)
        return NetworkDocument(self.network, self.drawing).with_network(edits.remove_nodes(self.network, others))

    def with_pasted(self, other: "NetworkDocument", shift: Point) -> "NetworkDocument":
        """Adds the other document's nodes at the end, under free names."""
        taken, new_names = {*self.network.names, *other.network.names}, {}
        for name in other.network.names:
            if name in self.network.index:
                new_names[name] = unused_name(name, taken)
                taken.add(new_names[name])
        other = other.with_names(new_names)
        positions = {name: (x + shift[0], y + shift[1]) for name, (x, y) in other.drawing.positions.items()}
        pasted = self.with_added(other.network.nodes, positions)
        return replace(
            pasted, drawing=replace(pasted.drawing, colours={**self.drawing.colours, **other.drawing.colours})
        )

    def _with_every_scenario(self, change: Callable[[Scenario], Scenario]) -> "NetworkDocument":
        saved = {name: change(scenario) for name, scenario in self.scenarios.items()}
        return replace(self, scenario=change(self.scenario), scenarios=saved)
