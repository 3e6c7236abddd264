"""Bounds for a model that was chosen on the cases that scored it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.choice_settings import FROM_DATA, ChoiceSettings
from workbench.analyses.bounds.classes import compare_classes
from workbench.analyses.bounds.estimated import among_columns, among_stumps
from workbench.analyses.inputs import Input
from workbench.engine.bisection import Numbers
from workbench.engine.bounds import tails
from workbench.engine.bounds.complexity import pac_bayes_upper, rademacher_penalty, vc_complexity
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points, Rule
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number, percent

_Curves = Mapping[str, Callable[[Numbers], Numbers]]
"""Each bound by name, as a function of the number of cases. The first is the one to quote."""


@dataclass(frozen=True)
class ChoiceInputs:
    table: Annotated[
        Dataset | None, Input("Table", "The cases on which the models are compared.", needed_if={"method": FROM_DATA})
    ] = None


def run(inputs: ChoiceInputs, settings: ChoiceSettings, progress: Progress) -> Result:
    if inputs.table is not None:
        return (among_stumps if settings.method == "stumps" else among_columns)(inputs.table, settings, progress)
    if settings.method == "classes":
        return compare_classes(settings)
    if settings.method == "pac-bayes":
        return _pac_bayes(settings)
    sure.check_errors(settings.errors, settings.trials)
    return _occam(settings) if settings.method == "occam" else _uniform(settings)


def _occam(settings: ChoiceSettings) -> Result:
    cost, fixed = {
        "size": (math.log(settings.size), f"the class of {number(settings.size)} models"),
        "prior": (-math.log(settings.prior), "the prior, which sums to at most 1 over all models,"),
        "bits": (settings.bits * math.log(2), "the prefix code"),
    }[settings.described_by]
    observed, delta = settings.errors / settings.trials, sure.risk(settings)
    curves = {
        "Occam, binomial tail": lambda cases: tails.binomial_upper(observed * cases, cases, delta, cost),
        "Occam, Chernoff": lambda cases: tails.chernoff_upper(observed * cases, cases, delta, cost),
        "Occam, Hoeffding": lambda cases: tails.hoeffding_upper(observed * cases, cases, delta, cost),
    }
    if not settings.errors:
        curves["Occam, realizable"] = lambda cases: tails.realizable_upper(cases, delta, cost)
    return _result(settings, observed, curves, f"The choice costs {number(cost / math.log(2))} bits.", fixed)


def _uniform(settings: ChoiceSettings) -> Result:
    """For a class that answers one of two ways. A typed complexity is taken to shrink as 1/√n along the curve."""
    observed, delta, by_dimension = settings.errors / settings.trials, sure.risk(settings), settings.method == "vc"

    def complexity(cases: Numbers) -> Numbers:
        if by_dimension:
            return vc_complexity(settings.dimension, cases)
        return settings.complexity * np.sqrt(settings.trials / cases)

    def bound(cases: Numbers) -> Numbers:
        return np.minimum(1.0, observed + rademacher_penalty(complexity(cases), cases, delta))

    curves = {"VC" if by_dimension else "Rademacher, shrinking as 1/√n": bound}
    fact = f"The class's Rademacher complexity is at most {number(complexity(settings.trials), 3)}."
    return _result(settings, observed, curves, fact, "the class, whose models give one of two answers,")


def _pac_bayes(settings: ChoiceSettings) -> Result:
    observed, delta = settings.average_error, sure.risk(settings)
    curves = {"PAC-Bayes": lambda cases: pac_bayes_upper(observed, cases, settings.divergence, delta)}
    fact = "The bound is for drawing a model from the posterior afresh for each case, not for any one model."
    return _result(settings, observed, curves, fact, "the prior", "the randomised classifier's true error")


def _result(
    settings: ChoiceSettings, observed: float, curves: _Curves, fact: str, fixed: str, what: str = "the true error"
) -> Result:
    sizes, trials = sure.sizes_around(settings.trials), settings.trials
    bounds = {name: float(curve(trials)) for name, curve in curves.items()}
    bound = next(iter(bounds.values()))
    lines = (
        Line(sizes, curve(sizes), name, colour, dashed=colour == 2)
        for colour, (name, curve) in enumerate(curves.items())
    )
    layers: tuple[Layer, ...] = (
        Rule(observed, "training error"),
        *lines,
        Points(np.array([trials]), np.array([bound]), size=11),
    )
    axes = Axis("Training cases", "log", "whole"), Axis("True error at most", style="percent")
    rows = tuple(
        (name.removesuffix(", shrinking as 1/√n"), observed, value - observed, value) for name, value in bounds.items()
    )
    return Result(
        sure.guarantee(sure.risk(settings), what, bound),
        f"The training error on {counted(trials, 'case')} is {percent(observed)}. {fact} "
        f"This holds if the cases were drawn independently, like future ones, and {fixed} was fixed beforehand.",
        (Figure("The bound as the training set grows, at the same error rate", *axes, layers),),
        (Table("", ("Bound", "Training error", "Penalty", sure.AT_MOST), rows, sure.BOUND_STYLES, 0),),
        values={"bound": bound},
    )


CHOICE = Analysis("choose", "Choice of a model", run)
