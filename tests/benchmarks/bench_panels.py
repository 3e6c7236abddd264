"""Every panel's main job through the window, on tiny, usual and tenfold inputs, each job in a process of its own."""

import json
import os
import subprocess
import sys

from tests.benchmarks.inputs import made, usual_amount
from tests.benchmarks.panel_jobs import JOBS
from tests.benchmarks.timing import (
    FIRST_STALL_BUDGET,
    SIZES,
    STALL_BUDGET,
    chosen,
    chosen_sizes,
    compile_kernels,
    marked,
)

HEADINGS = (
    "Job", "Usual input", "Tiny, first", "Usual", "Tenfold", "Longest stall: tiny, usual, tenfold", "Cancel",
    "Save, reopen", "Their stall", "Peak",
)  # fmt: skip
CANCEL_BUDGET = 200
_AS_THE_PROGRAM_STARTS = {"OPENBLAS_NUM_THREADS": "1", **os.environ}


def _milliseconds(amount, budget):
    return marked(f"{amount:,.0f}", round(amount) > budget)


def run():
    compile_kernels()
    for name in chosen(JOBS):
        files = JOBS[name].files.values()
        paths = {size: [str(made(file, size)) for file in files] for size in chosen_sizes()}
        program = [sys.executable, "-m", "tests.benchmarks.panel_jobs", name, json.dumps(paths)]
        found = json.loads(subprocess.check_output(program, env=_AS_THE_PROGRAM_STARTS))
        runs, (saving, reopening) = found["runs"], found["project"]
        budgets = (FIRST_STALL_BUDGET, STALL_BUDGET, STALL_BUDGET)
        yield (
            name,
            usual_amount(files),
            *(f"{runs[size][0]:.2f} s" if size in runs else "" for size in SIZES),
            ", ".join(map(_milliseconds, (stall for _, stall in runs.values()), budgets)) + " ms",
            "" if found["cancel"] is None else f"{_milliseconds(1000 * found['cancel'], CANCEL_BUDGET)} ms",
            f"{saving[0]:.2f}, {reopening[0]:.2f} s",
            f"{_milliseconds(max(saving[1], reopening[1]), STALL_BUDGET)} ms",
            f"{found['peak']:,.0f} MB",
        )
