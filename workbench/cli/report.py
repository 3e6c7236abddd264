"""Rebuilds a project's report."""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.cli.output import print_outcome
from workbench.cli.parser import add_file, bare_parser
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.projects.archive import load_project
from workbench.projects.reporting import due_for_refresh, refreshed, with_excerpts
from workbench.ui.launch import missing_libraries
from workbench.wording import counted


def report_command(summary: str, words: Sequence[str]) -> int:
    parser = bare_parser("report", summary)
    add_file(parser, "project", "A saved project.", required=True)
    add_file(parser, "--out", "Where to save the report, as .docx, .pdf or .html.", required=True)
    help = "Recomputes the blocks that are out of date. The project is not changed."
    parser.add_argument("--refresh", action=argparse.BooleanOptionalAction, default=True, help=help)
    given = vars(parser.parse_args(words))
    work = partial(_run, given["project"], given["--out"], given["refresh"])
    return print_outcome("report", work, given["--json"], {})


def _run(project: Path, out: Path, refresh: bool, progress: Progress) -> Result:
    if problem := missing_libraries(x11=False):
        raise InputError(problem)
    from workbench.ui.panels.report.exporting import REPORTS, drawing_unseen, pages_of

    REPORTS.check_writable(out)
    state = load_project(project, progress)
    if not state.report.blocks:
        raise InputError(f"{project.name} has an empty report. Open it, press “Add to report” on a result, and save.")
    began, due = time.perf_counter(), due_for_refresh(state)
    with drawing_unseen(state) as illustrate:
        excerpts, problems = refreshed(due if refresh else (), state, illustrate, progress)
        pages = pages_of(state.with_report(with_excerpts(state.report, excerpts)), project.stem)
        notes = REPORTS.write(pages, out, progress)
    stale = [block.heading for block in due if block.id not in excerpts]
    return Result(
        f"Saved {out}: {counted(len(pages.blocks), 'block')}, {len(excerpts)} of them refreshed.",
        warnings=(*notes, *problems, *(f"“{heading}” is out of date, and the report says so." for heading in stale)),
        values={"blocks": len(pages.blocks), "refreshed": len(excerpts), "out_of_date": stale},
        seconds=time.perf_counter() - began,
    )
