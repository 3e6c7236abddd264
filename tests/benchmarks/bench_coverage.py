"""Every stated interval, bound and confidence against its nominal rate. `--only` takes subjects.

A subject adds its rows with a function `rates()` in `tests/<subject>/simulations.py` that yields `Rate`s.
"""

from importlib import import_module
from pathlib import Path

from tests.benchmarks.timing import chosen, marked

HEADINGS = ("Subject", "What", "Nominal", "Simulated", "Target", "Runs", "Remark")


def run():
    subjects = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/simulations.py"))
    for subject in chosen(subjects):
        for rate in import_module(f"tests.{subject}.simulations").rates():
            simulated = marked(f"{rate.simulated:.1%}", not rate.holds)
            yield subject, rate.what, f"{rate.nominal:.0%}", simulated, rate.target, f"{rate.runs:,}", rate.remark
