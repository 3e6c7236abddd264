"""Default error over five seeds, with true and with shuffled labels."""

from dataclasses import replace

import numpy as np

from tests.benchmarks.timing import REFERENCE
from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES

CASES = {
    "tables/house_votes_84.csv": (-1, "4.2%"),
    "tables/soybean_large.csv": (-1, "6%"),
    "tables/adult.csv.gz": (-1, "14%"),
    "tables/sms_spam.tsv": (0, "1.3%"),
    "continuous/tables/wdbc.csv": (-1, "2.2%"),
    "continuous/tables/vehicle.csv": (-1, "20.7%"),
    "continuous/tables/sonar.csv": (-1, "23.3%"),
}


def classify(table, target, seed):
    return CLASSIFY(ClassifyInputs(table), ClassifySettings(target=target.name, seed=seed), Progress())


def run(seeds=5):
    for name, (place, wanted) in CASES.items():
        table = TABLES.read(REFERENCE / name, Progress())
        target = table.columns[place]
        results = [classify(table, target, seed) for seed in range(seeds)]
        error, seconds = np.mean([(result.values["error"], result.seconds) for result in results], axis=0)
        yield f"{table.name}, {table.rows:,} rows", f"{error:.2%} in {seconds:.1f} s a run", wanted
        shuffled = target.take(np.random.default_rng(0).permutation(table.rows))
        columns = tuple(shuffled if column is target else column for column in table.columns)
        values = classify(replace(table, columns=columns), target, 0).values
        yield "  with shuffled labels", f"{values['error']:.2%}", f"{values['baseline_error']:.2%}"
