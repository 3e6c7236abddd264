"""The tables and JSON values of a number column's summary."""

from typing import Any

import numpy as np

from workbench.analyses.regression.coefficients import interval_headings
from workbench.analyses.regression.summaries.groups import Groups, quantile_cells
from workbench.arrays import Floats
from workbench.engine.regression.summaries.group import GroupSummary
from workbench.models.result import Cell, Table
from workbench.wording import number

_SHARES = (0.1, 0.25, 0.75, 0.9, 0.95)
_MOST_LEVELS = 7


def tables_of(groups: Groups) -> tuple[Table, ...]:
    tables = [_medians(groups), _means(groups), _quantiles(groups)]
    if groups.are_lifetimes:
        return _at_risk(groups), *tables
    return (*tables, _at_risk(groups)) if groups.censored else tuple(tables)


def values_of(summary: GroupSummary) -> dict[str, Any]:
    def known(value: float) -> float | None:
        return float(value) if np.isfinite(value) else None

    median, *ends = map(known, summary.quantile(0.5))
    quantiles = {f"{share:g}": [*map(known, summary.quantile(share))] for share in _SHARES}
    return {
        "rows": summary.curve.rows,
        "censored": summary.censored,
        "median": median,
        "median_interval": ends,
        "mean": known(summary.mean.estimate),
        "mean_interval": [known(summary.mean.low), known(summary.mean.high)],
        "mean_upper_limit": known(summary.mean.upper_limit),
        "quantiles": {share: found[0] for share, found in quantiles.items()},
        "quantile_intervals": {share: found[1:] for share, found in quantiles.items()},
    }


def _medians(groups: Groups) -> Table:
    headings = ("Group", "Rows", "Censored", "Median", *interval_headings(groups.confidence))
    rows = tuple(
        (label, summary.curve.rows, summary.censored, *quantile_cells(summary, 0.5))
        for label, summary in groups.summaries.items()
    )
    return Table("Medians", headings, rows)


def _means(groups: Groups) -> Table:
    def cell(value: float) -> Cell:
        return float(value) if np.isfinite(value) else "unknown"

    limit = f"{groups.level} upper limit"
    rows = tuple(
        (label, *map(cell, (each.mean.estimate, each.mean.low, each.mean.high, each.mean.upper_limit)))
        for label, each in groups.summaries.items()
    )
    title = "Means" if groups.horizon is None else f"Means, with no lifetime counted past {number(groups.horizon)}"
    return Table(title, ("Group", "Mean", *interval_headings(groups.confidence), limit), rows, {limit: "upper bound"})


def _quantiles(groups: Groups) -> Table:
    rows = tuple(
        (label, f"{share:.0%}", *quantile_cells(summary, share))
        for label, summary in groups.summaries.items()
        for share in _SHARES
    )
    share = "Share ended" if groups.are_lifetimes else "Share below"
    return Table("Quantiles", ("Group", share, "Value", *interval_headings(groups.confidence)), rows)


def _at_risk(groups: Groups) -> Table:
    """Non-detects are at risk downwards, as lifetimes are upwards."""
    levels = _round_levels(0 if groups.are_lifetimes else groups.extent[0], groups.extent[1])
    summaries = groups.summaries.values()
    downwards = not groups.are_lifetimes and not any(np.isinf(summary.upper).any() for summary in summaries)

    def count(summary: GroupSummary, level: float) -> int:
        if groups.are_lifetimes and level == 0:
            return summary.curve.rows
        return int(np.count_nonzero(summary.upper <= level if downwards else summary.lower >= level))

    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (label, *(count(each, level) for level in levels)) for label, each in groups.summaries.items()
    )
    title = f"Numbers at risk: rows known to lie at or {'below' if downwards else 'above'} each value"
    if groups.are_lifetimes:
        title = f"Numbers at risk, by {groups.name}"
    return Table(title, ("Group", *(f"{level:,.12g}" for level in levels)), rows)


def _round_levels(least: float, most: float) -> Floats:
    rough = (most - least) / (_MOST_LEVELS - 1)
    if not rough > 0:
        return np.array([most])
    unit = 10 ** np.floor(np.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return np.arange(np.ceil(least / step), np.floor(most / step) + 1) * step + 0.0
