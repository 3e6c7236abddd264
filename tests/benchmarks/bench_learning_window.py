"""The Structure and Classify panels in the real window: the wait, and the longest stall."""

from tests.benchmarks.bench_structure import random_table, sampled
from tests.benchmarks.timing import REFERENCE
from tests.benchmarks.window_timing import opened_window, wait
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES


def run():
    adult = TABLES.read(REFERENCE / "tables" / "adult.csv.gz", Progress())
    runs = (
        ("structure, alarm, 20,000 rows", "structure", "search", sampled("alarm", 20_000)[1], {}),
        ("structure, 500 columns", "structure", "search", random_table(500, 10_000), {"search": "hill-climbing"}),
        ("hidden classes, adult", "structure", "classes", adult, {"classes": 4}),
        ("classify, adult", "classify", "compare", adult, {"target": "income"}),
    )
    with opened_window() as window:
        for what, name, part, table, options in runs:
            key = window.workspace.add_item("Add", table)
            window.workspace.panel_requested.emit(name)
            panel = window.docks.panel(name)
            page = getattr(panel, part)
            panel.tabs.setCurrentIndex(panel.pages.index(page))
            page.pick("table", key)
            page.edit(**options)
            wait(window, page.run)
            seconds, stall = wait(window, page.run)
            yield what, f"{seconds:.1f} s; longest stall {stall:.0f} ms", "100 ms"
