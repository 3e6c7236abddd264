"""A fit's coefficients with their uncertainty, and their tables."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats, Integers
from workbench.models.regression.model import Scene
from workbench.models.result import Cell, Table
from workbench.wording import listed

_COMPLETE = "Complete rows only"
_LOST = "Information lost"
_Columns = dict[str, Floats | list[Cell] | None]


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Estimates whose intervals and tests are Student's t, each with its own degrees of `freedom`."""

    names: list[str]
    estimates: Floats
    errors: Floats
    freedom: Floats
    confidence: float

    @classmethod
    def of(
        cls, names: list[str], estimates: Floats, variances: Floats, freedom: Floats, confidence: float
    ) -> "Coefficients":
        return cls(names, estimates, np.sqrt(np.maximum(variances, 1e-300)), freedom, confidence)

    @property
    def intervals(self) -> Floats:
        """(estimates, 2)."""
        margins = self.errors * special.stdtrit(self.freedom, (1 + self.confidence) / 2)
        return np.column_stack([self.estimates - margins, self.estimates + margins])

    @property
    def p_values(self) -> Floats:
        return 2 * special.stdtr(self.freedom, -np.abs(self.estimates) / self.errors)

    def by_name(self, numbers: Floats) -> dict[str, float]:
        return dict(zip(self.names, numbers.tolist(), strict=True))

    def take(self, places: Integers) -> "Coefficients":
        names = [self.names[place] for place in places]
        return Coefficients(names, self.estimates[places], self.errors[places], self.freedom[places], self.confidence)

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
    return Coefficients.of(effects.names, -slopes / sigma, variances / sigma**2, effects.freedom, effects.confidence)


def coefficient_table(coefficients: Coefficients, scene: Scene, lost: Floats | None = None) -> Table:
    """`lost` is each term's share of information that went with the gaps."""
    columns: _Columns = {
        "Estimate": coefficients.estimates,
        "Std. error": coefficients.errors,
        "p-value": _p_cells(coefficients),
        **dict(zip(interval_headings(coefficients.confidence), coefficients.intervals.T, strict=True)),
        "If censored dropped": scene.biased,
        _COMPLETE: scene.complete,
        _LOST: lost,
    }
    title = f"Coefficients for {f'ln({scene.response})' if scene.logged else scene.response}{_baselines(scene)}"
    return _table(title, coefficients.names, columns)


def ratio_table(kind: str, effects: Coefficients, scene: Scene, lost: Floats | None = None) -> Table:
    """`effects` are the logarithms of this `kind` of ratio. `lost` has an entry for the intercept too."""
    columns: _Columns = {
        f"{kind} ratio": ratios(effects.estimates),
        **dict(zip(interval_headings(effects.confidence), ratios(effects.intervals).T, strict=True)),
        "p-value": _p_cells(effects),
        _COMPLETE: ratios(scene.complete[1:]) if kind == "Time" and scene.complete is not None else None,
        _LOST: None if lost is None else lost[1:],
    }
    return _table(f"{kind} ratios{_baselines(scene)}", effects.names, columns)


def _table(title: str, terms: list[str], columns: _Columns) -> Table:
    given = {
        heading: cells if isinstance(cells, list) else cells.tolist()
        for heading, cells in columns.items()
        if cells is not None
    }
    rows = tuple(zip(terms, *given.values(), strict=True))
    return Table(title, ("Term", *given), rows, {_LOST: "percent"} if _LOST in given else {})


def _p_cells(coefficients: Coefficients) -> list[Cell]:
    return [value or "<1e-300" for value in coefficients.p_values.tolist()]


def _baselines(scene: Scene) -> str:
    firsts = [f"{part.name}={part.levels[0]}" for part in scene.terms.predictors if part.levels]
    return f", compared with {listed(firsts)}" if firsts else ""
