"""Chooses between fitting a response and fitting its logarithm, and for lifetimes among their distributions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.settings import ModelSettings
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import CensoredFit, fit_readings
from workbench.engine.regression.noise import noise_of
from workbench.engine.regression.readings import NoUniqueFitError, Readings, prepare_readings
from workbench.errors import InputError
from workbench.models.regression.model import DISTRIBUTIONS, on_scale
from workbench.wording import number

_FURTHER_FITS = EmOptions(tolerance=1e-8)
_CLEAR_GAIN = 3.0
"""In log-likelihood, about 20 to 1. Less is no reason to give up the response's own units."""


@dataclass(frozen=True, eq=False)
class Scaled:
    """`log_jacobian` puts the log-likelihood back in the response's own units, where two scales can be compared.

    `rivals` are the log-likelihoods of the distributions that were tried, and `reason` says what was chosen and why.
    """

    logged: bool
    readings: Readings
    log_jacobian: float
    distribution: str | None = None
    rivals: Mapping[str, float] = field(default_factory=dict)
    reason: str = ""


def choose_scale(cases: Cases, settings: ModelSettings, progress: Progress) -> Scaled:
    wanted = "log" if cases.is_lifetime else settings.scale
    if wanted == "log" and cases.upper[least := cases.upper.argmin()] <= 0:
        cause = (
            f"Row {cases.rows[least] + 1:,} has a response of {cases.upper[least]:g} or less, which has no logarithm."
        )
        if cases.is_lifetime:
            raise InputError(f"{cause} Lifetimes must be positive.", "distribution")
        raise InputError(f"{cause} Use the raw scale, or give a positive floor.", "scale")
    if cases.is_lifetime:
        return _choose_distribution(cases, settings.distribution, progress)
    if wanted != "auto":
        return replace(scaled_cases(cases, wanted == "log", progress), reason=f"Fitted on the {wanted} scale.")
    raw = scaled_cases(cases, False, progress)
    if not has_logarithms(cases):
        return replace(raw, reason="Fitted on the raw scale.")
    progress.report(None, "Comparing the raw and log scales")
    logged = scaled_cases(cases, True, progress)
    gain = _log_likelihood(logged, progress) - _log_likelihood(raw, progress)
    if not gain > _CLEAR_GAIN:
        return replace(raw, reason="Fitted on the raw scale, since the log scale is not clearly better.")
    lead = f", which beat the raw scale by {number(gain, 3)} in log-likelihood" if np.isfinite(gain) else ""
    way_back = f"For coefficients in the units of {cases.response}, set Scale to raw."
    return replace(logged, reason=f"Fitted on the log scale{lead}. {way_back}")


def has_logarithms(cases: Cases) -> bool:
    return not ((cases.upper <= 0).any() or ((cases.lower <= 0) & np.isinf(cases.upper)).any())


def fit_like(cases: Cases, like: Scaled, progress: Progress) -> CensoredFit:
    """Of other rows, or another imputation, on the scale and with the distribution that were chosen."""
    scaled = scaled_cases(cases, like.logged, progress)
    noise = noise_of(like.distribution)
    return fit_readings(scaled.readings, _FURTHER_FITS, progress.inner(), scaled.log_jacobian, noise=noise)


def _choose_distribution(cases: Cases, wanted: str, progress: Progress) -> Scaled:
    if np.isinf(cases.upper).all():
        raise InputError(
            "No row ends in the event, so there is nothing to fit. Check the event column.", "event_values"
        )
    logged = scaled_cases(cases, True, progress)
    if wanted != "auto":
        return replace(logged, distribution=wanted, reason=f"Lifetimes are taken to be {DISTRIBUTIONS[wanted]}.")
    progress.report(None, "Comparing the distributions")
    rivals = {name: _log_likelihood(replace(logged, distribution=name), progress) for name in DISTRIBUTIONS}
    best = max(rivals, key=rivals.__getitem__)
    reason = f"The likeliest distribution is the {DISTRIBUTIONS[best]}."
    return replace(logged, distribution=best, rivals=rivals, reason=reason)


def scaled_cases(cases: Cases, logged: bool, progress: Progress) -> Scaled:
    lower, upper = (on_scale(end, True) if logged else end.copy() for end in (cases.lower, cases.upper))
    log_jacobian = -float(np.compress(lower == upper, lower).sum()) if logged else 0.0
    names = cases.terms.names()
    readings = prepare_readings(cases.design(), lower, upper, names=names, progress=progress, overwrite=True)
    return Scaled(logged, readings, log_jacobian)


def _log_likelihood(scaled: Scaled, progress: Progress) -> float:
    noise = noise_of(scaled.distribution)
    try:
        fit = fit_readings(scaled.readings, EmOptions(), progress.inner(), scaled.log_jacobian, noise=noise)
    except NoUniqueFitError:
        return -np.inf
    return fit.log_likelihood
