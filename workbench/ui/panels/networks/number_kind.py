"""The number node: a density on its card, and an equation for each state of its discrete parents."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QCheckBox

from workbench.analyses.networks.preview import Preview
from workbench.models.networks.definitions.linear_gaussian import equation_text
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.domains import Real
from workbench.models.tables.number_columns import in_numbers, on_scale
from workbench.ui.panels.networks.density_card import DensityCard
from workbench.ui.panels.networks.editing import Editing
from workbench.ui.panels.networks.kind import Kind
from workbench.ui.panels.networks.sheet_editor import SheetEditor
from workbench.ui.widgets.controls import ElidedLabel, as_tooltip, boxed, column, row

_LOG_SCALE = "For positive, skewed numbers: the logarithm is normal, and it is the logarithm that enters the equations."


class EquationEditor:
    """The sheet of equations, with the one in the current row written out."""

    def __init__(self, editing: Editing, leave: Callable[[], None]) -> None:
        self._editing = editing
        self._name = ""
        self.sheet = SheetEditor(editing, leave)
        self.sheet.body.setAccessibleName("Equations")
        self.sheet.body.selectionModel().currentRowChanged.connect(self._write_out)
        self.equation = ElidedLabel(role="muted")
        self.body = boxed(column(self.equation, self.sheet.body, spacing=4))
        self.log_scale = QCheckBox("Log scale")
        self.log_scale.setToolTip(as_tooltip(_LOG_SCALE))
        self.log_scale.clicked.connect(self._change_scale)
        self.tools = boxed(row(self.log_scale, 4))

    @property
    def title(self) -> str:
        return self.sheet.title

    def show_node(self, document: NetworkDocument, name: str, preview: Preview | None) -> None:
        self._name = name
        network = document.network if preview is None else preview.network
        self._family = network.family(network[name])
        self.sheet.show_node(document, name, preview)
        self.log_scale.setChecked(network[name].scale.logarithmic)
        self.log_scale.setEnabled(preview is None)
        self._write_out(self.sheet.body.currentIndex())

    def take_focus(self) -> None:
        self.sheet.take_focus()

    def _write_out(self, current: QModelIndex) -> None:
        model = self.sheet.model
        line = max(0, current.row())
        labels = model.sheet.labels
        given = ", ".join(f"{parent} = {labels.text(line, place)}" for place, parent in enumerate(labels.headings))
        equation = equation_text(self._family, model.cells[line])
        self.equation.setText(f"If {given}:  {equation}" if given else equation)

    def _change_scale(self, logarithmic: bool) -> None:
        editing = self._editing
        scale = Real(logarithmic)
        if not editing.change_network(
            "Change a scale", lambda old: on_scale(old, self._name, scale, editing.column_of)
        ):
            self.log_scale.setChecked(not logarithmic)


NUMBER = Kind(
    caption=lambda node: "Number",
    help="Number: normal about a linear function of its numeric parents, for each state of its other parents.",
    card=DensityCard(),
    editor=EquationEditor,
    convert=lambda document, name, column_of: document.with_network(in_numbers(document.network, name, column_of)),
)
