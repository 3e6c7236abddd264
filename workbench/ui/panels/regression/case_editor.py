"""A field for each predictor of a fitted regression, to type a case into."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.models.regression.model import RegressionModel
from workbench.models.regression.terms import Predictor, Terms
from workbench.typed_numbers import number_as_typed, typed_number
from workbench.ui.widgets.controls import Choice, column, empty_layout
from workbench.ui.widgets.option_form import Field

Case = Mapping[str, float | str]


def case_that_applies(case: Case, model: RegressionModel | None) -> Case:
    """Less the predictors and categories that the present fit does not have."""
    return {
        part.name: case[part.name]
        for part in (model.scene.terms.predictors if model else ())
        if part.name in case and (not part.levels or case[part.name] in part.levels)
    }


class CaseEditor(QWidget):
    def __init__(self, edit: Callable[[Case], None]) -> None:
        super().__init__()
        self._edit, self._terms = edit, Terms(())
        self.editors: dict[str, Choice | QLineEdit] = {}
        self._fields = column(margins=(10, 0, 0, 0), on=self)

    def show_case(self, terms: Terms, case: Case) -> None:
        if terms is not self._terms:
            self._terms = terms
            empty_layout(self._fields)
            self.editors = {predictor.name: self._editor_for(predictor) for predictor in terms.predictors}
            for name, editor in self.editors.items():
                self._fields.addWidget(Field(name, editor))
        typed = self._case()
        for name, editor in self.editors.items():
            value = case.get(name, "")
            if isinstance(editor, Choice):
                editor.choose(str(value))
            elif value != typed.get(name, ""):
                editor.setText(value if isinstance(value, str) else number_as_typed(value))

    def _editor_for(self, predictor: Predictor) -> Choice | QLineEdit:
        if predictor.levels:
            choice = Choice(predictor.name, {"": "Average", **{level: level for level in predictor.levels}})
            choice.activated.connect(lambda: self._edit(self._case()))
            return choice
        line = QLineEdit(placeholderText="Average")
        line.textEdited.connect(lambda: self._edit(self._case()))
        return line

    def _case(self) -> Case:
        values = {name: _value(editor) for name, editor in self.editors.items()}
        return {name: value for name, value in values.items() if value != ""}


def _value(editor: Choice | QLineEdit) -> float | str:
    if isinstance(editor, Choice):
        return editor.key
    try:
        return typed_number(editor.text())
    except ValueError:
        return editor.text().strip()
