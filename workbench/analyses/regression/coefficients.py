"""A fit's coefficients with their uncertainty, and their tables."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats, Integers
from workbench.models.regression.model import Scene
from workbench.models.result import Cell, Style, Table
from workbench.wording import listed

_STYLES: dict[str, Style] = {"p-value": "p-value"}


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Estimates whose intervals and tests are Student's t, each with its own degrees of `freedom`.

    `shifts` are how far they would move without a bias. It has a known direction, so it widens only that side.
    """

    names: list[str]
    estimates: Floats
    errors: Floats
    freedom: Floats
    confidence: float
    shifts: Floats

    @classmethod
    def of(
        cls,
        names: list[str],
        estimates: Floats,
        variances: Floats,
        freedom: Floats,
        confidence: float,
        shifts: Floats | None = None,
    ) -> "Coefficients":
        """The `variances` include the squares of the `shifts`."""
        shifts = np.zeros(len(estimates)) if shifts is None else shifts
        return cls(names, estimates, np.sqrt(np.maximum(variances - shifts**2, 1e-300)), freedom, confidence, shifts)

    @property
    def intervals(self) -> Floats:
        """(estimates, 2)."""
        t = special.stdtrit(self.freedom, (1 + self.confidence) / 2)
        return np.column_stack([self.estimates + side * t * self._errors_towards(side) for side in (-1, 1)])

    @property
    def p_values(self) -> Floats:
        return 2 * special.stdtr(self.freedom, -np.abs(self.estimates) / self._errors_towards(-self.estimates))

    def _errors_towards(self, side: Floats | int) -> Floats:
        return np.hypot(self.errors, np.where(side * self.shifts > 0, self.shifts, 0))

    def by_name(self, numbers: Floats) -> dict[str, float]:
        return dict(zip(self.names, numbers.tolist(), strict=True))

    def take(self, places: Integers) -> "Coefficients":
        names = [self.names[place] for place in places]
        return Coefficients(
            names,
            self.estimates[places],
            self.errors[places],
            self.freedom[places],
            self.confidence,
            self.shifts[places],
        )

    def after_the_intercept(self) -> "Coefficients":
        return self.take(np.arange(1, len(self.names)))


def interval_headings(confidence: float) -> tuple[str, str]:
    return f"{100 * confidence:g}% from", f"{100 * confidence:g}% to"


def ratios(logarithms: Floats) -> Floats:
    return np.exp(np.minimum(logarithms, 700))


def log_hazard_ratios(effects: Coefficients, sigma: float, covariance: Floats) -> Coefficients:
    """For Weibull lifetimes: -β / σ, by the delta method. `covariance` is of (`effects`, ln σ)."""
    slopes = effects.estimates
    variances = covariance.diagonal()[:-1] - 2 * slopes * covariance[-1, :-1] + slopes**2 * covariance[-1, -1]
    return Coefficients.of(
        effects.names,
        -slopes / sigma,
        variances / sigma**2,
        effects.freedom,
        effects.confidence,
        -effects.shifts / sigma,
    )


def coefficient_table(coefficients: Coefficients, scene: Scene) -> Table:
    headings = ["Term", "Estimate", "Std. error", "p-value", *interval_headings(coefficients.confidence)]
    columns = [coefficients.estimates.tolist(), coefficients.errors.tolist(), _p_cells(coefficients)]
    columns += coefficients.intervals.T.tolist()
    if scene.biased is not None:
        headings.append("If censored dropped")
        columns.append(scene.biased.tolist())
    title = f"Coefficients for {f'ln({scene.response})' if scene.logged else scene.response}{_baselines(scene)}"
    return Table(title, tuple(headings), tuple(zip(coefficients.names, *columns, strict=True)), _STYLES)


def ratio_table(kind: str, effects: Coefficients, scene: Scene) -> Table:
    """`effects` are the logarithms of this `kind` of ratio."""
    headings = ("Term", f"{kind} ratio", *interval_headings(effects.confidence), "p-value")
    columns = [ratios(effects.estimates).tolist(), *ratios(effects.intervals).T.tolist(), _p_cells(effects)]
    rows = tuple(zip(effects.names, *columns, strict=True))
    return Table(f"{kind} ratios{_baselines(scene)}", headings, rows, _STYLES)


def _p_cells(coefficients: Coefficients) -> list[Cell]:
    return [value or "<1e-300" for value in coefficients.p_values.tolist()]


def _baselines(scene: Scene) -> str:
    firsts = [f"{part.name}={part.levels[0]}" for part in scene.terms.predictors if part.levels]
    return f", compared with {listed(firsts)}" if firsts else ""
