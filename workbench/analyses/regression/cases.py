"""The rows and terms that a regression is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from workbench import limits
from workbench.analyses.regression.response import Response, read_response, response_columns
from workbench.analyses.regression.rows import repeat_codes, repeated_measurements, time_order, usable_rows
from workbench.analyses.regression.settings import RegressionSettings
from workbench.analyses.tables.roles import Subjects, counts_of, overridden, subjects_of
from workbench.arrays import Floats, Integers
from workbench.engine.regression.uncertainty import Layout
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.regression.terms import DEGREES, SHAPES, Bases, Predictor, Terms, years
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, quoted

_COPIES_OF_THE_DESIGN = 4


@dataclass(frozen=True, eq=False)
class Cases:
    """`rows` are the places in the table of the rows that can be used, each as often as its count says.

    Every array has one entry for each.
    """

    response: str
    rows: Integers
    lower: Floats
    upper: Floats
    terms: Terms
    values: Mapping[str, Floats]
    averages: Bases
    layout: Layout
    is_lifetime: bool
    notes: tuple[str, ...]
    swap_warning: str

    def design(self) -> Floats:
        return self.terms.design(self.terms.bases(self.values), len(self.rows))


def gather_cases(table: Dataset, settings: RegressionSettings) -> Cases:
    columns = list({(column := table.column(name, "predictors")).name: column for name in settings.predictors}.values())
    names = [column.name for column in columns]
    response = read_response(table, settings, names)
    if own := [column.name for column in columns if column.name in response_columns(table, settings)]:
        raise InputError(f"{quoted(own)} is part of the response, so it cannot also be a predictor.", "predictors")
    modelled = [*response_columns(table, settings), *names]
    subjects = _subjects(table, settings, modelled)
    counts = counts_of(table, modelled)

    is_lifetime = response.is_lifetime or settings.distribution != "auto"
    if response.is_lifetime:
        response = _without_zero_times(response)
    silent = response.is_silent()
    if is_lifetime or settings.scale == "log":
        silent |= (response.lower <= 0) & (response.upper == np.inf)
    gaps = {column.name: column.is_missing() for column in columns}
    rows, notes = usable_rows(table, {response.name: silent, **gaps}, counts)
    kept = slice(None) if len(rows) == table.rows and counts is None else rows
    if kept is rows:
        columns = [column.take(rows) for column in columns]

    shapes = {_predictor_named(name, names, "shapes"): shape for name, shape in settings.shapes.items()}
    predictors = tuple(_predictor(column, shapes.get(column.name), rows) for column in columns)
    terms = Terms(predictors, tuple(dict.fromkeys(interaction_pair(text, names) for text in settings.interactions)))
    _check_size(terms, len(rows))
    values = {predictor.name: predictor.values(column) for predictor, column in zip(predictors, columns, strict=True)}
    bases = terms.bases(values)
    averages = {name: basis.mean(axis=1, keepdims=True) for name, basis in bases.items()}
    if not all(np.isfinite(average).all() for average in averages.values()):
        wild = [name for name, average in averages.items() if not np.isfinite(average).all()]
        raise InputError(f"{quoted(wild)} holds infinite or enormous numbers. Correct those cells.", "predictors")
    if subjects is not None:
        layout = Layout(groups=subjects.take(rows).codes)
        notes += () if settings.group or settings.errors != "auto" else (subjects.note("The errors allow for that"),)
    elif settings.group_repeats:
        layout = Layout(groups=repeat_codes(values, len(rows)))
    elif counts is not None:
        layout = Layout()
    else:
        layout = _suspected_layout(table, settings, rows, terms, values, is_lifetime)
    _check_groups(layout, settings)
    return Cases(
        response.name,
        rows,
        response.lower[kept],
        response.upper[kept],
        terms,
        values,
        averages,
        layout,
        is_lifetime,
        (*response.notes, *notes),
        response.swap_warning,
    )


def _subjects(table: Dataset, settings: RegressionSettings, modelled: list[str]) -> Subjects | None:
    table = overridden(table, "subject", settings.group, "group")
    if settings.group_repeats and settings.group and table.roles.column_of("subject"):
        raise InputError("Group by a column or by repeated rows, not by both.", "group_repeats")
    if settings.group_repeats:
        return None
    # Grouping by a column whose values never repeat still makes the errors robust.
    return subjects_of(table, modelled, even_if_single=bool(settings.group))


def _without_zero_times(response: Response) -> Response:
    """An event at time 0 has no logarithm. It came before the shortest time that was recorded."""
    at_zero = response.upper == 0
    positive = response.lower > 0
    if not at_zero.any() or not positive.any():
        return response
    least = response.lower[positive].min()
    note = f"{counted(at_zero.sum(), 'event')} at time 0 counted as coming before {least:g}, the least other time."
    lower = np.where(at_zero, -np.inf, response.lower)
    return replace(response, lower=lower, upper=np.where(at_zero, least, response.upper), notes=(*response.notes, note))


def _suspected_layout(
    table: Dataset,
    settings: RegressionSettings,
    rows: Integers,
    terms: Terms,
    values: Mapping[str, Floats],
    is_lifetime: bool,
) -> Layout:
    """For a table that names no groups. Lifetimes are often sorted by their outcome, so their order says nothing."""
    repeats = None
    if not table.roles.is_declined("subject") and not settings.group:
        measured = [part.name for part in terms.predictors if not part.levels]
        repeats = repeated_measurements(values, measured, terms.count())
    if (order := time_order(table, rows, response_columns(table, settings))) is not None:
        return Layout(repeats=repeats, order=order, is_timed=True)
    return Layout(repeats=repeats, order=None if is_lifetime else slice(None))


def _check_groups(layout: Layout, settings: RegressionSettings) -> None:
    if layout.groups is not None and not layout.groups.any() and settings.errors == "auto":
        raise InputError(
            "1 group cannot give errors. Group more finely, or take the rows as independent by setting Subject to "
            "none in Data (--group none).",
            "group_repeats" if settings.group_repeats else "group",
        )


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
    is_numeric = column.kind in ("number", "date")
    if shape == "category" or (shape is None and (column.banded or not is_numeric)):
        return _categorical(column, asked_for=shape is not None)
    if not is_numeric:
        raise InputError(f"“{column.name}” does not hold numbers, so it can only enter as categories.", "shapes")
    predictor = Predictor(column.name, shape or "linear", is_date=column.kind == "date")
    values = years(column) if predictor.is_date else column.numbers("predictors")
    if predictor.is_logged and values[least := values.argmin()] <= 0:
        raise InputError(
            f"“{column.name}” is {values[least]:g} in row {rows[least] + 1:,}, and only positive numbers have a "
            "logarithm. Choose another shape for it, or leave out such rows.",
            "shapes",
        )
    if DEGREES.get(predictor.shape, 1) > 1 and abs(mean := values.mean()) > 10 * (spread := values.std()) > 0:
        # Powers of numbers far from zero, such as years, are all but collinear.
        return replace(predictor, centre=round(float(mean), -int(np.floor(np.log10(spread)))))
    return predictor


def _categorical(column: Column, asked_for: bool) -> Predictor:
    codes, labels = column.categories()
    levels = tuple(labels[code] for code in np.flatnonzero(np.bincount(codes)))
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
