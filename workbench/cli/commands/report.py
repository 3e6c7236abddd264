"""Rebuilds a project's report."""

import time

from workbench.analyses.settings import Settings, option
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.projects.archive import load_project
from workbench.projects.reporting import due_for_refresh, refreshed, with_excerpts
from workbench.ui.launch import missing_libraries
from workbench.wording import counted


class ReportSettings(Settings):
    refresh: bool = option(True, "Refresh", "Recomputes the blocks that are out of date. The project is not changed.")


def _run(files: Files, settings: ReportSettings, progress: Progress) -> Result:
    if problem := missing_libraries(x11=False):
        raise InputError(problem)
    from workbench.ui.panels.report.exporting import REPORTS, drawing_unseen, pages_of

    project, out = files["project"], files["out"]
    files.will_save("out", REPORTS)
    state = load_project(project, progress)
    if not state.report.blocks:
        raise InputError(f"{project.name} has an empty report. Open it, press “Add to report” on a result, and save.")
    began, due = time.perf_counter(), due_for_refresh(state)
    with drawing_unseen(state) as illustrate:
        excerpts, problems = refreshed(due if settings.refresh else (), state, illustrate, progress)
        pages = pages_of(state.with_report(with_excerpts(state.report, excerpts)), project.stem)
        files.save("out", pages)
    stale = [block.heading for block in due if block.id not in excerpts]
    return Result(
        f"Saved {out}: {counted(len(pages.blocks), 'block')}, {len(excerpts)} of them refreshed.",
        warnings=(*problems, *(f"“{heading}” is out of date, and the report says so." for heading in stale)),
        values={"blocks": len(pages.blocks), "refreshed": len(excerpts), "out_of_date": stale},
        seconds=time.perf_counter() - began,
    )


COMMAND = Command(
    ReportSettings, _run, {"project": "A saved project.", "--out": "Where to save the report, as .html or .pdf."}
)
