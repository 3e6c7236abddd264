"""Above a table: the questions that it allows, each one click from its answer."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.models.tables.dataset import Dataset
from workbench.projects.questions import COMPARE, DRIVERS, FILL, FORECAST, GROUPS, PREDICT, Question, Questions
from workbench.ui.widgets.controls import Choice, as_tooltip, boxed, button, label, row, set_role
from workbench.ui.widgets.flow import Flow
from workbench.ui.widgets.follower import Follower
from workbench.ui.workspace import Workspace

_CHOICE_WIDTH = 150


class QuestionBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        set_role(self, "header")
        self._workspace, self._key = workspace, ""
        self._chosen: dict[str, str] = {}
        self._offered: dict[str, Question] = {}
        self._questions = Follower[Questions](workspace.jobs, "data/questions", "", self._show, retries=True)
        self.column = Choice("The column to ask about")
        self.column.setFixedWidth(_CHOICE_WIDTH)
        self.column.activated.connect(lambda: self.choose(self.column.key))
        self.buttons = {
            caption: button(caption, partial(self._ask, caption), "compact")
            for caption in (DRIVERS, PREDICT, COMPARE, FORECAST, FILL, GROUPS)
        }
        self._about = boxed(row(label("Ask about", "strong"), self.column))
        of_the_table = label("Whole table", "strong"), self.buttons[FILL], self.buttons[GROUPS]
        self._of_the_table = boxed(row(10, *of_the_table, spacing=6))
        about_it = (self.buttons[caption] for caption in (DRIVERS, PREDICT, COMPARE, FORECAST))
        row(Flow(self._about, *about_it, self._of_the_table, spacing=6), margins=(16, 6, 10, 7), on=self)
        self._show()

    def show_dataset(self, key: str, table: Dataset) -> None:
        self._key = key
        self._questions.ask(table.revision, partial(Questions.of, table))

    def choose(self, name: str) -> None:
        """A column that there is nothing to ask about, such as an identifier, is passed over."""
        if (questions := self._questions.current) is not None and name in questions.levels:
            self._chosen[self._key] = name
            self._show()

    def _show(self) -> None:
        questions, self._offered = self._questions.answer, {}
        if questions is not None:
            name = self._chosen.get(self._key, "")
            name = name if name in questions.levels else questions.likely_outcome
            self.column.set_choices({name: name for name in questions.levels})
            self.column.choose(name)
            self._offered = {each.caption: each for each in (*questions.about(name), *questions.about_the_table())}
        for caption, control in self.buttons.items():
            control.setVisible(caption in self._offered)
            if caption in self._offered:
                control.setToolTip(as_tooltip(self._offered[caption].tip))
        self._about.setVisible(questions is not None and len(questions.levels) > 0)
        self._of_the_table.setVisible(FILL in self._offered or GROUPS in self._offered)

    def _ask(self, caption: str) -> None:
        if self._questions.is_current:
            self._workspace.question_asked.emit(self._key, self._offered[caption])
