import csv
import math

import numpy as np
import pytest

from tests.support.network_user import WET_GRASS
from tests.support.nodes import chance_node
from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs, ImputeSettings
from workbench.engine.progress import Progress
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

WET = 0.2 * (0.4 * 0.99 + 0.6 * 0.8) + 0.8 * 0.4 * 0.9


@pytest.fixture
def garden(tmp_path):
    (tmp_path / "garden.bif").write_text(WET_GRASS)
    return tmp_path / "garden.bif"


@pytest.fixture
def impute(command, garden, tmp_path):
    def run(text, *flags):
        (tmp_path / "days.csv").write_text(text)
        answer = command.json("impute", garden, tmp_path / "days.csv", "--out", tmp_path / "out.csv", *flags)
        return answer, list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))

    return run


def test_explain_gives_the_keys_that_scripts_rely_on(command, garden):
    answer = command.json("explain", garden, "--evidence", "grass=WET", "--target", "Rain", "--wanted", "0.5")
    assert answer["most_probable"] == {"Rain": "no", "Sprinkler": "on", "Grass": "wet"}
    assert list(answer["information"]) == ["Sprinkler"]
    assert answer["findings"]["Grass"]["shift"] == pytest.approx(0.1752 / WET - 0.2)
    assert answer["smallest_change"]["new_value"] == pytest.approx(0.36 / (0.36 + 0.876))
    assert command.json("explain", garden)["information"] == {}
    assert "Observe “Grass” next" in command.text("explain", garden, "--target", "Rain", "--joint", "Rain,Grass")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--target", "Snow"], "no node “Snow”"),
        (["--target", "Rain", "--evidence", "Rain=yes"], "itself observed"),
        (["--wanted", "0.5"], "needs a target"),
        (["--evidence", "Rain=no", "--evidence", "Sprinkler=off", "--evidence", "Grass=wet"], "Impossible evidence"),
    ],
)
def test_explain_names_what_is_wrong(command, garden, flags, words):
    assert words in command.refusal("explain", garden, *flags)


def test_impute_fills_gaps_in_the_columns_own_spelling_and_keeps_the_rest(impute):
    answer, rows = impute("id,rain,Sprinkler,Grass\n007,,off,wet\n008,YES,on,\n009,NO,NA,dry\n")
    assert answer["cells_filled"] == 3
    assert [list(row.values())[:4] for row in rows] == [
        ["007", "YES", "off", "wet"], ["008", "YES", "on", "wet"], ["009", "NO", "off", "dry"],
    ]  # fmt: skip
    assert [row["Grass probability"] for row in rows] == ["", "0.99", ""]
    assert float(rows[2]["Sprinkler probability"]) == pytest.approx(0.6 / 0.64)


def test_an_impossible_row_ranks_first_and_is_reported(impute):
    answer, rows = impute("Rain,Sprinkler,Grass\nyes,on,dry\nno,off,wet\nno,,\n", "--surprise")
    assert [row["row"] for row in answer["surprising_rows"]] == [2, 1, 3]
    assert float(rows[0]["Surprise"]) == pytest.approx(-math.log(0.2 * 0.4 * 0.01) / 3)
    assert answer["rows_impossible"] == 1 and "data row 2" in answer["warnings"][0]


def test_posteriors_for_a_node_with_no_column_and_as_a_prediction(impute):
    _, rows = impute("Grass\nwet\n", "--posteriors", "Rain,Grass", "--no-predict")
    assert (float(rows[0]["P(Rain = yes)"]), float(rows[0]["P(Grass = wet)"])) == pytest.approx((0.1752 / WET, 1))
    _, rows = impute("Grass\nwet\n", "--posteriors", "Grass")
    assert float(rows[0]["P(Grass = wet)"]) == pytest.approx(WET)


def test_numbers_stay_numbers_and_ranges_get_a_column_of_their_own():
    doors = chance_node("doors", ("2", "4"), (), np.array([0.3, 0.7]))
    age = chance_node("age", ("young", "old"), (), np.array([0.4, 0.6]), intervals=((0, 40), (40, np.inf)))
    table = Dataset("cars", (Column.of_numbers("doors", [2, np.nan]), Column.of_numbers("age", [np.nan, 12.5])))
    filled = IMPUTE(ImputeInputs(Network("cars", (doors, age)), table), ImputeSettings(), Progress()).outputs.table
    assert filled.column("doors").numbers().tolist() == [2, 4]
    assert filled.column("age").as_text().to_pylist() == ["29", "12.5"]
    assert filled.column("age range").as_text().to_pylist() == ["old", "young"]
    assert filled.row_ids().tolist() == table.row_ids().tolist()


def test_gaps_are_evidence_where_missing_is_a_state():
    ill = chance_node("ill", ("yes", "no"), (), np.array([0.4, 0.6]))
    test = chance_node("test", ("done", "missing"), ("ill",), np.array([[0.1, 0.9], [0.8, 0.2]]))
    table = Dataset(
        "ward", (Column.of_categories("ill", [-1, 0], ["yes"]), Column.of_categories("test", [-1, 0], ["done"]))
    )
    result = IMPUTE(ImputeInputs(Network("ward", (ill, test)), table), ImputeSettings(), Progress())
    assert result.outputs.table.column("ill probability").values[0] == pytest.approx(0.75)
    assert result.values["cells_filled"] == 1 and "count as the state" in result.warnings[0]
