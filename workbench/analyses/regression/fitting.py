"""Fits one table or pools several, and makes the result."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

import numpy as np

from workbench.analyses.iterative import fit_values, fit_warnings
from workbench.analyses.regression import effects
from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.cautions import cautions
from workbench.analyses.regression.figures import line_figure
from workbench.analyses.regression.fit_report import FitReport
from workbench.analyses.regression.gap_report import GapReport
from workbench.analyses.regression.imputed import impute
from workbench.analyses.regression.scale import Scaled, choose_scale, fit_like
from workbench.analyses.regression.settings import GapSettings, ModelSettings
from workbench.analyses.regression.survival_figure import survival_figure
from workbench.arrays import Flags, Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredFit, Estimate, fit_readings, fit_without_censored
from workbench.engine.regression.gaps.pooling import Findings, pooled
from workbench.engine.regression.noise import noise_of
from workbench.engine.regression.uncertainty import Errors, Uncertainty, uncertainty_of
from workbench.errors import InputError
from workbench.models.figures.figure import Figure
from workbench.models.matching import match_names
from workbench.models.regression.model import RegressionModel, Scene, Spread
from workbench.models.result import Result, Table
from workbench.models.tables.row_set import RowSet
from workbench.wording import number

_ROWS_ON_SHOW = 2000


@dataclass(frozen=True)
class Regressed:
    model: RegressionModel
    suggests_swap: bool = False


@dataclass(frozen=True, eq=False)
class Fitted:
    """`fit` is the one that can be watched: of the only table, or the first imputation."""

    report: FitReport
    ranges: effects.Ranges
    fit: CensoredFit

    def result(self, rows: RowSet) -> Result[Regressed]:
        report = self.report
        cases = report.cases
        found = report.findings
        doubt = found.uncertainty
        model = RegressionModel(
            f"regression of {cases.response}",
            report.scene,
            found.coefficients,
            found.sigma,
            doubt.centred_covariance,
            self.ranges,
            rows,
            found.centre,
            _spread(self.fit, doubt),
        )
        if compared := comparisons_on_show(report.scene, self.ranges):
            sizes = effects.sizes_of(compared, found, report.confidence)
            model = replace(model, scene=replace(model.scene, against=compared[effects.strongest(sizes)].predictor))
            headline = effects.headline(model.scene, compared, sizes)
        else:
            headline = effects.centre_headline(model, doubt.freedom, report.confidence)
        history = self.fit.history
        sentences = (report.rows_sentence(), report.scaled.reason, report.errors_sentence())
        return Result(
            headline,
            " ".join(sentences),
            (_figure(model.scene, Estimate(found.coefficients, found.sigma), model.sigmas),),
            report.tables(),
            tuple(filter(None, (cases.swap_warning, *cases.notes, *cautions(report), *fit_warnings(history)))),
            {**fit_values(history), **report.values()},
            Regressed(model, suggests_swap=bool(cases.swap_warning)),
            history,
        )


def fit_cases(cases: Cases, settings: GapSettings, progress: Progress) -> Fitted:
    if not cases.gaps:
        return fit_one(cases, settings, settings.errors, progress)
    imputed = impute(cases, settings, progress)
    first = imputed.first.cases
    scene = replace(_scene(first, imputed.scaled, settings, progress, cases.gaps), complete=imputed.complete)
    fitted = _fit_scaled(first, imputed.scaled, scene, imputed.errors, settings, progress)
    fitted = with_the_rest(fitted, (each.cases for each in islice(imputed.each(progress), 1, None)), progress)
    gaps = GapReport.of(cases, first, imputed.count, fitted.report.findings)
    return replace(fitted, report=replace(fitted.report, gaps=gaps), ranges=_ranges(cases))


def fit_one(cases: Cases, settings: ModelSettings, errors: Errors | Literal["auto"], progress: Progress) -> Fitted:
    """For cases without gaps."""
    scaled = choose_scale(cases, settings, progress)
    return _fit_scaled(cases, scaled, _scene(cases, scaled, settings, progress, {}), errors, settings, progress)


def _fit_scaled(
    cases: Cases,
    scaled: Scaled,
    scene: Scene,
    errors: Errors | Literal["auto"],
    settings: ModelSettings,
    progress: Progress,
) -> Fitted:
    ranges = _ranges(cases)
    passing = replace(scene, against=_likely_strongest(comparisons_on_show(scene, ranges), scaled))
    noise = noise_of(scaled.distribution)
    fit = fit_readings(scaled.readings, settings.em_options(), progress, scaled.log_jacobian, passing, noise)
    findings = Findings.of(fit, uncertainty_of(fit, cases.layout, errors, progress))
    return Fitted(FitReport(cases, scaled, scene, findings, settings.confidence), ranges, fit)


def with_the_rest(fitted: Fitted, rest: Iterable[Cases], progress: Progress) -> Fitted:
    """Pools the first imputation's fit with those of the others, which get the same kind of errors."""
    report = fitted.report
    scene = report.scene
    each = [report.findings]
    biased = [scene.biased]
    for cases in rest:
        fit = fit_like(cases, report.scaled, progress)
        each.append(Findings.of(fit, uncertainty_of(fit, cases.layout, each[0].uncertainty.errors, progress)))
        if scene.biased is not None:
            biased.append(fit_without_censored(fit.readings, progress))
    if scene.biased is not None:
        scene = replace(scene, biased=np.mean([found for found in biased if found is not None], axis=0))
    return replace(fitted, report=replace(report, scene=scene, findings=pooled(each)))


def _ranges(cases: Cases) -> effects.Ranges:
    return {name: (float(np.nanmin(values)), float(np.nanmax(values))) for name, values in cases.values.items()}


def comparisons_on_show(scene: Scene, ranges: effects.Ranges) -> list[effects.Comparison]:
    return [each for each in effects.comparisons(scene, ranges) if scene.against in (None, each.predictor)]


def passing_result(estimate: Estimate) -> Result:
    """What to show for one iteration of a fit that is being watched or replayed."""
    scene = estimate.scene
    assert isinstance(scene, Scene)
    rows = (*zip(scene.terms.names(), estimate.coefficients.tolist(), strict=True), ("σ", estimate.sigma))
    return Result(
        f"Fitting {scene.response}: σ is {number(estimate.sigma)} at this iteration.",
        "Each pass estimates where the censored readings lie, and fits the line again.",
        (_figure(scene, estimate, lambda design: np.full(len(design), estimate.sigma)),),
        (Table("Coefficients at this iteration", ("Term", "Estimate"), rows),),
    )


def _figure(scene: Scene, estimate: Estimate, sigmas: Callable[[Floats], Floats]) -> Figure:
    if scene.distribution is not None:
        return survival_figure(scene, estimate.coefficients, estimate.sigma)
    return line_figure(scene, estimate.coefficients, sigmas)


def _scene(
    cases: Cases, scaled: Scaled, settings: ModelSettings, progress: Progress, gaps: Mapping[str, Flags]
) -> Scene:
    rows = len(cases.rows)
    shown = np.random.default_rng(settings.seed).choice(rows, min(rows, _ROWS_ON_SHOW), replace=False)
    shown.sort()
    against = None
    if settings.plot_against is not None:
        against = match_names([settings.plot_against], cases.values).get(settings.plot_against)
        if against is None:
            raise InputError(f"“{settings.plot_against}” is not among the predictors.", "plot_against")
    shows_bias = not cases.is_lifetime and not scaled.readings.bounded.all()
    return Scene(
        cases.response,
        scaled.logged,
        cases.terms,
        rows,
        {name: values[shown] for name, values in cases.values.items()},
        cases.lower[shown],
        cases.upper[shown],
        cases.averages(),
        against,
        fit_without_censored(scaled.readings, progress) if shows_bias else None,
        scaled.distribution,
        {name: flags[shown] for name, flags in gaps.items()},
    )


def _likely_strongest(found: list[effects.Comparison], scaled: Scaled) -> str | None:
    """By least squares on the stand-ins, so that a running fit has something to be drawn against."""
    if not found:
        return None
    on_slopes = np.array([each.weights for each in found]) @ scaled.readings.basis
    sizes = np.abs(on_slopes @ scaled.readings.naive_slopes) / np.linalg.norm(on_slopes, axis=1).clip(1e-300)
    return found[sizes.argmax()].predictor


def _spread(fit: CensoredFit, doubt: Uncertainty) -> Spread | None:
    if doubt.spread is None:
        return None
    return Spread(doubt.spread.direction @ fit.readings.whitening, doubt.spread.knots, doubt.spread.levels)
