"""A network as the user has it open: with its drawing, its evidence and any half-edited table rows."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.network import Kind, Network, Node
from workbench.models.networks.scenario import Scenario, rekeyed
from workbench.wording import counted, quoted, unused_name

Point = tuple[float, float]
_ROW_SLACK = 1e-6


@dataclass(frozen=True)
class Note:
    """`position` is its top left corner."""

    text: str
    position: Point


@dataclass(frozen=True, eq=False)
class Drawing:
    """`positions` are node centres; a node that has none is placed automatically. `colours` are `#rrggbb`."""

    positions: Mapping[str, Point] = field(default_factory=dict)
    colours: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def within(self, network: Network) -> "Drawing":
        positions = {name: point for name, point in self.positions.items() if name in network.index}
        return Drawing(
            positions, {name: tint for name, tint in self.colours.items() if name in network.index}, self.notes
        )

    def renamed(self, new_names: Mapping[str, str]) -> "Drawing":
        return Drawing(rekeyed(self.positions, new_names), rekeyed(self.colours, new_names), self.notes)


@dataclass(frozen=True, eq=False)
class NetworkDocument:
    """`drafts` holds, for a node with rows that do not yet sum to 1, all its rows as typed.

    The network keeps the last complete values of those rows. Moving a node or observing a state leaves its revision
    alone. `evidence`, `likelihoods` and `interventions` are the `scenario` on view, and `scenarios` the saved ones.
    """

    network: Network
    drawing: Drawing = field(default_factory=Drawing)
    evidence: Mapping[str, str] = field(default_factory=dict)
    drafts: Mapping[str, Floats] = field(default_factory=dict)
    likelihoods: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    interventions: Mapping[str, str] = field(default_factory=dict)
    scenarios: Mapping[str, Scenario] = field(default_factory=dict)

    @property
    def scenario(self) -> Scenario:
        return Scenario(self.evidence, self.likelihoods, self.interventions)

    @property
    def name(self) -> str:
        return self.network.name

    @property
    def revision(self) -> str:
        return self.network.revision

    def renamed(self, name: str) -> "NetworkDocument":
        return replace(self, network=self.network.renamed(name))

    def summary(self) -> str:
        return f"{counted(len(self.network.nodes), 'node')}, {counted(len(self.network.arcs), 'arc')}"

    def with_network(self, network: Network) -> "NetworkDocument":
        """Drops the positions and evidence that no longer apply. Refuses to reshape a half-edited table."""
        drafts = {name: rows for name, rows in self.drafts.items() if name in network.index}
        for name in drafts:
            if network[name].table is not self.network[name].table:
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
        return replace(
            self, evidence=scenario.evidence, likelihoods=scenario.likelihoods, interventions=scenario.interventions
        )

    def with_saved_scenario(self, name: str, scenario: Scenario | None) -> "NetworkDocument":
        saved = {**self.scenarios, name: scenario}
        return replace(self, scenarios={key: kept for key, kept in saved.items() if kept is not None})

    def with_added(self, nodes: Iterable[Node], positions: Mapping[str, Point]) -> "NetworkDocument":
        return self.with_network(edits.add_nodes(self.network, nodes)).moved(positions)

    def with_names(self, new_names: Mapping[str, str]) -> "NetworkDocument":
        network, drawing = edits.rename_nodes(self.network, new_names), self.drawing.renamed(new_names)
        changed = replace(self, network=network, drawing=drawing, drafts=rekeyed(self.drafts, new_names))
        return changed._with_every_scenario(lambda scenario: scenario.renamed(new_names))

    def with_states(self, name: str, plan: edits.StatePlan) -> "NetworkDocument":
        network = edits.set_states(self.network, name, plan)
        followed = self._with_every_scenario(
            lambda scenario: scenario.with_states(name, self.network[name].states, plan)
        )
        return followed.with_network(network)

    def with_kind(self, name: str, kind: Kind) -> "NetworkDocument":
        document = self.with_absent_last(name) if kind == "noisy" else self
        return document.with_network(edits.set_kind(document.network, name, kind))

    def with_absent_last(self, name: str) -> "NetworkDocument":
        plan = edits.absent_last(self.network[name])
        return self.with_states(name, plan) if plan else self

    def typed_rows(self, name: str) -> Floats:
        return self.drafts.get(name, self.network[name].rows)

    def with_rows(self, name: str, rows: Floats) -> "NetworkDocument":
        """Takes the edited rows that sum to 1 into the network, and keeps the others as a draft."""
        node = self.network[name]
        unfinished = unfinished_rows(rows)
        accepted = ~unfinished & (rows != node.rows).any(axis=1)
        network, drafts = self.network, {other: draft for other, draft in self.drafts.items() if other != name}
        if accepted.any():
            rows = np.where(accepted[:, None], edits.normalised(rows), rows)
            table = np.where(accepted[:, None], rows, node.rows).reshape(node.table.shape)
            cases = None if node.cases is None else np.where(accepted.reshape(node.cases.shape), np.nan, node.cases)
            zeros_fixed = node.zeros_fixed or bool(table.all())
            network = network.with_nodes([replace(node, table=table, cases=cases, zeros_fixed=zeros_fixed)])
        return replace(self, network=network, drafts={**drafts, name: rows} if unfinished.any() else drafts)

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
        return replace(self.with_scenario(change(self.scenario)), scenarios=saved)


def unfinished_rows(rows: Floats) -> Flags:
    return ~(np.abs(rows @ np.ones(rows.shape[1]) - 1) <= _ROW_SLACK)
