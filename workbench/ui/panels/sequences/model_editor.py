"""The editable tables of the hidden Markov model that a page is using."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.arrays import Floats
from workbench.errors import InputError
from workbench.models.result import Table
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.sequences.hidden_markov_tables import (
    emission_table,
    moves_table,
    with_emissions,
    with_moves,
    with_names,
)
from workbench.typed_numbers import typed_number
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import column, label
from workbench.ui.widgets.editable_table import EditableTable
from workbench.ui.widgets.notice import Notice

Rows = Sequence[Sequence[str]]
_ROUNDED = {"<0.1%": "0.0%", ">99.9%": "100.0%"}


class ModelEditor(QWidget):
    def __init__(self, page: AnalysisPage) -> None:
        super().__init__()
        self._page = page
        self._model: HiddenMarkovModel | None = None
        self.states, self.moves = EditableTable("States"), EditableTable("Chance of each next state", locked=1)
        self.notice = Notice()
        column(
            label("The states: type to rename one or change its values", "strong", wrap=True), self.states,
            label("Chance of each next state: the rest of a row adjusts", "strong", wrap=True), self.moves,
            self.notice, spacing=4, on=self,
        )  # fmt: skip
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.states.edited.connect(lambda _, __, rows: self._apply(rows, _edited_states))
        self.moves.edited.connect(lambda _, __, rows: self._apply(rows, _edited_moves))
        page.refreshed.connect(self._refresh)

    def _refresh(self) -> None:
        model = self._page.items()["model"]
        self.setVisible(model is not None)
        if model is not self._model and model is not None:
            self.notice.clear()
            for view, table in ((self.states, emission_table(model)), (self.moves, moves_table(model))):
                view.show_cells(table.headings, _texts(table))
        self._model = model

    def _apply(self, rows: Rows, edit: Callable[[HiddenMarkovModel, Rows], HiddenMarkovModel]) -> None:
        assert self._model is not None
        workspace = self._page.workspace
        try:
            model = edit(self._model, rows)
        except InputError as error:
            self.notice.say(f"{error} The table was left as it was.")
        else:
            workspace.project.apply("Edit the model", workspace.state.with_item(self._page.pickers["model"].key, model))


def _texts(table: Table) -> list[list[str]]:
    """As a result shows them, except that every cell must read back as a number."""
    texts = [[table.shown(row, place) for place in range(len(table.headings))] for row in range(len(table.rows))]
    return [[line[0], *(_ROUNDED.get(text, text) for text in line[1:])] for line in texts]


def _typed(table: Table, rows: Rows) -> Floats:
    """NaN where a cell still reads as it was shown, so that it keeps its full precision."""
    numbers = np.full((len(rows), len(table.headings) - 1), np.nan)
    for row, place in np.argwhere(np.array(rows)[:, 1:] != np.array(_texts(table))[:, 1:]):
        text = rows[row][place + 1]
        try:
            numbers[row, place] = typed_number(text, table.headings[place + 1] in table.styles)
        except ValueError:
            raise InputError(f"“{text}” is not a number.") from None
    return numbers


def _edited_states(model: HiddenMarkovModel, rows: Rows) -> HiddenMarkovModel:
    typed = _typed(emission_table(model), rows)
    model = with_names(model, [row[0] for row in rows])
    return model if np.isnan(typed).all() else with_emissions(model, typed)


def _edited_moves(model: HiddenMarkovModel, rows: Rows) -> HiddenMarkovModel:
    return with_moves(model, _typed(moves_table(model), rows))
