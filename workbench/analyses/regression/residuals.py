"""Whether a regression's noise has the assumed shape and an even spread, with limits taken as limits."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.regression.figures import reading_points, sample_note
from workbench.analyses.settings import Settings
from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.regression.noise import NORMAL, Noise, noise_of
from workbench.engine.regression.readings import stand_in_values
from workbench.engine.regression.turnbull import Places, warm_up
from workbench.models.figures.figure import Axis, Figure, Line, Points, Rule
from workbench.models.regression.model import DISTRIBUTIONS, RegressionModel, on_scale
from workbench.models.result import Result
from workbench.wording import number

_CLOSE_SDS = 0.3
_QUANTILES_APART = 0.04
_RESIDUAL = "Residual, in units of σ"


@dataclass(frozen=True)
class ResidualInputs:
    model: Annotated[RegressionModel, Input("Fit", "A fitted regression.", in_form=False)]


def check_residuals(inputs: ResidualInputs, settings: Settings, progress: Progress) -> Result:
    model, scene = inputs.model, inputs.model.scene
    design = scene.shown_design()
    fitted = design @ model.coefficients
    lower, upper = ((on_scale(end, scene.logged) - fitted) / model.sigma for end in (scene.lower, scene.upper))
    evening = model.sigma / model.sigmas(design)
    noise = noise_of(scene.distribution)
    shape = DISTRIBUTIONS[scene.distribution].capitalize() if scene.distribution else "Normal"
    expected, observed = residual_quantiles(lower * evening, upper * evening, progress, noise)
    reach = np.array([expected.min(initial=-2), expected.max(initial=2)])
    apart = np.unique(expected // _QUANTILES_APART, return_index=True)[1]
    quantiles = Figure(
        "Q-Q plot of the residuals" + sample_note(scene),
        Axis(f"{shape} quantile"),
        Axis(_RESIDUAL),
        (
            Line(reach, reach, f"{shape} noise", "muted", dashed=True),
            Points(expected[apart], observed[apart], "Residuals", size=6),
        ),
    )
    points = reading_points(scene.in_original_units(fitted), stand_in_values(lower, upper), lower, upper)
    fitted_axis = Axis(f"Fitted {scene.response}", "log" if scene.logged else "linear")
    spread = Figure("Residuals by fitted value" + sample_note(scene), fitted_axis, Axis(_RESIDUAL), (Rule(0), *points))
    headline = "The readings are too coarse to show the shape of the noise."
    if len(expected):
        gap = np.quantile(np.abs(observed - expected), 0.9)
        likeness = "close to" if gap < _CLOSE_SDS * noise.variance**0.5 else "unlike"
        assumed = f"{DISTRIBUTIONS[scene.distribution]} shape" if scene.distribution else "bell curve"
        headline = f"The noise is {likeness} the {assumed} that the fit assumes: "
        headline += f"nine tenths of the Q-Q plot lie within {gap:.2f} σ of the line."
    detail = (
        "Censored and binned rows count as the ranges that they are (Turnbull's estimate), so the Q-Q plot ends where "
        "the readings say no more. A bend suggests another scale or a missing term."
    )
    if model.spread is not None:
        factor = np.exp(np.ptp(model.spread.levels))
        detail += f" The spread varies about {number(factor, 2)}-fold, which the Q-Q plot and predictions allow for."
    if scene.imputed:
        detail += " Missing predictors are from one imputation, which makes their rows look as the fit assumes."
    return Result(headline, detail, (quantiles, spread))


def residual_quantiles(
    lower: Floats, upper: Floats, progress: Progress, noise: Noise = NORMAL
) -> tuple[Floats, Floats]:
    """One pair of expected and observed quantiles for each place where residuals are known to lie, at its middle."""
    found = Places.of(lower, upper)
    masses = found.masses(np.ones(len(lower)), progress)
    shares = np.cumsum(masses) - masses / 2
    # EM only approaches the places that hold nothing; any real one holds about a row or more.
    known = np.isfinite(found.upper - found.lower) & (masses > 0.1 / len(lower))
    return noise.quantile(shares[known]), (found.lower[known] + found.upper[known]) / 2


CHECK_RESIDUALS = Analysis("regression residuals", "Regression residuals", check_residuals, warm_up)
