import json

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from workbench.analyses.positioning.settings import LocateInputs, ReadingSettings
from workbench.analyses.positioning.simulate import SIMULATE, SimulatorSettings
from workbench.analyses.positioning.site import read_site
from workbench.engine.progress import Progress
from workbench.formats.tables import TABLES

STATIONS = pd.DataFrame({"id": list("ABCDE"), "x": [0, 40, 0, 40, 20], "y": [0, 0, 30, 30, 12]})
QUICK = ("--method", "fingerprint", "--no-compare")


def scans_at(points, seed):
    distances = np.hypot(*(points[:, None] - STATIONS[["x", "y"]].to_numpy()).T).T + 1
    levels = (-40 - 28 * np.log10(distances) + np.random.default_rng(seed).normal(0, 2, distances.shape)).round()
    return pd.DataFrame(np.hstack([points, np.where(levels < -82, np.nan, levels)]), columns=[*"xy", *STATIONS.id])


SURVEY = scans_at(np.random.default_rng(0).uniform(0, (40, 30), (90, 2)).round(2), 1)
WALK = scans_at(np.linspace((4, 4), (36, 24), 50).round(2), 2).assign(track="walk", time=np.arange(50))


@pytest.fixture
def saved(tmp_path):
    def save(name, table):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
        return tmp_path / f"{name}.csv"

    return save


@pytest.fixture
def locate(command, saved, tmp_path):
    def run(survey, scans, *flags, stations=None, how="json"):
        flags += () if stations is None else ("--transmitters", saved("stations", stations))
        words = ("locate", saved("survey", survey), saved("scans", scans), "--out", tmp_path / "out.csv", *flags)
        return (command.json(*words), pd.read_csv(tmp_path / "out.csv")) if how == "json" else command.refusal(*words)

    return run


def test_auto_beats_the_simpler_methods_and_truth_never_moves_a_position(locate):
    answer, table = locate(SURVEY, WALK, "--track", "track", stations=STATIONS)
    errors = {name: score["mean_error"] for name, score in answer["methods"].items()}
    assert errors["tracked"] < errors["auto"] < errors["fingerprint"] < errors["cell-id"]
    missed = np.hypot(table.x - WALK.x, table.y - WALK.y)
    assert answer["mean_error"] == pytest.approx(missed.mean(), abs=1e-3)
    assert answer["coverage_90"] == (missed <= table.radius_90).mean()
    assert 0.85 <= answer["held_out"]["auto"]["coverage_90"] <= 0.95
    blind, same = locate(SURVEY, WALK.drop(columns=["x", "y"]), "--track", "track", stations=STATIONS)
    assert "mean_error" not in blind
    assert same.equals(table[same.columns])


def test_positions_keep_the_time_and_id_of_their_scans(locate):
    walk = WALK.assign(id=[f"s{row}" for row in WALK.index], time=WALK.time + 1_700_000_000.25)
    log = walk.rename(columns={"id": "scan"}).melt(["scan", "time"], list("ABCDE"), "sensor", "rssi")
    for scans in (walk, log):
        table = locate(SURVEY, scans, *QUICK)[1]
        assert (list(table.time), list(table.scan)) == (list(walk.time), list(walk.id))
    assert "holds signal strengths" in locate(SURVEY, log, "--track", "rssi", how="refusal")


def test_a_filtered_track_never_looks_ahead(locate):
    flags = (*QUICK, "--track", "track", "--tracking", "filtered", "--stride", 1)
    whole, first = (locate(SURVEY, scans, *flags)[1] for scans in (WALK, WALK[:20]))
    assert first.x.to_numpy() == pytest.approx(whole.x[:20], abs=2e-3)
    shuffled = WALK.sample(frac=1, random_state=0)
    assert locate(SURVEY, shuffled, *flags)[1].x.to_numpy() == pytest.approx(whole.x[shuffled.index], abs=2e-3)


def test_a_scan_that_hears_nothing_known_gets_no_position(locate):
    scans = WALK[:3].assign(stranger=-50.0)
    scans.loc[1, list("ABCDE")] = np.nan
    answer, table = locate(SURVEY, scans, *QUICK)
    assert table.x.isna().tolist() == table.radius_90.isna().tolist() == [False, True, False]
    assert "“stranger”" in answer["warnings"][0]
    assert "1 scan heard nothing" in answer["warnings"][1]


def test_scans_at_surveyed_points_are_scored_and_the_surveys_own_are_no_test(locate):
    answer, table = locate(SURVEY, scans_at(SURVEY[["x", "y"]].to_numpy()[:10], 5), *QUICK)
    assert answer["mean_error"] == pytest.approx(table.error.mean(), abs=1e-3)
    assert answer["at_surveyed_points"] == 10
    assert not answer["warnings"]
    assert "are no test" in locate(SURVEY, SURVEY[:10], *QUICK)[0]["warnings"][0]


def test_errors_are_broken_down_by_any_column_which_the_positions_keep(locate):
    walk = WALK.assign(device=["old", "new"] * 25, wing=["west"] * 20 + ["east"] * 30)
    assert list(locate(SURVEY, walk, *QUICK)[0]["errors_by"]) == ["device"]
    answer, table = locate(SURVEY, walk, *QUICK, "--by", "wing")
    assert np.array_equal(table[["true_x", "true_y", "device", "wing"]], walk[["x", "y", "device", "wing"]])
    means = {wing: figures["mean_error"] for wing, figures in answer["errors_by"]["wing"].items()}
    assert means == pytest.approx(table.groupby("wing").error.mean().to_dict(), abs=1e-3)


@pytest.mark.parametrize("name", ["office.wsite", "office.json", "office"])
def test_a_saved_site_gives_the_same_positions(locate, command, tmp_path, name):
    first, table = locate(SURVEY, WALK, "--save-site", tmp_path / name, stations=STATIONS)
    again = command.json("locate", tmp_path / name, tmp_path / "scans.csv", "--out", tmp_path / "again.csv")
    assert again["mean_error"] == pytest.approx(first["mean_error"])
    assert pd.read_csv(tmp_path / "again.csv").equals(table)


def test_a_site_that_cannot_serve_says_why(locate, command, tmp_path):
    site = tmp_path / "office.wsite"
    scans = tmp_path / "scans.csv"
    locate(SURVEY, WALK, *QUICK, "--save-site", site)
    assert "fitted without the method “auto”" in command.refusal("locate", site, scans)
    assert "Give scans" in command.refusal("locate", site)
    assert "fitted without Auto" in command.refusal("plan-site", site)
    site.write_bytes(site.read_bytes()[:500])
    assert "Fit the survey again" in command.refusal("locate", site, scans)


def as_log(table):
    log = table.rename_axis("scan").reset_index().melt(["scan", "x", "y"], list("ABCDE"), "bssid", "RSSI (dBm)")
    return log.dropna().sort_values("scan", kind="stable")


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda table: table.fillna(100),
        lambda table: table.fillna(-200),
        lambda table: table.astype(object).fillna("-"),
        lambda table: table.rename(columns=str.swapcase).iloc[:, ::-1].assign(Notes="ok", Battery=80),
        as_log,
        lambda table: as_log(table).assign(time=lambda log: log.scan * 2.0).drop(columns="scan"),
    ],
)
def test_other_layouts_give_the_same_positions(locate, rewrite):
    plain, other = (locate(shape(SURVEY), shape(WALK), *QUICK)[1] for shape in (lambda table: table, rewrite))
    plain = plain.drop(columns=["time", "track"])
    assert other[plain.columns].to_numpy() == pytest.approx(plain.to_numpy(), abs=2e-3)


def test_latitude_and_longitude_come_back_as_given_and_as_geojson(locate, command, tmp_path):
    def in_degrees(table):
        bearings, distances = np.degrees(np.arctan2(table.x, table.y)), np.hypot(table.x, table.y)
        start = np.full(len(table), 179.9998), np.full(len(table), 60.0)
        lon, lat, _ = Geod(ellps="WGS84").fwd(*start, bearings, distances)
        return table.drop(columns=["x", "y"]).assign(lat=lat, lon=lon)

    flags = ("--method", "cell-id", "--no-compare")
    flat, _ = locate(SURVEY, WALK, *flags, stations=STATIONS)
    answer, table = locate(in_degrees(SURVEY), in_degrees(WALK), *flags, stations=in_degrees(STATIONS))
    assert answer["mean_error"] == pytest.approx(flat["mean_error"], rel=1e-4)
    assert list(table.columns[:3]) == ["lat", "lon", "radius_90"]
    files = [tmp_path / name for name in ("survey.csv", "scans.csv", "stations.csv", "out.geojson")]
    command.text("locate", *files[:2], "--transmitters", files[2], "--out", files[3], *flags)
    features = json.loads(files[3].read_text())["features"]
    assert np.array([feature["geometry"]["coordinates"] for feature in features]) == pytest.approx(
        table[["lon", "lat"]]
    )


def test_floors_are_estimated(locate):
    def two_floors(table):
        upstairs = table.rename(columns={name: f"{name}2" for name in "ABCDE"})
        return pd.concat([table.assign(floor="ground"), upstairs.assign(floor="first")])

    answer, table = locate(two_floors(SURVEY[:40]), two_floors(WALK[:5]))
    assert answer["floor_accuracy"] == 1
    assert table.floor.tolist() == ["ground"] * 5 + ["first"] * 5


def test_ids_are_matched_by_table_or_by_flag_and_transmitters_placed(locate, saved):
    renamed, names = WALK.rename(columns={name: f"mac-{name}" for name in "ABCDE"}), list("ABCDE")
    assert "none match" in locate(SURVEY, renamed, *QUICK, how="refusal")
    ids = saved("ids", pd.DataFrame({"mac": [f"mac-{name}" for name in names[1:]], "name": names[1:]}))
    assert locate(SURVEY, renamed, *QUICK, "--ids", ids, "--same", "mac-A=A")[1].equals(locate(SURVEY, WALK, *QUICK)[1])
    table = locate(SURVEY, WALK[:3], "--method", "cell-id", "--no-compare", "--place", "A=1,2")[1]
    assert table[["x", "y"]].to_numpy().tolist() == [[1, 2]] * 3


@pytest.mark.parametrize(
    ("survey", "flags", "stations", "message"),
    [
        (SURVEY.drop(columns="x"), (), None, "has no positions"),
        (SURVEY[:3], (), None, "at least 4 different places"),
        (SURVEY[["x", "y"]], (), None, "has no readings"),
        (SURVEY.assign(A=["oops"] * 40 + [*SURVEY.A[40:]]), (), None, "column “A”, row 1: “oops”"),
        (SURVEY.assign(A=[-5000, *SURVEY.A[1:]]), (), None, "not-heard marks"),
        (SURVEY.assign(x=[5e6, *SURVEY.x[1:]]), (), None, "row 1 lies"),
        (SURVEY, ("--method", "propagation"), None, "needs the positions of transmitters"),
        (SURVEY, ("--track", "B"), None, "“B” holds the signal strengths"),
        (SURVEY, ("--track", "route"), None, "no column “route”"),
        (SURVEY, (), STATIONS.assign(id="A"), "more than once"),
        (SURVEY, (), STATIONS.rename(columns={"x": "lon", "y": "lat"}), "the survey is in metres"),
    ],
)
def test_bad_input_is_explained(locate, survey, flags, stations, message):
    assert message in locate(survey, WALK, *flags, stations=stations, how="refusal")


def test_the_simulated_propagation_model_halves_the_error_of_cell_id():
    errors = SIMULATE(None, SimulatorSettings(), Progress()).values["mean_errors"]
    assert errors["propagation"] < errors["propagation-ml"] < errors["cell-id"] / 2


def test_cell_id_matches_the_published_baseline(command, reference, tmp_path):
    folder = reference / "positioning" / "wifi_office"
    answer = command.json(
        "locate", folder / "train.csv", folder / "test_as_published.csv", "--transmitters", folder / "transmitters.csv",
        "--method", "cell-id", "--no-compare", "--out", tmp_path / "out.csv",
    )  # fmt: skip
    baseline = json.loads((folder / "baselines.json").read_text())["baselines"]["cell_id"]
    assert (answer["mean_error"], answer["median_error"]) == pytest.approx(
        (baseline["mean"], baseline["median"]), abs=1e-3
    )


def test_a_raw_log_gives_the_same_survey_as_its_wide_table(reference):
    names = ("survey_log_long.csv.gz", "train.csv", "sensor_ids.csv")
    log, wide, ids = (TABLES.read(reference / "positioning" / "ble" / name, Progress()) for name in names)
    site = read_site(LocateInputs(log, wide, ids=ids), ReadingSettings(), Progress())
    assert len(np.unique(site.survey.points, axis=0)) == 81
    assert np.nanmean(site.survey.readings, axis=0) == pytest.approx(np.nanmean(site.readings, axis=0), abs=0.15)
