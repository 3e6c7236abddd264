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
from workbench.analyses.regression.gap_report import GapReport
from workbench.analyses.regression.scale import Scaled
from workbench.engine.regression.gaps.pooling import Findings
from workbench.engine.regression.uncertainty import Uncertainty
from workbench.models.regression.model import DISTRIBUTIONS, Scene
from workbench.models.result import Table
from workbench.wording import counted, listed


@dataclass(frozen=True, eq=False)
class FitReport:
    cases: Cases
    scaled: Scaled
    scene: Scene
    findings: Findings
    confidence: float
    gaps: GapReport | None = None

    @property
    def uncertainty(self) -> Uncertainty:
        return self.findings.uncertainty

    @property
    def rows_used(self) -> int:
        return self.scene.rows + (self.gaps.unanswered if self.gaps else 0)

    @cached_property
    def coefficients(self) -> Coefficients:
        variances = self.uncertainty.covariance.diagonal()[:-1]
        estimates = self.findings.coefficients
        return Coefficients.of(
            self.cases.terms.names(),
            estimates,
            variances,
            self.uncertainty.freedom,
            self.confidence,
            self.uncertainty.shift,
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
        kinds = [f"{count:,} {words[kind]}" for kind, count in self.counts.items() if count]
        if self.gaps and self.gaps.unanswered:
            kinds.append(f"{self.gaps.unanswered:,} with no response")
        rows = counted(self.rows_used, "row")
        sentence = f"{rows}." if kinds == [f"{self.rows_used:,} exact"] else f"{rows}: {listed(kinds)}."
        return f"{sentence} {self.gaps.sentence()}" if self.gaps else sentence

    def errors_sentence(self) -> str:
        sentence = {
            "classical": "Standard errors assume independent rows of equal spread.",
            "robust": "Standard errors allow for unequal spread (HC3).",
            "grouped": f"Standard errors allow for {counted(self.groups or 0, 'group')} of related rows "
            "(cluster jackknife).",
            "repeats": "Rows with the same predictors are alike, so standard errors allow for "
            f"{counted(self.groups or 0, 'such group')} (cluster jackknife).",
            "serial": "Standard errors allow for noise that carries over from row to row (serial correlation).",
        }[self.uncertainty.errors]
        if self.uncertainty.shift.any():
            sentence += " Unequal spread biases a censored fit, so intervals reach further on that side."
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
        if self.gaps:
            tables.insert(1, self.gaps.table(self.coefficients, self.scene))
        whole = (self.findings.r_squared, self.findings.sigma, self.findings.log_likelihood, *self._criteria().values())
        tables.append(
            Table(
                f"The whole fit{', averaged over the imputations' if self.gaps else ''}",
                ("R²", "σ", "Log-likelihood", "AIC", "BIC"),
                (whole,),
            )
        )
        if rivals := self.scaled.rivals:
            rows = tuple((DISTRIBUTIONS[name].capitalize(), value, self._aic(value)) for name, value in rivals.items())
            chosen = list(rivals).index(self.scaled.distribution or "")
            title = "Distributions, on one imputation" if self.gaps else "Distributions"
            tables.append(Table(title, ("Distribution", "Log-likelihood", "AIC"), rows, emphasised=chosen))
        return tuple(tables)

    def values(self) -> dict[str, Any]:
        coefficients = self.coefficients
        rows = self.scene.rows
        is_exact = self.counts["exact"] == rows and not self.cases.is_lifetime
        unspent = 1 - len(coefficients.names) / rows
        return {
            "coefficients": coefficients.by_name(coefficients.estimates),
            "standard_errors": coefficients.by_name(coefficients.errors),
            "model_standard_errors": coefficients.by_name(np.sqrt(self.findings.model_variances)),
            "degrees_of_freedom": coefficients.by_name(coefficients.freedom),
            "errors": self.uncertainty.errors,
            "intervals": coefficients.by_name(coefficients.intervals),
            "p_values": coefficients.by_name(coefficients.p_values),
            "sigma": self.findings.sigma,
            "residual_standard_error": self.findings.sigma / unspent**0.5 if is_exact else None,
            "log_sigma_standard_error": float(np.sqrt(self.uncertainty.covariance[-1, -1])),
            "r_squared": self.findings.r_squared,
            **self._criteria(),
            "scale": "log" if self.scene.logged else "raw",
            "distribution": self.scene.distribution,
            "log_likelihood": self.findings.log_likelihood,
            "rows_used": self.rows_used,
            "counts": self.counts,
            "groups": self.groups,
            "without_censored": None if self.scene.biased is None else coefficients.by_name(self.scene.biased),
            **self._gap_values(),
            **(self._lifetime_values() if self.cases.is_lifetime else {}),
        }

    def _gap_values(self) -> dict[str, Any]:
        gaps = self.gaps
        complete = self.scene.complete
        return {
            "imputations": gaps and gaps.imputations,
            "missing_information": gaps and self.coefficients.by_name(gaps.lost),
            "gaps": gaps.cells if gaps else self.cases.gap_counts(),
            "complete_rows": gaps.complete_rows if gaps else self.scene.rows,
            "complete_rows_coefficients": None if complete is None else self.coefficients.by_name(complete),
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
        hazards = log_hazard_ratios(times, self.findings.sigma, self.uncertainty.covariance[1:, 1:])
        return {"time": times, "hazard": hazards if self.scene.distribution == "weibull" else None}

    def _aic(self, log_likelihood: float) -> float:
        return 2 * len(self.uncertainty.covariance) - 2 * log_likelihood

    def _criteria(self) -> dict[str, float]:
        penalty = len(self.uncertainty.covariance) * float(np.log(self.scene.rows))
        return {"aic": self._aic(self.findings.log_likelihood), "bic": penalty - 2 * self.findings.log_likelihood}
