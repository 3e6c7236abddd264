"""Fits a Kalman model: the quantity behind noisy measurements, and where it is going."""

from dataclasses import dataclass
from typing import Annotated, Any, Protocol, TypeVar

from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.backtest import Backtest, Backtests, Trial
from workbench.analyses.sequences.files import ForecastTable, Steps
from workbench.analyses.sequences.kalman_free import FreeTracker
from workbench.analyses.sequences.kalman_report import KalmanReport, Tracks
from workbench.analyses.sequences.kalman_settings import KalmanSettings
from workbench.analyses.sequences.kalman_structure import StructuralTracker
from workbench.analyses.sequences.series import PREVIEW_STEPS, Series, check_varies, chosen_columns, number_series
from workbench.analyses.sequences.timeline import lay_out
from workbench.engine.em import EmFit
from workbench.engine.progress import Progress
from workbench.engine.sequences.kalman import LinearGaussian, warm_up
from workbench.engine.sequences.structural import learning as structural_learning
from workbench.engine.sequences.structural.model import Models, models_of_matrices
from workbench.models.figures.thinning import for_display
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

Parameters = TypeVar("Parameters")


class Tracker(Protocol[Parameters]):
    """A kind of Kalman model, on one series."""

    def fit(self) -> EmFit[Parameters]: ...

    def tracks(self, model: Parameters, horizon: int, with_doubt: bool = True) -> Tracks: ...

    def backtests(self, model: Parameters, trial: Trial) -> list[Backtest | None]: ...

    def usual_horizon(self, model: Parameters) -> float: ...

    def headline(self, model: Parameters, tracks: Tracks) -> str: ...

    def method(self, model: Parameters) -> str: ...

    def table(self, model: Parameters) -> Table: ...

    def without_noise(self, model: Parameters) -> list[str]: ...

    def warnings(self, model: Parameters) -> list[str]: ...

    def values(self, model: Parameters) -> dict[str, Any]: ...

    def forms(self, model: Parameters) -> list[dict[str, Any]]: ...


@dataclass(frozen=True)
class KalmanInputs:
    table: Steps


@dataclass(frozen=True)
class Smoothed:
    smoothed: Annotated[Dataset, Saved("Where to save the steps with their smoothed states.")]
    forecast: ForecastTable = None


def _series(inputs: KalmanInputs, settings: KalmanSettings) -> Series:
    columns = chosen_columns(inputs.table, settings.columns)
    series = number_series(lay_out(inputs.table, settings, columns), columns)
    check_varies(series)
    return series


def _tracker(series: Series, settings: KalmanSettings, progress: Progress, whole: Series) -> Tracker[Any]:
    if settings.model == "free":
        return FreeTracker(series, settings, progress, whole)
    return StructuralTracker(series, settings, progress)


def run(inputs: KalmanInputs, settings: KalmanSettings, progress: Progress) -> Result[Smoothed]:
    series = _series(inputs, settings)
    tracker = _tracker(series, settings, progress, series)
    fit = tracker.fit()
    model = fit.best.parameters
    progress.report(None, "Smoothing")
    horizon = settings.horizon(series.timeline, tracker.usual_horizon(model))
    tracks = tracker.tracks(model, horizon)
    report = KalmanReport(tracks, series, horizon, settings)
    progress.report(None, "Testing the forecast")
    trial = Trial.of(series, horizon)
    backtests = Backtests(tracker.backtests(model, trial) if trial else [], horizon, settings.confidence)
    figures, full_figures = for_display([*report.figures(), *backtests.figures()])
    fitted = f"Log-likelihood {tracks.log_likelihood:,.4f} over {series.timeline.summary()}. {fit.history.verdict()}"
    warnings = tracker.warnings(model)
    if names := quoted(tracker.without_noise(model)):
        warnings.append(f"No measurement noise beyond rounding was found in {names}, so its variance is at its floor.")
    forms = [{**form, "backtest": backtests.as_values(column)} for column, form in enumerate(tracker.forms(model))]
    forecast = report.forecast_table()
    return Result(
        tracker.headline(model, tracks),
        " ".join(filter(None, (tracker.method(model), backtests.sentence(), fitted))) + series.gaps_note(),
        figures,
        (tracker.table(model), *series.forecast_tables(forecast), *backtests.tables(), *report.outlier_tables()),
        (*series.timeline.warnings, *warnings, *fit_warnings(fit.history)),
        {
            **fit_values(fit.history),
            "log_likelihood": tracks.log_likelihood,
            **forms[0],
            "columns": dict(zip(series.names, forms, strict=True)),
            **tracker.values(model),
            "outlier_rows": series.timeline.row_of(report.outliers) + 1,
        },
        Smoothed(report.smoothed_table(), forecast),
        fit.history,
        full_figures=full_figures,
    )


class KalmanPreview:
    """Shows any iteration's parameters on the first steps of the data."""

    def __init__(self, inputs: KalmanInputs, settings: KalmanSettings) -> None:
        whole = _series(inputs, settings)
        self._settings = settings
        self._series = whole.head(PREVIEW_STEPS)
        self._is_cut = len(whole.timeline) > PREVIEW_STEPS
        self._tracker = _tracker(self._series, settings, Progress(), whole)

    def __call__(self, model: LinearGaussian | Models) -> Result:
        settings = self._settings
        # Projects of format version 1 hold every model's iterations as matrices.
        if isinstance(model, LinearGaussian) and settings.model in ("level", "trend", "velocity"):
            model = models_of_matrices(model, settings.model)
        horizon = 0 if self._is_cut else settings.horizon(self._series.timeline, self._tracker.usual_horizon(model))
        report = KalmanReport(self._tracker.tracks(model, horizon, with_doubt=False), self._series, horizon, settings)
        part = f", on the first {PREVIEW_STEPS:,} steps" if self._is_cut else ""
        tables = (self._tracker.table(model),)
        return Result(f"The model at this iteration{part}.", figures=tuple(report.figures()), tables=tables)


def _warm_up() -> None:
    warm_up()
    structural_learning.warm_up()


KALMAN = Analysis("kalman", "Kalman model", run, _warm_up)
