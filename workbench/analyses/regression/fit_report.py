"""What is said of a finished regression: its sentences, tables and JSON values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.analyses.regression.cases import Cases
from workbench.analyses.regression.coefficients import (
    Coefficients,
    coefficient_table,
    log_hazard_ratios,
    ratio_table,
    ratios,
)
from workbench.analyses.regression.scale import Scaled
from workbench.engine.regression.censored import CensoredFit
from workbench.engine.regression.uncertainty import Uncertainty
from workbench.models.regression.model import DISTRIBUTIONS, Scene
from workbench.models.result import Table
from workbench.wording import counted, listed


@dataclass(frozen=True, eq=False)
class FitReport:
    cases: Cases
    scaled: Scaled
    scene: Scene
    fit: CensoredFit
    uncertainty: Uncertainty
    confidence: float

    @cached_property
    def coefficients(self) -> Coefficients:
        variances = self.uncertainty.covariance.diagonal()[:-1]
        estimates = self.fit.estimate.coefficients
        return Coefficients.of(
            self.cases.terms.names(), estimates, variances, self.uncertainty.freedom, self.confidence
        )

    @cached_property
    def counts(self) -> dict[str, int]:
        tests = (self.cases.lower == self.cases.upper, np.isinf(self.cases.lower), np.isinf(self.cases.upper))
        exact, below, above = (int(np.count_nonzero(test)) for test in tests)
        return {"exact": exact, "binned": self.scene.rows - exact - below - above, "below": below, "above": above}

    @property
    def groups(self) -> int | None:
        codes = self.cases.layout.groups_for(self.uncertainty.errors)
        return None if codes is None else int(codes.max()) + 1

    def rows_sentence(self) -> str:
        words = {"exact": "exact", "binned": "binned", "below": "below a limit", "above": "above a limit"}
        if self.cases.is_lifetime:
            words |= {"exact": "with the event", "above": "censored"}
        kinds = listed(f"{count:,} {words[kind]}" for kind, count in self.counts.items() if count)
        return f"{counted(self.scene.rows, 'row')}: {kinds}."

    def errors_sentence(self) -> str:
        sentence = {
            "classical": "Errors are classical, for independent rows of equal spread.",
            "robust": "Errors allow for unequal spread (HC3).",
            "grouped": f"Errors allow for {counted(self.groups or 0, 'group')} of related rows (cluster jackknife).",
            "repeats": "Rows with the same predictors are alike, so errors allow for "
            f"{counted(self.groups or 0, 'such group')} (cluster jackknife).",
            "serial": "Errors allow for noise that carries over from row to row (serial correlation).",
        }[self.uncertainty.errors]
        if self.uncertainty.is_shifted:
            sentence += " Unequal spread biases a censored fit, so they also include that bias."
        return sentence

    def tables(self) -> tuple[Table, ...]:
        tables = []
        if self.cases.is_lifetime and self.cases.terms.predictors:
            tables += [
                ratio_table(kind.capitalize(), effects, self.scene)
                for kind, effects in self._ratios().items()
                if effects
            ]
        tables.append(coefficient_table(self.coefficients, self.scene))
        whole = (self.fit.r_squared, self.fit.estimate.sigma, self.fit.log_likelihood, *self._criteria().values())
        tables.append(Table("The whole fit", ("R²", "σ", "Log-likelihood", "AIC", "BIC"), (whole,)))
        if rivals := self.scaled.rivals:
            rows = tuple((DISTRIBUTIONS[name].capitalize(), value, self._aic(value)) for name, value in rivals.items())
            chosen = list(rivals).index(self.scaled.distribution or "")
            tables.append(Table("Distributions", ("Distribution", "Log-likelihood", "AIC"), rows, emphasised=chosen))
        return tuple(tables)

    def values(self) -> dict[str, Any]:
        coefficients = self.coefficients
        rows = self.scene.rows
        is_exact = self.counts["exact"] == rows and not self.cases.is_lifetime
        unspent = 1 - len(coefficients.names) / rows
        return {
            "coefficients": coefficients.by_name(coefficients.estimates),
            "standard_errors": coefficients.by_name(coefficients.errors),
            "model_standard_errors": coefficients.by_name(np.sqrt(self.fit.covariance().diagonal()[:-1].clip(0))),
            "degrees_of_freedom": coefficients.by_name(coefficients.freedom),
            "errors": self.uncertainty.errors,
            "intervals": coefficients.by_name(coefficients.intervals),
            "p_values": coefficients.by_name(coefficients.p_values),
            "sigma": self.fit.estimate.sigma,
            "residual_standard_error": self.fit.estimate.sigma / unspent**0.5 if is_exact else None,
            "log_sigma_standard_error": float(np.sqrt(self.uncertainty.covariance[-1, -1])),
            "r_squared": self.fit.r_squared,
            **self._criteria(),
            "scale": "log" if self.scene.logged else "raw",
            "distribution": self.scene.distribution,
            "rows_used": rows,
            "counts": self.counts,
            "groups": self.groups,
            "without_censored": None if self.scene.biased is None else coefficients.by_name(self.scene.biased),
            **(self._lifetime_values() if self.cases.is_lifetime else {}),
        }

    def _lifetime_values(self) -> dict[str, Any]:
        values: dict[str, Any] = {"log_likelihoods": dict(self.scaled.rivals) or None}
        for kind, effects in self._ratios().items():
            values[f"{kind}_ratios"] = effects and effects.by_name(ratios(effects.estimates))
            values[f"{kind}_ratio_intervals"] = effects and effects.by_name(ratios(effects.intervals))
        return values

    def _ratios(self) -> dict[str, Coefficients | None]:
        """Their logarithms. Only Weibull lifetimes keep one ratio of hazards at all times."""
        times = self.coefficients.after_the_intercept()
        hazards = log_hazard_ratios(times, self.fit.estimate.sigma, self.uncertainty.covariance[1:, 1:])
        return {"time": times, "hazard": hazards if self.scene.distribution == "weibull" else None}

    def _aic(self, log_likelihood: float) -> float:
        return 2 * len(self.fit.information) - 2 * log_likelihood

    def _criteria(self) -> dict[str, float]:
        penalty = len(self.fit.information) * float(np.log(self.scene.rows))
        return {"aic": self._aic(self.fit.log_likelihood), "bic": penalty - 2 * self.fit.log_likelihood}
