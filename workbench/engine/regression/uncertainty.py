"""How far to trust a fit's coefficients, by errors that suit its rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from workbench.arrays import Floats, Integers
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression import serial
from workbench.engine.regression.censored import CensoredFit, fit_censored
from workbench.engine.regression.jackknife import jackknife, likeness
from workbench.engine.regression.noise import LIFETIME_NOISES, NORMAL, Noise
from workbench.engine.regression.spread import UnequalSpread, unequal_spread

Errors = Literal["classical", "robust", "grouped", "repeats", "serial"]

# Repeats count as groups only on strong evidence of a likeness that matters, since a slight misfit looks the same.
_REPEATS_LEVEL = 0.003
_LEAST_LIKENESS = 0.05
_STRETCHES = 20
_OPTIONS = EmOptions(tolerance=1e-8)


@dataclass(frozen=True, eq=False)
class Layout:
    """What is known of how rows may be related. Groups are numbered from 0 up.

    `groups` are known to be related. `repeats` share their predictors, and count as groups if their noise is alike.
    `order` picks the rows in sequence, and is None if they have none. It `is_timed` if it comes from a clock.
    """

    groups: Integers | None = None
    repeats: Integers | None = None
    order: Integers | slice | None = None
    is_timed: bool = False

    def groups_for(self, errors: Errors) -> Integers | None:
        return {"grouped": self.groups, "repeats": self.repeats}.get(errors)

    def related_for(self, errors: Errors, rows: int) -> Integers | None:
        """As `groups_for`, but with stretches of rows where noise carries over."""
        if errors == "serial":
            return _stretches(rows, slice(None) if self.order is None else self.order)
        return self.groups_for(errors)

    def take(self, rows: Integers) -> "Layout":
        groups, repeats = (
            None if codes is None else np.unique(codes[rows], return_inverse=True)[1]
            for codes in (self.groups, self.repeats)
        )
        order = np.argsort(np.argsort(self.order)[rows]) if isinstance(self.order, np.ndarray) else self.order
        return Layout(groups, repeats, order, self.is_timed)


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """`covariance` is of (coefficients, ln σ), and `freedom` gives each coefficient's Student's t.

    In `centred_covariance` the intercept is that at the terms' means, which keeps the digits that predictions need.
    Censoring with unequal spread biases a fit: `shift` is how far the coefficients would move without that bias, and
    both covariances include its square.
    """

    errors: Errors
    covariance: Floats
    centred_covariance: Floats
    freedom: Floats
    spread: UnequalSpread | None
    shift: Floats


def fit_rows(
    design: Floats,
    lower: Floats,
    upper: Floats,
    layout: Layout,
    progress: Progress,
    noise: Noise = NORMAL,
    errors: Errors | Literal["auto"] = "auto",
) -> tuple[CensoredFit, Uncertainty]:
    """Estimates with their covariance and degrees of freedom. `design` is (rows, terms), with the intercept first."""
    fit = fit_censored(design, lower, upper, _OPTIONS, progress, noise=noise)
    return fit, uncertainty_of(fit, layout, errors, progress)


def uncertainty_of(
    fit: CensoredFit, layout: Layout, wanted: Errors | Literal["auto"], progress: Progress
) -> Uncertainty:
    """For a fit without weights. `auto` takes classical errors unless the layout or the residuals speak against it."""
    errors = _dependence(fit, layout) if wanted == "auto" else wanted
    groups = layout.groups_for(errors)
    order = slice(None) if layout.order is None else layout.order
    related = layout.related_for(errors, len(fit.pulls))
    spread = None if wanted == "classical" else unequal_spread(fit, related)
    if errors == "classical" and spread is not None:
        errors = "robust"

    covariance, freedom = _classical(fit)
    if errors == "robust" or groups is not None or spread is not None:
        spreads = 1.0 if spread is None else spread.factors(fit.readings.columns)
        least_for_sigma = covariance[-1, -1]
        if groups is not None:
            # The jackknife of a few groups says little about σ, so it is held to their design effect.
            least_for_sigma *= 1 + (len(groups) / (groups.max() + 1) - 1) * likeness(fit.pulls, groups)
        covariance, own_freedom = jackknife(fit, groups, spreads, progress)
        covariance[-1, -1] = max(covariance[-1, -1], least_for_sigma)
        freedom = np.minimum(freedom, own_freedom)
    if errors == "serial":
        carried = serial.carry_over(fit.readings.columns[:, order], fit.pulls[order], fit.readings.basis, progress)
        widened = serial.at_least(_widened(covariance, carried), covariance)
        # Noise that jumps when the predictors do, as from one batch to the next, shows in no spectrum.
        covariance = serial.at_least(jackknife(fit, related, 1.0, progress)[0], widened)
        freedom = np.minimum(freedom, carried.freedom)
    shift = np.zeros(len(fit.slopes)) if spread is None or fit.readings.bounded.all() else spread.shift
    covariance[:-1, :-1] += np.outer(shift, shift)
    shift = fit.estimate.sigma * fit.readings.basis @ shift
    centred = fit.carried(covariance, fit.readings.whitening.T)
    return Uncertainty(errors, fit.carried(covariance, fit.readings.basis), centred, freedom, spread, shift)


def _classical(fit: CensoredFit) -> tuple[Floats, Floats]:
    """Least squares' own correction, on as many exact rows as would tell σ as well as these do."""
    terms, rows = fit.readings.columns.shape
    covariance = fit.inverse_information()
    worth = min(rows, fit.noise.log_sigma_variance / covariance[-1, -1])
    freedom = max(1.0, worth * (1 - terms / rows))
    factors = np.append(np.full(terms, np.sqrt(1 + terms / freedom)), 1)
    return covariance * np.outer(factors, factors), np.full(terms, freedom)


def _dependence(fit: CensoredFit, layout: Layout) -> Errors:
    if layout.groups is not None:
        return "grouped"
    if layout.repeats is not None and _are_alike(fit, layout.repeats):
        return "repeats"
    if layout.order is not None and _carries_over(fit, layout.order, layout.is_timed):
        return "serial"
    return "classical"


def _are_alike(fit: CensoredFit, repeats: Integers) -> bool:
    """The F test for lack of fit."""
    residuals = fit.pulls
    sizes = np.bincount(repeats)
    between = (np.square(np.bincount(repeats, residuals)) / sizes).sum()
    freedoms = (len(sizes) - len(fit.slopes), len(residuals) - len(sizes))
    share_within = max(0.0, 1 - between / (residuals @ residuals))
    p_value = special.betainc(freedoms[1] / 2, freedoms[0] / 2, share_within)
    return bool(p_value < _REPEATS_LEVEL) and likeness(residuals, repeats) > _LEAST_LIKENESS


def _carries_over(fit: CensoredFit, order: Integers | slice, is_timed: bool) -> bool:
    terms, rows = fit.readings.columns.shape
    if rows - terms < serial.FEWEST_ROWS:
        return False
    if not serial.carries_over(fit.readings.columns[:, order], fit.pulls[order], is_timed):
        return False
    return is_timed or not serial.is_sorted_by(fit.readings.stand_in[order], fit.fitted()[order])


def _stretches(rows: int, order: Integers | slice) -> Integers:
    stretches = np.empty(rows, dtype=np.intp)
    stretches[order] = np.arange(rows) * min(rows, _STRETCHES) // rows
    return stretches


def _widened(covariance: Floats, carried: serial.CarryOver) -> Floats:
    sizes, axes = np.linalg.eigh(covariance[:-1, :-1])
    root = axes * np.sqrt(np.maximum(sizes, 0)) @ axes.T
    widened = covariance.copy()
    widened[:-1, :-1] = root @ carried.widening @ root
    widened[-1, -1] *= max(1.0, carried.spread)
    return widened


def warm_up() -> None:
    place = np.arange(20.0)
    readings = np.sin(place**2)
    for noise in LIFETIME_NOISES.values():
        fit_rows(np.column_stack([np.ones(len(place)), place]), readings, readings, Layout(), Progress(), noise)
