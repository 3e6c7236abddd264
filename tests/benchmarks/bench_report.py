"""The Report panel through the window: seconds, and the longest stall of the GUI thread."""

import tempfile
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tests.benchmarks.timing import STALL_BUDGET, chosen_sizes, marked
from tests.benchmarks.window_timing import opened_window, wait
from workbench.engine.progress import Progress
from workbench.projects.archive import load_project
from workbench.ui.panels.report.exporting import REPORTS, pages_of
from workbench.ui.widgets.file_dialogs import start_export
from workbench.ui.widgets.reporting import add_to_report

HEADINGS = ("Blocks", "Add one", "Show them", "Type a letter", "Export HTML", "Export PDF")
FIXTURE = Path(__file__).parents[1] / "projects" / "fixtures" / "version-1.wbench"
BLOCKS = {"tiny": 2, "usual": 20, "tenfold": 200}
PAGES = ("regression", "hmm", "kalman", "bound", "positioning", "classify/compare", "denoise", "stemma")


def shown(taken, stall):
    return f"{taken:.2f} s, {marked(f'{stall:.0f} ms', stall > STALL_BUDGET)}"


def run():
    with tempfile.TemporaryDirectory() as folder, opened_window() as window:
        workspace, state = window.workspace, load_project(FIXTURE, Progress()).with_view("panel", "welcome")
        workspace.project.reset(state, None)
        for page in PAGES:
            wait(window, partial(add_to_report, workspace, state.results[page], window))
        kinds, panel = workspace.state.report, window.docks.panel("report")
        for size in chosen_sizes():
            blocks = (replace(block, id=f"{size} {n}") for n, block in enumerate(cycle(kinds.blocks)))
            window.show_panel("welcome")
            report = replace(kinds, blocks=tuple(islice(blocks, BLOCKS[size] - 1)))
            wait(window, partial(workspace.project.reset, state.with_report(report), None))
            timings = [
                wait(window, partial(add_to_report, workspace, state.results["regression"], window)),
                wait(window, partial(window.show_panel, "report"), lambda: panel.preview.is_laid_out),
                wait(window, partial(panel.form.note.insertPlainText, "a"), lambda: panel.preview.is_laid_out),
            ]
            for path in (Path(folder, "report.html"), Path(folder, "report.pdf")):
                write = partial(REPORTS.write, pages_of(workspace.state, "Report"), path)
                timings.append(wait(window, partial(start_export, workspace, path, write)))
            yield str(BLOCKS[size]), *(shown(*timing) for timing in timings)
