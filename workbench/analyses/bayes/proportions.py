"""Unknown proportions under a Beta or Dirichlet prior, and how groups compare."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.confidence import needed, rounded_down, rounded_up
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.roles import counts_of, subjects_of
from workbench.analyses.tables.typed_cells import Cells, cell_number, cell_numbers, distinct_names, named_rows
from workbench.arrays import Floats
from workbench.engine.bayes.proportions import Beta, credible_interval
from workbench.engine.bounds.tails import binomial_lower, binomial_upper
from workbench.engine.progress import Progress
from workbench.engine.subjects import estimated_effective_cases
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Band, Figure, Layer, Line
from workbench.models.matching import folded
from workbench.models.result import Cell, Result, Style, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number, percent

MADE_UP_COUNTS: Cells = (("Group", "recovered", "did not"), ("New treatment", "42", "18"), ("Usual care", "31", "29"))
_COLUMN: dict[str, Any] = {"shown_if": {"source": ("dataset",)}, "columns": ()}
_STYLES: dict[str, Style] = {
    "Credible from": "lower bound", "Credible to": "upper bound",
    "Exact from": "lower bound", "Exact to": "upper bound",
}  # fmt: skip
_MOST_CURVES = 8
_YES = ("yes", "y", "true", "1")


class ProportionSettings(Settings):
    source: Literal["typed", "dataset"] = option(
        "typed", "Counts come from", "Type the counts, or have them counted in a table.",
        choices={"typed": "Typed numbers", "dataset": "A table's columns"},
    )  # fmt: skip
    counts: Cells = option(
        MADE_UP_COUNTS, "Cases of each outcome", "One row for each group, and one column for each outcome.",
        in_form=False, shown_if={"source": ("typed",)},
    )  # fmt: skip
    column: str | None = option(None, "Outcomes", "The column whose values are counted.", blank="Choose…", **_COLUMN)
    group: str | None = option(None, "Groups", "The column that divides the cases.", blank="One group", **_COLUMN)
    outcome: str | None = option(None, "Rate of", "The outcome whose rate is stated and compared.", in_form=False)
    prior: Literal["uniform", "jeffreys", "typed"] = option(
        "uniform", "Prior", "What you believed beforehand, as imaginary cases of each outcome in each group.",
        choices={"uniform": "Uniform: 1 case each", "jeffreys": "Jeffreys: ½ case each", "typed": "My own counts"},
    )  # fmt: skip
    prior_counts: dict[str, str] = option(
        {}, "Imaginary cases", "The parameters of the Beta or Dirichlet prior.",
        in_form=False, shown_if={"prior": ("typed",)},
    )  # fmt: skip
    confidence: float = option(
        0.95, "Interval", "How much belief a credible interval holds, and the exact interval's confidence.",
        ge=0.5, lt=1, percent=True,
    )  # fmt: skip


@dataclass(frozen=True)
class _Tally:
    groups: tuple[str, ...]
    outcomes: tuple[str, ...]
    counts: Floats
    notes: tuple[str, ...] = ()
    outcome_column: str = ""
    group_column: str = ""


@dataclass(frozen=True)
class _Rates:
    """Each name has `counts` among `totals` cases, and `prior` among `prior_total` imaginary ones."""

    names: tuple[str, ...]
    counts: Floats
    totals: Floats
    prior: Floats | float
    prior_total: float
    delta: float

    @property
    def _parameters(self) -> tuple[Floats, Floats]:
        return self.counts + self.prior, (self.totals - self.counts) + (self.prior_total - self.prior)

    @cached_property
    def beliefs(self) -> list[Beta]:
        return [Beta(*pair) for pair in np.transpose(self._parameters).tolist()]

    @cached_property
    def intervals(self) -> list[list[float]]:
        """For each name, the ends of the credible interval and then of the exact one."""
        lower = binomial_lower(self.counts, np.maximum(1, self.totals), self.delta / 2)
        upper = np.where(self.totals, binomial_upper(self.counts, np.maximum(1, self.totals), self.delta / 2), 1)
        return np.transpose([*credible_interval(*self._parameters, self.delta), lower, upper]).tolist()

    def table(self, title: str, heading: str) -> Table:
        parts = zip(self.names, self.counts, self.totals, self.intervals, strict=True)
        rows: tuple[tuple[Cell, ...], ...] = tuple(
            (name, f"{count:,.0f} of {total:,.0f}", *ends) for name, count, total, ends in parts
        )
        title += f", with {sure.confidence_level(self.delta)} credible and exact confidence intervals"
        return Table(title, (heading, "Cases", *_STYLES), rows, _STYLES)


@dataclass(frozen=True)
class ProportionInputs:
    table: Annotated[
        Dataset | None, Input("Table", "The table whose columns are counted.", needed_if={"source": ("dataset",)})
    ] = None


def run(inputs: ProportionInputs, settings: ProportionSettings, progress: Progress) -> Result:
    tally = _typed(settings.counts) if inputs.table is None else _counted(inputs.table, settings)
    usual = next((name for name in tally.outcomes if tally.outcome_column and folded(name) in _YES), tally.outcomes[0])
    shown = tally.outcomes.index(settings.outcome if settings.outcome in tally.outcomes else usual)
    prior, delta = _prior(settings, tally.outcomes), sure.risk(settings)
    outcome = f"“{tally.outcomes[shown]}”" + f" in “{tally.outcome_column}”" * bool(tally.outcome_column)
    totals = tally.counts.sum(axis=1)
    if len(tally.groups) == 1:
        rates = _Rates(tally.outcomes, tally.counts[0], totals.repeat(len(prior)), prior, prior.sum(), delta)
        result, curves = _one_group(rates, shown, outcome), {"Posterior": rates.beliefs[shown]}
    else:
        rates = _Rates(tally.groups, tally.counts[:, shown], totals, prior[shown], prior.sum(), delta)
        result, curves = (
            _groups(rates, outcome, tally.group_column, progress),
            dict(zip(rates.names, rates.beliefs, strict=True)),
        )
    parameters = ", ".join(map(number, prior[:6])) + ", …" * (len(prior) > 6)
    family = f"{'Beta' if len(prior) == 2 else 'Dirichlet'}({parameters})"
    return replace(
        result,
        detail=f"{result.detail} This holds if cases are independent, and {family} was your belief beforehand.",
        figures=(_figure(outcome, Beta(prior[shown], prior.sum() - prior[shown]), curves, delta),),
        warnings=tally.notes,
        values={**result.values, "outcomes": tally.outcomes, "outcome": tally.outcomes[shown]},
    )


def _one_group(rates: _Rates, shown: int, outcome: str) -> Result:
    level = sure.confidence_level(rates.delta)
    low, high, exact_low, exact_high = rates.intervals[shown]
    return Result(
        f"With probability {level}, the rate of {outcome} is between {rounded_down(low)} and {rounded_up(high)}.",
        f"The next case is “{rates.names[shown]}” with probability {percent(rates.beliefs[shown].mean)}. "
        f"Without any prior, the exact confidence interval is {rounded_down(exact_low)} to {rounded_up(exact_high)}.",
        tables=(rates.table("Rates", "Outcome"),),
        values={"credible": (low, high), "exact": (exact_low, exact_high)},
    )


def _groups(rates: _Rates, outcome: str, column: str, progress: Progress) -> Result:
    names, beliefs, chances = rates.names, rates.beliefs, _chances(rates.beliefs, progress)
    best, second = sorted(range(len(names)), key=lambda index: -beliefs[index].mean)[:2]
    chance = min(float(chances[best, second]), 1 - 1e-12)
    among = f", the highest two of {len(names)}" if len(names) > 2 else ""
    pairs = tuple((name, *row) for name, row in zip(names, chances.clip(1e-12, 1 - 1e-12).tolist(), strict=True))
    here, there = (f"where “{column}” is", "where it is") if column else ("in", "in")
    styles: dict[str, Style] = dict.fromkeys(names, "percent")
    return Result(
        f"With probability {percent(chance)}, the rate of {outcome} is higher {here} “{names[best]}” "
        f"than {there} “{names[second]}”.",
        f"The rates are about {percent(beliefs[best].mean)} and {percent(beliefs[second].mean)}{among}.",
        tables=(
            rates.table(f"Rate of {outcome}", "Group"),
            Table("Probability that the row's rate exceeds the column's", ("Group", *names), pairs, styles),
        ),
        values={"exceeds": chance},
    )


def _typed(cells: Cells) -> _Tally:
    outcomes = distinct_names(cells[0][1:], "outcome", "counts")
    groups, rows = named_rows(cells[1:], "group", "counts")
    _check_size(groups, outcomes, "counts", "counts")
    return _Tally(groups, outcomes, cell_numbers(groups, outcomes, rows, "counts", sure.MOST_CASES, whole=True))


def _counted(table: Dataset, settings: ProportionSettings) -> _Tally:
    codes, outcomes = table.column(needed(settings, "column"), "column").categories()
    everyone = Column.of_categories("", np.zeros(table.rows, dtype=np.int8), ["All cases"])
    members, groups = (table.column(settings.group, "group") if settings.group else everyone).categories()
    _check_size(groups, outcomes, "group", "column")
    known = (codes >= 0) & (members >= 0)
    cells = members[known].astype(np.int64) * len(outcomes) + codes[known]
    modelled = [table.column(name).name for name in (settings.column, settings.group) if name]
    cases = counts_of(table, modelled)
    weights = np.ones(table.rows) if cases is None else cases.values
    counts: Floats = np.bincount(cells, weights[known], len(groups) * len(outcomes)).astype(float)
    counts = counts.reshape(len(groups), -1)
    gaps = table.rows - len(cells)
    notes = [f"Left out {counted(gaps, 'row')} with a missing outcome or group."] if gaps else []
    notes += [cases.note] if cases else []
    if subjects := subjects_of(table, modelled):
        for group in np.flatnonzero(counts.any(axis=1)):
            rows = known & (members == group) & (weights > 0)
            worth = estimated_effective_cases(codes[rows], subjects.codes[rows], weights[rows])
            counts[group] *= worth / counts[group].sum()
        notes.append(subjects.note(f"They count as {counted(counts.sum(), 'independent case')}, at the same rates"))
    return _Tally(groups, outcomes, counts, tuple(notes), settings.column or "", settings.group or "")


def _check_size(groups: Sequence[str], outcomes: Sequence[str], group_field: str, outcome_field: str) -> None:
    for names, least, limit, field in (
        (outcomes, 2, limits.OUTCOMES, outcome_field),
        (groups, 1, limits.GROUPS, group_field),
    ):
        if not least <= len(names) <= limit.most:
            raise InputError(f"There must be {least} to {limit.most} {limit.unit}, but this has {len(names):,}.", field)


def _prior(settings: ProportionSettings, outcomes: Sequence[str]) -> Floats:
    if settings.prior != "typed":
        return np.full(len(outcomes), 1.0 if settings.prior == "uniform" else 0.5)
    typed = ((settings.prior_counts.get(name, "1"), f"The count of “{name}”") for name in outcomes)
    return np.array([cell_number(text, place, "prior_counts", 0.05, 1e9) for text, place in typed])


def _chances(beliefs: Sequence[Beta], progress: Progress) -> Floats:
    chances = np.full((len(beliefs), len(beliefs)), np.nan)
    for one, other in combinations(range(len(beliefs)), 2):
        progress.report(one / len(beliefs))
        chances[one, other] = beliefs[one].exceeds(beliefs[other])
        chances[other, one] = 1 - chances[one, other]
    return chances


def _figure(outcome: str, prior: Beta, posteriors: dict[str, Beta], delta: float) -> Figure:
    shown = dict(sorted(posteriors.items(), key=lambda entry: -entry[1].mean)[:_MOST_CURVES])
    hits, misses = np.array([(belief.hits, belief.misses) for belief in shown.values()]).T
    lows, highs = credible_interval(hits, misses, 1e-4)
    span = (0.0, 1.0) if highs.max() - lows.min() > 0.25 else (lows.min(), highs.max())

    def rates(low: float, high: float) -> Floats:
        """Short of the ends, where a density may be infinite."""
        return low + (high - low) * np.linspace(0.002, 0.998, 200)

    layers: list[Layer] = [Line(rates(*span), prior.density(rates(*span)), "Prior", "muted", dashed=True)]
    intervals = zip(*credible_interval(hits, misses, delta), strict=True)
    for colour, ((name, belief), low, high, interval) in enumerate(
        zip(shown.items(), lows, highs, intervals, strict=True)
    ):
        whole, inside = rates(low, high), rates(*interval)
        layers += [
            Band(inside, 0 * inside, belief.density(inside), colour=colour),
            Line(whole, belief.density(whole), name, colour),
        ]
    title = "Belief about the rate" + (f", in the {len(shown)} highest groups" if len(shown) < len(posteriors) else "")
    x = Axis(f"Rate of {outcome}", style="percent", limits=span)
    return Figure(f"{title}; credible intervals are shaded", x, Axis("Density"), tuple(layers))


PROPORTIONS = Analysis("proportions", "Proportions", run)
