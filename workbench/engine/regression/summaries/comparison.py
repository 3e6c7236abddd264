"""Tests of whether groups differ. `groups` and `subjects` number each row's from 0 up."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from workbench.arrays import Floats, Integers
from workbench.engine.progress import Progress
from workbench.engine.regression.curve import shares_above
from workbench.engine.regression.turnbull import Places

# Past this, a comparison of means finds differences too often in small or uneven groups.
_MOST_SKEWNESS = 1.0
_LEAST_EXPECTED = 5
_SHUFFLES = 9999


@dataclass(frozen=True)
class Comparison:
    """`p_value` is NaN if there are too few subjects to test."""

    test: str
    p_value: float


def compare_numbers(
    lower: Floats, upper: Floats, groups: Integers, subjects: Integers | None, are_lifetimes: bool, progress: Progress
) -> Comparison:
    is_exact = bool((lower == upper).all())
    if is_exact and not are_lifetimes and _suits_means(lower, groups):
        if subjects is not None:
            return Comparison("test of means", _by_subject(lower[None], groups, subjects))
        return Comparison("Welch test", _welch(lower, groups))
    places = Places.of(lower, upper)
    if are_lifetimes and places.censoring == "above":
        if subjects is not None:
            return Comparison("log-rank test", _by_subject(_log_rank_scores(places)[None], groups, subjects))
        return Comparison("log-rank test", _log_rank(places, groups, np.ones(len(places))))
    if subjects is None and places.censoring != "mixed" and (places.past - places.first > 1).any():
        places = places if places.censoring == "above" else places.mirrored()
        weights = shares_above(places.masses(np.ones(len(lower)), progress))[:-1]
        return Comparison("Peto-Peto test", _log_rank(places, groups, weights))
    scores = rank_scores(places, progress)
    test = "Kruskal-Wallis test" if is_exact else "generalised Wilcoxon test"
    if subjects is not None:
        return Comparison("rank test", _by_subject(scores[None], groups, subjects))
    between = (np.square(np.bincount(groups, scores)) / np.bincount(groups)).sum()
    statistic = (len(scores) - 1) * between / (scores @ scores) if np.ptp(scores) > 1e-9 else 0.0
    return Comparison(test, float(special.chdtrc(groups.max(), statistic)))


def compare_categories(codes: Integers, groups: Integers, subjects: Integers | None, progress: Progress) -> Comparison:
    """Every code from 0 up must occur."""
    levels = int(codes.max()) + 1
    if levels == 1:
        return Comparison("chi-squared test", 1.0)
    if subjects is not None:
        if (levels - 1) * groups.max() >= subjects.max():
            return Comparison("test of shares", np.nan)
        return Comparison("test of shares", _by_subject(codes == np.arange(1, levels)[:, None], groups, subjects))
    counts = np.bincount(groups * levels + codes, minlength=(groups.max() + 1) * levels).reshape(-1, levels)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
    statistic = float((np.square(counts - expected) / expected).sum())
    if expected.min() >= _LEAST_EXPECTED:
        return Comparison("chi-squared test", float(special.chdtrc((len(counts) - 1) * (levels - 1), statistic)))
    as_large = np.count_nonzero(_shuffled_statistics(counts, expected, progress) >= statistic - 1e-9)
    return Comparison("chi-squared test, by shuffling", (1 + as_large) / (1 + _SHUFFLES))


def rank_scores(places: Places, progress: Progress) -> Floats:
    """For each row, the share that lies below it less the share that lies above (Peto and Peto 1972)."""
    above = shares_above(places.masses(np.ones(len(places.first)), progress))
    scores = 1 - above[places.first] - above[places.past]
    return scores - scores.mean()


def _suits_means(values: Floats, groups: Integers) -> bool:
    deviations = values - (np.bincount(groups, values) / np.bincount(groups))[groups]
    squares = np.bincount(groups, deviations**2)
    if (squares <= 1e-24 * np.bincount(groups, values**2)).any():
        return False
    return bool(abs(np.mean((deviations / np.sqrt(squares.sum() / len(values))) ** 3)) < _MOST_SKEWNESS)


def _welch(values: Floats, groups: Integers) -> float:
    """Welch's analysis of variance, which for two groups is his t-test."""
    sizes = np.bincount(groups)
    means = np.bincount(groups, values) / sizes
    weights = sizes * (sizes - 1) / np.bincount(groups, np.square(values - means[groups]))
    shares = weights / weights.sum()
    count = len(sizes)
    doubt = (np.square(1 - shares) / (sizes - 1)).sum() / (count**2 - 1)
    statistic = weights @ np.square(means - shares @ means) / (count - 1) / (1 + 2 * (count - 2) * doubt)
    return float(special.fdtrc(count - 1, 1 / (3 * doubt), statistic))


def _log_rank(places: Places, groups: Integers, weights: Floats) -> float:
    """With a weight for each place, as in R's survdiff. Nothing is known to happen in the last place."""
    tables = np.array([places.life_table((groups == group).astype(float)) for group in range(groups.max() + 1)])
    events = tables[:, 0, :-1]
    all_events, all_at_risk = tables.sum(axis=0)[:, :-1]
    shares = tables[:, 1, :-1] / all_at_risk
    excess = (events - shares * all_events) @ weights[:-1]
    spreads = weights[:-1] ** 2 * all_events * (all_at_risk - all_events) / (all_at_risk - 1).clip(1)
    statistic, freedom = _quadratic_form(excess, np.diag(shares @ spreads) - shares * spreads @ shares.T)
    return float(special.chdtrc(freedom, statistic)) if freedom else 1.0


def _log_rank_scores(places: Places) -> Floats:
    """Each row's event, less the hazard that it has run."""
    events, at_risk = places.life_table(np.ones(len(places.first)))
    run = np.append(0, np.cumsum(events / at_risk))
    ended = places.past - places.first == 1
    return ended - run[places.first + ended]


def _by_subject(scores: Floats, groups: Integers, subjects: Integers) -> float:
    """Hotelling's test on each subject's sums of (score × membership), for `scores` (kinds, rows)."""
    members = [(groups == group) - np.mean(groups == group) for group in range(1, groups.max() + 1)]
    centred = [score - score.mean() for score in scores]
    sums = np.array([np.bincount(subjects, score * member) for score in centred for member in members])
    statistic, freedom = _quadratic_form(sums.sum(axis=1), sums @ sums.T)
    count = sums.shape[1]
    if count - freedom < 2:
        return np.nan
    return (
        float(special.betaincc(freedom / 2, (count - freedom - 1) / 2, min(1, statistic / count))) if freedom else 1.0
    )


def _quadratic_form(vector: Floats, covariance: Floats) -> tuple[float, int]:
    sizes, axes = np.linalg.eigh(covariance)
    kept = sizes > 1e-10 * max(sizes[-1], 1e-300)
    return float((np.square(vector @ axes[:, kept]) / sizes[kept]).sum()), int(kept.sum())


def _shuffled_statistics(counts: Integers, expected: Floats, progress: Progress) -> Floats:
    """Of random tables with the same margins, dealt out cell by cell."""
    random = np.random.default_rng(0)
    left = np.repeat(counts.sum(axis=0)[:, None], _SHUFFLES, axis=1)
    statistics = np.zeros(_SHUFFLES)
    for group, size in enumerate(counts.sum(axis=1)):
        progress.check()
        wanted = np.full(_SHUFFLES, size)
        others = left.sum(axis=0)
        for level in range(len(left)):
            others -= left[level]
            dealt = random.hypergeometric(left[level], others, wanted)
            statistics += np.square(dealt - expected[group, level]) / expected[group, level]
            left[level] -= dealt
            wanted -= dealt
    return statistics
