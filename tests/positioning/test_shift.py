import numpy as np
import pytest

from tests.positioning.simulations import SHIFTS, Building, Device, fitted, located, walks
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


@pytest.fixture
def building():
    """The fitted site's building, with its random numbers from their start."""
    fresh = Building(0)
    fresh.random = np.random.default_rng(100)
    return fresh


@pytest.fixture
def site():
    return fitted(0)[1]


def test_no_shift_is_found_where_there_is_none(building, site):
    values = located(site, building.table(building.anywhere(300))).values
    shift = values["shift"]
    assert (shift["offset"], shift["gain"], shift["extra_noise"]) == (0, 1, 0)
    assert not shift["lost"] and not shift["changed"]
    assert values["unlike_survey"] <= 3
    assert 0.85 <= values["coverage_90"] <= 0.97


def test_a_planted_shift_is_found_without_positions_and_allowed_for(building, site):
    scans = building.table(building.anywhere(400), SHIFTS["all at once"])
    values = located(site, scans).values
    shift = values["shift"]
    above_simulated_pivot = site.locator.auto.baseline.level + 75
    assert shift["offset"] == pytest.approx(-5 - 0.15 * above_simulated_pivot, abs=1.5)
    assert shift["gain"] == pytest.approx(0.85, abs=0.1)
    assert shift["extra_noise"] == pytest.approx(4, abs=2)
    assert shift["lost"] == building.ids[:4]
    assert shift["changed"] == pytest.approx({"AP5": 10}, abs=3)
    assert 0.85 <= values["coverage_90"] <= 0.97
    assert values["mean_error"] < 0.85 * located(site, scans, adapt=False).values["mean_error"]
    assert located(site, Dataset("blind", scans.columns[2:])).values["shift"] == shift


def test_each_device_has_its_own_offset(building, site):
    readings = np.vstack([building.readings(building.anywhere(150), Device(offset)) for offset in (0, -7)])
    columns = map(Column.of_numbers, building.ids, readings.T)
    scans = Dataset("scans", (Column.of_text("device", ["old"] * 150 + ["new"] * 150), *columns))
    devices = located(site, scans).values["shift"]["devices"]
    assert {name: line["offset"] for name, line in devices.items()} == pytest.approx({"old": 0, "new": -7}, abs=1.5)


def test_scans_from_another_building_say_so(building, site):
    elsewhere = Building(1)
    readings = np.vstack([building.readings(building.anywhere(200)), elsewhere.readings(elsewhere.anywhere(20))])
    result = located(site, Dataset("scans", tuple(map(Column.of_numbers, building.ids, readings.T))))
    found = result.outputs.map.located
    assert found.unlike[200:].sum() >= 12
    assert found.unlike[:200].sum() <= 2
    assert found.radii[found.unlike].min() > 3 * np.median(found.radii)
    assert "unlike anything surveyed" in result.warnings[0]


def test_tracked_circles_are_smaller_and_still_hold(building, site):
    scans = walks(building, Device())
    tracked = located(site, scans, track="track").values
    assert tracked["mean_radius"] < located(site, scans).values["mean_radius"]
    assert 0.8 <= tracked["coverage_90"] <= 0.99


def test_the_propagation_model_finds_the_loss_for_each_floor():
    building = Building(2, floors=3)
    stations = building.transmitters()
    stations = Dataset("transmitters", (*stations.columns, Column.of_numbers("floor", building.stations[:, 2])))
    inputs = LocateInputs(building.survey(300, 2), transmitters=stations)
    model = LOCATE(inputs, LocateSettings(method="propagation", compare=False), Progress()).values["propagation"]
    assert model["floor_loss"] == pytest.approx(12, abs=2)
    assert model["path_loss_exponent"] == pytest.approx(3.3, abs=0.5)
    assert model["sigma"] == pytest.approx(np.hypot(5, 3), abs=1)


def test_a_track_that_the_scans_do_not_follow_is_doubted(building, site):
    columns = building.table(building.anywhere(150)).columns
    scattered = Dataset("scans", (*columns, Column.of_text("phone", ["a"] * 150)))
    assert "may not follow one moving device" in " ".join(located(site, scattered, track="phone").warnings)
    assert "may not follow" not in " ".join(located(site, walks(building, Device(), 1), track="track").warnings)


def test_one_scan_is_not_said_to_match_the_survey(building, site):
    assert "From only 1 scan" in located(site, building.table(building.anywhere(1))).detail
