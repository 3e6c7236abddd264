"""Notices a series that a Kalman model describes better than any regimes do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.analyses.sequences.hmm_search import Search
from workbench.analyses.sequences.kalman_forms import calendar_periods
from workbench.analyses.sequences.kalman_wording import seasons_text
from workbench.analyses.sequences.series import Series
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.sequences.hmm import Hmm, Observations
from workbench.engine.sequences.smoother import Smoother
from workbench.engine.sequences.structural.choice import SEARCHED_STEPS, Choice, Wanted, chosen_form
from workbench.engine.sequences.structural.readings import Readings
from workbench.errors import InputError
from workbench.wording import listed

_FEWEST_STEPS = 20
_CLEAR_LEAD = 5.0
_LEAD_A_VALUE_OF_LEVEL = 0.15
"""In log-likelihood. A level that drifts can also mimic a few true shifts, so alone it must win by much more."""


class NotRegimesError(InputError):
    """`finding` says what the series has instead."""

    def __init__(self, finding: str) -> None:
        self.finding = f"{finding}, which hidden states would only slice into false regimes."
        ways = "Use the Kalman model (workbench kalman). To find regimes anyway, allow a trend or a season."
        super().__init__(f"{self.finding} {ways}", "allow_trend")


def refuse_drift(search: Search, progress: Progress) -> None:
    """Both models are scored by BIC on the same last steps, given each sequence's first value."""
    problem = search.problem
    hmm = search.lowest.best.parameters
    series = problem.series
    if series.categories or series.observed_steps < _FEWEST_STEPS:
        return
    stop = int(np.flatnonzero(~np.isnan(series.values).all(axis=0))[-1]) + 1
    tail = problem.data[max(0, stop - SEARCHED_STEPS) : stop]
    tail = replace(tail, opens=np.append(True, tail.opens[1:]))
    columns = [Readings(values, tail.opens) for values in tail.values]
    if not all(readings.size for readings in columns):
        return
    progress.report(None, "Looking for a trend and a season")
    # Logarithms would win on skewed values, whether or not these have regimes.
    wanted = Wanted(calendar_periods(series), is_log=False)
    choices = parallel_map(lambda readings: chosen_form(readings, wanted, progress), columns, progress)
    charge = np.log(max(len(readings.known) for readings in columns)) / 2
    smooth = sum(choice.score - charge * (2 + len(choice.form.periods)) for choice in choices)
    lead = smooth - (_given_first_values(hmm, tail, progress) - charge * hmm.parameter_count)
    is_level = not any(choice.form.has_slope or choice.form.periods for choice in choices)
    values = sum(len(readings.known) for readings in columns)
    if lead > _CLEAR_LEAD + is_level * _LEAD_A_VALUE_OF_LEVEL * values:
        raise NotRegimesError(_finding(series, choices))


def _given_first_values(hmm: Hmm, data: Observations, progress: Progress) -> float:
    """The log-likelihood of the rest. The data may begin in the middle of a sequence, and so in any state."""
    hmm = replace(hmm, start=(hmm.start + 1 / hmm.states) / 2)
    known = ~np.isnan(data.values)
    before = known.cumsum(axis=1) - known
    is_first = before == np.maximum.accumulate(before * data.opens, axis=1)
    firsts = replace(data, values=np.where(is_first, data.values, np.nan))
    whole, given = (Smoother(own, progress).expected(hmm).log_likelihood for own in (data, firsts))
    return whole - given


def _finding(series: Series, choices: Sequence[Choice]) -> str:
    forms = (choice.form for choice in choices)
    name, form = max(zip(series.names, forms, strict=True), key=lambda pair: (len(pair[1].periods), pair[1].has_slope))
    parts = ["a trend"] * form.has_slope + ([seasons_text(form, series)] if form.periods else [])
    return f"“{name}” has {listed(parts or ['a level that drifts'])}"
