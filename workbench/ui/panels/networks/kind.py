"""What the panel needs in order to show and edit one kind of node."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QWidget

from workbench.analyses.networks.preview import Preview
from workbench.models.networks.beliefs import BeliefIntervals, NetworkBeliefs, NumberBelief
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.node import Node
from workbench.models.networks.scenario import Scenario
from workbench.models.tables.number_columns import ColumnOf
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.evidence_commands import EvidenceCommands
from workbench.ui.widgets.graph.names import Gist


@dataclass(frozen=True)
class Shown:
    """The answers on the cards. `stale` ones are about to be replaced. `before` has the numbers with no evidence."""

    beliefs: NetworkBeliefs = field(default_factory=NetworkBeliefs)
    intervals: BeliefIntervals = field(default_factory=BeliefIntervals)
    stale: bool = False
    before: Mapping[str, NumberBelief] = field(default_factory=dict)


class Mark(NamedTuple):
    """A small icon beside a card's title."""

    icon: str
    colour: str
    meaning: str


class Card(Protocol):
    """The part of a card below its title. Each `y` is measured from the top of the whole card."""

    def paint(self, painter: QPainter, node: Node, body: QRectF, scenario: Scenario, shown: Shown) -> None: ...

    def gist(self, node: Node, scenario: Scenario, shown: Shown) -> Gist:
        """The belief in one line, for a middle zoom and for the list of nodes."""

    def tip_lines(self, node: Node, shown: Shown) -> list[str]: ...

    def is_clickable(self, node: Node, y: float) -> bool: ...

    def click(self, node: Node, y: float, evidence: EvidenceCommands, open_menu: Callable[[], None]) -> None: ...

    def add_findings(self, menu: QMenu, node: Node, evidence: EvidenceCommands) -> None:
        """Offers what can be said of the node in a scenario."""


class Editor(Protocol):
    """Its `body` lies under the canvas, and its `tools` in the heading above that."""

    @property
    def body(self) -> QWidget: ...

    @property
    def tools(self) -> QWidget: ...

    @property
    def title(self) -> str: ...

    def show_node(self, document: NetworkDocument, name: str, preview: Preview | None) -> None: ...

    def take_focus(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Kind:
    """`editor` is given the way to edit, and what to call when the user leaves it. Kinds may share one.

    `convert` makes the named node one of this kind, given a way to find a node's column in the project. `remarks`
    then says, from the documents before and after, what the user should know about that change. The kind is offered
    for the nodes that it `is_offered_for`.
    """

    caption: Callable[[Node], str]
    help: str
    card: Card
    editor: Callable[[Editing, Callable[[], None]], Editor]
    convert: Callable[[NetworkDocument, str, ColumnOf], NetworkDocument]
    remarks: Callable[[NetworkDocument, NetworkDocument, str], list[str]] = lambda before, after, name: []
    mark: Mark | None = None
    is_offered_for: Callable[[Node], bool] = lambda node: True
    outline: Callable[[QPainter, QRectF], None] | None = None
    """Draws the card's shape, if that is not the rounded one of a chance node."""
    tint: str = ""
