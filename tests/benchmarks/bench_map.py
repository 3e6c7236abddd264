"""The positioning map and its fit with a survey of 100,000 points."""

import threading
import time
from contextlib import suppress

import numpy as np

from tests.benchmarks.window_timing import frames_per_second, opened_window, wait
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.simulate import SimulatorSettings, simulation
from workbench.engine.progress import CancelledError, Progress
from workbench.examples.positioning import LOCATE_KEY, drive
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def large_project():
    network, points = simulation(SimulatorSettings()), np.random.default_rng(0).uniform(0, 5000, (100_000, 2))
    # A reading of 0 beside a mast would raise the question whether it is a code for a gap.
    readings = np.minimum(network.scans_at(points, 1), -1)
    columns = map(Column.of_numbers, (*"xy", *network.ids), (*points.T, *readings.T))
    state = drive()
    return state.with_item(state.pages[LOCATE_KEY].items["survey"], Dataset("survey", tuple(columns)))


def seconds_to_stop(inputs, settings, after):
    progress = Progress()
    threading.Timer(after, progress.cancel).start()
    began = time.perf_counter()
    with suppress(CancelledError):
        LOCATE(inputs, settings, progress)
    return time.perf_counter() - began - after


def run():
    LOCATE.warm_up()
    with opened_window() as window:
        window.workspace.project.apply("Open", large_project())
        page = window.docks.show("positioning").locate
        wait(window)
        seconds, stall = wait(window, page.run)
        yield "100,000 survey points: fit and locate", f"{seconds:.1f} s, longest stall {stall:.0f} ms", "100 ms stall"
        view, box = page.map.view.viewport(), page.map.view.area.vb
        for what, move in {
            "pan": lambda frame: box.translateBy((10, 10)),
            "step through scans": page.map.slider.setValue,
            "zoom": lambda frame: box.scaleBy((0.93, 0.93)),
        }.items():
            yield f"100,000 survey points: {what}", f"{frames_per_second(view, move):.0f} frames a second", "30"
        slowest = max(seconds_to_stop(page.inputs(), page.settings(), after) for after in (0.5, 2, 4))
        yield "100,000 survey points: the work stops after Cancel", f"{1000 * slowest:.0f} ms", "200 ms"
