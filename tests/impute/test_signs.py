import pandas as pd
import pytest


@pytest.mark.parametrize("words", [(), ("--imputations", 5)])
def test_ozone_stays_positive_and_every_cell_counted_has_a_number(command, reference, tmp_path, words):
    table = reference / "continuous/tables/airquality.csv"
    command.json("fit", reference / "continuous/fits/airquality_saturated.net", table, "--out", tmp_path / "air.json")
    answer = command.json("impute", tmp_path / "air.json", table, "--out", tmp_path / "filled.csv", *words)
    filled = pd.read_csv(tmp_path / "filled.csv")[["Ozone", "Solar"]]
    assert answer["cells_filled"] == 44
    assert (filled > 0).all(axis=None)


def test_a_network_of_ranges_fills_every_cell_that_it_counts(command, reference, tmp_path):
    table = reference / "continuous/tables/airquality.csv"
    command.json("structure", table, "--resamples", 0, "--out", tmp_path / "air.json")
    answer = command.json("impute", tmp_path / "air.json", table, "--out", tmp_path / "filled.csv")
    assert answer["cells_filled"] == 44
    assert (pd.read_csv(tmp_path / "filled.csv")[["Ozone", "Solar"]] > 0).all(axis=None)
