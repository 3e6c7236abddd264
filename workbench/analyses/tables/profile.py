"""One column at a glance."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import columns_by_case
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.tables.group_statistics import group_quantiles, significant
from workbench.models.figures.figure import Axis, Bars, Figure
from workbench.models.result import Cell, Result, Table
from workbench.models.tables import arrow
from workbench.models.tables.censoring import Bounds
from workbench.models.tables.column import Column
from workbench.models.tables.intervals import as_states
from workbench.models.tables.limit_arithmetic import statistic
from workbench.wording import percent

_DIGITS = 4
_MOST_BARS = 12
_MOST_LISTED = 200
_THUMBNAIL_ROWS = 5_000
_THUMBNAIL_BARS = 20
_QUARTILES = ("Smallest", "Lower quartile", "Median", "Upper quartile", "Largest")


def positions(column: Column) -> Floats:
    """Where numbers and dates lie on a plot's axis; NaN if nowhere."""
    if column.kind == "date":
        return np.where(column.is_missing(), np.nan, column.values.astype(np.int64) / 1000)
    return np.where(np.abs(column.stored) < 1e300, column.stored, np.nan)


def axis_for(column: Column) -> Axis:
    title = column.name if column.unit in column.name else f"{column.name} ({column.unit})"
    return Axis(title, style="date" if column.kind == "date" else "number")


def kind_in_words(column: Column) -> str:
    words = "bands" if column.banded else column.kind if column.limits is None else "number with limits"
    return f"{words} in {column.unit}" if column.unit else words


def short(label: str, most: int = 16) -> str:
    return label if len(label) <= most else label[: most - 1] + "…"


def state_counts(codes: Integers, states: int) -> Integers:
    return np.bincount(codes.astype(np.intp) + 1, minlength=states + 1)[1:]


def histogram(values: Floats, most_bars: int) -> tuple[Integers, Floats]:
    """Counts and edges. Whole numbers get bars of a whole width, so that no bar holds more values than the next."""
    values = values[~np.isnan(values)]
    if not len(values):
        return np.zeros(1, dtype=np.int64), np.array([0.0, 1.0])
    low, high = float(values.min()), float(values.max())
    if high - low < 1e-9 * abs(low) or low == high:
        return np.array([len(values)]), np.array([low, high]) + np.array([-1, 1]) * max(0.5, abs(low) * 1e-6)
    if (values[:1000] % 1 == 0).all() and high - low >= 1 and abs(low) < 1e15:
        width = np.ceil((high - low + 1) / most_bars)
        most_bars = int((high - low) // width + 1)
        low, high = low - 0.5, max(high, low - 0.5 + most_bars * width)
    return np.histogram(values, most_bars, (low, high))


def histogram_figure(column: Column, most_bars: int) -> Figure:
    """Limits are stacked on the exact values, each at its own number."""
    places = positions(column)
    counts, edges = histogram(places, most_bars)
    middles = edges[:-1] + np.diff(edges) / 2
    thickness = 0.92 * float(edges[1] - edges[0])
    bars = [Bars(middles, counts, colour="accent", thickness=thickness)]
    if column.limits is not None:
        exact = counts - np.histogram(places[column.is_limit()], edges)[0]
        bars = [
            Bars(middles, exact, "Exact", "accent", thickness),
            Bars(middles, counts, "Limits", "muted", thickness, exact),
        ]
    return Figure("", axis_for(column), Axis("Rows", style="whole"), tuple(bars))


def thumbnail(column: Column) -> Floats:
    """Bar heights from 0 to 1 for a header, from evenly spaced rows. Text has none."""
    sample = Column(column.name, column.kind, column.stored[:: 1 + len(column) // _THUMBNAIL_ROWS])
    if column.kind == "text" or sample.missing == len(sample):
        return np.zeros(0)
    counts: Integers
    if column.banded:
        counts = np.unique(sample.values[~sample.is_missing()], return_counts=True)[1]
    elif column.kind == "category":
        counts = state_counts(sample.values, len(column.states))
        counts = np.sort(counts)[::-1][:_THUMBNAIL_BARS] if len(counts) > _THUMBNAIL_BARS else counts
    else:
        counts = histogram(positions(sample), _THUMBNAIL_BARS)[0]
    return counts / max(1, counts.max())


class ProfileSettings(Settings):
    column: str = option(REQUIRED, "Column", "The column to describe.", columns=(), metavar="COLUMN")


def profile(inputs: TableInputs, settings: ProfileSettings, progress: Progress) -> Result:
    (column,), weighting = columns_by_case(inputs.table, [settings.column], "column")
    gaps = f"{column.missing:,} missing ({percent(column.missing / len(column))})" if column.missing else "none missing"
    kind = kind_in_words(column)
    detail = f"{kind[0].upper()}{kind[1:]}, {gaps}"
    if weighting:
        detail += f", {weighting}"
    if filled := int(column.is_filled().sum()):
        detail += f", {filled:,} filled by a model"
    if column.missing == len(column):
        return Result(f"“{column.name}” has no values.", detail)
    if column.banded:
        bands = as_states(column)
        counts = state_counts(bands.values, len(bands.states))
        median = bands.states[int(np.searchsorted(counts.cumsum(), counts.sum() / 2))]
        headline = f"The median of “{column.name}” lies in “{median}”."
        return Result(headline, detail, (_state_figure(bands, counts),), (_state_table(bands, counts, "Band"),))
    if column.kind in ("number", "date"):
        table = _statistics(column) if column.limits is None else _statistics_with_limits(column)
        least, middle, most = (table.shown(row, 1) for row in (0, 2, 4))
        headline = f"“{column.name}” runs from {least} to {most}, with a median of {middle}."
        return Result(headline, detail, (histogram_figure(column, 24),), (table,))
    if column.kind == "text":
        table = _commonest_texts(column)
        return Result(f"“{column.name}” holds {table.title} texts.", detail, tables=(table,))
    counts = state_counts(column.values, len(column.states))
    share = percent(counts.max() / counts.sum())
    headline = (
        f"The commonest state of “{column.name}” is “{column.states[counts.argmax()]}”, at {share} of its values."
    )
    return Result(headline, detail, (_state_figure(column, counts),), (_state_table(column, counts),))


def _state_figure(column: Column, counts: Integers) -> Figure:
    shown = np.argsort(-counts, kind="stable")[:_MOST_BARS] if len(counts) > _MOST_BARS else np.arange(len(counts))
    states = Axis("", categories=tuple(short(column.states[code], 12) for code in shown), inverted=True)
    bars = Bars(np.arange(len(shown)), counts[shown], colour="accent", horizontal=True)
    title = f"The {_MOST_BARS} commonest" if len(shown) < len(counts) else ""
    return Figure(title, Axis("Rows", style="whole"), states, (bars,))


def _state_table(column: Column, counts: Integers, heading: str = "State") -> Table:
    return Table("", (heading, "Rows"), tuple(zip(column.states, counts.tolist(), strict=True)))


def _commonest_texts(column: Column) -> Table:
    counted = column.as_text().drop_null().value_counts()
    counts = arrow.to_numpy(counted.field("counts"))
    shown = np.argsort(-counts, kind="stable")[:_MOST_LISTED]
    texts = (short(text, 200) for text in counted.field("values").take(arrow.from_numpy(shown)).to_pylist())
    rows = tuple(zip(texts, counts[shown].tolist(), strict=True))
    return Table(f"{len(counts):,} different", ("Commonest", "Rows"), rows)


def _statistics(column: Column) -> Table:
    present = column.values[~column.is_missing()]
    rows: list[tuple[str, Cell]]
    if column.kind == "date":
        ticks = np.quantile(present.astype(np.int64), np.linspace(0, 1, 5), method="nearest")
        rows = list(zip(_QUARTILES, Column.of_dates("", ticks).as_text().to_pylist(), strict=True))
    else:
        with np.errstate(all="ignore"):
            quartiles = np.quantile(present, np.linspace(0, 1, 5))
            if not np.isfinite(quartiles).all():
                quartiles = np.quantile(present, np.linspace(0, 1, 5), method="nearest")
            rows = list(zip(_QUARTILES, quartiles.tolist(), strict=True))
            spread = float(present.std(ddof=1)) if len(present) > 1 else None
            rows += [("Mean", float(present.mean())), ("Standard deviation", spread)]
    return Table("", ("Statistic", "Value"), tuple(rows))


def _statistics_with_limits(column: Column) -> Table:
    """Each holds wherever the true numbers lie within their limits."""
    rows = list(zip(_QUARTILES, quartile_cells(column), strict=True))
    (mean,) = _cells(statistic(lambda numbers: np.nanmean(numbers, keepdims=True), column.stated_bounds()))
    rows += [("Mean", mean), ("Limits or ranges", int(column.is_limit().sum()))]
    return Table("", ("Statistic", "Value"), tuple(rows))


def quartile_cells(column: Column) -> list[Cell]:
    """The smallest, the three quartiles and the largest of numbers with limits."""
    everyone = np.zeros(len(column), dtype=np.intp)

    def quartiles(numbers: Floats) -> Floats:
        return group_quantiles(numbers, everyone, 1, np.linspace(0, 1, 5))[:, 0]

    return _cells(statistic(quartiles, column.stated_bounds()))


def _cells(bounds: Bounds) -> list[Cell]:
    rounded = Bounds(significant(bounds.lower, _DIGITS), significant(bounds.upper, _DIGITS), bounds.strict)
    texts = rounded.texts().to_pylist()
    return [
        float(low) if low == high else text or "unknown"
        for low, high, text in zip(bounds.lower, bounds.upper, texts, strict=True)
    ]


PROFILE = Analysis("profile", "One column", profile)
