"""Time and memory at one and ten million steps, and the plot's frame rate there."""

import tempfile
from pathlib import Path

from tests.benchmarks.bench_sequences import random_walk, regimes
from tests.benchmarks.timing import run_command
from tests.benchmarks.window_timing import frames_per_second, opened_window, wait
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES

LONG = 10_000_000


def scaling():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "steps.parquet")
        for name, make, flags in (("hmm", regimes, ("--states", 4, "--starts", 1)), ("kalman", random_walk, ())):
            for steps in (LONG // 10, LONG):
                TABLES.write(make(steps), path, Progress())
                answer, _, peak = run_command(name, path, "--columns", "y", *flags)
                measured = f"{answer['seconds']:.1f} s, {answer['iterations']} iterations, {peak:,.0f} MB"
                yield f"{name}, {steps:,} steps, to convergence", measured, "linear"


def plots():
    for name, make, options in (("hmm", regimes, {"states": 4}), ("kalman", random_walk, {})):
        with opened_window(warm=False) as window:
            window.workspace.add_item("Add", make(LONG))
            wait(window)
            panel = window.docks.show("sequences")
            page = getattr(panel, name)
            panel.tabs.setCurrentIndex(panel.pages.index(page))
            page.edit(columns=("y",), starts=1, max_iterations=1, **options)
            first, again = (wait(window, page.run)[1] for _ in range(2))
            yield f"{name}, {LONG:,} steps, longest stall", f"{first:.0f} ms at first, then {again:.0f} ms", "100 ms"
            for span in (LONG, 1000):
                plot = page.view.plots[0]
                area = plot.area
                overview = plot.figure
                area.setXRange(0, span)
                wait(window, until=lambda plot=plot, overview=overview: plot.figure is not overview)
                rate = frames_per_second(
                    page.view, lambda frame, area=area, span=span: area.vb.translateBy(x=span / 100)
                )
                yield f"{name}, panning all plots with {span:,} steps in view", f"{rate:.0f} frames a second", "30"


def run():
    yield from scaling()
    yield from plots()
