"""Every command on a tiny input when no kernel has been compiled yet, as after a fresh install."""

import os
import tempfile

from tests.benchmarks.bench_commands import COMMANDS, words
from tests.benchmarks.timing import chosen, run_command

HEADINGS = ("Command", "First run", "Second run")


def run():
    for name in chosen(COMMANDS):
        line = words(name, "tiny")
        with tempfile.TemporaryDirectory() as kernels:
            os.environ["NUMBA_CACHE_DIR"] = kernels
            yield f"`{name}`", *(f"{run_command(*line)[1]:.1f} s" for _ in range(2))
