"""Collects results, and exports them as one document."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QStackedWidget

from workbench.features import Example
from workbench.formats.registry import Format
from workbench.formats.report_layout import sections_of
from workbench.models.report import Block, Excerpt, Illustration, Report
from workbench.projects.reporting import due_for_refresh, refreshed, with_excerpts
from workbench.projects.state import new_id
from workbench.ui.jobs import Job
from workbench.ui.panels.report.block_form import BlockForm
from workbench.ui.panels.report.exporting import REPORTS, pages_of
from workbench.ui.panels.report.figure_editing import edit_figure
from workbench.ui.panels.report.outline import Outline
from workbench.ui.panels.report.preview import Preview
from workbench.ui.theme import theme
from workbench.ui.widgets.analysis_page import SIDEBAR_WIDTH
from workbench.ui.widgets.controls import (
    action,
    boxed,
    button,
    column,
    drop_down_button,
    label,
    row,
    scrolling,
    tool_button,
)
from workbench.ui.widgets.file_dialogs import export_model
from workbench.ui.widgets.foldable import Foldable
from workbench.ui.widgets.illustrator import Illustrator
from workbench.ui.widgets.notice import Notice
from workbench.ui.widgets.option_form import Field
from workbench.ui.widgets.panel import Panel, empty_state
from workbench.ui.widgets.reopening import reopen
from workbench.ui.workspace import Workspace
from workbench.wording import counted

_PURPOSE = (
    "Press “Add to report” on any result. It arrives here with its finding, its main figure and its method, "
    "ready to be annotated and exported to Word, a PDF or a web page."
)
_REFRESH_JOB = "refresh report"


class ReportPanel(Panel):
    """`state.view["report"]` is the id of the chosen block."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Report")
        self._revealed = ("", 0)
        self._noticed: object = None
        self.title_field, self.outline = QLineEdit(), Outline()
        self.form = BlockForm(self._edit, self._edit_figure)
        self.preview, self.notice = Preview(), Notice()
        self.up = action(self, "Move up", partial(self._move_by, -1), "Alt+Up", "arrow-up")
        self.down = action(self, "Move down", partial(self._move_by, 1), "Alt+Down", "arrow-down")
        self.refresh_block = action(self, "Refresh this block", self._refresh_chosen, "F5", "refresh")
        self.remove = action(self, "Remove this block", self.delete_selection, icon_name="delete-outline")
        self.export_menu = QMenu(self)
        self.export_button = drop_down_button("Export…", self.export_menu, "primary")
        for form in REPORTS.formats:
            self.export_menu.addAction(f"{form.title} ({form.extensions[0]})…", partial(self._export, form))
        self.fill_header(None, self.export_button)
        self._build_pages()

        self.title_field.textEdited.connect(self._retitle)
        self.outline.currentRowChanged.connect(lambda place: self._choose(self._report.blocks[place].id))
        self.outline.dropped_at.connect(self._move_to)
        self.preview.block_clicked.connect(self._on_block_clicked)
        self.preview.block_double_clicked.connect(self._reopen)
        self.outline.itemDoubleClicked.connect(self._reopen)
        action(self.outline, "Reopen its analysis", self._reopen, "Return")
        workspace.jobs.changed.connect(self._show_notice)
        theme().changed.connect(self.refresh)

    @property
    def _report(self) -> Report:
        return self.workspace.state.report

    @property
    def chosen(self) -> Block | None:
        blocks = self._report.blocks
        return self._report.block(self.workspace.state.view.get("report", "")) or (blocks[0] if blocks else None)

    def refresh(self) -> None:
        pages, chosen = pages_of(self.workspace.state, self._untitled), self.chosen
        self._pages.setCurrentIndex(int(chosen is not None))
        self.export_button.setEnabled(chosen is not None)
        self.preview.show_sections(sections_of(pages), chosen.id if chosen else "")
        if chosen is None:
            return
        place = pages.blocks.index(chosen)
        self.title_field.setPlaceholderText(self._untitled)
        if self.title_field.text() != self._report.title:
            self.title_field.setText(self._report.title)
        self.outline.show_blocks(pages.blocks, pages.caveats, place)
        self.form.show_block(chosen)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(pages.blocks) - 1)
        self.refresh_block.setEnabled(chosen.excerpt is not None and not chosen.kept)
        if self._revealed != (chosen.id, place):
            self._revealed = (chosen.id, place)
            self.preview.reveal(chosen.id)
        self._show_notice()

    def start_example(self, example: Example) -> None:
        """An example's blocks come without pictures, which only the window can draw."""
        self._refresh(
            [
                block
                for block in self._report.blocks
                if block.excerpt and not block.excerpt.illustrations and not block.kept
            ]
        )

    def delete_selection(self) -> None:
        if (chosen := self.chosen) is not None:
            place, rest = self._report.blocks.index(chosen), self._report.without_block(chosen.id)
            self._apply("Remove block", rest, rest.blocks[min(place, len(rest.blocks) - 1)].id if rest.blocks else "")

    def _build_pages(self) -> None:
        tools = map(tool_button, (self.up, self.down, self.refresh_block, self.remove))
        add_text = button("Add text", self._add_text, tip="Adds a block of your own words below the chosen one.")
        caption = label("Blocks", "caption")
        caption.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        blocks = column(caption, self.outline, row(*tools, None, add_text, spacing=2), spacing=4)
        title = Field("Title of the report", self.title_field, "Stands at the top of the exported file.")
        controls = column(title, blocks, self.form, None, margins=(16, 14, 16, 12), spacing=10)
        controls.setStretchFactor(blocks, 1000)
        sidebar = boxed(column(scrolling(boxed(controls)), margins=(0, 0, 1, 0)), "sidebar")
        sidebar.setFixedWidth(SIDEBAR_WIDTH)
        self._pages = QStackedWidget()
        begin = button("Start with some text", self._add_text)
        self._pages.addWidget(empty_state(self.workspace, "Collect results into a report", _PURPOSE, "report", begin))
        self._pages.addWidget(boxed(row(Foldable(sidebar), column(self.notice, self.preview, spacing=0), spacing=0)))
        column(self._pages, on=self)
        self.setFocusProxy(self.outline)

    @property
    def _untitled(self) -> str:
        return self.workspace.project.path.stem if self.workspace.project.path else "Report"

    def _apply(self, step: str, report: Report, chosen: str | None = None, merge: object = None) -> None:
        state = self.workspace.state.with_report(report)
        self.workspace.project.apply(step, state if chosen is None else state.with_view("report", chosen), merge)

    def _choose(self, key: str) -> None:
        self.workspace.project.amend(self.workspace.state.with_view("report", key))

    def _on_block_clicked(self, key: str) -> None:
        """It is on view already, and should not jump."""
        self._revealed = (key, [block.id for block in self._report.blocks].index(key))
        self._choose(key)

    def _reopen(self) -> None:
        if (chosen := self.chosen) is not None and chosen.excerpt is not None:
            reopen(self.workspace, chosen.heading, chosen.excerpt.request)

    def _retitle(self, title: str) -> None:
        self._apply("Edit title", replace(self._report, title=title), merge="report title")

    def _edit(self, step: str, **changes: Any) -> None:
        if (chosen := self.chosen) is not None:
            typing = (step, chosen.id) if changes.keys() & {"heading", "note"} else None
            self._apply(step, self._report.edited(chosen.id, **changes), chosen.id, typing)

    def _edit_figure(self, picture: Illustration) -> None:
        if (chosen := self.chosen) is not None:
            edit_figure(self, self.workspace, chosen, picture)

    def _add_text(self) -> None:
        block, chosen = Block(new_id(), ""), self.chosen
        place = self._report.blocks.index(chosen) + 1 if chosen else 0
        self._apply("Add text", self._report.with_block(block, place), block.id)
        self.form.heading.setFocus()

    def _move_by(self, steps: int) -> None:
        self._move_to(self.outline.currentRow() + steps)

    def _move_to(self, place: int) -> None:
        if (chosen := self.chosen) is not None and place != self._report.blocks.index(chosen):
            self._apply("Move block", self._report.with_block(chosen, place), chosen.id)

    def _refresh_chosen(self) -> None:
        if self.chosen is not None:
            self._refresh([self.chosen])

    def _refresh(self, blocks: Sequence[Block]) -> None:
        def land(outcome: tuple[Mapping[str, Excerpt], Sequence[str]]) -> None:
            excerpts, problems = outcome
            if any(map(self._report.block, excerpts)):
                self._apply("Refresh report", with_excerpts(self._report, excerpts))
            if problems:
                self.workspace.notified.emit("\n".join(problems[:3]), "warning")

        work = partial(refreshed, blocks, self.workspace.state, Illustrator.of(self.workspace).illustrate)
        self.workspace.jobs.start(Job(_REFRESH_JOB, "Refreshing the report", work, land))

    def _show_notice(self) -> None:
        running, due = _REFRESH_JOB in self.workspace.jobs.running, len(due_for_refresh(self.workspace.state))
        if (running, due) == self._noticed:
            return
        self._noticed = (running, due)
        if running:
            self.notice.say("Refreshing…", "info", {"Cancel": partial(self.workspace.jobs.cancel, _REFRESH_JOB)})
        else:
            text = f"{counted(due, 'block is', 'blocks are')} out of date." if due else ""
            refresh = {"Refresh all": lambda: self._refresh(due_for_refresh(self.workspace.state))}
            self.notice.say(text, "warning", refresh)

    def _export(self, form: Format) -> None:
        pages = pages_of(self.workspace.state, self._untitled)
        formats = replace(REPORTS, formats=tuple(sorted(REPORTS.formats, key=lambda other: other is not form)))
        export_model(self, self.workspace, formats, pages, pages.title)
