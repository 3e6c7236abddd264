"""Two columns against each other: a scatter plot, box plots or a mosaic, by their kinds."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.profile import axis_for, positions, quartile_cells, short, state_counts
from workbench.analyses.tables.roles import columns_by_case
from workbench.arrays import Array, Floats, Integers
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line, Points
from workbench.models.result import Cell, Result, Table
from workbench.models.tables.column import Column, recoded
from workbench.wording import counted, number, percent, unused_name

_MOST_POINTS = 10_000
_MOST_GROUPS = 12
_MOST_COLOURS = 8
_GAP = 0.012
_LETTERS_ACROSS = 90
_LIMITS: tuple[tuple[str, Literal["down", "up", "diamond"]], ...] = (
    ("Below a limit", "down"),
    ("Above a limit", "up"),
    ("Another limit or range", "diamond"),
)


class PairSettings(Settings):
    across: str = option(REQUIRED, "Across", "The column along the bottom.", columns=(), metavar="COLUMN")
    up: str = option(REQUIRED, "Up", "The column up the side.", columns=(), metavar="COLUMN")


def pair_plot(inputs: TableInputs, settings: PairSettings, progress: Progress) -> Result:
    names = [inputs.table.column(settings.across, "across").name, inputs.table.column(settings.up, "up").name]
    (first, second), weighting = columns_by_case(inputs.table, names)
    on_a_scale = [column.kind in ("number", "date") and not column.banded for column in (first, second)]
    absent = [
        np.isnan(positions(c)) if scale else c.is_missing()
        for c, scale in zip((first, second), on_a_scale, strict=True)
    ]
    rows = np.flatnonzero(~(absent[0] | absent[1]))
    if not len(rows):
        return Result("No row has a value in both columns.", "Choose other columns.")
    left_out = len(first) - len(rows)
    detail = f"{len(rows):,} {weighting}" if weighting else counted(len(rows), "row")
    detail += f"; {left_out:,} more lack one of the values." if left_out else "."
    headline = f"“{second.name}” against “{first.name}”"
    if all(on_a_scale):
        return _scatter(first, second, rows, headline, detail)
    if any(on_a_scale):
        groups, values = (second, first) if on_a_scale[0] else (first, second)
        return _boxes(groups, values, rows, headline, detail)
    return _mosaic(first, second, rows, headline, detail)


def _scatter(first: Column, second: Column, rows: Integers, headline: str, detail: str) -> Result:
    x, y = positions(first)[rows], positions(second)[rows]
    shapes = _shapes(first, second)[rows]
    if shapes.any():
        detail += f" In {counted(int(np.count_nonzero(shapes)), 'row')} a limit is drawn at its own number."
    elif np.ptp(x) and np.ptp(y):
        headline += f": correlation {np.corrcoef(x, y)[0, 1]:.2f}"
    if len(rows) > _MOST_POINTS:
        drawn = np.random.default_rng(0).choice(len(rows), _MOST_POINTS, replace=False)
        x, y, detail = x[drawn], y[drawn], f"{detail} A random {_MOST_POINTS:,} of them are drawn."
        shapes = shapes[drawn]
    size = 7 if len(x) < 500 else 5
    layers = [Points(x[shapes == 0], y[shapes == 0], "Exact" if shapes.any() else "", size=size)]
    for code, (label, shape) in enumerate(_LIMITS, 1):
        if code in shapes:
            layers.append(Points(x[shapes == code], y[shapes == code], label, "evidence", shape, size + 2))
    return Result(f"{headline}.", detail, (Figure("Scatter plot", axis_for(first), axis_for(second), tuple(layers)),))


def _shapes(across: Column, up: Column) -> Integers:
    """0 for a row of exact values, or else one more than its place in `_LIMITS`."""
    shapes = np.where(across.is_limit() | up.is_limit(), 3, 0)
    if up.limits is not None:
        shapes[up.limits.lower == -np.inf] = 1
        shapes[up.limits.upper == np.inf] = 2
    return shapes


def _groups(column: Column, rows: Integers, most: int) -> tuple[Integers, list[str]]:
    """The states that occur, with the rarest pooled if there are too many."""
    codes, labels = column.categories()
    counts = state_counts(codes[rows], len(labels))
    kept = np.flatnonzero(counts)
    if pooled := len(kept) > most:
        kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    new_codes = np.full(len(labels), len(kept))
    new_codes[kept] = np.arange(len(kept))
    names = [labels[code] for code in kept]
    return recoded(codes[rows], new_codes), names + [unused_name("all others", names)] * pooled


def _boxes(groups: Column, values: Column, rows: Integers, headline: str, detail: str) -> Result:
    codes, names = _groups(groups, rows, _MOST_GROUPS)
    numbers, places = positions(values)[rows], np.arange(len(names))
    least, low, middle, high, most = np.array(
        [np.quantile(numbers[codes == code], np.linspace(0, 1, 5)) for code in places]
    ).T
    layers = (
        Line(*_segments(places, least, places, most), "Smallest to largest", "muted", width=1.5),
        Bars(places, high, "Middle half", 4, 0.5, low),
        Line(*_segments(places - 0.25, middle, places + 0.25, middle), "Median", "text"),
    )
    across = Axis(groups.name, categories=tuple(map(short, names)), limits=(-0.5, len(names) - 0.5))
    quartiles: list[list[Cell]] = np.column_stack([low, middle, high]).tolist()
    if values.limits is not None:
        quartiles = [quartile_cells(values.take(rows[codes == code]))[1:4] for code in places]
        detail += " Limits are drawn at their own numbers; the table allows for them."
    sizes = state_counts(codes, len(names)).tolist()
    summary = [(name, size, *cells) for name, size, cells in zip(names, sizes, quartiles, strict=True)]
    table = Table("", (groups.name, "Rows", "Lower quartile", "Median", "Upper quartile"), tuple(summary))
    figure = Figure("Box plots", across, axis_for(values), layers)
    medians_are_exact = all(isinstance(cells[1], float) for cells in quartiles)
    if values.kind == "number" and np.ptp(middle) and medians_are_exact:
        headline = f"The median of “{values.name}” {_range(middle, number, groups, names)}"
    return Result(f"{headline}.", detail, (figure,), (table,) if values.kind == "number" else ())


def _range(values: Floats, shown: Callable[[float], str], groups: Column, names: list[str]) -> str:
    low, high = values.argmin(), values.argmax()
    return (
        f"runs from {shown(values[low])}, where “{groups.name}” is “{names[low]}”, "
        f"to {shown(values[high])}, where it is “{names[high]}”"
    )


def _segments(x0: Array, y0: Floats, x1: Array, y1: Floats) -> tuple[Floats, Floats]:
    breaks = np.full(len(x0), np.nan)
    return np.column_stack([x0, x1, breaks]).ravel(), np.column_stack([y0, y1, breaks]).ravel()


def _mosaic(first: Column, second: Column, rows: Integers, headline: str, detail: str) -> Result:
    (across, names), (up, stacked) = _groups(first, rows, _MOST_GROUPS), _groups(second, rows, _MOST_COLOURS)
    counts = np.bincount(across.astype(np.intp) * len(stacked) + up, minlength=len(names) * len(stacked))
    counts = counts.reshape(len(names), len(stacked))
    widths = counts.sum(axis=1) / len(rows) * (1 - _GAP * (len(names) - 1))
    centres = (widths + _GAP).cumsum() - _GAP - widths / 2
    shares = counts / counts.sum(axis=1, keepdims=True)
    tops = shares.cumsum(axis=1)
    layers: list[Layer] = [
        Bars(centres, tops[:, code], short(name), code, widths, tops[:, code] - shares[:, code])
        for code, name in enumerate(stacked)
    ]
    rooms = ((widths + _GAP) * _LETTERS_ACROSS).astype(int).tolist()
    x = Axis(
        f"{first.name} (width shows its share of rows)",
        categories=tuple(short(name, room) if room > 2 else "" for name, room in zip(names, rooms, strict=True)),
        category_positions=tuple(centres.tolist()),
        limits=(0, 1),
    )
    figure = Figure("Mosaic", x, Axis(f"Share of each {second.name}", style="percent", limits=(0, 1)), tuple(layers))
    if (spreads := np.ptp(shares, axis=0).round(12)[::-1]).any():
        state = len(stacked) - 1 - int(spreads.argmax())
        headline = (
            f"The share of “{stacked[state]}” in “{second.name}” {_range(shares[:, state], percent, first, names)}"
        )
    cells: tuple[tuple[Cell, ...], ...] = tuple((name, *row) for name, row in zip(names, counts.tolist(), strict=True))
    return Result(f"{headline}.", detail, (figure,), (Table("Rows", (first.name, *stacked), cells),))


PAIR_PLOT = Analysis("pair plot", "Two columns", pair_plot)
