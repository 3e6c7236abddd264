"""A fitted censored regression, and the sample of its rows that the plots show."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.arrays import Flags, Floats
from workbench.checks import Checked, check_shapes, require
from workbench.models.regression.terms import Bases, Predictor, Terms
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet

DISTRIBUTIONS = {"weibull": "Weibull", "lognormal": "log-normal", "loglogistic": "log-logistic"}


@dataclass(frozen=True, eq=False)
class Scene(Checked):
    """All that is known before EM starts. It travels with every estimate, so that a running fit can be drawn.

    `values`, `lower` and `upper` are of the rows on show, in original units, out of `rows` in the fit. `averages`
    are each predictor's terms over all rows. `against` names the predictor along the plot, if there is any.
    `biased` are the coefficients from dropping the censored rows. Only lifetimes have a `distribution`.
    Where predictors have gaps, `values` are one imputation, `imputed` marks the cells that it drew, and `complete` are
    the coefficients from the rows without any.
    """

    response: str
    logged: bool
    terms: Terms
    rows: int
    values: Mapping[str, Floats]
    lower: Floats
    upper: Floats
    averages: Bases
    against: str | None
    biased: Floats | None
    distribution: str | None = None
    imputed: Mapping[str, Flags] = field(default_factory=dict)
    complete: Floats | None = None

    def check(self) -> None:
        check_shapes((self.lower, "n"), (self.upper, "n"), *((flags, "n") for flags in self.imputed.values()))
        require(self.distribution is None or self.distribution in DISTRIBUTIONS, "the distribution is unknown")

    def shown_design(self) -> Floats:
        return self.terms.design(self.terms.bases(self.values), len(self.lower))

    def predictor_on_show(self) -> Predictor | None:
        return next((part for part in self.terms.predictors if part.name == self.against), None)

    def in_original_units(self, fitted: Floats) -> Floats:
        return np.exp(np.minimum(fitted, 700)) if self.logged else fitted


def on_scale(values: Floats, logged: bool) -> Floats:
    """On the log scale, a limit of zero or less is no limit."""
    if not logged:
        return values
    positive = np.asarray(np.maximum(values, 0.0))
    with np.errstate(divide="ignore"):
        return np.log(positive, out=positive)


@dataclass(frozen=True, eq=False)
class Spread(Checked):
    """Noise that changes along `(design - centre) @ direction`: ln(its σ / the overall one) is `levels` at `knots`."""

    direction: Floats
    knots: Floats
    levels: Floats

    def check(self) -> None:
        check_shapes((self.direction, "terms"), (self.knots, "n"), (self.levels, "n"))


@dataclass(frozen=True, eq=False)
class RegressionModel(Revised, Checked):
    """`ranges` holds each predictor's least and greatest value in the fit.

    `covariance` is of (coefficients, ln σ), with the terms measured from any `centre`.
    """

    scene: Scene
    coefficients: Floats
    sigma: float
    covariance: Floats
    ranges: Mapping[str, tuple[float, float]]
    trained_on: RowSet
    centre: Floats | None = None
    spread: Spread | None = None

    def check(self) -> None:
        check_shapes((self.coefficients, "n"), (self.covariance, "m m"), (self.centre, "n"))
        if self.spread is not None:
            check_shapes((self.coefficients, "n"), (self.spread.direction, "n"))
        require(len(self.covariance) == len(self.coefficients) + 1, "the covariance does not fit the coefficients")

    def sigmas(self, design: Floats) -> Floats:
        """The noise's σ at each row."""
        if self.spread is None:
            return np.full(len(design), self.sigma)
        places = self._centred(design) @ self.spread.direction
        return self.sigma * np.exp(np.interp(places, self.spread.knots, self.spread.levels))

    def variances(self, design: Floats, offsets: Floats | float = 0.0) -> Floats:
        """Of each row's fitted value plus its offset, which is a multiple of σ."""
        gradients = np.column_stack([self._centred(design), np.broadcast_to(offsets, len(design))])
        return np.maximum((gradients @ self.covariance * gradients).sum(axis=1), 0)

    def _centred(self, design: Floats) -> Floats:
        return design if self.centre is None else design - self.centre
