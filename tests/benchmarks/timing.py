"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

REFERENCE = Path(os.environ.get("WORKBENCH_REFERENCE_DATA", Path(__file__).parents[3] / "shared" / "data"))
SIZES = ("tiny", "usual", "tenfold")
STALL_BUDGET, FIRST_STALL_BUDGET = 100, 200
"""Milliseconds for which the window may not respond; the second when a panel is first built."""


def chosen(names):
    """Those of `names` that --only asks for."""
    wanted = [name for name in os.environ.get("WORKBENCH_BENCH_ONLY", "").split(",") if name]
    if wanted and not set(wanted) & set(names):
        sys.exit(f"--only takes {', '.join(names)}.")
    return [name for name in names if name in wanted or not wanted]


def chosen_sizes():
    return os.environ.get("WORKBENCH_BENCH_SIZES", ",".join(SIZES)).split(",")


def marked(text, is_miss):
    return f"**{text}**" if is_miss else text


def peak_megabytes():
    """This process's own report, since the operating system's count for a child starts from its parent's."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def seconds(work, repeats=1):
    """The best wall time of several runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def compile_kernels():
    subprocess.run([sys.executable, "-m", "workbench", "--prepare"], check=True, stdout=subprocess.DEVNULL)


def run_command(*words):
    """Runs `workbench ... --json` in a process of its own: its JSON, wall seconds and peak memory in MB."""
    program = (
        "import sys; from workbench.__main__ import start; status = start();"
        "from tests.benchmarks.timing import peak_megabytes; print(peak_megabytes()); sys.exit(status)"
    )
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", program, *map(str, words), "--json"], text=True)
    answer, peak = output.splitlines()
    return json.loads(answer), time.perf_counter() - began, float(peak)
