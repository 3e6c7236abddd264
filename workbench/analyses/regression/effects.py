"""A fit's effects as comparisons that a sentence can state, and the sentence about the strongest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from workbench.analyses.regression.coefficients import Coefficients, ratios
from workbench.arrays import Floats
from workbench.engine.regression.gaps.pooling import Findings
from workbench.engine.regression.noise import noise_of
from workbench.models.regression.model import RegressionModel, Scene
from workbench.models.regression.terms import DEGREES, Predictor
from workbench.wording import number

_ALONG_A_CURVE = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_AS_A_PERCENTAGE = 2.0


@dataclass(frozen=True, eq=False)
class Comparison:
    """The fit differs by `weights @ coefficients` where `change` holds. One with a `partner` is an interaction."""

    predictor: str
    change: str
    weights: Floats
    partner: str = ""


Ranges = Mapping[str, tuple[float, float]]


def comparisons(scene: Scene, ranges: Ranges) -> list[Comparison]:
    """Each predictor's, with the others at their averages, and then one for each term of an interaction."""
    terms = scene.terms
    found = []
    for predictor in terms.predictors:
        changes, starts, ends = zip(*_changes(predictor, scene.values[predictor.name], ranges), strict=True)
        bases = {**scene.averages, predictor.name: predictor.basis(np.array([*starts, *ends], float))}
        before, after = np.split(terms.design(bases, 2 * len(changes)), 2)
        found += [Comparison(predictor.name, *pair) for pair in zip(changes, after - before, strict=True)]
    sizes = {predictor.name: len(predictor.term_names()) for predictor in terms.predictors}
    units = iter(np.eye(terms.count())[1 + sum(sizes.values()) :])
    for first, second in terms.interactions:
        found += [Comparison(first, "", next(units), second) for _ in range(sizes[first] * sizes[second])]
    return found


def sizes_of(found: list[Comparison], findings: Findings, confidence: float) -> Coefficients:
    doubt = findings.uncertainty
    weights = np.array([comparison.weights for comparison in found])
    variances = (weights @ doubt.covariance[:-1, :-1] * weights).sum(axis=1)
    least_freedom = np.where(weights != 0, doubt.freedom, doubt.freedom.max()).min(axis=1)
    names = [comparison.change for comparison in found]
    return Coefficients.of(
        names, weights @ findings.coefficients, variances, least_freedom, confidence, weights @ doubt.shift
    )


def strongest(sizes: Coefficients) -> int:
    """By p-value, and where those underflow, by t."""
    return int(np.lexsort((-np.abs(sizes.estimates) / sizes.errors, sizes.p_values))[0])


def headline(scene: Scene, found: list[Comparison], sizes: Coefficients) -> str:
    """The strongest of several is often clear by chance, so its p-value is multiplied by their number (Bonferroni)."""
    best = strongest(sizes)
    comparison = found[best]
    change = np.array([sizes.estimates[best], *sizes.intervals[best]])
    doubt = (1 - sizes.confidence) / sizes.p_values[best] if sizes.p_values[best] else np.inf
    if doubt > len(found):
        return _claim(scene, comparison, change, sizes.confidence)
    if len(found) == 1:
        amount = _with_interval(100 * (ratios(change) - 1) if scene.logged else change, sizes.confidence, scene.logged)
        return (
            f"There is no clear change in {scene.response} with {comparison.predictor}: where {comparison.change}, "
            f"it differs by {amount}."
        )
    names = {other.predictor for other in found}
    subject = comparison.predictor if len(names) == 1 else f"any one of the {len(names)} predictors"
    sentence = f"There is no clear change in {scene.response} with {subject}"
    if doubt > 1:
        return f"{sentence}: the strongest of {len(found)} comparisons, on {comparison.predictor}, could be chance."
    return f"{sentence}."


def centre_headline(model: RegressionModel, freedom: Floats, confidence: float) -> str:
    """For a fit with no predictor. On the raw scale its centre is the mean, which need not be the cells' median."""
    offset = model.sigma * noise_of(model.scene.distribution).quantile(0.5)
    median = Coefficients.of(
        [""], model.coefficients + offset, model.variances(np.ones((1, 1)), offset), freedom, confidence
    )
    numbers = model.scene.in_original_units(np.array([median.estimates[0], *median.intervals[0]]))
    centre = "median" if model.scene.logged else "mean"
    return f"The {centre} of {model.scene.response} is {_with_interval(numbers, confidence)}."


def _claim(scene: Scene, comparison: Comparison, change: Floats, confidence: float) -> str:
    if comparison.partner:
        return f"How {scene.response} changes with {comparison.predictor} depends on {comparison.partner}."
    interacts = any(comparison.predictor in pair for pair in scene.terms.interactions)
    subject = f"{scene.response} is" if scene.distribution is None else "lifetimes are"
    opening = f"Where {comparison.change}, {subject}{' on average' if interacts else ''}"
    rises = change[0] > 0
    if scene.distribution is not None:
        ratio = ratios(change)[0]
        size = f"{number(100 * abs(ratio - 1), 3)}% {'longer' if rises else 'shorter'}"
        size = "longer" if ratio > _MOST_AS_A_PERCENTAGE else size
        return f"{opening} {size}: a time ratio of {_with_interval(ratios(change), confidence)}."
    if scene.logged and ratios(change[0]) > _MOST_AS_A_PERCENTAGE:
        return f"{opening} {_with_interval(ratios(change), confidence, word='times as high')}."
    sizes = np.abs(100 * (ratios(change) - 1) if scene.logged else change)
    return f"{opening} {_with_interval(sizes, confidence, scene.logged, 'higher' if rises else 'lower')}."


def _with_interval(numbers: Floats, confidence: float, in_percent: bool = False, word: str = "") -> str:
    """`numbers` are the estimate and its two ends."""
    unit = "%" if in_percent else ""
    estimate, low, high = (number(value, 3) + unit for value in (numbers[0], *sorted(numbers[1:])))
    return f"{f'{estimate} {word}'.strip()} ({100 * confidence:g}% interval {low} to {high})"


def _changes(predictor: Predictor, shown: Floats, ranges: Ranges) -> Iterator[tuple[str, float, float]]:
    """The words for each change worth stating, and the values that it goes from and to."""
    name = predictor.name
    least, most = ranges[name]
    if predictor.levels:
        for place, level in enumerate(predictor.levels[1:], 1):
            yield f"{name} is {level} rather than {predictor.levels[0]}", 0, place
    elif not predictor.is_date and np.isin(shown, (least, most)).all():
        yield f"{name} is {number(most)} rather than {number(least)}", least, most
    elif predictor.shape == "log":
        yield f"{name} is twice as high", 1, 2
    elif predictor.shape == "log10":
        yield f"{name} is ten times as high", 1, 10
    elif DEGREES[predictor.shape] > 1:
        start, *ends = np.unique([*np.quantile(shown, _ALONG_A_CURVE, method="nearest"), most])[: len(_ALONG_A_CURVE)]
        for begin, end in [(start, end) for end in ends] or [(least, most)]:
            yield f"{name} is {_value(predictor, end)} rather than {_value(predictor, begin)}", begin, end
    elif predictor.is_date:
        yield (f"{name} is a year later", 0, 1) if most - least > 1 else (f"{name} is a day later", 0, 1 / 365.2425)
    else:
        step = 10 ** np.floor(np.log10((most - least) / 2))
        yield f"{name} is {number(step)} higher", 0, step


def _value(predictor: Predictor, value: float) -> str:
    return f"{value:.1f}" if predictor.is_date else f"{value:.4g}"
