"""A click in Diagnose until both lists are painted, and Test on data at two sizes."""

import statistics

from tests.benchmarks.bench_explain import ask, drawn, read
from tests.benchmarks.timing import REFERENCE
from tests.benchmarks.window_timing import opened_window, wait
from workbench.analyses.impute.apply_network import ImputeInputs
from workbench.analyses.impute.validate import VALIDATE
from workbench.projects.pages import DIAGNOSIS


def click_on_hepar():
    with opened_window() as window:
        wait(window, lambda: window.open_files(list(REFERENCE.rglob("hepar2_genie.xdsl"))))
        wait(window, lambda: window.workspace.hand_over(DIAGNOSIS))
        tests = window.docks.panel("explain").page.tests

        def click():
            rows = tests.rows
            answer = (rows[0].key, rows[0].answers[0])
            return wait(window, lambda: tests.answered.emit(*answer), lambda: tests.rows is not rows)[0]

        times = [1000 * click() for _ in range(15)]
        yield "hepar2: a click", f"median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms", "50 ms"


def run():
    yield from click_on_hepar()
    network = read("alarm.bif")
    for rows in (500, 100_000, 1_000_000):
        inputs = ImputeInputs(network, drawn(network, rows, 0.2))
        seconds = min(ask(VALIDATE, inputs, target=("HYPOVOLEMIA",)).seconds for _ in range(2))
        yield f"validate alarm, {rows:,} rows, 20% missing", f"{seconds:.2f} s", "0.4 s" if rows == 500 else ""
