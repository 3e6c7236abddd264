"""A fit's coefficients with their uncertainty, as a table and as a sentence."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.analyses.regression.cases import Cases
from workbench.arrays import Floats
from workbench.models.regression.model import RegressionModel, Scene
from workbench.models.result import Table
from workbench.wording import listed, number


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Wald intervals and tests: normal, or with groups, Student's t on one less than their number."""

    names: list[str]
    estimates: Floats
    errors: Floats
    low: Floats
    high: Floats
    p_values: Floats

    @classmethod
    def of(cls, cases: Cases, model: RegressionModel, confidence: float) -> "Coefficients":
        estimates, errors = model.coefficients, np.sqrt(np.maximum(model.covariance.diagonal()[:-1], 1e-300))
        freedom = np.inf if cases.groups is None else float(cases.groups.max())
        margin = errors * special.stdtrit(freedom, (1 + confidence) / 2)
        p_values = 2 * special.stdtr(freedom, -np.abs(estimates) / errors)
        return cls(cases.terms.names(), estimates, errors, estimates - margin, estimates + margin, p_values)

    def by_name(self, numbers: Floats) -> dict[str, float]:
        return dict(zip(self.names, numbers.tolist(), strict=True))


def headline(model: RegressionModel, coefficients: Coefficients, confidence: float) -> str:
    """The effect along the plot where one number tells it, and otherwise the spread."""
    scene = model.scene
    predictor = next((part for part in scene.terms.predictors if part.name == scene.against), None)

    def with_interval(numbers: Floats, unit: str = "") -> str:
        estimate, low, high = (number(value, 3) + unit for value in (numbers[0], *sorted(numbers[1:])))
        return f"{estimate} ({100 * confidence:g}% interval {low} to {high})"

    def effect(index: int) -> Floats:
        return np.array([part[index] for part in (coefficients.estimates, coefficients.low, coefficients.high)])

    if predictor is None:
        return f"The median of {scene.response} is {with_interval(scene.in_original_units(effect(0)))}."
    if len(names := predictor.term_names()) > 1 or any(predictor.name in pair for pair in scene.terms.interactions):
        spread = f"a factor of {number(np.exp(model.sigma), 3)}" if scene.logged else number(model.sigma, 3)
        return f"Readings of {scene.response} typically differ from the fit by {spread}."
    step = {
        "linear": f"Each {'year' if predictor.is_date else 'unit'} of {predictor.name}",
        "log": f"Each doubling of {predictor.name}",
        "log10": f"Each tenfold rise in {predictor.name}",
        "category": f"Changing {predictor.name} from {' to '.join(predictor.levels)}",
    }[predictor.shape]
    change = effect(coefficients.names.index(names[0])) * (np.log(2) if predictor.shape == "log" else 1)
    change = 100 * np.expm1(np.minimum(change, 700)) if scene.logged else change
    if change[1] < 0 < change[2]:
        return f"{step} goes with no clear change in {scene.response}: {with_interval(change, '%' * scene.logged)}."
    size = np.copysign(1, change[0]) * change
    direction = "a rise" if change[0] > 0 else "a fall"
    return f"{step} goes with {direction} in {scene.response} of {with_interval(size, '%' * scene.logged)}."


def coefficient_table(coefficients: Coefficients, scene: Scene, confidence: float) -> Table:
    level = f"{100 * confidence:g}%"
    columns = {
        "Estimate": coefficients.estimates,
        "Std. error": coefficients.errors,
        "p-value": coefficients.p_values,
        f"{level} from": coefficients.low,
        f"{level} to": coefficients.high,
    }
    if scene.biased is not None:
        columns["If censored dropped"] = scene.biased
    title = f"Coefficients for {f'ln({scene.response})' if scene.logged else scene.response}"
    if firsts := [f"{part.name}={part.levels[0]}" for part in scene.terms.predictors if part.levels]:
        title += f", compared with {listed(firsts)}"
    cells = {heading: numbers.tolist() for heading, numbers in columns.items()}
    cells["p-value"] = [value or "<1e-300" for value in cells["p-value"]]
    rows = zip(coefficients.names, *cells.values(), strict=True)
    return Table(title, ("Term", *columns), tuple(rows))
