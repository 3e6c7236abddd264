"""Keeps the rows that lack a predictor, by imputations that are drawn under the regression itself."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice

import numpy as np

from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.scale import Scaled, choose_scale, fit_like, has_logarithms, scaled_cases
from workbench.analyses.regression.settings import GapSettings
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredFit, Estimate
from workbench.engine.regression.gaps.chain import imputations, with_known_cells_drawn
from workbench.engine.regression.gaps.covariates import Covariate
from workbench.engine.regression.gaps.outcome import Outcome
from workbench.engine.regression.noise import noise_of
from workbench.engine.regression.readings import NoUniqueFitError
from workbench.engine.regression.uncertainty import Errors, uncertainty_of
from workbench.errors import InputError
from workbench.models.regression.terms import Terms
from workbench.wording import counted

# Imputations for each whole share of incomplete rows. Another seed then moves an estimate by about 0.05 of its
# standard error, until the most is reached.
_IMPUTATIONS_A_SHARE = 400
_FEWEST_AND_MOST = (20, 50)
_FEWEST_AND_MOST_IF_LARGE = (5, 20)
_LARGE_DESIGN = 200_000
# With this many more rows than terms, the complete rows can show a scale, a kind of errors or collinearity.
_SPARE_ROWS = 20
_FEWEST_KNOWN = 3


@dataclass(frozen=True, eq=False)
class Completed:
    """`cases` with every gap drawn, the rows without a response likewise, and the regression behind the draws."""

    cases: Cases
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Imputed:
    """The `first` of `count` imputations, `scaled` as all are to be, and the `rest`, which can be run through once.

    `complete` are the coefficients from the rows without gaps, if those have a fit.
    """

    first: Completed
    rest: Iterator[Completed]
    count: int
    scaled: Scaled
    errors: Errors
    complete: Floats | None

    def each(self, progress: Progress) -> Iterator[Completed]:
        for done, completed in enumerate(chain([self.first], self.rest)):
            progress.report(done / self.count, f"Imputation {done + 1} of {self.count}")
            yield completed


def impute(cases: Cases, settings: GapSettings, progress: Progress) -> Imputed:
    """The scale and the errors are chosen on the complete rows, then again on an imputation, with every response."""
    _check_gaps(cases, progress)
    progress.report(None, "Imputing the missing predictors")
    complete = cases.take(cases.complete_rows)
    scaled = _first_scale(cases, complete, settings, progress)
    plain = _fit_if_any(complete, scaled, progress)
    errors = _errors(complete, plain, settings, progress)
    draws = _draws(cases, scaled, errors, settings.seed, progress)
    first = next(draws)

    chosen = choose_scale(first.cases, settings, progress)
    is_rescaled = (chosen.logged, chosen.distribution) != (scaled.logged, scaled.distribution)
    if is_rescaled:
        plain = _fit_if_any(complete, chosen, progress)
    final_errors = _errors(complete, plain, settings, progress) if is_rescaled else errors
    if final_errors == "classical" and settings.errors == "auto":
        final_errors = uncertainty_of(fit_like(first.cases, chosen, progress), cases.layout, "auto", progress).errors
    if is_rescaled or final_errors != errors:
        draws = _draws(cases, chosen, final_errors, settings.seed, progress)
        first = next(draws)
        chosen = replace(chosen, readings=scaled_cases(first.cases, chosen.logged, progress).readings)
    count = settings.imputations or _count(cases)
    coefficients = None if plain is None else plain.estimate.coefficients
    return Imputed(first, islice(draws, count - 1), count, chosen, final_errors, coefficients)


def unanswered_share(completed: Cases) -> Floats:
    """Of each coefficient's information, the share that the rows without a response would have brought."""
    terms = completed.terms
    design = completed.design()
    further = terms.design(terms.bases(completed.unanswered), len(completed.unanswered_rows))
    means = np.append(0, design[:, 1:].mean(axis=0))
    spreads = np.append(1, design[:, 1:].std(axis=0))
    products, more = ((rows := (part - means) / spreads).T @ rows for part in (design, further))
    back = np.eye(len(means))
    back[0] -= means / spreads
    now, then = ((back @ np.linalg.pinv(known) * back).sum(axis=1) for known in (products, products + more))
    return (1 - then / now).clip(0, 1)


def _count(cases: Cases) -> int:
    is_large = len(cases.rows) * cases.terms.count() > _LARGE_DESIGN
    share = 1 - len(cases.complete_rows) / len(cases.rows)
    fewest, most = _FEWEST_AND_MOST_IF_LARGE if is_large else _FEWEST_AND_MOST
    return int(np.clip(_IMPUTATIONS_A_SHARE * share, fewest, most))


def _has_spare_rows(cases: Cases) -> bool:
    return len(cases.rows) >= cases.terms.count() + _SPARE_ROWS


def _first_scale(cases: Cases, complete: Cases, settings: GapSettings, progress: Progress) -> Scaled:
    if _has_spare_rows(complete) and has_logarithms(cases):
        with suppress(InputError):
            return choose_scale(complete, settings, progress)
    random = np.random.default_rng(settings.seed)
    values = {name: with_known_cells_drawn(numbers, random) for name, numbers in cases.values.items()}
    return choose_scale(replace(cases, values=values), settings, progress)


def _fit_if_any(complete: Cases, like: Scaled, progress: Progress) -> CensoredFit | None:
    if len(complete.rows) > complete.terms.count():
        with suppress(NoUniqueFitError):
            return fit_like(complete, like, progress)
    return None


def _errors(complete: Cases, fit: CensoredFit | None, settings: GapSettings, progress: Progress) -> Errors:
    """Imputed rows follow the model, and so would hide what the complete ones show."""
    if settings.errors != "auto":
        return settings.errors
    if complete.layout.groups is not None:
        return "grouped"
    if fit is None or not _has_spare_rows(complete):
        return "classical"
    return uncertainty_of(fit, complete.layout, "auto", progress).errors


def _draws(cases: Cases, scaled: Scaled, errors: Errors, seed: int, progress: Progress) -> Iterator[Completed]:
    terms = cases.terms
    covariates = [
        Covariate(
            np.append(cases.values[part.name], cases.unanswered[part.name]),
            part.basis,
            is_category=bool(part.levels),
            is_positive=part.is_logged,
        )
        for part in terms.predictors
    ]
    outcome = Outcome(*cases.ends(scaled.logged), noise_of(scaled.distribution), terms.factors(), terms.names())
    if errors == "grouped" and cases.subjects is not None:
        covariates = [part.within(cases.subjects) for part in covariates]
    answered = len(cases.rows)
    for drawn in imputations(covariates, outcome, _groups(cases, errors), seed, progress.inner()):
        named = dict(zip(cases.values, drawn.values, strict=True))
        values = {name: numbers[:answered] for name, numbers in named.items()}
        unanswered = {name: numbers[answered:] for name, numbers in named.items()}
        yield Completed(replace(cases, values=values, unanswered=unanswered), drawn.estimate)


def _groups(cases: Cases, errors: Errors) -> Integers | None:
    """Of rows that the chain reweights together. One with no response and no subject is a group of its own."""
    if errors == "classical" or not cases.terms.predictors:
        return None
    if errors == "grouped" and cases.subjects is not None:
        return cases.subjects
    related = cases.layout.related_for(errors, len(cases.rows))
    related = np.arange(len(cases.rows)) if related is None else related
    return np.append(related, related.max() + 1 + np.arange(len(cases.unanswered_rows)))


def _check_gaps(cases: Cases, progress: Progress) -> None:
    """Refuses what imputation would hide: it makes any terms look as if they could be told apart."""
    for name, gaps in cases.gaps.items():
        known = cases.values[name][~gaps]
        if len(known) < _FEWEST_KNOWN:
            problem = f"“{name}” is known in only {counted(len(known), 'row')} with a response"
            raise InputError(f"{problem}, too few to give it an effect. Remove it.", "predictors")
        if known.min() == known.max():
            raise NoUniqueFitError(f"“{name}” is the same in every row that has it, so it has no effect. Remove it.")
    mostly_missing = {name: gaps for name, gaps in cases.gaps.items() if gaps.mean() >= 0.5}
    pairs = ((first, second) for first, second in combinations(cases.gaps, 2) if {first, second} & set(mostly_missing))
    for first, second in pairs:
        if (cases.gaps[first] | cases.gaps[second]).all():
            raise NoUniqueFitError(
                f"“{first}” and “{second}” are never known in the same row, so their effects cannot be told apart. "
                "Remove one of them."
            )
    for name, gaps in cases.gaps.items():
        _check_terms(cases, {name: cases.values[name]}, np.flatnonzero(~gaps), progress)
    if _has_spare_rows(complete := cases.take(cases.complete_rows)):
        # A value that occurs only beside a gap is no fault.
        varied = {
            part.name: cases.values[part.name]
            for part in cases.terms.predictors
            if _has_all(complete.values[part.name], cases.values[part.name], bool(part.levels))
        }
        _check_terms(cases, varied, cases.complete_rows, progress)


def _has_all(some: Floats, values: Floats, is_category: bool) -> bool:
    distinct = len(np.unique(some))
    is_measured = distinct > _SPARE_ROWS and not is_category
    return is_measured or distinct == len(np.unique(values[~np.isnan(values)]))


def _check_terms(cases: Cases, values: Mapping[str, Floats], rows: Integers, progress: Progress) -> None:
    """Raises if these predictors' own terms are collinear in these rows."""
    terms = Terms(tuple(part for part in cases.terms.predictors if part.name in values))
    scaled_cases(replace(cases, terms=terms, values=values).take(rows), False, progress)
