"""From Run to the first map of located scans, and to the result, in the window on the six real surveys."""

from tests.benchmarks.bench_positioning import SETS, tables
from tests.benchmarks.timing import chosen
from tests.benchmarks.window_timing import opened_window, wait
from workbench.analyses.positioning.locate import LOCATE
from workbench.examples.positioning import LOCATE_KEY
from workbench.projects.pages import PageId
from workbench.projects.state import ProjectState


def project(name):
    given = {
        role: table for role, table in zip(("survey", "scans", "transmitters"), tables(name), strict=True) if table
    }
    state = ProjectState()
    for role, table in given.items():
        state = state.with_item(role, table)
    return state.handed_over(PageId("positioning", LOCATE_KEY), {role: role for role in given})


def rows_for(name):
    with opened_window(warm=False) as window:
        window.workspace.project.apply("Open", project(name))
        page = window.docks.show("positioning").locate
        wait(window)
        first, _ = wait(window, page.run, lambda: page.map.site.located is not None)
        rest, stall = wait(window)
        yield f"{name}: first map", f"{first:.2f} s", "1 s"
        yield f"{name}: result", f"{first + rest:.2f} s, longest stall {stall:.0f} ms", "100 ms stall"


def run():
    LOCATE.warm_up()
    for name in chosen(SETS):
        yield from rows_for(name)
