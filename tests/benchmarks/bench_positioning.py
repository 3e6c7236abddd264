"""Accuracy and time of `locate` on the six real surveys."""

import json
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import REFERENCE, chosen, run_command
from workbench.engine.progress import Progress
from workbench.formats.positioning.sites import SITES
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

SETS = ("antwerp", "ble", "powder", "three_floors", "uji", "wifi_office")
MANY_SCANS = 20_000


def files(name):
    """The survey, the test scans, and the transmitters or None."""
    folder = REFERENCE / "positioning" / name
    return next(folder.glob("train.csv*")), folder / "test.csv", next(folder.glob("transmitters.csv"), None)


def tables(name):
    return [path and TABLES.read(path, Progress()) for path in files(name)]


def nearest_neighbours(name):
    """The mean error of a kNN method that was tuned on the survey."""
    return json.loads((REFERENCE / "positioning" / name / "baselines.json").read_text())["baselines"]["wknn_tuned"][
        "mean"
    ]


def many_scans(name, ids, path):
    """The test scans over and over, with a decibel of noise so that no two are equal."""
    scans = tables(name)[1]
    scans = scans.take(np.arange(MANY_SCANS) % scans.rows)
    random = np.random.default_rng(0)
    columns = [
        Column.of_numbers(column.name, (column.values + random.normal(size=MANY_SCANS)).round(1))
        if column.name in ids
        else column
        for column in scans.columns
    ]
    TABLES.write(Dataset("many", tuple(columns)), path, Progress())
    return path


def rows_for(name, folder, gains):
    survey, scans, transmitters = files(name)
    given = ("--transmitters", transmitters) if transmitters else ()
    site = folder / f"{name}.wsite"
    answer, seconds, megabytes = run_command("locate", survey, scans, *given, "--save-site", site)
    nearest = nearest_neighbours(name)
    gains.append(1 - answer["mean_error"] / nearest)
    yield (
        f"{name}: mean error",
        f"{answer['mean_error']:.4g} m, {gains[-1]:.1%} better",
        f"8% under {nearest:.4g} m (tuned kNN)",
    )
    yield f"{name}: expected without true positions", f"{answer['expected_error']:.3g} m", ""
    held_out = answer["held_out"]["auto"]["coverage_90"]
    yield f"{name}: in the 90% circle, held out / test", f"{held_out:.1%} / {answer['coverage_90']:.1%}", "87-95%"
    for tracking in ("smoothed", "filtered") if name == "ble" else ():
        tracked = run_command("locate", site, scans, "--track", "track", "--tracking", tracking)[0]
        yield f"ble: {tracking}", f"{tracked['mean_error']:.3g} m, {tracked['coverage_90']:.1%} in the circle", "87-95%"
    whole = f"{answer['seconds']:.2f} s; the command {seconds:.1f} s, {megabytes:.0f} MB"
    yield f"{name}: fit, compare and locate", whole, "a third of 0.2.0's"
    ids = SITES.read(site, Progress()).ids
    many = run_command("locate", site, many_scans(name, ids, folder / "many.csv"))[0]
    yield f"{name}: from the saved site", f"{MANY_SCANS / many['seconds']:,.0f} scans a second", "10,000"


def run():
    gains = []
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen(SETS):
            yield from rows_for(name, Path(folder), gains)
    yield "Mean gain over the tuned kNN", f"{np.mean(gains):.1%}", "15%"
