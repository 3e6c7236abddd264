"""Chooses between fitting a response and fitting its logarithm."""

from dataclasses import dataclass

import numpy as np

from workbench.analyses.regression.cases import Cases
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import fit_readings
from workbench.engine.regression.readings import NoUniqueFitError, Readings, prepare_readings
from workbench.errors import InputError
from workbench.models.regression.model import on_scale
from workbench.wording import number


@dataclass(frozen=True, eq=False)
class Scaled:
    """`log_jacobian` puts the log-likelihood back in the response's own units, where two scales can be compared."""

    logged: bool
    readings: Readings
    log_jacobian: float


def choose_scale(cases: Cases, wanted: str, progress: Progress) -> tuple[Scaled, str]:
    """The readings on the wanted scale, and for `auto` a sentence that says why that one."""
    if wanted == "log" and cases.upper[least := cases.upper.argmin()] <= 0:
        raise InputError(
            f"Row {cases.rows[least] + 1:,} has a response of {cases.upper[least]:g} or less, which has no logarithm. "
            "Use the raw scale, or give a positive floor.",
            "scale",
        )
    if wanted != "auto":
        return _scaled(cases, wanted == "log", progress), ""
    raw = _scaled(cases, False, progress)
    if (cases.upper <= 0).any() or ((cases.lower <= 0) & np.isinf(cases.upper)).any():
        return raw, ""
    progress.report(None, "Comparing the raw and log scales")
    logged = _scaled(cases, True, progress)
    gain = _log_likelihood(logged, progress) - _log_likelihood(raw, progress)
    if not np.isfinite(gain):
        return logged if gain > 0 else raw, ""
    winner, loser = ("log", "raw") if gain > 0 else ("raw", "log")
    reason = f"The {winner} scale beat the {loser} scale by {number(abs(gain), 3)} in log-likelihood."
    return logged if gain > 0 else raw, reason


def _scaled(cases: Cases, logged: bool, progress: Progress) -> Scaled:
    lower, upper = on_scale(cases.lower, logged), on_scale(cases.upper, logged)
    readings = prepare_readings(cases.design, lower, upper, names=cases.terms.names(), progress=progress)
    return Scaled(logged, readings, -float(lower[lower == upper].sum()) if logged else 0.0)


def _log_likelihood(scaled: Scaled, progress: Progress) -> float:
    try:
        return fit_readings(scaled.readings, EmOptions(), progress.inner(), scaled.log_jacobian).log_likelihood
    except NoUniqueFitError:
        return -np.inf
