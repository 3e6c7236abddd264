"""Simulated buildings, and the ways in which later scans differ from their surveys."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tests.support.rates import Rate
from workbench.analyses.positioning.locate import LOCATE
from workbench.analyses.positioning.settings import LocateInputs, LocateSettings
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

SIZE = np.array([60.0, 30.0])
WAVES = 150


@dataclass(frozen=True)
class Device:
    """How it reads a level, beside the surveyor's. The first `lost` transmitters are gone, and the next is `louder`."""

    offset: float = 0.0
    gain: float = 1.0
    noise: float = 0.0
    lost: int = 0
    louder: float = 0.0


SURVEYOR = Device()
SHIFTS = {
    "no shift": SURVEYOR,
    "8 dB weaker": Device(offset=-8),
    "6 dB stronger": Device(offset=6),
    "gain 0.75": Device(gain=0.75),
    "5 dB more noise": Device(noise=5),
    "6 transmitters lost": Device(lost=6),
    "all at once": Device(offset=-5, gain=0.85, noise=4, lost=4, louder=10),
}


class Building:
    """Path loss, 12 dB a floor, smooth shadowing of 5 dB, noise of 3 dB, a threshold of −90 dBm and lost packets."""

    def __init__(self, seed, transmitters=24, floors=1):
        self.random = np.random.default_rng(seed)
        self.floors = floors
        self.stations = self.anywhere(transmitters)
        self.ids = [f"AP{index + 1}" for index in range(transmitters)]
        self._powers = self.random.normal(-38, 2, transmitters)
        # Waves whose lengths are spread so give residuals that correlate as exp(−distance / 6 m).
        spreads = np.abs(self.random.normal(size=(transmitters, WAVES, 1)))
        self._waves = self.random.normal(size=(transmitters, WAVES, 3)) / spreads / (6, 6, 1)
        self._phases = self.random.uniform(0, 2 * np.pi, (transmitters, WAVES, 1))

    def anywhere(self, count, share=1.0):
        places = self.random.uniform(0, share * SIZE, (count, 2)).round(2)
        return np.column_stack([places, self.random.integers(self.floors, size=count)])

    def walk(self, steps):
        """A metre a step on the ground floor, turning gently, and back at the walls."""
        headings = np.cumsum(self.random.normal(0, 0.3, steps))
        free = self.anywhere(1)[0, :2] + np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
        return np.column_stack([SIZE - np.abs(free % (2 * SIZE) - SIZE), np.zeros(steps)])

    def readings(self, points, device=SURVEYOR):
        apart = points[:, None] - self.stations
        distances = np.sqrt(np.square(apart * (1, 1, 3.5)).sum(axis=2) + 4)
        angles = (self._waves @ points.T + self._phases).astype(np.float32)
        shadows = 5 * np.sqrt(2 / WAVES) * np.cos(angles).sum(axis=1).T
        levels = self._powers - 33 * np.log10(distances) - 12 * np.abs(apart[..., 2]) + shadows
        levels += self.random.normal(0, np.hypot(3, device.noise), levels.shape)
        levels[:, device.lost] += device.louder
        levels = (-75 + device.offset + device.gain * (levels + 75)).round()
        levels[:, : device.lost] = np.nan
        return np.where((levels < -90) | (self.random.random(levels.shape) < 0.05), np.nan, levels)

    def table(self, points, device=SURVEYOR, name="scans"):
        axes = map(Column.of_numbers, ("x", "y", "floor")[: 2 + (self.floors > 1)], points.T)
        return Dataset(name, (*axes, *map(Column.of_numbers, self.ids, self.readings(points, device).T)))

    def survey(self, places=200, repeats=5):
        return self.table(np.repeat(self.anywhere(places), repeats, axis=0), name="survey")

    def transmitters(self):
        columns = map(Column.of_numbers, "xy", self.stations.T)
        return Dataset("transmitters", (Column.of_text("id", self.ids), *columns))


@cache
def fitted(seed, **shape):
    building = Building(seed, **shape)
    inputs = LocateInputs(building.survey(), transmitters=building.transmitters())
    return building, LOCATE(inputs, LocateSettings(), Progress()).outputs.site


def located(site, scans, **options):
    return LOCATE(LocateInputs(site=site, scans=scans), LocateSettings(**options), Progress())


def walks(building, device, count=4, steps=80):
    table = building.table(np.vstack([building.walk(steps) for _ in range(count)]), device)
    return replace(table, columns=(*table.columns, Column.of_numbers("track", np.repeat(np.arange(count), steps))))


def rates(buildings=8):
    sites = [fitted(seed) for seed in range(buildings)]

    def circles(what, results):
        held = np.mean([result.values["coverage_90"] for result in results])
        return Rate(f"Circles, {what}", 0.9, held, sum(result.values["scored"] for result in results), 0.87, 0.95)

    def alone(device, count):
        return [located(site, building.table(building.anywhere(count), device)) for building, site in sites]

    for name, device in SHIFTS.items():
        yield circles(name, alone(device, 300))
    yield circles("five scans at a time", [result for _ in range(20) for result in alone(SURVEYOR, 5)])
    for tracking in ("smoothed", "filtered"):
        options = {"track": "track", "tracking": tracking}
        yield circles(tracking, [located(site, walks(building, SURVEYOR), **options) for building, site in sites])
    unshifted = alone(SURVEYOR, 300)
    flagged = np.mean([result.values["unlike_survey"] / 300 for result in unshifted])
    yield Rate("An ordinary scan is called unlike the survey", 0, flagged, 300 * buildings, most=0.01)
