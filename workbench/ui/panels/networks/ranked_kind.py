"""The ranked node: a few weights, beside the whole table that they make."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from workbench.analyses.networks.preview import Preview
from workbench.engine.networks.ranked import Blend
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.discrete_form import full_table
from workbench.models.networks.document import NetworkDocument
from workbench.models.tables.number_columns import ColumnOf
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind import Kind, Mark
from workbench.ui.panels.networks.sheet_editor import SheetEditor
from workbench.ui.panels.networks.sheet_model import BarDelegate, SheetModel
from workbench.ui.panels.networks.state_bars import StateBars
from workbench.ui.widgets.controls import Choice, as_tooltip, boxed, row
from workbench.ui.widgets.grid import Grid

_BLENDS = {"mean": "Mean of parents", "min": "Lowest parent", "max": "Highest parent"}
_BLEND_HELP = (
    "Mean: parents make up for each other.\nLowest: one poor parent holds the node down.\n"
    "Highest: one strong parent is enough."
)


class RankedEditor:
    def __init__(self, editing: Editing, leave: Callable[[], None]) -> None:
        self._editing = editing
        self._name = ""
        self._tabulated: object = None
        self.sheet = SheetEditor(editing, leave)
        self.sheet.body.setAccessibleName("Weights")
        self.outcome = SheetModel(lambda *_: None)
        self._outcome_grid = Grid(self.outcome, "The table that the weights make")
        self._outcome_grid.setItemDelegate(BarDelegate(self._outcome_grid))
        side_by_side = row(self.sheet.body, self._outcome_grid, spacing=12)
        side_by_side.setStretch(0, 2)
        side_by_side.setStretch(1, 3)
        self.body = boxed(side_by_side)
        self.blend = Choice("Follows", _BLENDS)
        self.blend.setMinimumContentsLength(13)
        self.blend.setToolTip(as_tooltip(_BLEND_HELP))
        self.blend.activated.connect(self._change_blend)
        self.tools = boxed(row(self.blend))

    @property
    def title(self) -> str:
        return self.sheet.title

    def show_node(self, document: NetworkDocument, name: str, preview: Preview | None) -> None:
        """A fit leaves a ranked node alone, so a preview has nothing to show."""
        self._name = name
        network = document.network
        definition = _ranked(document, name)
        self.sheet.show_node(document, name, None)
        self.blend.choose(definition.blend)
        if (network.revision, name) != self._tabulated:
            self._tabulated = (network.revision, name)
            family = network.family(network[name])
            sheet = replace(definition.as_table(family).sheet(family), is_counted=False)
            if self.outcome.show(name, sheet, sheet.cells, editable=False):
                self._outcome_grid.fit_columns()
            self._outcome_grid.viewport().update()

    def take_focus(self) -> None:
        self.sheet.take_focus()

    def _change_blend(self, place: int) -> None:
        document = self._editing.document
        definition = replace(_ranked(document, self._name), blend=get_args(Blend)[place])
        node = replace(document.network[self._name], definition=definition)
        self._editing.change_network("Change what a ranked node follows", lambda network: network.with_nodes([node]))


def _ranked(document: NetworkDocument, name: str) -> Ranked:
    definition = document.network[name].definition
    assert isinstance(definition, Ranked)
    return definition


def _as_ranked(document: NetworkDocument, name: str, column_of: ColumnOf) -> NetworkDocument:
    network = document.network
    node = network[name]
    definition = Ranked.resembling(full_table(network, node), network.family(node))
    return document.with_network(network.with_nodes([replace(node, definition=definition)]))


def _remarks(before: NetworkDocument, after: NetworkDocument, name: str) -> list[str]:
    table = full_table(before.network, before.network[name])
    if table.min() == table.max():
        return []
    return [f"The table of “{name}” now follows from its weights. Undo brings back the old one."]


RANKED = Kind(
    caption=lambda node: "Ranked",
    help="Ranked: ordered states that follow the parents. A weight for each parent and a spread make the whole table.",
    card=StateBars(),
    editor=RankedEditor,
    convert=_as_ranked,
    remarks=_remarks,
    mark=Mark("stairs", "muted", "Ranked: its table follows from a weight for each parent."),
    is_offered_for=lambda node: bool(node.states_if_any and node.parents),
)
