"""Whether a regression's noise looks normal and even, judged without pretending that limits are readings."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy import special

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.regression.figures import reading_points, sample_note
from workbench.analyses.settings import Settings
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.readings import stand_in_values
from workbench.engine.regression.turnbull import estimate_distribution
from workbench.models.figures.figure import Axis, Figure, Line, Points, Rule
from workbench.models.regression.model import RegressionModel, on_scale
from workbench.models.result import Result

_CLOSE_SDS = 0.3
_QUANTILES_APART = 0.04
_RESIDUAL = "Residual, in units of σ"


@dataclass(frozen=True)
class ResidualInputs:
    model: Annotated[RegressionModel, Input("Fit", "A fitted regression.", in_form=False)]


def check_residuals(inputs: ResidualInputs, settings: Settings, progress: Progress) -> Result:
    model, scene = inputs.model, inputs.model.scene
    fitted = scene.terms.design(scene.terms.bases(scene.values), len(scene.lower)) @ model.coefficients
    lower, upper = ((on_scale(end, scene.logged) - fitted) / model.sigma for end in (scene.lower, scene.upper))
    expected, observed = residual_quantiles(lower, upper, progress)
    reach = np.array([expected.min(initial=-2), expected.max(initial=2)])
    apart = np.unique(expected // _QUANTILES_APART, return_index=True)[1]
    quantiles = Figure(
        "Q-Q plot of the residuals" + sample_note(scene),
        Axis("Normal quantile"),
        Axis(_RESIDUAL),
        (
            Line(reach, reach, "Normal noise", "muted", dashed=True),
            Points(expected[apart], observed[apart], "Residuals", size=6),
        ),
    )
    points = reading_points(scene.in_original_units(fitted), stand_in_values(lower, upper), lower, upper)
    fitted_axis = Axis(f"Fitted {scene.response}", "log" if scene.logged else "linear")
    spread = Figure("Residuals by fitted value" + sample_note(scene), fitted_axis, Axis(_RESIDUAL), (Rule(0), *points))
    headline = "The readings are too coarse to show the shape of the noise."
    if len(expected):
        gap = np.quantile(np.abs(observed - expected), 0.9)
        headline = f"The noise is {'close to' if gap < _CLOSE_SDS else 'unlike'} the bell curve that the fit assumes: "
        headline += f"nine tenths of the Q-Q plot lie within {gap:.2f} σ of the line."
    detail = (
        "Censored and binned rows count as the ranges that they are (Turnbull's estimate), so the Q-Q plot ends where "
        "the readings say no more. A bend suggests another scale or a missing term."
    )
    return Result(headline, detail, (quantiles, spread))


def residual_quantiles(lower: Floats, upper: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """One pair of normal and observed quantiles for each place where residuals are known to lie, at its middle."""
    found = estimate_distribution(lower, upper, progress)
    shares = np.cumsum(found.masses) - found.masses / 2
    # EM only approaches the places that hold nothing; any real one holds about a row or more.
    known = np.isfinite(found.upper - found.lower) & (found.masses > 0.1 / len(lower))
    return special.ndtri(shares[known]), (found.lower[known] + found.upper[known]) / 2


CHECK_RESIDUALS = Analysis("regression residuals", "Regression residuals", check_residuals)
