"""What a user can do to the nodes and arcs on the canvas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from PySide6.QtCore import QMimeData, QObject, QPointF, Signal
from PySide6.QtGui import QGuiApplication

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.decisions.nodes import decision_node, is_utility, memory_of, utility_node
from workbench.models.networks import edits, folding, layout
from workbench.models.networks.document import NetworkDocument, Point
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.number_columns import best_node_for
from workbench.projects.state import new_id
from workbench.ui.jobs import Job
from workbench.ui.panels.networks.chance_kinds import NOISY, TABLE, absent_state_remark
from workbench.ui.panels.networks.column_nodes import name_when_drawn_from
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.kinds import kind_of
from workbench.ui.panels.networks.number_kind import NUMBER
from workbench.wording import quoted, unused_name

_NODES_TYPE = "application/x-workbench-nodes"
_BETWEEN_NEW_NODES = 50


class GraphCommands(QObject):
    rename_requested = Signal(str, bool)
    """A node, and whether it has just been added."""

    def __init__(self, editing: Editing, canvas: FoldingCanvas, evidence: EvidenceCommands) -> None:
        super().__init__(canvas)
        self._editing, self._canvas, self._evidence = editing, canvas, evidence
        self._copied: tuple[str, NetworkDocument] | None = None
        canvas.arc_drawn.connect(self._draw_arc)
        canvas.arc_drawn_to_space.connect(self._add_child)
        canvas.node_clicked.connect(self._click)
        canvas.node_double_clicked.connect(self._double_click)
        canvas.space_double_clicked.connect(self.add_node)
        canvas.columns_dropped.connect(self.add_columns)

    @property
    def _network(self) -> Network:
        return self._editing.document.network

    def add_node(self, point: QPointF | None = None) -> None:
        self._add(Node.uniform(unused_name("New node", self._network.names), ("yes", "no")), point)

    def add_decision(self, point: QPointF | None = None) -> None:
        name = unused_name("New decision", self._network.names)
        self._add(decision_node(name, ("yes", "no"), memory_of(self._network)), point)

    def add_utility(self, point: QPointF | None = None) -> None:
        self._add(utility_node(unused_name("New utility", self._network.names)), point)

    def _add(self, node: Node, point: QPointF | None) -> None:
        places = self._places([node], point) if point is None else {node.name: (round(point.x()), round(point.y()))}
        if self._editing.apply("Add a node", lambda document: self._with_node(document, node, places[node.name])):
            self._canvas.select([node.name])
            self.rename_requested.emit(node.name, True)

    def add_node_beside(self, name: str) -> None:
        box = self._canvas.graph.box(self._canvas.graph.index[name])
        beside = box.center() + QPointF(box.width() + _BETWEEN_NEW_NODES, 0)
        self.add_node(QPointF(*self._places([self._network[name]], beside)[name]))

    def _add_child(self, parent: str, point: QPointF) -> None:
        """An arc that ends in empty space makes a node there. Below a number, it is a number too."""
        node = Node.uniform(unused_name("New node", self._network.names), ("yes", "no"))
        arcs = [(tail, node.name) for tail in self._tails(parent)]

        def change(document: NetworkDocument) -> NetworkDocument:
            document = self._with_node(document, node, (round(point.x()), round(point.y())))
            if any(edits.leads_from_number_to_states(document.network, arc) for arc in arcs):
                document = NUMBER.convert(document, node.name, self._editing.column_of)
            return document.with_network(edits.add_arcs(document.network, arcs))

        if self._editing.apply("Add a node", change):
            self._canvas.select([node.name])
            self.rename_requested.emit(node.name, True)

    def _with_node(self, document: NetworkDocument, node: Node, place: Point) -> NetworkDocument:
        """One that is added inside an open submodel joins it."""
        document = document.with_added([node], {node.name: place})
        home = self._canvas.frame_at(QPointF(*place))
        return document if home is None else folding.moved_into(document, [node.name], home)

    def _tails(self, parent: str) -> list[str]:
        """An arc that begins at one of several selected nodes is drawn from them all."""
        return self._canvas.selected if parent in self._canvas.selected else [parent]

    def add_columns(self, dataset_id: str, names: Sequence[str], point: QPointF | None = None) -> None:
        table, network_id = self._editing.workspace.state.of_kind(Dataset).get(dataset_id), self._editing.key
        if table is None:
            return
        sources = [table.column(name) for name in names if name not in self._network.index]

        def make(progress: Progress) -> tuple[list[Node], list[str]]:
            nodes, problems = [], []
            for source in sources:
                progress.check()
                try:
                    nodes.append(best_node_for(source))
                except InputError as error:
                    problems.append(str(error))
            return nodes, problems

        def added(document: NetworkDocument, nodes: list[Node], places: Mapping[str, Point]) -> NetworkDocument:
            """A column cut against a target passes on the rows that shaped its cuts."""
            network = document.network
            if not self._editing.key:
                network = network.renamed(name_when_drawn_from(table))
            for source in sources:
                if source.trained_on is not None and source.name in places:
                    network = replace(network, trained_on=source.trained_on.union(network.trained_on))
            return replace(document, network=network).with_added(nodes, places)

        def add(made: tuple[list[Node], list[str]]) -> None:
            nodes, problems = made
            if nodes and network_id in ("", self._editing.key):
                places = self._places(nodes, point)
                self._editing.apply("Add columns as nodes", lambda document: added(document, nodes, places))
                self._canvas.select(places)
                if not self._canvas.visible_area().contains(self._canvas.content_bounds()):
                    self._canvas.zoom_to_fit()
            if problems or not sources:
                self._editing.informed.emit(
                    " ".join(["Not added:", *problems[:4]]) if problems else "Those columns are on the canvas already."
                )

        self._editing.workspace.jobs.start(Job(f"add columns/{new_id()}", "Adding columns", make, add))

    def rename(self, name: str, new_name: str) -> None:
        """Changes what the card shows: the title if the node has one, or else its name."""
        if name not in self._network.index or new_name == (node := self._network[name]).label:
            return
        if node.title:
            self._editing.change_network(
                "Retitle a node", lambda network: network.with_nodes([replace(node, title=new_name)])
            )
        elif self._editing.apply("Rename a node", lambda document: document.with_names({name: new_name})):
            self._canvas.select([new_name])

    def delete_selection(self) -> None:
        names, arcs = set(self._canvas.selected_within), self._canvas.selected_arcs
        if names or arcs:
            self._editing.change_network(
                "Delete", lambda network: edits.remove_nodes(edits.remove_arcs(network, arcs), names)
            )

    def copy(self) -> None:
        if names := self._canvas.selected_within:
            self._copied = (new_id(), self._editing.document.extract(names))
            content = QMimeData()
            content.setText("\n".join(names))
            content.setData(_NODES_TYPE, self._copied[0].encode())
            QGuiApplication.clipboard().setMimeData(content)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if self._copied is None or content is None or content.data(_NODES_TYPE).data() != self._copied[0].encode():
            self._editing.informed.emit(
                "The clipboard holds no nodes from this window. Select some and copy them first."
            )
            return
        copied, count, taken = (
            self._copied[1],
            len(self._network.nodes),
            set(self._editing.document.drawing.positions.values()),
        )
        x, y = next(iter(copied.drawing.positions.values()))
        shift = next(shift for shift in range(36, 10**6, 36) if (x + shift, y + shift) not in taken)
        if self._editing.apply("Paste nodes", lambda document: document.with_pasted(copied, (shift, shift))):
            self._canvas.select(self._network.names[count:])
            self._canvas.reveal(self._network.names[count])

    def join_selection(self) -> None:
        """From the first selected node to the others; from a lone one to every other node."""
        parent, *children = self._canvas.selected
        self._add_arcs([parent], children or self._network.names)

    def reverse_arc(self) -> None:
        parent, child = arc = self._arcs_in_selection()[0]
        if edits.leads_from_number_to_states(self._network, (child, parent)):
            self._editing.asked.emit(
                _why_not(child, [parent]),
                {f"Cut “{child}” into ranges": partial(self._cut_and, child, partial(edits.reverse_arc, arc=arc))},
            )
            return
        exact = edits.reverses_exactly(self._network, arc)
        if self._editing.change_network("Reverse an arc", lambda network: edits.reverse_arc(network, arc)):
            self._canvas.select(self._canvas.selected, [] if self._canvas.selected else [(child, parent)])
            if not exact:
                self._editing.informed.emit(
                    f"“{parent}” does not depend on “{child}” yet. Fit again, or edit its table."
                )

    def remove_arcs(self) -> None:
        arcs = self._arcs_in_selection()
        self._editing.change_network("Delete arcs", lambda network: edits.remove_arcs(network, arcs))

    def has_arcs_selected(self) -> bool:
        return bool(self._arcs_in_selection())

    def _arcs_in_selection(self) -> list[tuple[str, str]]:
        """The selected arcs, or else the arcs among the selected nodes, which is how the keyboard reaches them."""
        names = set(self._canvas.selected)
        among = [arc for arc in self._network.arcs if names.issuperset(arc)] if len(names) > 1 else []
        return self._canvas.selected_arcs or among

    def _places(self, nodes: Sequence[Node], point: QPointF | None) -> dict[str, Point]:
        point = self._canvas.centre if point is None else point
        return layout.free_places(self._editing.document, nodes, (point.x(), point.y()))

    def _draw_arc(self, parent: str, child: str) -> None:
        """Dropping an arc on one of several selected nodes draws it to them all."""
        selected = self._canvas.selected
        if child in selected:
            self._add_arcs([parent], [child] if parent in selected else selected)
        else:
            self._add_arcs(self._tails(parent), [child])

    def _add_arcs(self, parents: Sequence[str], children: Sequence[str]) -> None:
        wanted = product(parents, children)
        arcs = [(parent, child) for parent, child in wanted if parent not in (child, *self._network.parents[child])]
        if not arcs:
            self._editing.informed.emit("That arc is there already.")
            return
        if utilities := quoted(parent for parent in parents if is_utility(self._network[parent])):
            self._editing.refused.emit(f"Nothing can depend on the utility {utilities}. Draw the arc towards it.")
            return

        if outside := [arc for arc in arcs if edits.leads_from_number_to_states(self._network, arc)]:
            self._offer_ways_round(outside[0][0], arcs, outside)
            return

        def draw(noisy: Sequence[str] = ()) -> None:
            def change(document: NetworkDocument) -> NetworkDocument:
                for name in noisy:
                    document = NOISY.convert(document, name, self._editing.column_of)
                return document.with_network(edits.add_arcs(document.network, arcs))

            if self._editing.apply("Draw an arc" if len(arcs) == 1 else "Draw arcs", change) and noisy:
                self._editing.informed.emit(" ".join(absent_state_remark(self._network[name]) for name in noisy))

        entries = edits.entries_with_arcs(self._network, arcs)
        huge = [name for name, count in entries.items() if count > edits.HUGE_TABLE]
        if not huge or any(self._network.cycle_closed_by(*arc) for arc in arcs):
            draw()
            return
        self._editing.asked.emit(
            f"That would give {quoted(huge, 3)} a table of {max(entries.values()):,} probabilities, too many to type "
            "or to learn well. A noisy node needs only a few for each parent, and approximates the present table.",
            {"Draw it anyway": draw, "Make it noisy and draw": lambda: draw(huge)},
        )

    def _offer_ways_round(self, number: str, arcs: Sequence[edits.Arc], outside: Sequence[edits.Arc]) -> None:
        """`outside` are those of the arcs that lead to nodes with states."""
        wanted = [(arc[1], arc[0]) if arc in outside else arc for arc in arcs]
        turned = [arc for arc in wanted if arc not in self._network.arcs]
        answers: dict[str, Callable[[], object]] = {}
        if turned and not any(self._network.cycle_closed_by(*arc) for arc in turned):
            reverse = partial(self._editing.change_network, "Draw an arc", partial(edits.add_arcs, arcs=turned))
            answers["Reverse the arc" if len(outside) == 1 else "Reverse the arcs"] = reverse
        answers[f"Cut “{number}” into ranges"] = partial(self._cut_and, number, partial(edits.add_arcs, arcs=arcs))
        self._editing.asked.emit(_why_not(number, [child for _, child in outside]), answers)

    def _cut_and(self, number: str, change: Callable[[Network], Network]) -> None:
        before = self._editing.document

        def changed(document: NetworkDocument) -> NetworkDocument:
            document = TABLE.convert(document, number, self._editing.column_of)
            return document.with_network(change(document.network))

        if self._editing.apply("Cut a number into ranges", changed):
            for remark in TABLE.remarks(before, self._editing.document, number):
                self._editing.informed.emit(remark)

    def _click(self, name: str, place: QPointF) -> None:
        def open_menu() -> None:
            self._canvas.customContextMenuRequested.emit(self._canvas.position_of(name).toPoint())

        if name in self._network.index and self._canvas.shows_detail and place.y() >= layout.TITLE_HEIGHT:
            node = self._network[name]
            kind_of(node).card.click(node, place.y(), self._evidence, open_menu)

    def _double_click(self, name: str, place: QPointF) -> None:
        if name not in self._network.index:
            return
        if not self._canvas.shows_detail:
            self._canvas.reveal(name, closely=True)
        elif place.y() > layout.TITLE_HEIGHT:
            self._click(name, place)
        else:
            self.rename_requested.emit(name, False)


def _why_not(number: str, children: Sequence[str]) -> str:
    return (
        f"A node with states, such as {quoted(children, 3)}, cannot depend on the number “{number}”. An arc the other "
        "way lets evidence flow both ways too; to set the number and see the effect, cut it into ranges."
    )
