"""Prints speed figures as Markdown tables: `uv run python -m tests.benchmarks [NAME ...]`. Use an idle machine.

Each module `bench_NAME.py` has a `run()` that yields rows under its `HEADINGS`, or else (what, measured, target).
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import SIZES

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)}; all if none is given")
parser.add_argument("--only", default="", metavar="A,B", help="some rows, of the benchmarks that name theirs")
parser.add_argument("--sizes", default=",".join(SIZES), metavar="A,B", help=f"some of {', '.join(SIZES)}")
parser.add_argument("--inputs", metavar="FOLDER", help="keeps the generated inputs there for the next run")
given = parser.parse_args()
names = given.names or known
if unknown := (set(names) - set(known)) | (set(given.sizes.split(",")) - set(SIZES)):
    parser.error(f"there is no {', '.join(unknown)}")

with tempfile.TemporaryDirectory() as scratch:
    inputs = given.inputs or str(Path(scratch, "inputs"))
    if len(names) > 1:
        # A process each, so that one benchmark's threads and memory cannot disturb the next.
        flags = ("--only", given.only, "--sizes", given.sizes, "--inputs", inputs)
        sys.exit(max(subprocess.call([sys.executable, "-m", "tests.benchmarks", name, *flags]) for name in names))

    os.environ.update(
        WORKBENCH_STATE=scratch, WORKBENCH_BENCH_ONLY=given.only, WORKBENCH_BENCH_SIZES=given.sizes,
        WORKBENCH_BENCH_INPUTS=inputs, QT_LOGGING_RULES="default.warning=false",
    )  # fmt: skip
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # An installed program has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    benchmark = import_module(f"tests.benchmarks.bench_{names[0]}")
    headings = getattr(benchmark, "HEADINGS", ("What", "Measured", "Target"))
    print(f"\n{names[0]}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in benchmark.run():
        print(f"| {' | '.join(row)} |", flush=True)
