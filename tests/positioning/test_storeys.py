import pytest

from tests.positioning.simulations import Building
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.analyses.positioning.storeys import floor_title, stacked
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@pytest.mark.parametrize(
    "names",
    [
        ("Basement", "Ground floor", "Mezzanine", "First floor", "Second floor", "Roof"),
        ("B2", "B1", "LG", "G", "1", "2", "10"),
        ("L-1", "L9", "L10"),
        ("GF", "1F", "2nd", "Level 3", "Floor 11"),
    ],
)
def test_floors_are_stacked_by_what_their_names_mean(names):
    cells = sorted(names) * 2
    codes, floors = stacked(Column.of_text("floor", cells))
    assert floors == names
    assert [floors[code] for code in codes] == cells


def test_floors_are_titled_as_people_say_them():
    titles = [floor_title(name) for name in ("2", "B1", "ground", "Level 3", "Basement")]
    assert titles == ["Floor 2", "Floor B1", "Ground floor", "Level 3", "Basement"]


def fit_with_floors(names):
    building = Building(2, transmitters=8, floors=3)
    survey = building.survey(90, 1)
    floors = Column.of_text("floor", [names[int(floor)] for floor in survey.column("floor").values])
    survey = Dataset("survey", (*survey.columns[:2], floors, *survey.columns[3:]))
    inputs = LocateInputs(survey, transmitters=building.transmitters())
    return LOCATE(inputs, LocateSettings(method="propagation", compare=False), Progress())


def test_named_floors_give_the_same_model_as_numbered_ones():
    numbered, named = (fit_with_floors(names) for names in ("012", ("Ground", "First", "Second")))
    assert named.values["propagation"]["floor_loss"] == pytest.approx(numbered.values["propagation"]["floor_loss"])
    assert not named.warnings


def test_an_order_of_floors_that_is_a_guess_says_so():
    (warning,) = fit_with_floors(("Lobby", "Wards", "Offices")).warnings
    assert "do not tell their order" in warning and "“Wards”" in warning
