"""Long random walks: `uv run python -m tests.journeys.walk --steps 1000 1 2 3`. The numbers are seeds."""

import argparse
import faulthandler
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from tests.journeys.walk.walk import Walk

parser = argparse.ArgumentParser("python -m tests.journeys.walk", description=__doc__)
parser.add_argument("seeds", nargs="+", type=int)
parser.add_argument("--steps", type=int, default=1000)
parser.add_argument("--steady", action="store_true", help="holds jobs, so that a seed always takes the same path")
parser.add_argument("--keep-going", action="store_true", help="carries on after a fault")
parser.add_argument("--log", type=Path, default=Path(tempfile.gettempdir(), "walk.log"), help="outlives a crash")
given = parser.parse_args()

faulthandler.enable()
os.environ["QT_QPA_PLATFORM"] = os.environ.get("WORKBENCH_TEST_PLATFORM", "offscreen")
application, failed = QApplication([]), False
totals = {"kinds": Counter(), "covered": Counter(), "mid_job": Counter()}
with given.log.open("w", buffering=1, encoding="utf-8") as log:
    for seed in given.seeds:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["WORKBENCH_STATE"] = str(Path(folder, "state"))
            walk = Walk(seed, Path(folder), given.steady, lambda line: print(line, file=log))
            walk.take(given.steps, given.keep_going)
        print(walk.account(), f"{psutil.Process().memory_info().rss / 1e6:.0f} MB in use.", flush=True)
        failed |= bool(walk.faults)
        for name, total in totals.items():
            total += getattr(walk, name)
for name, total in totals.items():
    print(f"{name} ({total.total()}):", ", ".join(f"{key} {count}" for key, count in total.most_common()))
sys.exit(failed)
