"""The window's budgets: starting, stalls of the GUI thread, cancelling, and frame rates."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF

from tests.benchmarks.timing import REFERENCE, STALL_BUDGET, compile_kernels, marked, run_command
from tests.benchmarks.window_timing import frames_per_second, opened_window, wait
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.layout import placed
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.networks.fitting import start_fit

_STARTED = """
import os, sys
from PySide6.QtCore import QTimer
from workbench.__main__ import start
from workbench.ui.shell.window import MainWindow
begin = MainWindow.begin
def watch(window, files):
    begin(window, files)
    timer = QTimer(window, interval=10)
    timer.timeout.connect(lambda: (not files or window.docks.panel("network").canvas.posteriors) and os._exit(0))
    timer.start()
MainWindow.begin = watch
start()
"""


def seconds_from_start(*files, **environment):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", _STARTED, *files], check=True, env={**os.environ, **environment})
    return time.perf_counter() - began


def stall(what, timing):
    taken, longest = timing
    shown = marked(f"{taken:.2f} s, longest stall {longest:.0f} ms", round(longest) > STALL_BUDGET)
    return what, shown, f"{STALL_BUDGET} ms"


def within(what, seconds, budget):
    return what, marked(f"{seconds:.2f} s", seconds > budget), f"{budget} s"


def frame_rate(what, rate):
    return what, marked(f"{rate:.0f} frames a second", rate < 30), "30"


def canvas_rates(canvas):
    for name, zoom in (("whole", None), ("names", 0.3), ("bars", 0.6)):
        canvas.zoom_to_fit()
        centre, zoom = canvas.centre, zoom or canvas.zoom

        def move(frame, centre=centre, zoom=zoom):
            canvas.look_at(centre + QPointF(9 * frame, 0), zoom * (1 + frame / 300))

        yield frame_rate(f"munin (1,041 nodes): pan and zoom, {name}", frames_per_second(canvas, move))


def cancelling(window, begin):
    """Seconds from Cancel until the fit's thread has let go."""
    begin()
    job, ended = window.workspace.monitored, threading.Event()
    wait(window, until=lambda: job.progress.snapshot)
    window.workspace.jobs._ended.connect(lambda which, _: which is job and ended.set())
    return wait(window, lambda: window.workspace.jobs.cancel(job.key), ended.is_set)[0]


def big_table(window, panel):
    names = ["a", "b", "c", "d", "e"]
    nodes = (*(Node.uniform(name, list("0123456789")) for name in names), Node.uniform("child", ["yes", "no"]))
    network = add_arcs(Network("wide", nodes), [(name, "child") for name in names])
    wait(window, lambda: window.workspace.add_item("Add", placed(NetworkDocument(network))))
    yield stall("100,000-row table: show", wait(window, lambda: panel.canvas.select(["child"])))
    model, sheet = panel.editor.current.model, panel.editor.current.body
    yield stall("100,000-row table: edit a cell", wait(window, lambda: model.setData(model.index(5, 5), "0.3")))
    yield stall("100,000-row table: normalise", wait(window, panel.editor.current.normalise.click))
    sheet.selectAll()
    rows = np.linspace(0, 99_000, 30, dtype=int)
    rate = frames_per_second(sheet.viewport(), lambda frame: sheet.verticalScrollBar().setValue(int(rows[frame])))
    yield frame_rate("100,000-row table: scroll", rate)


def run():
    compile_kernels()
    alarm = REFERENCE / "networks" / "alarm.bif"
    yield within("start to a usable window", min(seconds_from_start() for _ in range(3)), 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fresh = seconds_from_start(alarm, NUMBA_CACHE_DIR=str(folder / "kernels"))
        yield within("start to the first posterior, kernels not compiled", fresh, 5)
        run_command("sample", alarm, "--rows", 1_000_000, "--missing", 0.2, "--out", folder / "cases.csv")
        with opened_window(warm=False) as window:
            yield stall("warming up after the start", wait(window, lambda: window.begin([])))
            workspace = window.workspace
            yield stall("open 1,000,000 x 37 CSV", wait(window, lambda: window.open_files([folder / "cases.csv"])))
            yield stall("open alarm", wait(window, lambda: window.open_files([alarm])))
            panel, (table,) = window.docks.panel("network"), workspace.state.of_kind(Dataset)
            for which in ("first", "second"):
                fitting = wait(window, lambda: start_fit(panel.editing, table, {}), lambda: not workspace.is_fitting)
                yield stall(f"fit it, {which} time", fitting)
                yield stall("intervals on its beliefs, which follow by themselves", wait(window))
            taken = cancelling(window, lambda: start_fit(panel.editing, table, {"tolerance": 0}))
            yield "cancel that fit", marked(f"{1000 * taken:.0f} ms", taken > 0.2), "200 ms"
            workspace.project.path = folder / "big.wbench"
            yield stall("save the project", wait(window, window.files.save))
            yield stall("reopen it", wait(window, lambda: window.open_files([folder / "big.wbench"])))
            window.docks.docks["monitor"].hide()
            munin = REFERENCE / "networks" / "munin.bif.gz"
            yield stall("open munin, with beliefs", wait(window, lambda: window.open_files([munin])))
            yield from canvas_rates(panel.canvas)
            yield from big_table(window, panel)
