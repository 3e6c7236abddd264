"""The Bounds and Bayes update panels: answers while typing, and large tables."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas

from tests.benchmarks.timing import run_command, seconds
from tests.benchmarks.window_timing import opened_window, wait
from workbench.analyses.bayes.hypotheses import UPDATE
from workbench.analyses.bounds.choice import CHOICE
from workbench.analyses.bounds.held_out import HELD_OUT
from workbench.analyses.bounds.unseen import UNSEEN
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def cases(rows):
    """Ten category inputs, ten number inputs, a truth and two predictions."""
    random = np.random.default_rng(0)
    answers = ("truth", "first", "second")
    columns = (
        *(Column.of_categories(f"c{index}", random.integers(0, 5, rows), "abcde") for index in range(10)),
        *(Column.of_numbers(f"x{index}", random.normal(size=rows).round(3)) for index in range(10)),
        *(Column.of_categories(name, random.integers(0, 2, rows), ("chocolate", "lemon")) for name in answers),
    )
    return Dataset("cases", columns)


def typing():
    with opened_window(warm=False) as window:
        for name in ("bounds", "bayes"):
            wait(window, partial(window.show_panel, name))
        bounds, bayes = window.docks.panel("bounds"), window.docks.panel("bayes")
        edits = (
            ("test set, n = 31", bounds, 0, {"trials": 31}),
            ("test set, n = 1e9, δ = 1e-12", bounds, 0, {"trials": 10**9, "errors": 3 * 10**8, "delta": 1e-12}),
            ("unseen cases, n = 1e9, δ = 1e-12", bounds, 1, {"rows": 10**9, "repetitions": 1000, "delta": 1e-12}),
            ("choose a model, n = 1e9", bounds, 2, {"trials": 10**9}),
            ("plan a sample, error below 1e-8", bounds, 3, {"level": 1e-8, "errors": 100}),
            ("one more observation", bayes, 0, {"observed": ("lemon",)}),
            ("proportions, another prior", bayes, 1, {"prior": "jeffreys"}),
        )
        for what, panel, tab, options in edits:
            window.show_panel("bounds" if panel is bounds else "bayes")
            wait(window, partial(panel.tabs.setCurrentIndex, tab))
            took, stall = wait(window, partial(panel.page.edit, **options))
            yield f"Edit to answer: {what}", f"{1000 * took:.0f} ms, longest stall {stall:.0f} ms", "stall 100 ms"


def tables():
    jobs = (
        ("Two predictions compared", HELD_OUT, {"truth": "truth", "prediction": "first", "rival": "second"}),
        ("Repetitions", UNSEEN, {"target": "truth"}),
        ("Complexity of stumps", CHOICE, {"method": "stumps", "truth": "truth"}),
        ("Bayes update from a column", UPDATE, {"column": "truth"}),
    )
    small, large = cases(100_000), cases(1_000_000)
    for what, analysis, options in jobs:
        settings = analysis.settings.parse(options)
        times = [
            seconds(partial(analysis, analysis.inputs(table), settings, Progress()), 2) for table in (small, large)
        ]
        yield f"{what}, 100,000 and 1,000,000 x 23", f"{times[0]:.3f} s, {times[1]:.3f} s", "about linear"
    frame = pandas.DataFrame({column.name: column.values for column in large.columns}).drop(columns="truth")
    yield "The same repetitions by pandas.DataFrame.duplicated", f"{seconds(frame.duplicated, 2):.3f} s", ""
    with tempfile.TemporaryDirectory() as folder:
        frame[:100_000].to_csv(path := Path(folder) / "cases.csv", index=False)
        for words in (("bound", "--errors", 10, "--trials", 30), ("unseen", path)):
            _, took, peak = run_command(*words)
            yield f"workbench {words[0]}, start to finish", f"{took:.2f} s, {peak:.0f} MB", ""


def run():
    yield from typing()
    yield from tables()
