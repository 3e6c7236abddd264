"""Medians, quantiles and means of numbers that may be limits, and whether groups differ."""

from dataclasses import replace

import numpy as np

from workbench.analyses.regression.events import is_duration
from workbench.analyses.regression.response import Response, read_response, response_columns
from workbench.analyses.regression.rows import time_order
from workbench.analyses.regression.summaries.figures import figures_of
from workbench.analyses.regression.summaries.groups import Groups, quantile_cells
from workbench.analyses.regression.summaries.sample import Sample, gather_sample, verdict
from workbench.analyses.regression.summaries.settings import SummarySettings
from workbench.analyses.regression.summaries.tables import tables_of, values_of
from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.serial import stretch_length
from workbench.engine.regression.summaries.comparison import Comparison, compare_numbers, rank_scores
from workbench.engine.regression.summaries.group import common_horizon, summarise_group
from workbench.engine.regression.turnbull import Places
from workbench.errors import InputError
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number

# A smaller group is likely to be the highest or lowest by chance.
_FEWEST_TO_QUOTE = 5


def summarise_numbers(table: Dataset, settings: SummarySettings, progress: Progress) -> Result:
    others = [] if settings.by is None else [table.column(settings.by, "by").name]
    response = read_response(table, settings, others)
    used = response_columns(table, settings)
    sample = gather_sample(table, settings, response.name, response.is_silent(), used)
    lower = response.lower[sample.rows]
    upper = response.upper[sample.rows]
    if sample.subjects is None and (order := time_order(table, sample.rows, [*used, *others])) is not None:
        sample = _with_stretches(sample, lower, upper, order, progress)
    are_lifetimes = _are_lifetimes(table, response)
    if settings.horizon is not None and not are_lifetimes:
        raise InputError("Only lifetimes have a horizon. Name their event column, or leave it out.", "horizon")
    horizon = settings.horizon or (common_horizon(lower, upper, sample.members) if are_lifetimes else None)

    summaries = {}
    for place, (label, members) in enumerate(zip(sample.labels, sample.members, strict=True)):
        progress.report(place / len(sample.labels))
        subjects = sample.subjects_in(members)
        summaries[label] = summarise_group(
            lower[members], upper[members], subjects, horizon, settings.confidence, progress
        )
    groups = Groups(response.name, sample, summaries, are_lifetimes, horizon, settings.confidence)
    comparison = None
    if len(summaries) > 1:
        comparison = compare_numbers(lower, upper, sample.groups, sample.subjects, are_lifetimes, progress)
    return Result(
        _one_group(groups) if comparison is None else _compared(groups, comparison),
        _detail(groups, comparison),
        figures_of(groups),
        tables_of(groups),
        tuple(filter(None, (response.swap_warning, *response.notes, *sample.notes))),
        {
            "groups": {label: values_of(summary) for label, summary in summaries.items()},
            "p_value": comparison and comparison.p_value,
            "test": comparison and comparison.test,
            "horizon": horizon,
        },
    )


def _are_lifetimes(table: Dataset, response: Response) -> bool:
    """Also for a duration whose cells or flags say that some are cut short."""
    if response.is_lifetime or response.name not in table.names or not is_duration(table.column(response.name)):
        return response.is_lifetime
    known = ~response.is_silent()
    return bool((response.lower[known] >= 0).all() and np.isinf(response.upper[known]).any())


def _with_stretches(sample: Sample, lower: Floats, upper: Floats, order: Integers, progress: Progress) -> Sample:
    """If values carry over in time, stretches of rows stand in for subjects. Counted rows always seem to."""
    if (np.diff(sample.rows) == 0).any():
        return sample
    scores = rank_scores(Places.of(lower, upper), progress)
    scores -= (np.bincount(sample.groups, scores) / np.bincount(sample.groups))[sample.groups]
    if (length := stretch_length(scores[order])) == 1:
        return sample
    stretches = np.empty(len(order), dtype=np.intp)
    stretches[order] = np.arange(len(order)) * (len(order) // length) // len(order)
    note = f"Values carry over in time, so the intervals and the test take every {length:,} rows as one subject."
    return replace(sample, subjects=stretches, notes=(*sample.notes, note))


def _in_words(cell: float | str) -> str:
    return cell.replace("<", "under ").replace(">", "over ") if isinstance(cell, str) else number(cell, 3)


def _one_group(groups: Groups) -> str:
    (summary,) = groups.summaries.values()
    median, low, high = map(_in_words, quantile_cells(summary, 0.5))
    sentence = f"The median of {groups.name} is {median}"
    if np.isfinite(summary.quantile(0.5)[0]):
        sentence += f" ({groups.level} interval {low} to {high})"
    mean = summary.mean
    if groups.are_lifetimes or not np.isfinite([mean.estimate, mean.upper_limit]).all():
        return f"{sentence}."
    sentence += f"; the mean is {number(mean.estimate, 3)}"
    if groups.censored:
        return f"{sentence}, with a {groups.level} upper limit of {number(mean.upper_limit, 3)}."
    return f"{sentence} ({number(mean.low, 3)} to {number(mean.high, 3)})."


def _compared(groups: Groups, comparison: Comparison) -> str:
    assert groups.sample.by is not None
    differs, sentence = verdict(groups.name, groups.sample.by, comparison, groups.confidence)
    if not differs:
        return f"{sentence}."
    sizeable = {label: each for label, each in groups.summaries.items() if each.curve.rows >= _FEWEST_TO_QUOTE}
    summaries = sizeable if len(sizeable) > 1 else groups.summaries
    medians = {label: summary.curve.quantile(0.5) for label, summary in summaries.items()}
    means = {label: summary.mean.estimate for label, summary in summaries.items() if np.isfinite(summary.mean.estimate)}
    by_means = comparison.test in ("Welch test", "test of means") or len(set(medians.values())) == 1
    values = means if by_means else medians
    if len(set(values.values())) < 2:
        return f"{sentence}."
    ends = (min(values, key=values.__getitem__), max(values, key=values.__getitem__))
    cells = (means[label] if by_means else quantile_cells(summaries[label], 0.5)[0] for label in ends)
    least, most = (f"{_in_words(cell)} for “{label}”" for cell, label in zip(cells, ends, strict=True))
    return f"{sentence}: the {'mean' if by_means else 'median'} is {least} and {most}."


def _detail(groups: Groups, comparison: Comparison | None) -> str:
    rows = counted(len(groups.sample.rows), "row")
    sentences = [f"{rows}, of which {groups.censored:,} are limits or ranges." if groups.censored else f"{rows}."]
    if groups.are_lifetimes:
        sentences = [f"{rows}, {groups.censored:,} of them censored."]
    elif any(
        np.isinf(summary.curve.places.upper - summary.curve.places.lower).any() for summary in groups.summaries.values()
    ):
        sentences.append("For the mean, values beyond the outermost limit are estimated from a fitted curve.")
    if comparison is not None:
        sentences.append(f"Groups are compared by the {comparison.test}.")
    return " ".join(sentences)
