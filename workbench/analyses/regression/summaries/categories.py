"""The shares of a column's categories in each group."""

from dataclasses import dataclass

import numpy as np

from workbench import limits
from workbench.analyses.regression.coefficients import interval_headings
from workbench.analyses.regression.summaries.figures import whiskers
from workbench.analyses.regression.summaries.sample import Sample, gather_sample, present_categories, verdict
from workbench.analyses.regression.summaries.settings import SummarySettings
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.summaries.bands import share_interval
from workbench.engine.regression.summaries.comparison import compare_categories
from workbench.engine.subjects import estimated_effective_cases
from workbench.models.figures.figure import Axis, Bars, Figure, Layer, Line
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, percent

_MOST_BARS = 40
_NO_THEN_YES = (("0", "1"), ("no", "yes"), ("n", "y"), ("false", "true"))


@dataclass(frozen=True, eq=False)
class _Shares:
    """Each is (groups, categories)."""

    counts: Integers
    shares: Floats
    low: Floats
    high: Floats


def summarise_categories(table: Dataset, column: Column, settings: SummarySettings, progress: Progress) -> Result:
    sample = gather_sample(table, settings, column.name, column.is_missing(), [column.name])
    codes, levels = present_categories(column, sample.rows)
    limits.OUTCOMES.check(len(levels), f"“{column.name}”, with {len(levels):,} values,", "Choose another column.")
    found = _shares(codes, len(levels), sample, settings.confidence)
    commonest = int(found.counts.sum(axis=0).argmax())
    headline = (
        f"The commonest {column.name} is {levels[commonest]}, at {percent(found.shares[0, commonest])} "
        f"({100 * settings.confidence:g}% interval {percent(found.low[0, commonest])} to "
        f"{percent(found.high[0, commonest])})."
    )
    detail = f"{counted(len(codes), 'row')}."
    comparison = None
    if sample.by is not None and len(sample.labels) > 1:
        comparison = compare_categories(codes, sample.groups, sample.subjects, progress)
        differs, headline = verdict(column.name, sample.by, comparison, settings.confidence)
        headline += f": {_widest_gap(found, levels, sample)}." if differs else "."
        detail += f" Groups are compared by the {comparison.test}."
    groups = {
        label: {
            "rows": int(found.counts[group].sum()),
            "censored": 0,
            "median": None,
            "mean": None,
            "shares": dict(zip(levels, found.shares[group].tolist(), strict=True)),
            "share_intervals": dict(zip(levels, np.c_[found.low[group], found.high[group]].tolist(), strict=True)),
        }
        for group, label in enumerate(sample.labels)
    }
    return Result(
        headline,
        detail,
        (_figure(column.name, levels, found, sample, settings.confidence),),
        (_table(column.name, levels, found, sample, settings.confidence),),
        sample.notes,
        {"groups": groups, "p_value": comparison and comparison.p_value, "test": comparison and comparison.test},
    )


def _shares(codes: Integers, levels: int, sample: Sample, confidence: float) -> _Shares:
    counts = np.array([np.bincount(codes[members], minlength=levels) for members in sample.members])
    cases = counts.sum(axis=1, keepdims=True).astype(float)
    shares = counts / cases
    for group, members in enumerate(sample.members):
        if (subjects := sample.subjects_in(members)) is not None:
            cases[group] = estimated_effective_cases(codes[members], subjects, np.ones(len(members)))
    return _Shares(counts, shares, *share_interval(shares, cases, confidence))


def _widest_gap(found: _Shares, levels: tuple[str, ...], sample: Sample) -> str:
    """Between the ends of the intervals, so that a group of one row does not decide."""
    level = int((found.low.max(axis=0) - found.high.min(axis=0)).round(12).argmax())
    if len(levels) == 2 and (levels[0].casefold(), levels[1].casefold()) in _NO_THEN_YES:
        level = 1
    ends = (found.high[:, level].argmin(), found.low[:, level].argmax())
    if ends[0] == ends[1]:
        ends = (found.shares[:, level].argmin(), found.shares[:, level].argmax())
    least, most = (f"{percent(found.shares[at, level])} where {sample.by} is {sample.labels[at]}" for at in ends)
    return f"“{levels[level]}” makes up {least}, and {most}"


def _table(name: str, levels: tuple[str, ...], found: _Shares, sample: Sample, confidence: float) -> Table:
    shares = ("Share", *interval_headings(confidence))
    rows = tuple(
        (label, level, int(found.counts[at]), float(found.shares[at]), float(found.low[at]), float(found.high[at]))
        for group, label in enumerate(sample.labels)
        for at, level in (((group, code), level) for code, level in enumerate(levels))
    )
    return Table(f"Shares of {name}", ("Group", "Category", "Rows", *shares), rows, dict.fromkeys(shares, "percent"))


def _figure(name: str, levels: tuple[str, ...], found: _Shares, sample: Sample, confidence: float) -> Figure:
    count = len(sample.labels)
    shown = np.sort(np.argsort(-found.counts.sum(axis=0), kind="stable")[: max(1, _MOST_BARS // count)])
    places = np.arange(count)[:, None] + np.arange(len(shown)) * (count + 0.5 * (count > 1))
    layers: list[Layer] = [
        Bars(places[group], found.shares[group, shown], "", group, horizontal=True) for group in range(count)
    ]
    along, across = whiskers(places.ravel(), found.low[:, shown].ravel(), found.high[:, shown].ravel())
    layers.append(Line(across, along, f"{100 * confidence:g}% interval", "text"))
    labels = [f"{levels[level]}: {group}" if count > 1 else levels[level] for level in shown for group in sample.labels]
    title = f"{name} by {sample.by}" if sample.by else name
    if len(shown) < len(levels):
        title += f", the commonest {len(shown)} of {len(levels):,} categories"
    categories = Axis("", categories=tuple(labels), inverted=True, category_positions=tuple(places.T.ravel().tolist()))
    return Figure(
        title, Axis("Share of the group" if count > 1 else "Share", style="percent"), categories, tuple(layers)
    )
