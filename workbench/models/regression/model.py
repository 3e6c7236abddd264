"""A fitted censored regression, and the sample of its rows that the plots show."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.checks import Checked, check_shapes, require
from workbench.models.regression.terms import Bases, Terms
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet


@dataclass(frozen=True, eq=False)
class Scene(Checked):
    """All that is known before EM starts. It travels with every estimate, so that a running fit can be drawn.

    `values`, `lower` and `upper` are of the rows on show, in original units, out of `rows` in the fit. `averages`
    are each predictor's terms over all rows. `against` names the predictor along the plot, if there is any.
    `biased` are the coefficients from dropping the censored rows.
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

    def check(self) -> None:
        check_shapes((self.lower, "n"), (self.upper, "n"))

    def in_original_units(self, fitted: Floats) -> Floats:
        return np.exp(np.minimum(fitted, 700)) if self.logged else fitted


def on_scale(values: Floats, logged: bool) -> Floats:
    """On the log scale, a limit of zero or less is no limit."""
    return np.log(values, out=np.full(np.shape(values), -np.inf), where=values > 0) if logged else values


@dataclass(frozen=True, eq=False)
class RegressionModel(Revised, Checked):
    """`covariance` is of (coefficients, ln σ). `ranges` holds each predictor's least and greatest value in the fit."""

    scene: Scene
    coefficients: Floats
    sigma: float
    covariance: Floats
    ranges: Mapping[str, tuple[float, float]]
    trained_on: RowSet

    def check(self) -> None:
        check_shapes((self.coefficients, "n"), (self.covariance, "m m"))
        require(len(self.covariance) == len(self.coefficients) + 1, "the covariance does not fit the coefficients")
