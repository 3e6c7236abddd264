"""One column at a glance."""

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.analyses.tables.inputs import TableInputs
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.models.figures.figure import Axis, Bars, Figure
from workbench.models.result import Cell, Result, Table
from workbench.models.tables import arrow
from workbench.models.tables.column import Column
from workbench.wording import percent

_MOST_BARS = 12
_MOST_LISTED = 200
_THUMBNAIL_ROWS = 5_000
_THUMBNAIL_BARS = 20


def positions(column: Column) -> Floats:
    """Where numbers and dates lie on a plot's axis; NaN if nowhere."""
    if column.kind == "date":
        return np.where(column.is_missing(), np.nan, column.values.astype(np.int64) / 1000)
    return np.where(np.abs(column.values) < 1e300, column.values, np.nan)


def axis_for(column: Column) -> Axis:
    return Axis(column.name, style="date" if column.kind == "date" else "number")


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
    counts, edges = histogram(positions(column), most_bars)
    bars = Bars(edges[:-1] + np.diff(edges) / 2, counts, colour="accent", thickness=0.92 * float(edges[1] - edges[0]))
    return Figure("", axis_for(column), Axis("Rows", style="whole"), (bars,))


def thumbnail(column: Column) -> Floats:
    """Bar heights from 0 to 1 for a header, from evenly spaced rows. Text has none."""
    sample = Column(column.name, column.kind, column.values[:: 1 + len(column) // _THUMBNAIL_ROWS])
    if column.kind == "text" or sample.missing == len(sample):
        return np.zeros(0)
    if column.kind == "category":
        counts = state_counts(sample.values, len(column.states))
        counts = np.sort(counts)[::-1][:_THUMBNAIL_BARS] if len(counts) > _THUMBNAIL_BARS else counts
    else:
        counts = histogram(positions(sample), _THUMBNAIL_BARS)[0]
    return counts / max(1, counts.max())


class ProfileSettings(Settings):
    column: str = option(REQUIRED, "Column", "The column to describe.", columns=(), metavar="COLUMN")


def profile(inputs: TableInputs, settings: ProfileSettings, progress: Progress) -> Result:
    column = inputs.table.column(settings.column, "column")
    gaps = f"{column.missing:,} missing ({percent(column.missing / len(column))})" if column.missing else "none missing"
    detail = f"{column.kind.capitalize()}, {gaps}"
    if column.missing == len(column):
        return Result(f"“{column.name}” has no values.", detail)
    if column.kind in ("number", "date"):
        table = _statistics(column)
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


def _state_table(column: Column, counts: Integers) -> Table:
    return Table("", ("State", "Rows"), tuple(zip(column.states, counts.tolist(), strict=True)))


def _commonest_texts(column: Column) -> Table:
    counted = column.as_text().drop_null().value_counts()
    counts = arrow.to_numpy(counted.field("counts"))
    shown = np.argsort(-counts, kind="stable")[:_MOST_LISTED]
    texts = (short(text, 200) for text in counted.field("values").take(arrow.from_numpy(shown)).to_pylist())
    rows = tuple(zip(texts, counts[shown].tolist(), strict=True))
    return Table(f"{len(counts):,} different", ("Commonest", "Rows"), rows)


def _statistics(column: Column) -> Table:
    present = column.values[~column.is_missing()]
    names = ("Smallest", "Lower quartile", "Median", "Upper quartile", "Largest")
    rows: list[tuple[str, Cell]]
    if column.kind == "date":
        ticks = np.quantile(present.astype(np.int64), np.linspace(0, 1, 5), method="nearest")
        rows = list(zip(names, Column.of_dates("", ticks).as_text().to_pylist(), strict=True))
    else:
        with np.errstate(all="ignore"):
            quartiles = np.quantile(present, np.linspace(0, 1, 5))
            if not np.isfinite(quartiles).all():
                quartiles = np.quantile(present, np.linspace(0, 1, 5), method="nearest")
            rows = list(zip(names, quartiles.tolist(), strict=True))
            spread = float(present.std(ddof=1)) if len(present) > 1 else None
            rows += [("Mean", float(present.mean())), ("Standard deviation", spread)]
    return Table("", ("Statistic", "Value"), tuple(rows))


PROFILE = Analysis("profile", "One column", profile)
