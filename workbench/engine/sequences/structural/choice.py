"""Chooses a column's form: each of a slope, seasons and a log scale is taken only if it clearly earns its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats
from workbench.engine.progress import Progress
from workbench.engine.sequences.structural.filtering import Filter
from workbench.engine.sequences.structural.learning import Climber
from workbench.engine.sequences.structural.model import Form
from workbench.engine.sequences.structural.periods import likely_periods, memory_gain
from workbench.engine.sequences.structural.readings import Readings

SEARCHED_STEPS = 10_000
"""A longer series is judged by its last steps."""
FEWEST_CALENDAR_CYCLES = 1.9
"""Two years of weeks fall just short of two years."""
_FEWEST_VALUES = 8
_MOST_SEASONS = 2
_NUDGES_A_RESOLUTION = 25
# What each part must add to the log-likelihood. Noise and random walks get that far about once in a hundred times.
_SLOPE_COST = 2.0
_SEASON_COST = 4.0
_FRACTION_COST = 3.0
_LOG_COST = 3.0
_LEAST_RATIO_FOR_LOG = 1.5
"""Values closer together than this are all but a straight line on a log scale."""
_SLOPE_SPREADS = 7.0
"""A slope is expected to carry a sequence across no more than so many of its standard deviations."""


@dataclass(frozen=True)
class Wanted:
    """`calendar` has the periods that the dates suggest. A `period` and a scale that are given are not questioned."""

    calendar: Sequence[float] = ()
    period: float | None = None
    needs_season: bool = False
    is_log: bool | None = None


class Choice(NamedTuple):
    """`log_likelihood` is of the searched steps, given each sequence's first value. `cost` is that of the parts."""

    form: Form
    variances: Floats
    log_likelihood: float
    cost: float
    innovations: Floats

    @property
    def score(self) -> float:
        return self.log_likelihood - self.cost

    def beats(self, plainer: "Choice") -> bool:
        """A season must add to the score both as it is and once short memory is allowed for."""
        lead = self.score - plainer.score
        return lead > 0 and lead + memory_gain(self.innovations) > memory_gain(plainer.innovations)


def chosen_form(readings: Readings, wanted: Wanted, progress: Progress) -> Choice:
    """`readings` are on their own scale."""
    may_be_log = wanted.is_log is None and _may_be_log(readings)
    readings = readings.tail(SEARCHED_STEPS)
    best = _Search(readings.on_scale(bool(wanted.is_log)), wanted, progress).best()
    if not may_be_log:
        return best
    search = _Search(readings.on_scale(True), wanted, progress)
    like = best._replace(variances=best.variances * (search.readings.size / readings.size) ** 2)
    logged = search.fit(replace(best.form, is_log=True), like, best.cost)
    if logged.score <= best.score:
        return best
    logged = search.best(logged)
    return logged if logged.score > best.score + _LOG_COST else best


def _may_be_log(readings: Readings) -> bool:
    values = readings.values[readings.known]
    return len(values) >= _FEWEST_VALUES and values.min() > 0 and values.max() > _LEAST_RATIO_FOR_LOG * values.min()


class _Search:
    def __init__(self, readings: Readings, wanted: Wanted, progress: Progress) -> None:
        self.readings = readings
        self._wanted = wanted
        self._progress = progress
        self._slope_sd = _SLOPE_SPREADS * readings.spread / readings.longest

    def fit(self, form: Form, like: Choice | None, cost: float) -> Choice:
        """Begins from the variances of a model `like` it, if that has as many seasons."""
        climber = Climber(Filter(self.readings, form, self._progress, self._slope_sd))
        guess = climber.first_guess()
        if like is not None and len(like.form.periods) == len(form.periods):
            known = dict(zip(_keys(like.form), like.variances, strict=True))
            guess = np.array([known.get(key, first) for key, first in zip(_keys(form), guess, strict=True)])
        variances, log_likelihood = climber.roughly_best(guess)
        return Choice(form, variances, log_likelihood, cost, climber.filter.standard_innovations())

    def best(self, begun: Choice | None = None) -> Choice:
        """Seasons are looked for beside a slope, which would otherwise hide them."""
        wanted = self._wanted
        periods = () if wanted.period is None else (wanted.period,)
        form = Form("trend", periods, self.readings.is_log)
        if len(self.readings.known) < _FEWEST_VALUES:
            return self.fit(replace(form, trend="level"), None, 0.0)
        if begun is None:
            best = self.fit(form, None, _SLOPE_COST)
        else:
            best = begun if begun.form.has_slope else self._with_other_trend(begun)
        if wanted.period is None:
            best = self._with_seasons(best)
        return max(self._with_other_trend(best), best, key=lambda choice: choice.score)

    def _with_other_trend(self, choice: Choice) -> Choice:
        if choice.form.has_slope:
            return self.fit(replace(choice.form, trend="level"), choice, choice.cost - _SLOPE_COST)
        return self.fit(replace(choice.form, trend="trend"), choice, choice.cost + _SLOPE_COST)

    def _with_seasons(self, best: Choice) -> Choice:
        readings = self.readings
        tried = {*best.form.periods}
        calendar = [period for period in self._wanted.calendar if FEWEST_CALENDAR_CYCLES * period <= readings.longest]
        fallback = None
        for period in calendar:
            if period not in tried and len(best.form.periods) < _MOST_SEASONS:
                tried.add(period)
                seasonal = self._with_season(best, period, _SEASON_COST)
                fallback = fallback or seasonal
                best = seasonal if seasonal.beats(best) else best
        while len(best.form.periods) < _MOST_SEASONS:
            cost = _SEASON_COST + np.log(len(readings.known))
            periods = [period for period in likely_periods(self._longest(best)) if self._is_new(period, tried)]
            tried.update(periods)
            found = [self._with_season(best, period, cost + _FRACTION_COST * (period % 1 > 0)) for period in periods]
            if not (better := [choice for choice in found if choice.beats(best)]):
                break
            leader = max(better, key=lambda choice: choice.score)
            (period,) = set(leader.form.periods) - set(best.form.periods)
            best = self._without_needless(self._refined(leader, period), best)
        return fallback if self._wanted.needs_season and fallback and not best.form.periods else best

    def _with_season(self, choice: Choice, period: float, cost: float) -> Choice:
        periods = tuple(sorted((*choice.form.periods, period)))
        return self.fit(replace(choice.form, periods=periods), None, choice.cost + cost)

    def _refined(self, choice: Choice, period: float) -> Choice:
        """The periodogram tells a long period only roughly, so its neighbours are tried while they fit better."""
        resolution = period**2 / self.readings.longest
        if period % 1 == 0 and resolution < 1:
            return choice
        step = resolution / _NUDGES_A_RESOLUTION
        step = step if period % 1 else max(1, round(step))
        others = set(choice.form.periods) - {period}
        for nudge in (step, -step):
            for _ in range(_NUDGES_A_RESOLUTION):
                nudged = float(f"{period + nudge:.5g}")
                if nudged < 2 or nudged in others:
                    break
                moved = self.fit(replace(choice.form, periods=tuple(sorted({*others, nudged}))), choice, choice.cost)
                if moved.score <= choice.score:
                    break
                choice = moved
                period = nudged
        return choice

    def _without_needless(self, choice: Choice, before: Choice) -> Choice:
        """An earlier season may have been only a harmonic of the new one, or have stood in for it."""
        if not before.form.periods:
            return choice
        added = tuple(period for period in choice.form.periods if period not in before.form.periods)
        alone = self.fit(replace(choice.form, periods=added), None, choice.cost - _SEASON_COST)
        return alone if alone.score >= choice.score else choice

    def _is_new(self, period: float, tried: set[float]) -> bool:
        """Whether it slips by half a cycle or more, over the series, against every harmonic of the periods tried."""
        slips = (abs(1 / period - max(1, round(other / period)) / other) for other in tried)
        return all(slip * self.readings.longest >= 0.5 for slip in slips)

    def _longest(self, choice: Choice) -> Floats:
        """The innovations of the longest sequence."""
        ends = np.append(self.readings.firsts, len(self.readings))
        longest = int(np.diff(ends).argmax())
        return choice.innovations[ends[longest] : ends[longest + 1]]


def _keys(form: Form) -> list[tuple[str, int]]:
    return list(zip(form.layout.roles, form.layout.seasons, strict=True))
