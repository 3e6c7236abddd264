import json

import numpy as np
import pandas as pd
import pytest

from tests.regression import gap_worlds, worlds
from workbench.analyses.regression.tipping import TIPPING, TippingInputs, TippingSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError

POOLED = ("coefficients", "standard_errors", "degrees_of_freedom", "missing_information", "lower_95", "upper_95")


def saved(path, columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def stack(copies=3, rows=60, **more):
    random = np.random.default_rng(0)
    x = np.tile(random.normal(size=rows), copies)
    y = x + np.tile(random.normal(size=rows), copies)
    x[::5] += random.normal(size=len(x[::5]))
    counters = {"imputation": np.arange(copies).repeat(rows) + 1, "row": np.tile(np.arange(rows) + 1, copies)}
    return {**counters, "x": x, "y": y, **{name: np.tile(cells, copies) for name, cells in more.items()}}


def tipping(columns, **options):
    predictors = tuple(name for name in columns if name[0] in "xz")
    settings = TippingSettings(**{"response": "y", "predictors": predictors, "imputations": 5, **options})
    return TIPPING(TippingInputs(worlds.as_dataset(columns)), settings, Progress())


def test_pooling_matches_mice(command, reference):
    known = json.loads((reference / "continuous/fits/pool.answers.json").read_text())["arithmetic"]
    answer = command.json("pool", reference / "continuous/tables/airquality_5_imputations.csv", "--response", "Ozone")
    for key in POOLED:
        assert answer[key] == pytest.approx(known[key], rel=1e-9)


def test_what_fill_draws_can_be_pooled(command, tmp_path):
    columns, _, _ = gap_worlds.plain(np.random.default_rng(0), 400)
    command.json("fill", saved(tmp_path / "t.csv", columns), "--out", tmp_path / "stack.csv", "--imputations", "10")
    answer = command.json("pool", tmp_path / "stack.csv", "--response", "y")
    assert answer["lower_95"]["x"] < 1 < answer["upper_95"]["x"]
    assert answer["rows_used"] == 400 and answer["missing_information"]["x"] > 0.1


def test_the_layout_of_mice_with_its_copy_0_gives_the_same(command, tmp_path):
    ours = pd.DataFrame(stack())
    original = ours[ours.imputation == 1].assign(imputation=0, x=lambda rows: rows.x.mask(rows.row % 5 == 1))
    theirs = pd.concat([original, ours]).rename(columns={"imputation": ".imp", "row": ".id"})
    first, second = (
        command.json("pool", saved(tmp_path / "t.csv", rows), "--response", "y") for rows in (ours, theirs)
    )
    assert first["standard_errors"] == second["standard_errors"] and list(first["coefficients"]) == ["Intercept", "x"]


@pytest.mark.parametrize(("patients", "errors"), [(np.arange(60) // 4, "grouped"), (np.arange(60), "classical")])
def test_only_real_subjects_are_groups(command, tmp_path, patients, errors):
    table = saved(tmp_path / "t.csv", stack(patient_id=[f"P{patient:03}" for patient in patients]))
    answer = command.json("pool", table, "--response", "y")
    assert answer["errors"] == errors and list(answer["coefficients"]) == ["Intercept", "x"]


def test_what_is_no_stack_is_refused(command, tmp_path):
    whole = pd.DataFrame(stack())
    for rows, message in ((whole[["x", "y"]], "no stack"), (whole[:60], "only one"), (whole[:-1], "59 to 60 rows")):
        assert message in command.refusal("pool", saved(tmp_path / "t.csv", rows), "--response", "y")


def test_shifted_responses_move_the_fit_as_least_squares_says():
    random = np.random.default_rng(0)
    x = np.arange(400) % 2
    y = 0.5 * x + random.normal(size=400)
    y[(x == 1) & (np.arange(400) < 160)] = np.nan
    columns = {"x": x, "y": y}
    fitted = worlds.regress(columns).values["coefficients"]["x"]
    values = tipping(columns, shift=-0.5).values
    assert values["effects"][values["shifts"].index(0)] == pytest.approx(fitted)
    assert values["coefficients"]["x"] == pytest.approx(fitted - 0.5 * np.nanstd(y) * 0.4)
    at_the_point = tipping(columns, shift=values["tipping_point"]).values["intervals"]["x"]
    assert values["tipping_point"] < 0 and at_the_point[0] == pytest.approx(0, abs=0.01)


def test_the_right_shift_recovers_a_slope_that_gaps_unlike_the_rest_had_hidden():
    random = np.random.default_rng(0)
    x = random.normal(size=2000)
    gaps = random.random(2000) < 0.3
    x[gaps] += 1
    columns = {"x": np.where(gaps, np.nan, x), "y": 0.3 * x + random.normal(size=2000)}
    assert tipping(columns, shift=0).values["coefficients"]["Intercept"] > 0.05
    assert tipping(columns, shift=1).values["coefficients"]["Intercept"] == pytest.approx(0, abs=0.05)


def test_a_category_gets_each_value_in_turn_and_a_full_column_is_refused():
    columns, _, _ = gap_worlds.categorical(np.random.default_rng(0), 200)
    result = tipping(columns, plot_against="z")
    assert result.values["categories"] == ["a", "b", "c"] and "stays clear" in result.headline
    with pytest.raises(InputError, match="“z” has no gaps"):
        tipping(columns, column="z")
