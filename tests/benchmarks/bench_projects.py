"""Saving and opening projects through the window: seconds, and the longest stall of the GUI thread."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from tests.benchmarks.timing import STALL_BUDGET, chosen_sizes, marked
from tests.benchmarks.window_timing import opened_window, wait
from tests.support.nodes import chance_node
from workbench.engine.progress import Progress
from workbench.models.denoise.recording import Recording
from workbench.models.networks.document import Drawing, NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.archive import load_project

HEADINGS = ("Project", "File", "Save", "Longest stall", "Open", "Longest stall")
FIXTURE = Path(__file__).parents[1] / "projects" / "fixtures" / "version-1.wbench"
SCALES = {"tiny": 0, "usual": 1, "tenfold": 10}


def project(scale):
    """A result on every page, and for each unit of scale 200,000 rows of 20 columns, 500 nodes and a megapixel."""
    state, random, rows = (
        load_project(FIXTURE, Progress()).with_view("panel", "welcome"),
        np.random.default_rng(0),
        200_000 * scale,
    )
    if not scale:
        return state

    def column(index):
        if index % 2:
            return Column.of_categories(f"c{index}", random.integers(-1, 6, rows), "ABCDEF")
        numbers = random.normal(100, 30, rows).round(3 if index % 4 else 0)
        return Column(f"n{index}", "number", numbers, typed=pa.chunked_array([pa.array(numbers).cast(pa.string())]))

    def node(index):
        parents = tuple(f"N{parent}" for parent in range(max(0, index - 2), index))
        return chance_node(f"N{index}", ("a", "b", "c"), parents, random.dirichlet(np.ones(3), (3,) * len(parents)))

    network = Network("large", tuple(map(node, range(500 * scale))))
    drawing = Drawing({name: (200.0 * (at % 50), 120.0 * (at // 50)) for at, name in enumerate(network.names)})
    for key, item in {
        "table": Dataset("large table", tuple(map(column, range(20)))),
        "network": NetworkDocument(network, drawing),
        "image": Recording("large image", random.normal(120, 20, (1, 1000, 1000 * scale)).astype(np.float32)),
    }.items():
        state = state.with_item(key, item)
    return state


def run():
    with tempfile.TemporaryDirectory() as folder, opened_window() as window:
        for size in chosen_sizes():
            path = Path(folder, f"{size}.wbench")
            window.workspace.project.reset(project(SCALES[size]), path)
            wait(window)
            timings = wait(window, window.files.save), wait(window, partial(window.files.open, path))
            cells = (
                cell
                for taken, stall in timings
                for cell in (f"{taken:.2f} s", marked(f"{stall:.0f} ms", stall > STALL_BUDGET))
            )
            yield size, f"{path.stat().st_size / 1e6:.1f} MB", *cells
