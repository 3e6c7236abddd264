import csv
import math

import numpy as np
import pytest
from scipy.stats import binom

from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.engine.progress import Progress
from workbench.examples.structure import customer_table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def sized(table, seed):
    left = table.column("Left").values == 1
    return Column.of_numbers("Spend", np.random.default_rng(seed).normal(50 + 25 * left, 10).round(1))


def test_a_test_set_gives_a_bound_and_predictions_survive_unseen_values(command, saved, tmp_path):
    train, test = customer_table(600, 0.05), customer_table(400, 0, seed=2)
    files = saved("train", train, sized(train, 0)), saved("test", test, sized(test, 1))
    new = tmp_path / "new.csv"
    new.write_text("spend,Complained,Outages\n95,yes,yes\n20,perhaps,\n")
    answer = command.json(
        "classify", files[0], "--target", "Left", "--test", files[1], "--predict", new, "--out", tmp_path / "out.csv"
    )
    assert answer["error"] < 0.1 < answer["baseline_error"]
    assert binom.cdf(round(400 * answer["error"]), 400, answer["upper_bound"]) == pytest.approx(
        0.05 / len(answer["leaderboard"])
    )
    assert any("“perhaps”" in warning for warning in answer["warnings"])
    assert [
        row["Predicted Left"] for row in csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    ] == ["yes", "no"]
    assert (
        command.json("classify", files[0], "--target", "Left", "--test", files[0], "--model", "naive")["upper_bound"]
        is None
    )


def test_noise_stays_at_the_baseline_however_many_inputs_there_are():
    random = np.random.default_rng(0)
    columns = [Column.of_numbers(f"x{index}", random.normal(size=120)) for index in range(40)]
    target = Column.of_categories("y", 1 * (np.arange(120) % 3 == 0), ("a", "b"))
    result = CLASSIFY(
        ClassifyInputs(Dataset("noise", (*columns, target))), ClassifySettings(target="y", folds=4), Progress()
    )
    assert result.values["error"] == pytest.approx(1 / 3, abs=0.05)
    assert result.values["upper_bound"] is None
    assert math.isfinite(result.values["log_loss"])
