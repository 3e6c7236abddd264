import numpy as np
import pandas as pd
import pytest

from tests.positioning.simulations import Building, fitted, located
from tests.positioning.test_panel import trigger
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.plan import PLAN, PlanInputs, PlanSettings
from workbench.analyses.positioning.roles import guess_inputs, guess_scans
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.engine.positioning.suggesting import suggested_points
from workbench.engine.progress import Progress
from workbench.formats.positioning.sites import SITES
from workbench.formats.tables import TABLES
from workbench.models.tables.dataset import Dataset
from workbench.ui.panels.positioning.scene import Scene


def planned(site, **options):
    return PLAN(PlanInputs(site), PlanSettings(**options), Progress())


@pytest.fixture
def site_file(tmp_path):
    SITES.write(fitted(0)[1], tmp_path / "office.wsite", Progress())
    return tmp_path / "office.wsite"


def test_the_forecast_without_half_the_transmitters_comes_true():
    building = Building(3)
    survey = building.survey()
    scans = building.table(building.anywhere(500))

    def fit(table):
        return LOCATE(LocateInputs(table, scans), LocateSettings(compare=False, adapt=False), Progress())

    whole = fit(survey)
    halved = fit(Dataset("survey", survey.columns[:14]))
    plan = planned(whole.outputs.site, off=tuple(building.ids[12:])).values
    assert plan["expected_error_before"] == pytest.approx(whole.values["mean_error"], rel=0.2)
    assert plan["expected_error"] == pytest.approx(halved.values["mean_error"], rel=0.2)
    assert plan["expected_error"] > 1.2 * plan["expected_error_before"]


def test_points_are_suggested_in_a_hole_of_the_survey():
    """The hole is 6% of the building. A random survey has smaller ones too, which rightly get their share."""
    in_hole = []
    for building in map(Building, (4, 5, 6)):
        places = building.anywhere(250)
        from_hole = np.hypot(*(places[:, :2] - (30, 15)).T)
        inputs = LocateInputs(building.table(np.repeat(places[from_hole > 6], 3, axis=0)))
        site = LOCATE(inputs, LocateSettings(compare=False), Progress()).outputs.site
        suggested = planned(site, points=5).outputs.map.outlook.suggested
        in_hole.append(np.hypot(*(suggested[:, :2] - (30, 15)).T) < 6)
    assert np.mean(in_hole) >= 0.25


def test_points_extend_a_patchy_survey_and_stay_close_to_an_even_one():
    patchy = Building(7).anywhere(20)
    even = np.array([(x, y, 0.0) for x in range(0, 61, 3) for y in range(0, 31, 3)])

    def beyond(places):
        points = suggested_points(places, 10, Progress())
        assert len(np.unique(points, axis=0)) == 10
        return np.maximum(places.min(axis=0) - points, points - places.max(axis=0)).max(axis=1)

    assert (beyond(patchy) > 0).sum() >= 3
    assert np.median(beyond(even)) <= 0
    assert beyond(even).max() <= 3


def test_points_fill_the_gap_of_an_l_shaped_building_and_keep_out_of_its_yard():
    grid = [(x, y, 0.0) for x in range(1, 70, 3) for y in range(1, 45, 3)]
    places = np.array([(x, y, floor) for x, y, floor in grid if (y < 16 or x < 18) and not (40 < x < 52 and y > 8)])
    x, y, _ = suggested_points(places, 5, Progress()).T
    assert ((x > 40) & (x < 52) & (y > 7) & (y < 16)).sum() >= 2
    assert not ((x > 20) & (y > 17)).any()


@pytest.mark.parametrize("floors", [1, 12])
def test_points_keep_to_a_corridor(floors):
    places = np.array([(x, 5, floor) for x in range(20) for floor in range(floors)], float)
    points = suggested_points(places, 200, Progress())
    assert len(np.unique(points, axis=0)) == 200
    assert (points[:, 1] == 5).all()
    assert set(points[:, 2]) == set(range(floors))


def test_the_command_suggests_points_and_tries_a_transmitter(command, site_file, tmp_path):
    answer = command.json("plan-site", site_file, "--points", 4, "--add", "new=2,2", "--out", tmp_path / "next.csv")
    assert answer["expected_error"] < answer["expected_error_before"]
    assert pd.read_csv(tmp_path / "next.csv").to_dict("records") == answer["suggestions"]
    assert len(answer["suggestions"]) == 4
    for flags, message in (
        (("--off", "AP99"), "no transmitter “AP99”"),
        (("--add", "AP1=2,2"), "another name"),
        (("--add", "new=2"), "two coordinates"),
        (("--add", "new=2,900000"), "far from the site"),
    ):
        assert message in command.refusal("plan-site", site_file, *flags)


def test_transmitters_are_added_moved_and_switched_off_on_the_plan(user, tmp_path):
    user.open_example("Improve a surveyed site")
    page = user.panel("positioning").plan
    view = page.map.view
    before = page.result.values["expected_error"]
    user.press_button("Add a transmitter")
    user.click(view.viewport(), view.pixel_of(np.array([2500, 1500])))
    user.settle()
    assert page.view.headline.text().startswith("With 1 transmitter added")
    assert page.result.values["expected_error"] < before
    user.drag(view.viewport(), view.pixel_of(view.transmitters.positions[-1]), view.pixel_of(np.array([600, 900])))
    user.settle()
    assert view.transmitters.positions[-1] == pytest.approx((600, 900), abs=20)
    user.keys("Del")
    user.settle()
    assert page.result.values["expected_error"] == pytest.approx(before)

    user.click(view.viewport(), view.pixel_of(view.transmitters.positions[12]))
    user.keys("Del")
    user.settle()
    assert page.result.values["expected_error"] > before
    trigger(page.off_menu, "T1")
    user.settle()
    assert page.view.headline.text().startswith("With 2 transmitters off")
    user.choose(page.map.shade, "Change in the error")
    view.repaint()
    user.keys("Ctrl+Z")
    user.settle()
    headline = page.view.headline.text()
    assert headline.startswith("With 1 transmitter off")
    user.save_and_reopen(tmp_path / "saved.wbench")
    page = user.go_to("positioning").plan
    user.settle()
    assert page.view.headline.text() == headline


def test_a_site_is_kept_exported_and_used_again(user, tmp_path):
    building = Building(5, transmitters=10)
    for table in (building.survey(60, 2), building.table(building.anywhere(40))):
        TABLES.write(table, tmp_path / f"{table.name}.csv", Progress())
    user.open(tmp_path / "survey.csv", tmp_path / "scans.csv")
    panel = user.go_to("positioning")
    user.settle()
    user.press_button("Run")
    user.settle()
    headline = panel.locate.view.headline.text()
    trigger(panel.locate.add_menu, "A new one")
    user.settle()
    assert panel.page is panel.plan
    assert panel.plan.view.headline.text().startswith("Expect a mean error")
    user.click(panel.tabs, panel.tabs.tabRect(0).center())
    user.will_pick(tmp_path / "office.wsite")
    trigger(panel.export_menu, "Fitted site")
    user.settle()
    user.press_button("Keep the fitted site")
    user.save_and_reopen(tmp_path / "saved.wbench")
    page = user.go_to("positioning").locate
    user.settle()
    user.choose(page.pickers["site"], "survey site")
    user.press_button("Run")
    user.settle()
    assert "weights" not in page.result.values
    assert page.view.headline.text() == headline

    user.leave()
    user.start()
    user.open(tmp_path / "scans.csv")
    user.open(tmp_path / "office.wsite")
    page = user.panel("positioning").locate
    assert page.pickers["scans"].currentText() == "scans"
    user.press_button("Run")
    user.settle()
    assert page.view.headline.text() == headline


def test_the_map_fills_the_panel_and_the_figures_come_on_demand(user):
    user.open_example("Follow a phone through town")
    user.window.docks.docks["monitor"].hide()
    page = user.panel("positioning").locate
    user.wait_until(lambda: page.map.view.height() > 0.6 * page.height())
    assert page.map.view.width() > 0.6 * page.width()
    assert not page.view.detail.isVisible()
    user.press_button("Figures")
    user.wait_until(lambda: page.view.tables and page.view.tables[0].isVisible())
    assert page.view.detail.isVisible()


def test_scans_opened_after_a_site_are_the_ones_to_locate(user, site_file, saved):
    building = Building(0)
    user.open(site_file)
    user.open(saved("July", Dataset("July", building.table(building.anywhere(20)).columns[2:])))
    page = user.go_to("positioning").locate
    user.press_button("Run")
    user.settle()
    assert page.view.headline.text().startswith("Located 20 scans")
    user.choose(page.pickers["scans"], "None")
    assert not page.item_id("scans")


def test_scans_without_positions_are_known_by_their_columns():
    survey = Building(0).survey(10, 1)
    tables = {"March": survey, "July": Dataset("July", survey.columns[2:]), "other": Dataset("other", ())}
    assert guess_inputs(tables) == {"survey": "March", "scans": "July"}
    assert guess_scans({"March": survey}, survey.names[2:], "survey site") == ""


def test_a_survey_in_place_of_a_site_is_sent_to_locate(command, saved):
    assert "fit it with Locate" in command.refusal("plan-site", saved("survey", Building(0).survey(10, 1)))


def test_the_suggested_points_have_headings_with_units():
    assert planned(fitted(0)[1]).tables[0].headings == ("Rank", "x (m)", "y (m)", "Expected error (m)")


def test_the_legend_names_the_true_position_of_the_selected_scan():
    building = Building(0)
    site = located(fitted(0)[1], building.table(building.anywhere(5))).outputs.map
    figure = Scene(site, frozenset({"scan"}), 0, None, None, np.arange(5), 0).figure()
    assert "True" in [layer.label for layer in figure.layers]
