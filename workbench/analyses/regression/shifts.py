"""How a regression's coefficients move if a column's gaps are not like the known cells of similar rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.fit_report import FitReport
from workbench.analyses.regression.imputed import Completed, impute
from workbench.analyses.regression.scale import fit_like
from workbench.analyses.regression.settings import GapSettings
from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.noise import noise_of
from workbench.models.regression.terms import Predictor

# A movement is a difference between fits to the same draws, so a few imputations fix it well.
_IMPUTATIONS = 8

Shifter = Callable[[float], Cases]


def predictor_named(cases: Cases, column: str) -> Predictor | None:
    """None for the response."""
    return next((part for part in cases.terms.predictors if part.name == column), None)


def spread_of(cases: Cases, column: str, report: FitReport) -> tuple[float, bool]:
    """A column's standard deviation, and whether it is that of its logarithm. The response's is as if uncensored."""
    if (predictor := predictor_named(cases, column)) is None:
        found = report.findings
        variance = noise_of(report.scaled.distribution).variance / max(1 - found.r_squared, 1e-12)
        return found.sigma * variance**0.5, report.scaled.logged
    values = cases.values[column]
    return float(np.nanstd(np.log(values) if predictor.is_logged else values)), predictor.is_logged


def shifted_effects(
    cases: Cases,
    report: FitReport,
    column: str,
    shifts: Sequence[float],
    weights: Floats,
    settings: GapSettings,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """For each shift and each row of `weights` on the coefficients: the movement, and the growth of its variance.

    A shift is in standard deviations, or for a category the place of the level that every gap is to hold.
    """
    scaled = report.scaled
    same = {"scale": "log" if scaled.logged else "raw", "distribution": scaled.distribution or "auto"}
    imputed = impute(cases, settings.model_copy(update={**same, "imputations": _IMPUTATIONS}), progress)
    random = np.random.default_rng(settings.seed)
    spread, _ = spread_of(cases, column, report)
    predictor = predictor_named(cases, column)
    estimates = np.empty((_IMPUTATIONS, 1 + len(shifts), len(weights)))
    variances = np.empty_like(estimates)
    for place, completed in enumerate(imputed.each(progress)):
        if predictor is None:
            shifter = _response_shifter(completed, report, spread, random)
            unshifted = shifter(0)
        else:
            shifter = _predictor_shifter(completed.cases, predictor, np.isnan(cases.values[column]), spread)
            unshifted = completed.cases
        for step in range(1 + len(shifts)):
            fit = fit_like(shifter(shifts[step - 1]) if step else unshifted, scaled, progress)
            estimates[place, step] = weights @ fit.estimate.coefficients
            variances[place, step] = (weights @ fit.covariance()[:-1, :-1] * weights).sum(axis=1)
    means = estimates.mean(axis=0)
    totals = variances.mean(axis=0) + (1 + 1 / _IMPUTATIONS) * estimates.var(axis=0, ddof=1)
    return means[1:] - means[0], totals[1:] / totals[0]


def _predictor_shifter(cases: Cases, predictor: Predictor, gaps: Flags, spread: float) -> Shifter:
    drawn = cases.values[predictor.name]

    def shifted(shift: float) -> Cases:
        values = drawn.copy()
        if predictor.levels:
            values[gaps] = shift
        elif predictor.is_logged:
            values[gaps] *= np.exp(shift * spread)
        else:
            values[gaps] += shift * spread
        return replace(cases, values={**cases.values, predictor.name: values})

    return shifted


def _response_shifter(completed: Completed, report: FitReport, spread: float, random: np.random.Generator) -> Shifter:
    """The rows without a response join the others, with one that is drawn from the fit."""
    cases = completed.cases
    count = len(cases.unanswered_rows)
    drawn = cases.terms.design(cases.terms.bases(cases.unanswered), count) @ completed.estimate.coefficients
    drawn += completed.estimate.sigma * noise_of(report.scaled.distribution).quantile(random.uniform(1e-12, 1, count))
    rows = np.append(cases.rows, cases.unanswered_rows)
    values = {name: np.append(numbers, cases.unanswered[name]) for name, numbers in cases.values.items()}

    def shifted(shift: float) -> Cases:
        readings = report.scene.in_original_units(drawn + shift * spread)
        lower, upper = (np.append(end, readings) for end in (cases.lower, cases.upper))
        return replace(cases, rows=rows, values=values, lower=lower, upper=upper)

    return shifted
