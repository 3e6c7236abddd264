"""Times an installed copy from an empty cache: `stopwatch.py PYTHON NETWORK`.

PYTHON is the installation's interpreter, or for the bundle the probe, copied beside the program.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Ends the process when the window is idle, or, given a network, when its beliefs are on the canvas.
_WATCHED = """
import contextlib, os, sys
from workbench import __main__
from workbench.startup import first_use
preparing = first_use.preparing_in_background
@contextlib.contextmanager
def watched():
    with preparing():
        from PySide6.QtCore import QTimer
        from workbench.ui.shell.window import MainWindow
        begin = MainWindow.begin
        def watch(window, files):
            begin(window, files)
            timer = QTimer(window, interval=10)
            is_done = lambda: not files or window.docks.panel("network").canvas.posteriors
            timer.timeout.connect(lambda: is_done() and os._exit(0))
            timer.start()
        MainWindow.begin = watch
        yield
first_use.preparing_in_background = watched
sys.exit(__main__.start())
"""


def seconds(cache, *words):
    variables = {"XDG_CACHE_HOME": cache, "WORKBENCH_STATE": tempfile.mkdtemp(dir=scratch)}
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen", **variables}
    began = time.perf_counter()
    subprocess.run([python, script, *words], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def report(what, times):
    print(f"{what}: {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})", flush=True)


python, network = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    script = Path(scratch, "watched.py")
    script.write_text(_WATCHED)
    report("First start to the window", [seconds(tempfile.mkdtemp(dir=scratch)) for _ in range(3)])
    report("First start to the first posterior", [seconds(tempfile.mkdtemp(dir=scratch), network) for _ in range(3)])
    report("Compiling every analysis", [seconds(scratch, "--prepare")])
    report("Later starts to the window", [seconds(scratch) for _ in range(3)])
    report("Later starts to the first posterior", [seconds(scratch, network) for _ in range(3)])
