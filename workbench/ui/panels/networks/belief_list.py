"""Every node with its belief, and how far the evidence has moved it."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from workbench.analyses.networks.infer import before_evidence
from workbench.models.matching import folded, with_every_word
from workbench.models.networks.beliefs import NetworkBeliefs
from workbench.models.networks.changes import Change, change_of
from workbench.models.networks.node import Node
from workbench.ui.jobs import JobRunner
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.widgets.controls import Choice, column, label, row
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.graph.names import Gist
from workbench.ui.widgets.grid import Grid, GridModel
from workbench.ui.widgets.node_list import full_name
from workbench.wording import percent

_ORDERS = {"name": "By name", "change": "By change"}
_LEAST_WIDTH = 260
_BELIEF_WIDTH = 118
_CHANGE_WIDTH = 74


class _Rows(GridModel):
    """A node that the evidence has moved shows the state that has gained most, and any other its likeliest."""

    headings = ("Node", "Belief", "Change")

    def __init__(self, canvas: FoldingCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.nodes: list[Node] = []
        self.before: NetworkBeliefs | None = None

    def change(self, node: Node) -> Change:
        cards = self._canvas.cards
        if self.before is None or cards.document.scenario.known(node.name) is not None:
            return Change()
        return change_of(node.name, self.before, cards.shown.beliefs)

    def text(self, row: int, column: int) -> str:
        node = self.nodes[row]
        if column == 0:
            return node.label
        change = self.change(node)
        if column == 2:
            return change.text
        beliefs = self._canvas.cards.shown.beliefs
        if change.state is not None:
            about = "" if beliefs.exact else "≈"
            gist = Gist(change.state, about + percent(beliefs.posteriors[node.name][change.state]))
        else:
            gist = self._canvas.cards.gist(node)
        return gist.text + gist.ending

    def is_numeric(self, column: int) -> bool:
        return column > 0

    def colour_role(self, row: int, column: int) -> str | None:
        cards = self._canvas.cards
        if column == 1 and cards.document.scenario.known(self.nodes[row].name) is not None:
            return "evidence"
        return "muted" if column and cards.shown.stale else None

    def tip(self, row: int, column: int) -> str:
        change = self.change(self.nodes[row])
        if column < 2 or not change.size:
            return self._canvas.cards.tip(self.nodes[row])
        unit = "" if change.state is None else f" percentage points on “{change.state}”"
        return f"{change.text}{unit}, against the belief with no evidence."


class _Search(QLineEdit):
    def __init__(self, enter_list: Callable[[], None]) -> None:
        super().__init__(placeholderText="Search nodes", clearButtonEnabled=True)
        self.setAccessibleName("Search nodes")
        self._enter_list = enter_list

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._enter_list()
        else:
            super().keyPressEvent(event)


class BeliefList(QWidget):
    """A click or Enter goes to a node, and a right click opens the menu that its card has."""

    def __init__(self, canvas: FoldingCanvas, jobs: JobRunner, show_menu: Callable[[QPoint], None]) -> None:
        super().__init__()
        self._canvas = canvas
        self._show_menu = show_menu
        self._before = Follower[NetworkBeliefs](jobs, "network beliefs before", "", self.follow)
        self.setMinimumWidth(_LEAST_WIDTH)
        self.previewing = False
        self.rows = _Rows(canvas)
        self.search = _Search(self._enter_list)
        self.order = Choice("Sort the nodes", _ORDERS)
        self.grid = Grid(self.rows, "Nodes and their beliefs")
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header = self.grid.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, _BELIEF_WIDTH)
        header.resizeSection(2, _CHANGE_WIDTH)
        self._nothing = label("No node has all of those words.", "muted")
        column(row(self.search, self.order, spacing=6), self._nothing, self.grid, spacing=6, on=self)
        self.search.textChanged.connect(self.follow)
        self.order.currentIndexChanged.connect(self._sort)
        header.sectionClicked.connect(lambda section: self.order.choose("change" if section else "name"))
        self.grid.clicked.connect(self._go)
        self.grid.activated.connect(self._go)
        self.grid.customContextMenuRequested.connect(self._open_menu)

    def follow(self) -> None:
        if self.isHidden():
            return
        document = self._canvas.document
        network = document.network
        rows = self.rows
        is_compared = bool(document.scenario.nodes) and not self.previewing
        if is_compared:
            self._before.ask(network.revision, lambda progress: before_evidence(network, progress))
        rows.before = self._before.current if is_compared else None
        nodes = sorted(network.nodes, key=lambda node: folded(node.label))
        if self.search.text().strip():
            by_text = {full_name(node): node for node in nodes}
            nodes = [by_text[text] for text in with_every_word(self.search.text(), by_text)]
        if self.order.key == "change":
            nodes.sort(key=lambda node: -rows.change(node).size)
        self._show(nodes)

    def _show(self, nodes: list[Node]) -> None:
        rows = self.rows
        if len(nodes) == rows.row_count:
            rows.nodes = nodes
        else:
            rows.beginResetModel()
            rows.nodes = nodes
            rows.row_count = len(nodes)
            rows.endResetModel()
        self._nothing.setVisible(not nodes and bool(self.search.text()))
        self.grid.setColumnHidden(2, not self._canvas.document.scenario.nodes)
        selected = self._canvas.selected[-1:]
        place = next((place for place, node in enumerate(nodes) if node.name in selected), -1)
        # The list stays where it is, or what the evidence has moved most would scroll out of sight.
        self.grid.setAutoScroll(False)
        self.grid.setCurrentIndex(rows.index(place, 0))
        self.grid.setAutoScroll(True)
        self.grid.viewport().update()

    def _sort(self) -> None:
        self.follow()
        self.grid.scrollToTop()

    def _enter_list(self) -> None:
        if self.rows.nodes:
            self.grid.setFocus()
            self._go(self.rows.index(0, 0))

    def _go(self, index: QModelIndex) -> None:
        self._canvas.go_to(self.rows.nodes[index.row()].name)

    def _open_menu(self, position: QPoint) -> None:
        if (index := self.grid.indexAt(position)).isValid():
            self._go(index)
            self._show_menu(self.grid.viewport().mapToGlobal(position))
