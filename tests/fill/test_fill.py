import json

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.fill.masked_tables import TABLES, errors_of
from tests.support.tables import table_of, written
from workbench.analyses.fill.fill import FILL, FillInputs, FillSettings
from workbench.analyses.tables.roles import overridden
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables.opening import read


def fill(table, **settings):
    return FILL(FillInputs(table), FillSettings.parse(settings), Progress())


def blanked(values, share=0.2, seed=1):
    return [
        "" if gone else value
        for value, gone in zip(values, np.random.default_rng(seed).random(len(values)) < share, strict=True)
    ]


def test_it_is_as_accurate_as_miss_forest(reference):
    folder = reference / "continuous/imputation"
    peers = json.loads((folder / "baselines.json").read_text())["tables"]
    numbers, labels, _ = np.mean([errors_of(folder, name, "mcar") for name in TABLES], axis=0)
    assert numbers < np.mean([peers[name]["mcar"]["missforest"]["nrmse"] for name in TABLES])
    assert labels < np.mean([peers[name]["mcar"]["missforest"]["error"] for name in TABLES]) + 0.005


def test_the_command_fills_air_quality_and_the_file_remembers_which_cells(command, reference, tmp_path):
    source = reference / "continuous/tables/airquality.csv"
    answer = command.json("fill", source, "--out", tmp_path / "filled.csv")
    assert (answer["cells_filled"], answer["cells_left_empty"]) == (44, 0)
    before, after = pd.read_csv(source), pd.read_csv(tmp_path / "filled.csv")
    assert after[before.columns].where(before.notna()).astype(float).equals(before.astype(float))
    assert after.Ozone.dtype == int
    assert after.Ozone.min() > 0
    again = fill(read(tmp_path / "filled.csv", Progress()))
    assert again.values["cells_filled"] == 44
    assert again.outputs.table.names == tuple(after.columns)

    command.json("fill", source, "--imputations", 3, "--out", tmp_path / "stack.csv")
    stack = pd.read_csv(tmp_path / "stack.csv")
    assert list(stack.columns) == ["imputation", "row", *before.columns]
    assert stack.notna().all(axis=None)
    assert stack.groupby("row").Ozone.nunique().gt(1).equals(before.Ozone.isna().set_axis(range(1, 154)))


def test_a_bend_is_followed_and_the_reported_error_is_the_real_one():
    random = np.random.default_rng(0)
    x = random.uniform(-3, 3, 1500).round(3)
    y = (x**2 + random.normal(0, 0.5, 1500)).round(3)
    result = fill(table_of(x=x, y=blanked(y)))
    filled = result.outputs.table.column("y")
    errors = (filled.numbers() - y)[filled.filled]
    assert errors.std() < 0.6
    assert result.values["columns"]["y"]["error"] == pytest.approx(errors.std(), rel=0.15)
    assert 0.9 < np.mean(np.abs(errors) < 1.96 * result.outputs.table.column("y sd").numbers()[filled.filled]) < 0.99


@pytest.mark.parametrize("sites", [1, 4])
def test_noise_is_called_noise(sites):
    random = np.random.default_rng(0)
    numbers = {name: blanked(random.normal(size=800).round(2), seed=seed) for seed, name in enumerate("abc")}
    frame = pd.DataFrame({**numbers, "coin": blanked(random.choice(["heads", "tails"], 800), seed=5)})
    roles = {"group": "site"} if sites > 1 else {}
    result = wb.run(
        "fill", table=frame.replace("", None).assign(site=[f"s{row % sites}" for row in range(800)]), **roles
    )
    assert "no closer" in result.headline
    assert result.values["columns"]["coin"]["error"] > 0.4


@pytest.mark.parametrize("imputations", [None, 3])
def test_signs_steps_codes_and_limits_hold(imputations):
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    level = np.exp(x + random.normal(0, 0.5, 300)).round(2)
    is_high = np.abs(x) > 1.3

    def without_extremes(values):
        return ["" if gone else value for value, gone in zip(values, is_high, strict=True)]

    table = table_of(
        x=x.round(3),
        grams=without_extremes(25 * np.ceil(np.exp(2 + x)).astype(int)),
        loss=without_extremes(-np.exp(x).round(2)),
        share=without_extremes((1 / (1 + np.exp(-4 * x))).round(3)),
        dose=without_extremes(np.array([1, 2, 5, 10])[np.digitize(x, [-0.5, 0, 0.5])]),
        level=blanked(["<0.5" if value < 0.5 else value for value in level]),
    )
    made = fill(table, imputations=imputations).outputs.table
    cells = {name: made.column(name).numbers().reshape(-1, 300) for name in table.names}
    assert cells["grams"].min() > 0
    assert not (cells["grams"] % 25).any()
    assert cells["loss"].max() < 0
    assert 0 <= cells["share"].min() <= cells["share"].max() <= 1
    assert set(cells["dose"].ravel()) == {1, 2, 5, 10}
    assert cells["level"].min() > 0
    assert cells["level"][:, table.column("level").is_limit()].max() < 0.5
    kept = fill(table, imputations=imputations, keep_limits=True).outputs.table.column("level")
    assert not kept.missing
    assert (kept.is_limit().reshape(-1, 300) == table.column("level").is_limit()).all()


@pytest.mark.parametrize("imputations", [None, 2])
def test_a_subject_keeps_its_own_level_and_sex(imputations):
    random = np.random.default_rng(0)
    owners = np.repeat(np.arange(60), 5)
    weight = (random.normal(70, 15, 60)[owners] + random.normal(0, 1, 300)).round(1)
    sex = np.where(owners < 3, "", blanked(random.choice(["f", "m"], 60)[owners], seed=2))
    table = table_of(patient_id=[f"P{owner}" for owner in owners], weight=blanked(weight), sex=sex)
    made = fill(table, imputations=imputations).outputs.table
    assert np.median(np.abs(made.column("weight").numbers()[:300] - weight)[table.column("weight").is_missing()]) < 2
    assert not np.ptp(made.column("sex").stored.reshape(-1, 5), axis=1).any()


def test_a_wide_table_of_noise_is_not_learnt_by_heart():
    random = np.random.default_rng(0)
    labels = {f"q{place}": blanked(random.choice(["no", "yes"], 60, p=[0.8, 0.2]), 0.3, place) for place in range(40)}
    columns = fill(table_of(**labels)).values["columns"].values()
    assert np.mean([each["error"] - each["plain_error"] for each in columns]) < 0.02


def test_a_last_column_that_was_filled_is_known_again(command, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=300).round(2)
    y = blanked((x + random.normal(size=300)).round(2))
    command.json("fill", written(tmp_path, {"x": x, "y": y}), "--out", tmp_path / "filled.csv")
    assert fill(read(tmp_path / "filled.csv", Progress())).values["cells_filled"] == y.count("")


def test_a_series_is_filled_from_its_neighbours():
    walk = np.random.default_rng(0).normal(size=400).cumsum().round(2)
    table = table_of(date=np.datetime64("2020-01-01") + np.arange(400), level=blanked(walk))
    filled = fill(table).outputs.table.column("level")
    assert (filled.numbers() - walk)[filled.filled].std() < 1


def test_counts_weigh_the_rows():
    table = table_of(deck=list("aaaabbb"), lived=["no", "no", "yes", "", "no", "yes", ""], Freq=[1, 2, 90, 4, 70, 3, 2])
    table = overridden(table, "count", "Freq", "weight")
    made = fill(table).outputs.table.column("lived")
    assert [made.cell(3), made.cell(6)] == ["yes", "no"]
    assert fill(table, imputations=2).outputs.table.rows == 2 * 172


def test_what_stays_empty_is_not_counted_as_filled():
    table = table_of(x=[1.5, "", 2.5, 4], ticked=["", "yes", "", "yes"], nothing=[""] * 4)
    result = fill(table)
    assert result.values["cells_filled"] == 1
    assert result.values["cells_left_empty"] == sum(result.outputs.table.column(name).missing for name in table.names)
    assert any("2 cells of “ticked”" in warning for warning in result.warnings)
    assert "no gaps" in fill(table_of(x=[1, 2, 4], y=[3, 1, 2])).headline


@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_is_filled_and_its_known_cells_stay(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([4, 11, 30]))
    x = random.normal(size=rows).round(2)
    makers = (x, 2 * x, x > 0, random.poisson(1, rows), random.choice(list("abcd"), rows), 1e12 * np.exp(3 * x))
    columns = {f"c{place}": blanked(cells, random.uniform(0, 0.7), seed + place) for place, cells in enumerate(makers)}
    table = table_of(key=[f"k{row % 3}" for row in range(rows)], **columns)
    for imputations in (None, 1):
        result = fill(table, imputations=imputations)
        made = [result.outputs.table.column(name) for name in table.names]
        assert sum(column.is_filled().sum() for column in made) == result.values["cells_filled"]
        assert sum(column.missing for column in made) == table.missing - result.values["cells_filled"]
        for old, new in zip(table.columns, made, strict=True):
            assert (old.stored == new.stored)[~old.is_missing()].all()


def test_a_column_called_row_is_not_overwritten():
    table = table_of(row=["a", "b", "a", "b"], x=[1.5, "", 2.5, 4])
    assert fill(table, imputations=2).outputs.table.names == ("imputation", "row", "row 2", "x")


def test_too_many_columns_are_refused():
    table = table_of(**{f"c{place}": [place + 0.5, "", 2 * place] for place in range(301)})
    with pytest.raises(InputError, match="Leave some columns out"):
        fill(table)


def test_bands_stay_as_they_are_and_a_gap_among_them_gets_one(command, tmp_path):
    bands = np.array(["20-39", "40-59", "60-99"])
    groups = np.arange(90) % 3
    weight = 60 + 10 * groups + np.random.default_rng(0).normal(size=90).round(1)
    table = pd.DataFrame({"age": blanked(bands[groups]), "whole": bands[np.arange(90) // 30], "weight": weight})
    table.to_csv(tmp_path / "bands.csv", index=False)
    for flags in ((), ("--imputations", 2)):
        answer = command.json("fill", tmp_path / "bands.csv", "--out", tmp_path / "filled.csv", *flags)
        filled = pd.read_csv(tmp_path / "filled.csv")[:90]
        assert answer["cells_filled"] == (table.age == "").sum()
        assert filled.whole.equals(table.whole)
        assert (filled.age == bands[groups]).mean() > 0.9


def test_yes_and_no_as_numbers_are_judged_as_labels():
    random = np.random.default_rng(0)
    x = random.normal(size=600).round(2)
    ones = (x + random.normal(0, 2, 600) > 0).astype(int)
    result = fill(table_of(x=x, y=blanked(ones)))
    found = result.values["columns"]["y"]
    assert found["error"] < found["plain_error"] < 0.6
    assert "labels were right" in result.headline
