"""Turns the chosen columns, shapes and interactions into a regression's terms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench import limits
from workbench.analyses.regression.settings import ModelSettings
from workbench.arrays import Floats, Integers
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.regression.terms import DEGREES, SHAPES, Predictor, Terms, years
from workbench.models.tables.column import Column
from workbench.wording import counted, quoted

_COPIES_OF_THE_DESIGN = 4


def terms_of(columns: Sequence[Column], settings: ModelSettings, rows: Integers) -> Terms:
    """`columns` hold only these `rows` of their table."""
    names = [column.name for column in columns]
    shapes = {_predictor_named(name, names, "shapes"): shape for name, shape in settings.shapes.items()}
    predictors = tuple(_predictor(column, shapes.get(column.name), rows) for column in columns)
    terms = Terms(predictors, tuple(dict.fromkeys(interaction_pair(text, names) for text in settings.interactions)))
    _check_size(terms, len(rows))
    return terms


def check_values(terms: Terms, values: Mapping[str, Floats]) -> None:
    wild = [name for name, basis in terms.bases(values).items() if not _has_a_sum(basis)]
    if wild:
        raise InputError(f"{quoted(wild)} holds infinite or enormous numbers. Correct those cells.", "predictors")


def _has_a_sum(basis: Floats) -> bool:
    return bool(np.isfinite(basis.sum()) or np.isfinite(np.nansum(basis)))


def interaction_pair(text: str, names: list[str]) -> tuple[str, str]:
    """The two predictors in `A:B`, whose own names may hold colons, in the order of `names`."""
    for place in (place for place, letter in enumerate(text) if letter == ":"):
        sides = [text[:place], text[place + 1 :]]
        if len(pair := set(match_names(sides, names).values())) == 2:
            first, second = sorted(pair, key=names.index)
            return first, second
    raise InputError(f"“{text}” is not a pair of different predictors. Write A:B, both among them.", "interactions")


def _predictor_named(name: str, names: list[str], option: str) -> str:
    if (match := match_names([name], names).get(name)) is None:
        raise InputError(f"“{name}” is not among the predictors. Add it to them.", option)
    return match


def _predictor(column: Column, shape: str | None, rows: Integers) -> Predictor:
    if shape is not None and shape not in SHAPES:
        raise InputError(f"“{shape}” is not a shape. The shapes are {quoted(SHAPES, 10)}.", "shapes")
    if column.missing == len(column):
        raise InputError(f"“{column.name}” is missing in every row that has a response. Remove it.", "predictors")
    is_numeric = column.kind in ("number", "date")
    if shape == "category" or (shape is None and (column.banded or not is_numeric)):
        return _categorical(column, asked_for=shape is not None)
    if not is_numeric:
        raise InputError(f"“{column.name}” does not hold numbers, so it can only enter as categories.", "shapes")
    predictor = Predictor(column.name, shape or "linear", is_date=column.kind == "date")
    values = years(column) if predictor.is_date else column.numbers("predictors")
    if predictor.is_logged and values[least := np.nanargmin(values)] <= 0:
        raise InputError(
            f"“{column.name}” is {values[least]:g} in row {rows[least] + 1:,}, and only positive numbers have a "
            "logarithm. Choose another shape for it, or leave out such rows.",
            "shapes",
        )
    if DEGREES.get(predictor.shape, 1) > 1 and abs(mean := np.nanmean(values)) > 10 * (spread := np.nanstd(values)) > 0:
        # Powers of numbers far from zero, such as years, are all but collinear.
        return replace(predictor, centre=round(float(mean), -int(np.floor(np.log10(spread)))))
    return predictor


def _categorical(column: Column, asked_for: bool) -> Predictor:
    codes, labels = column.categories()
    levels = tuple(labels[code] for code in np.flatnonzero(np.bincount(codes[codes >= 0])))
    if len(levels) < 2:
        raise InputError(f"“{column.name}” is “{levels[0]}” in every row used. Remove it.", "predictors")
    words = [level for level in levels if not level.lstrip("+-").replace(".", "", 1).isdecimal()]
    if not asked_for and words and len(levels) > 4 * len(words):
        raise InputError(
            f"“{column.name}” holds numbers, but also {quoted(words, 3)}. Correct those cells, or set its shape to "
            "categories if each value is one.",
            "predictors",
        )
    return Predictor(column.name, "category", levels)


def _check_size(terms: Terms, rows: int) -> None:
    count = terms.count()
    widest = max(terms.predictors, key=lambda predictor: len(predictor.levels), default=None)
    way_out = "Use fewer predictors or interactions."
    if widest is not None and len(widest.levels) > count // 4:
        way_out = f"“{widest.name}” has {len(widest.levels):,} categories: remove it, or merge some."
    limits.REGRESSION_TERMS.check(count, f"A model with {count:,} terms", way_out)
    if rows <= count:
        raise InputError(f"{counted(rows, 'usable row')} cannot fix {counted(count, 'term')} and σ. {way_out}")
    limits.check_memory(8.0 * _COPIES_OF_THE_DESIGN * count * rows, "This regression", way_out)
    if len(set(names := terms.names())) < count:
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two terms would both be called “{twice}”. Rename that column.", "predictors")
