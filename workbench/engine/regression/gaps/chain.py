"""Draws missing predictors so that they agree with the regression that will be fitted to them.

A gap is drawn in proportion to its chance given the row's other predictors, times the regression's own likelihood of
the row's response (Bartlett, Seaman, White and Carpenter 2015). Censoring, shapes and interactions are thus in it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.censored import Estimate
from workbench.engine.regression.gaps.covariates import Covariate, Scale, draw_line, draw_log_odds, likelier_scale
from workbench.engine.regression.gaps.outcome import Outcome
from workbench.engine.regression.gaps.posterior import Posterior, Pull
from workbench.engine.regression.jackknife import likeness

# What the chain may remember of its start, and of one imputation in the next.
_LEFT_OF_THE_START = 1e-3
_LEFT_OF_THE_LAST = 0.3
_FEWEST_FIRST_SWEEPS = 5
_FASTEST_RATE = 0.01
_SLOWEST_RATE = 0.95


@dataclass(frozen=True, eq=False)
class Imputation:
    """Every predictor's `values` with no gap left, and the regression that they were drawn under."""

    values: list[Floats]
    estimate: Estimate


def imputations(
    covariates: Sequence[Covariate], outcome: Outcome, groups: Integers | None, seed: int, progress: Progress
) -> Iterator[Imputation]:
    """Without end. Rows that share a number in `groups` are reweighted together, so that the draws allow for that."""
    chain = _Chain(covariates, outcome, groups, np.random.default_rng(seed), progress)
    for _ in range(_FEWEST_FIRST_SWEEPS):
        chain.sweep()
    wanted = _LEFT_OF_THE_START
    while True:
        left = 1.0
        while left > wanted:
            # The pace is set before the sweeps, so that no imputation is kept for what it holds.
            rate = chain.memory()
            sweeps = int(np.log(_LEFT_OF_THE_LAST) / np.log(rate)) + 1
            for _ in range(sweeps):
                estimate = chain.sweep()
            left *= rate**sweeps
        yield Imputation([values.copy() for values in chain.values], estimate)
        wanted = _LEFT_OF_THE_LAST


def with_known_cells_drawn(values: Floats, random: np.random.Generator) -> Floats:
    """A start: each gap gets one of the column's known cells."""
    gaps = np.isnan(values)
    filled = values.copy()
    filled[gaps] = random.choice(values[~gaps], gaps.sum())
    return filled


@dataclass(eq=False)
class _Gaps:
    """One predictor's empty `rows`, of which the first are `answered`, and where its own model last stood."""

    place: int
    rows: Integers
    answered: Integers
    choices: Floats | None
    modes: Floats
    variance: float = 1.0


class _Units(NamedTuple):
    """The rows, or the subjects, that a predictor's own model is about. It has no value in the `empty` ones."""

    scores: Floats
    weights: Floats
    products: Floats
    values: Floats
    empty: Integers


class _Chain:
    """`_terms` are 1 and the predictors' own terms. `_scores` are 1 and the predictors as they explain each other."""

    def __init__(
        self,
        covariates: Sequence[Covariate],
        outcome: Outcome,
        groups: Integers | None,
        random: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._covariates = covariates
        self._outcome = outcome
        self._groups = groups
        self._random = random
        self._progress = progress
        self._best: Estimate | None = None
        self.values = [with_known_cells_drawn(part.values, random) for part in covariates]
        self._weights = np.ones(len(covariates[0].values) if covariates else len(outcome.lower))
        self._scales = [
            Scale.of(values, 0.0 if part.is_positive else None)
            for part, values in zip(covariates, self.values, strict=True)
        ]
        places = range(len(covariates))
        self._terms, self._term_blocks = self._stacked([covariates[at].basis(self.values[at]) for at in places])
        self._scores, self._score_blocks = self._stacked([self._scored(at, self.values[at]) for at in places])
        self._gaps = [self._gaps_of(place) for place in places if np.isnan(covariates[place].values).any()]

    def sweep(self) -> Estimate:
        """Draws the regression, and then each incomplete predictor's model and gaps."""
        if self._groups is not None:
            self._weights = self._random.exponential(size=self._groups.max() + 1)[self._groups]
            self._weights /= self._weights.mean()
        design = self._outcome.design(self._terms)
        self._best, estimate = self._outcome.draw(design, self._weights, self._best, self._random, self._progress)
        fitted = estimate.coefficients @ design
        products = self._scores * self._weights @ self._scores.T
        for gaps in self._gaps:
            self._progress.check()
            block = self._term_blocks[gaps.place]
            terms = self._terms[:, gaps.answered]
            slopes = self._outcome.slopes_on(block, estimate.coefficients, terms)
            rest = fitted[gaps.answered] - (slopes * terms[block]).sum(axis=0)
            pull = Pull(self._outcome, self._covariates[gaps.place], gaps.answered, slopes, rest, estimate.sigma)
            if pull.covariate.is_of_subjects:
                drawn = self._draw_for_subjects(gaps, pull, self._likeness(fitted, estimate.sigma))
            else:
                rows = _Units(self._scores, self._weights, products, self.values[gaps.place], gaps.rows)
                drawn = self._draw(gaps, pull, rows)
            self._put(gaps, drawn, products)
            fitted[gaps.answered] = pull.fitted(drawn[None, : len(gaps.answered)])[0]
        return estimate

    def memory(self) -> float:
        """About how much of its past a sweep keeps: the largest share of a predictor's spread that is in its gaps."""
        shares = [_FASTEST_RATE]
        for gaps in self._gaps:
            own = self._terms[self._term_blocks[gaps.place]]
            own = own - own.mean(axis=1, keepdims=True)
            drawn = np.square(own[:, gaps.rows]).sum(axis=1)
            shares += [len(gaps.rows) / own.shape[1], (drawn / np.square(own).sum(axis=1)).max()]
        return min(max(shares), _SLOWEST_RATE)

    def _stacked(self, blocks: list[Floats]) -> tuple[Floats, list[slice]]:
        edges = accumulate(map(len, blocks), initial=1)
        return np.vstack([np.ones(len(self._weights)), *blocks]), [slice(*pair) for pair in pairwise(edges)]

    def _scored(self, place: int, values: Floats) -> Floats:
        covariate = self._covariates[place]
        return covariate.basis(values) if covariate.is_category else self._scales[place].scores(values)[None]

    def _gaps_of(self, place: int) -> _Gaps:
        covariate = self._covariates[place]
        is_missing = np.isnan(covariate.values)
        choices = covariate.choices()
        others = np.delete(self._scores, self._score_blocks[place], axis=0)
        if choices is None and not covariate.is_positive:
            self._scales[place] = likelier_scale(covariate.values[~is_missing], others[:, ~is_missing])
            self._scores[self._score_blocks[place]] = self._scored(place, self.values[place])
        rows = np.flatnonzero(is_missing)
        modes = np.zeros((0 if choices is None else len(choices), len(others)))
        return _Gaps(place, rows, rows[rows < len(self._outcome.lower)], choices, modes)

    def _put(self, gaps: _Gaps, drawn: Floats, products: Floats) -> None:
        block = self._score_blocks[gaps.place]
        self.values[gaps.place][gaps.rows] = drawn
        self._terms[self._term_blocks[gaps.place], gaps.rows] = self._covariates[gaps.place].basis(drawn)
        self._scores[block, gaps.rows] = self._scored(gaps.place, drawn)
        products[block] = self._scores[block] * self._weights @ self._scores.T
        products[:, block] = products[block].T

    def _likeness(self, fitted: Floats, sigma: float) -> float:
        assert self._groups is not None
        rows = np.arange(len(fitted))
        return likeness(self._outcome.derivatives(rows, fitted, sigma).pull, self._groups[rows])

    def _by_subject(self, columns: Floats) -> Floats:
        assert self._groups is not None
        return np.array([np.bincount(self._groups, column) for column in columns]) / np.bincount(self._groups)

    def _draw_for_subjects(self, gaps: _Gaps, pull: Pull, alike: float) -> Floats:
        """One value for each, given its means of the other predictors. `alike` is the correlation of its noise."""
        assert self._groups is not None
        empty, owners = np.unique(self._groups[gaps.rows], return_inverse=True)
        answering = owners[: len(gaps.answered)]
        worth = 1 / (1 + alike * (np.bincount(answering, minlength=len(empty)) - 1).clip(0))
        scores = self._by_subject(self._scores)
        weights = self._by_subject(self._weights[None])[0]
        weights /= weights.mean()
        values = np.empty(len(weights))
        values[self._groups] = self.values[gaps.place]
        units = _Units(scores, weights, scores * weights @ scores.T, values, empty)
        return self._draw(gaps, replace(pull, owners=answering, worth=worth), units)[owners]

    def _draw(self, gaps: _Gaps, pull: Pull, units: _Units) -> Floats:
        return self._numbers(gaps, pull, units) if gaps.choices is None else self._choices(gaps, pull, units)

    def _choices(self, gaps: _Gaps, pull: Pull, units: _Units) -> Floats:
        assert gaps.choices is not None
        others = np.delete(units.scores, self._score_blocks[gaps.place], axis=0)
        places = np.searchsorted(gaps.choices, units.values)
        commonest = int(np.bincount(places).argmax())
        gaps.modes -= gaps.modes[commonest].copy()
        slopes = draw_log_odds(others, places, units.weights, gaps.modes, commonest, self._random)
        log_odds = slopes @ others[:, units.empty]
        log_odds[:, : pull.count] += pull.log_likelihoods(gaps.choices[:, None].repeat(pull.count, axis=1))
        return gaps.choices[(log_odds + self._random.gumbel(size=log_odds.shape)).argmax(axis=0)]

    def _numbers(self, gaps: _Gaps, pull: Pull, units: _Units) -> Floats:
        own = self._score_blocks[gaps.place].start
        scale = self._scales[gaps.place]
        slopes, gaps.variance = draw_line(units.products, own, gaps.variance, len(units.weights), self._random)
        means = slopes @ units.scores[:, units.empty]
        scores = means + np.sqrt(gaps.variance) * self._random.normal(size=len(means))
        pulled = slice(pull.count)
        posterior = Posterior(pull, scale, means[pulled], gaps.variance)
        scores[pulled] = posterior.moved(units.scores[own, units.empty[pulled]], scores[pulled], self._random)
        return scale.values(scores)
