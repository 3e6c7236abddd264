"""Passing a result on: into the report, or to the clipboard as a script."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from workbench.analyses.listing import analysis_named
from workbench.errors import InputError
from workbench.models.report import Block, Excerpt
from workbench.models.result import Result
from workbench.projects.reporting import excerpt_of
from workbench.projects.requests import Outcome, items_of, request_of
from workbench.projects.state import new_id
from workbench.scripting.command_text import command_text
from workbench.scripting.python_text import python_text
from workbench.scripting.repeating import Repeat, repeat_of
from workbench.ui.jobs import Job
from workbench.ui.widgets.illustrator import Illustrator
from workbench.ui.widgets.report_view import view_within
from workbench.ui.workspace import Workspace
from workbench.wording import quoted, unused_name


def add_to_report(workspace: Workspace, result: Result, shown_in: QWidget) -> None:
    state, key = workspace.state, new_id()
    try:
        request = request_of(result, state)
    except InputError as error:
        workspace.notified.emit(str(error), "warning")
        return

    def add(excerpt: Excerpt) -> None:
        report = workspace.state.report
        subjects = [state.items[item].name for item, _ in request.all_items()[:1]]
        heading = ": ".join([analysis_named(result.analysis).title, *subjects])
        heading = unused_name(heading, (block.heading for block in report.blocks))
        block = Block(key, heading, excerpt, shown=excerpt.main_part())
        added = workspace.state.with_report(report.with_block(block)).with_view("report", key)
        workspace.project.apply("Add to report", added)
        show = {"Show the report": lambda: workspace.panel_requested.emit("report")}
        has_more = not all(map(block.includes, excerpt.parts))
        remark = " Its other figures and tables are left out unless you tick them there." * has_more
        workspace.offered.emit(f"Added “{heading}” to the report.{remark}", show)

    outcome = Outcome(request, result, items_of(request, state))
    view = replace(view_within(shown_in), inputs=result.inputs, styles=state.styles_of(state.subject_of(result)))
    work = partial(excerpt_of, outcome, view, state, Illustrator.of(workspace).illustrate)
    workspace.jobs.start(Job(f"add to report/{key}", "Adding to the report", work, add))


def copy_as_command(workspace: Workspace, result: Result) -> None:
    _copy_script(workspace, result, "command", command_text)


def copy_as_python(workspace: Workspace, result: Result) -> None:
    _copy_script(workspace, result, "Python code", python_text)


def _copy_script(workspace: Workspace, result: Result, noun: str, write: Callable[[Repeat], str]) -> None:
    """A script that reads the project is only given out once the file holds what is on screen."""
    project = workspace.project
    try:
        repeat = repeat_of(result, workspace.state, project.path)
    except InputError as error:
        workspace.notified.emit(str(error), "warning")
        return
    read = quoted(dict.fromkeys(repeat.saved.values()))
    if read and (project.path is None or project.modified):
        save = partial(workspace.save_requested.emit, lambda: _copy_script(workspace, result, noun, write))
        if project.path is not None and "save" in workspace.jobs.running:
            save()
        else:
            workspace.offered.emit(f"The {noun} reads {read} from the saved project.", {"Save and copy": save})
        return
    QGuiApplication.clipboard().setText(write(repeat))
    source = f"It reads {read} from {project.path.name}." if read and project.path else ""
    workspace.notified.emit(" ".join(filter(None, [f"Copied the {noun}.", source, repeat.remark])), "info")
