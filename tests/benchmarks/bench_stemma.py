"""Accuracy on simulated traditions, and speed. Seeds below 100 were used for tuning; these were not."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import run_command
from workbench.analyses.stemma.settings import METHODS, StemmaInputs, StemmaSettings
from workbench.analyses.stemma.trace import STEMMA
from workbench.engine.progress import Progress
from workbench.engine.stemma.simulator import simulate
from workbench.engine.stemma.trees import sign_similarity
from workbench.examples.stemma import as_collation

SEEDS = range(1000, 1020)


def _trace(tradition, method):
    return STEMMA(StemmaInputs(as_collation(tradition)), StemmaSettings(method=method, bootstrap=0), Progress())


def _scores(tradition, method):
    trees = _trace(tradition, method).outputs.stemma.tree, tradition.tree.without_idle_nodes(), tradition.tree
    found, *truths = (tree.steps()[: tree.witnesses, : tree.witnesses] for tree in trees)
    return [100 * sign_similarity(found, truth) for truth in truths]


def accuracy():
    for what, options, methods in (
        ("40 witnesses", {}, METHODS),
        ("few errors", {"error_rate": 0.006}, ("auto", "nj", "mst")),
        ("30% survive", {"surviving": 0.3}, ("auto", "nj", "mst")),
    ):
        traditions = [simulate(seed, **options) for seed in SEEDS]
        means = {method: np.mean([_scores(one, method) for one in traditions], axis=0) for method in methods}
        for truth, kind in enumerate(("visible tree", "with lost links")):
            scores = ", ".join(f"{method} {mean[truth]:.1f}" for method, mean in means.items())
            yield f"sign similarity, {what}, {kind}", scores, "auto 3 over nj and mst"


def flags():
    for mixed in (0, 2):
        found = wrong = 0
        for tradition in (simulate(seed, contaminated=mixed) for seed in SEEDS):
            values = _trace(tradition, "auto").values
            flagged = {values["witnesses"].index(name) for name in values["contaminated"]}
            found += len(flagged & set(tradition.contaminated))
            wrong += len(flagged - set(tradition.contaminated))
        yield f"flags, {mixed * len(SEEDS)} contaminated of 800", f"{found} right, {wrong} wrong", ""


def speed():
    with tempfile.TemporaryDirectory() as folder:
        for witnesses, words, methods in ((40, 1200, METHODS), (40, 12_000, ("auto", "rhm")), (400, 1200, ("auto",))):
            texts, path = simulate(SEEDS[0], witnesses, words).texts, Path(folder) / "collation.csv"
            rows = [[f"W{index}" for index in range(witnesses)], *zip(*texts, strict=True)]
            path.write_text("".join(",".join("#LACUNA#" if w is None else w for w in row) + "\n" for row in rows))
            for method in methods:
                answer, wall, peak = run_command("stemma", path, "--method", method)
                measured = f"{answer['seconds']:.1f} s, {wall:.1f} s in all, {peak:.0f} MB"
                what = f"{method}, {witnesses} x {words:,} words, {answer['resamples']} resamples"
                yield what, measured, "10 s" if witnesses * words == 48_000 else ""


def run():
    yield from accuracy()
    yield from flags()
    yield from speed()
