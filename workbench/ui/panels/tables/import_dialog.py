"""The import preview: what was guessed, the table that it gives, and the means to change it."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.analyses.tables.importing import KINDS, ImportSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.opening import Opened
from workbench.ui.jobs import Job
from workbench.ui.panels.tables.table_view import DatasetView
from workbench.ui.widgets.controls import Choice, boxed, column, delayed, label, row, scrolling
from workbench.ui.widgets.dialog import Dialog
from workbench.ui.widgets.mapping_table import MappingRow, MappingTable
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.option_form import OptionForm
from workbench.ui.workspace import Workspace

Options = Mapping[str, Any]
Reader = Callable[[Options, Progress], Opened]

_ENCODINGS = {
    "utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western European", "cp1250": "Central European",
    "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic",
    "cp1257": "Baltic", "mac-roman": "Old Macintosh", "cp932": "Japanese", "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese", "cp949": "Korean",
}  # fmt: skip
_KINDS = {kind: "category or code" if kind == "category" else kind for kind in KINDS}


class ImportDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        name: str,
        read: Reader,
        options: Options,
        on_opened: Callable[[Opened, Options], object],
        idle: Collection[str] = (),
    ) -> None:
        """`idle` names the options that mean nothing in the file's format."""
        super().__init__(parent, f"Open {name}", "Open")
        self._workspace, self._read, self._on_opened, self._job = workspace, read, on_opened, f"preview/{id(self)}"
        self._idle = idle
        self._opened: Opened | None = None
        self._guessed: Mapping[str, str] = {}
        self._options, self._kinds = options, dict(options.get("kinds", {}))
        self.form = OptionForm(ImportSettings)
        self.sheet, self.encoding = Choice("Sheet"), Choice("Encoding", {"": "Automatic", **_ENCODINGS})
        for key, choice in (("sheet", self.sheet), ("encoding", self.encoding)):
            self.form.add_field(key, choice)
            choice.activated.connect(self._changed)
        self.form.set_values(options)
        self.encoding.choose(options.get("encoding"))
        self._typing = delayed(self, 200, self._read_again)
        self.form.edited.connect(self._changed)

        self.summary, self.questions, self.grid = label(role="strong"), Notice(), DatasetView()
        self.kinds = MappingTable(("Column", "Kind", "As typed"), self._choose_kind)
        self.kinds.setFixedHeight(152)
        form = scrolling(boxed(column(self.form, None, margins=(0, 0, 14, 0))))
        form.setFixedWidth(240)
        self.fill(row(form, column(self.summary, self.questions, self.grid, self.kinds), spacing=6))
        self.resize(1040, 640)
        self.finished.connect(self._stop)

    def show_opened(self, opened: Opened) -> None:
        self._opened = opened
        self.form.blame(None)
        self.notice.clear()
        self.confirm.setEnabled(True)
        self._preview(opened)

    def _preview(self, opened: Opened) -> None:
        table = opened.table
        self.summary.setText(table.summary())
        self.questions.warn(table.notes, "warning" if opened.questions else "info")
        self.grid.show_dataset(table)
        self.sheet.set_choices({name: name for name in opened.sheets})
        self.sheet.choose(opened.guessed.get("sheet"))
        self._guessed = opened.guessed
        self._show_guesses()
        rows = []
        for part in table.columns:
            typed = part.take(np.arange(min(4, table.rows))).as_text() if part.typed is None else part.typed[:4]
            asked = any(f"“{part.name}”" in question for question in opened.questions)
            cells = "   ".join(filter(None, typed.to_pylist()))[:200]
            rows.append(MappingRow(part.name, part.name, _KINDS, part.kind, cells, "evidence" if asked else "muted"))
        self.kinds.show_rows(
            sorted(rows, key=lambda shown: shown.remark_role == "muted" and shown.key not in self._kinds)
        )

    def show_problem(self, error: InputError) -> None:
        self._opened = None
        self.confirm.setEnabled(False)
        self.notice.say(str(error))
        self.form.fold.setChecked(self.form.fold.isChecked() or error.field == "uneven_rows")
        self._show_guesses()
        if error.field == "uneven_rows":
            even_rows = partial(self._read, {**self._options, "uneven_rows": "skip"})
            self._workspace.jobs.start(Job(self._job, "Reading", even_rows, self._preview, lambda _: None))

    def commit(self) -> None:
        if self._opened is None:
            raise InputError("The table is still being read.")
        self._on_opened(self._opened, self._options)

    def _show_guesses(self) -> None:
        for name, field in self.form.fields.items():
            value = self._guessed.get(name, "")
            if name in self._idle or name == "sheet":
                field.setVisible(name == "sheet" and bool(value))
            if name != "sheet" and ImportSettings.options()[name].optional and not self._options.get(name):
                text = (
                    f"Automatic: {'none' if value == '0' else value.replace('-first', ' first')}"
                    if value
                    else "Automatic"
                )
                if isinstance(field.control, Choice):
                    field.control.setItemText(0, text)
                elif isinstance(field.control, QLineEdit):
                    field.control.setPlaceholderText(text)

    def _choose_kind(self, name: str, kind: str) -> None:
        self._kinds[name] = kind
        self._changed()

    def _changed(self) -> None:
        self._opened = None
        self.confirm.setEnabled(False)
        self._workspace.jobs.cancel(self._job)
        self._show_guesses()
        self._typing.start()

    def _read_again(self) -> None:
        try:
            others = {"sheet": self.sheet.key or None, "encoding": self.encoding.key or None, "kinds": self._kinds}
            options = self._options = self.form.settings(**others).model_dump(exclude_defaults=True)
        except InputError as error:
            self.show_problem(error)
            return
        job = Job(
            self._job, "Reading", lambda progress: self._read(options, progress), self.show_opened, self.show_problem
        )
        self._workspace.jobs.start(job)

    def _stop(self) -> None:
        self._typing.stop()
        self._workspace.jobs.cancel(self._job)
