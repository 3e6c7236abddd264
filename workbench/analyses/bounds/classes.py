"""Structural risk minimisation: of several classes of models, the one with the least bound."""

import math
from collections.abc import Sequence

import numpy as np

from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.choice_settings import MEASURES, ChoiceSettings
from workbench.analyses.tables.typed_cells import cell_number, named_rows
from workbench.arrays import Floats
from workbench.engine.bounds.complexity import rademacher_penalty, vc_complexity
from workbench.engine.bounds.tails import binomial_upper
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Result, Table
from workbench.wording import number, percent

_FIELD = "classes"
_RANGES = {"vc": (0, 1e15), "size": (1, 1e300), "bits": (0, 1e15), "rademacher": (0, 1)}


def compare_classes(settings: ChoiceSettings) -> Result:
    names, rows = named_rows(settings.classes, "class", _FIELD)
    trials, delta, measure = settings.trials, sure.risk(settings), settings.measure

    def numbers(place: int, heading: str, least: float, most: float, whole: bool = False) -> Floats:
        cells = zip(names, rows, strict=True)
        return np.array(
            [cell_number(row[place], f"{heading} of “{name}”", _FIELD, least, most, whole) for name, row in cells]
        )

    errors, sizes = numbers(0, "“Errors”", 0, trials, True), numbers(1, f"“{MEASURES[measure]}”", *_RANGES[measure])
    priors, observed = _priors(names, [row[2] for row in rows]), errors / trials
    if measure in ("size", "bits"):
        costs = np.log(sizes) if measure == "size" else sizes * math.log(2)
        penalties = binomial_upper(errors, trials, delta, costs - np.log(priors)) - observed
    else:
        complexities = vc_complexity(sizes, trials) if measure == "vc" else sizes
        penalties = rademacher_penalty(complexities, trials, delta, -np.log(priors))
    bounds = np.minimum(1.0, observed + penalties)
    best = int(bounds.argmin())
    winner = best if bounds[best] < 1 else None
    if winner is None:
        headline = "Every class's bound is 100%, which is uninformative. Use more cases or simpler classes."
    else:
        headline = f"Choose “{names[best]}”. {sure.guarantee(delta, 'its true error', bounds[best])}"
    two_answers = ", whose models give one of two answers," if measure in ("vc", "rademacher") else ""
    return Result(
        headline,
        f"Its training error of {percent(observed[best])} plus a penalty of {percent(min(1, penalties[best]))} is the "
        f"least such sum. "
        * (winner is not None)
        + f"This holds if the cases were drawn independently, like future ones, and the classes{two_answers} were "
        "fixed beforehand.",
        (_figure(names, observed, np.minimum(1.0, penalties), bounds, winner),),
        (
            Table(
                "",
                ("Class", "Training error", "Penalty", sure.AT_MOST, "Share of the risk"),
                tuple(zip(names, *(part.tolist() for part in (observed, penalties, bounds, priors)), strict=True)),
                {**sure.BOUND_STYLES, "Share of the risk": "percent"},
                winner,
            ),
        ),
        values={"bound": float(bounds[best]), "winner": None if winner is None else names[best]},
    )


def _priors(names: Sequence[str], cells: Sequence[str]) -> Floats:
    """Empty cells share equally what the others leave."""
    priors = np.array(
        [
            cell_number(text, f"“Prior” of “{name}”", _FIELD, 0, 1) if text.strip() else np.nan
            for name, text in zip(names, cells, strict=True)
        ]
    )
    total, empty = np.nansum(priors), np.isnan(priors)
    if total > 1 + 1e-12:
        raise InputError(f"The priors sum to {number(total, 6)}, but may not exceed 1. Lower or clear some.", _FIELD)
    priors[empty] = (1 - total) / max(1, empty.sum())
    if (priors <= 0).any():
        raise InputError(f"“{names[int(priors.argmin())]}” is left with no prior. Give it some, or remove it.", _FIELD)
    return priors


def _figure(names: tuple[str, ...], observed: Floats, penalties: Floats, bounds: Floats, winner: int | None) -> Figure:
    places = np.arange(len(names))
    layers: list[Layer] = []
    for label, values, colour in (("Training error", observed, 1), ("Penalty", penalties, 2), ("Their sum", bounds, 0)):
        layers += [
            Line(places, values, label, colour, dashed=label == "Penalty", width=2.0 + (colour == 0)),
            Points(places, values, colour=colour, size=7),
        ]
    if winner is not None:
        layers.append(Points(places[[winner]], bounds[[winner]], "Winner", "text", "diamond", 16))
    x = Axis("Class", categories=names, limits=(-0.4, len(names) - 0.6))
    return Figure("Fit against complexity", x, Axis("Error", style="percent"), tuple(layers))
