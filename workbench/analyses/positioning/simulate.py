"""A simulated network: the accuracy to expect from it, and the tables that a survey and a drive would give."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.positioning.evaluation import Score, comparison_table, error_curves, error_map, metres
from workbench.analyses.positioning.layout import Mapped, strengths_of
from workbench.analyses.positioning.settings import placed_option
from workbench.analyses.positioning.stations import as_compass, with_placed
from workbench.analyses.settings import Settings, option, seed_option
from workbench.arrays import Array, Floats
from workbench.engine.positioning import grid
from workbench.engine.positioning.grid import Estimates, Grid, normalised, summarise
from workbench.engine.positioning.propagation import Likelihood, Propagation
from workbench.engine.positioning.simulator import driven_route, reported, scattered_transmitters
from workbench.engine.positioning.survey import Transmitters
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.positioning.frame import Frame
from workbench.models.positioning.site_map import Signals, SiteMap
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted

_LOSS_AT_ONE_METRE = -30.0
_CELLS_ACROSS, _TRIALS_ACROSS = 60, 36
_SURVEY_SCANS, _DRIVE_SCANS, _SECONDS_BETWEEN_SCANS = 1000, 240, 5


class SimulatorSettings(Settings):
    count: int = option(64, "Transmitters", "How many are spread over the area.", ge=3, le=400)
    side: float = option(5000, "Side of the area (metres)", "The area is a square.", ge=50, le=100_000)
    sigma: float = option(6, "Noise σ (dB)", "How far readings scatter about the model.", ge=0.5, le=30)
    fewest: int = option(6, "Fewest reported", "A scan reports at least this many of the strongest signals.", ge=1)
    most: int = option(8, "Most reported", "A scan reports at most this many of the strongest signals.", ge=1)
    exponent: float = option(
        3.5, "Path-loss exponent ahead", "2 in free space, 4 with ground reflection.", ge=1, le=6, advanced=True
    )
    exponent_behind: float = option(
        4.2, "Path-loss exponent behind", "The exponent at 180° from the antenna.", ge=1, le=7, advanced=True
    )
    seed: int = seed_option()
    placed: dict[str, str] = placed_option()


@dataclass(frozen=True, eq=False)
class Simulation:
    settings: SimulatorSettings
    ids: tuple[str, ...]
    transmitters: Transmitters
    model: Propagation

    def scans_at(self, points: Floats, draw: int) -> Array:
        channels = (self.settings.fewest, self.settings.most)
        return reported(self.model, self.transmitters, points, channels, 3 * self.settings.seed + draw)


def simulation(settings: SimulatorSettings) -> Simulation:
    if settings.most < settings.fewest:
        raise InputError("The most reported must be at least the fewest reported.", "most")
    ids = tuple(dict.fromkeys([*(f"T{index + 1}" for index in range(settings.count)), *settings.placed]))
    spread = scattered_transmitters(settings.count, settings.side, np.random.default_rng(settings.seed))
    padded = spread.take(np.arange(len(ids)) % settings.count)
    ahead, behind = (-10 * exponent / np.log(10) for exponent in (settings.exponent, settings.exponent_behind))
    model = Propagation(np.array([_LOSS_AT_ONE_METRE, ahead, (behind - ahead) / np.pi]), settings.sigma, 0.0)
    return Simulation(settings, ids, with_placed(ids, padded, settings.placed, Frame()), model)


def _square(side: float, across: int) -> Grid:
    return Grid(np.zeros(2), side / across, np.ones((1, across, across), bool))


def run(inputs: None, settings: SimulatorSettings, progress: Progress) -> Result[Mapped]:
    network, area = simulation(settings), _square(settings.side, _CELLS_ACROSS)
    truth = _square(settings.side, _TRIALS_ACROSS).points
    readings, levels = network.scans_at(truth, 0), network.model.levels(network.transmitters, area.points)
    progress.check()
    posteriors = normalised(Likelihood(network.model, network.transmitters, area.points)(readings))
    progress.check()
    strongest = network.transmitters.positions[np.nanargmax(readings, axis=1)]

    def score(found: Estimates) -> Score:
        return Score(found.points, found.spreads, truth)

    scores = {
        "propagation": score(summarise(posteriors, area, "mean")),
        "propagation-ml": score(summarise(posteriors, area, "mode")),
        "cell-id": score(Estimates(np.column_stack([strongest, truth[:, 2]]), np.ones(len(truth)))),
    }
    errors = {name: float(found.errors.mean()) for name, found in scores.items()}
    table = comparison_table(
        "Expected errors", {name: own.values(False) for name, own in scores.items()}, "propagation"
    )
    errors_only = replace(table, headings=table.headings[:4], rows=tuple(row[:4] for row in table.rows))
    drawn = SiteMap(
        Frame(), network.ids, network.transmitters, np.empty((0, 3)), area, strengths_of(readings),
        signals=Signals(area, levels.astype(np.float16)), errors=error_map(scores["propagation"], area),
    )  # fmt: skip
    return Result(
        f"Expect a mean error of {metres(errors['propagation'])}, against {metres(errors['cell-id'])} for Cell-ID.",
        f"From {counted(len(truth), 'simulated scan')} across the area, located with the true model.",
        (error_curves("Expected errors", scores),),
        (errors_only,),
        values={"mean_errors": errors},
        outputs=Mapped(drawn),
    )


SIMULATE = Analysis("simulate network", "Simulated radio network", run, grid.warm_up)


def simulated_tables(settings: SimulatorSettings) -> dict[str, Dataset]:
    """The `survey`, the `scans` of a drive and the `transmitters`."""
    network, random = simulation(settings), np.random.default_rng([settings.seed, 1])

    def table(name: str, points: Floats, draw: int, *others: Column) -> Dataset:
        readings = map(Column.of_numbers, network.ids, network.scans_at(points, draw).T)
        return Dataset(name, (*map(Column.of_numbers, "xy", points.T), *others, *readings))

    times = Column.of_numbers("time", np.arange(_DRIVE_SCANS) * _SECONDS_BETWEEN_SCANS)
    track = Column.of_categories("track", np.zeros(_DRIVE_SCANS, int), ["drive"])
    stations = network.transmitters
    columns = (*stations.positions.T, as_compass(stations.directions).round(), stations.powers)
    described = map(Column.of_numbers, ("x", "y", "direction", "power"), columns)
    return {
        "survey": table("simulated survey", random.uniform(0, settings.side, (_SURVEY_SCANS, 2)).round(1), 1),
        "scans": table("simulated drive", driven_route(settings.side, _DRIVE_SCANS, random).round(1), 2, times, track),
        "transmitters": Dataset("simulated transmitters", (Column.of_text("id", network.ids), *described)),
    }
