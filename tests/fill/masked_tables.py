"""The reference tables with hidden cells, scored as their baselines were."""

import time

import numpy as np

from workbench.analyses.fill.fill import FILL, FillInputs, FillSettings
from workbench.engine.progress import Progress
from workbench.formats.tables.opening import read

TABLES = ("penguins", "boys", "credit", "abalone", "adult2000")


def errors_of(folder, name, mask):
    """The numbers' mean RMSE over their sd, the share of labels that are wrong, and the CPU seconds."""
    table, truth = (read(folder / f"{name}.{part}.csv.gz", Progress()) for part in (mask, "truth"))
    began = time.process_time()
    made = FILL(FillInputs(table), FillSettings(), Progress()).outputs.table
    seconds = time.process_time() - began
    numbers, wrong = [], []
    for true in truth.columns:
        filled = made.column(true.name)
        scored = table.column(true.name).is_missing() & ~true.is_missing()
        if true.kind != "number":
            wrong += [filled.cell(row) != true.cell(row) for row in np.flatnonzero(scored)]
        elif scored.any():
            errors = (filled.numbers() - true.numbers())[scored]
            numbers.append(np.sqrt(np.mean(errors**2)) / np.nanstd(true.numbers(), ddof=1))
    return np.mean(numbers), np.mean(wrong), seconds
