"""Groups the rows into hidden classes. Within each, the numbers are normal and the categories independent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings, fit_values, fit_warnings
from workbench.analyses.networks.fit_learning import CLOSER_FOR_NUMBERS
from workbench.analyses.networks.fit_numbers import limits_sentence
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import option
from workbench.analyses.structure import class_profiles
from workbench.analyses.structure.class_account import Scouted, account, choice_warnings, headline
from workbench.analyses.structure.class_clouds import cloud_figure, telling_numbers
from workbench.analyses.structure.class_frames import Moving, Watched, as_saved
from workbench.analyses.structure.class_rows import class_network, mixed_rows, mixture_scale
from workbench.analyses.tables.blanks import blank_notes
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.number_variables import (
    SCALE_OF,
    NumbersAs,
    log_scale_names,
    log_scale_sentence,
    numbers_option,
)
from workbench.analyses.tables.roles import counts_of, likely_subjects, related_rows
from workbench.analyses.tables.variables import (
    MISSING_AT_RANDOM,
    Variables,
    earlier_results,
    ignore_option,
    include_option,
)
from workbench.arrays import Floats
from workbench.engine.em import EmFit, run_em
from workbench.engine.networks.numbers.learning import Expected
from workbench.engine.progress import Progress
from workbench.engine.structure.latent_classes import of_classes
from workbench.engine.structure.mixtures.choice import Trial, Trials, best_by_bic, chosen
from workbench.engine.structure.mixtures.learning import MixtureLearning, MixtureProblem, warm_up
from workbench.engine.structure.mixtures.model import Mixture
from workbench.errors import InputError
from workbench.models.figures.figure import Figure
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import node_for
from workbench.wording import counted, quoted, unused_name

_STARTS = 10
_MOST_CASES_IN_TRIALS = 20_000
"""A class of one case in a thousand still has twenty."""
_WITH_NUMBERS = {"numbers": ("auto", "gaussian")}


class ClusterSettings(IterativeSettings):
    classes: int | None = option(
        None, "Classes", "How many classes to find; left empty, as many as the data clearly shows.", ge=1
    )
    numbers: NumbersAs = numbers_option(
        "Automatic keeps measurements as numbers, on a log scale if skewed, and takes the rest as categories."
    )
    ignore: tuple[str, ...] = ignore_option()
    covariance: Literal["auto", "full", "diagonal"] = option(
        "auto",
        "Numbers within a class",
        "Whether a class's numbers may be correlated (full covariances) or not (diagonal). Automatic goes by BIC.",
        choices={"auto": "Automatic", "full": "Vary together", "diagonal": "Are independent"},
        shown_if=_WITH_NUMBERS,
        advanced=True,
    )
    plot: tuple[str, ...] = option(
        (),
        "Numbers to plot",
        "One or two number columns to draw the classes on. With none, the two that part them best.",
        columns=("number",),
        shown_if=_WITH_NUMBERS,
        advanced=True,
    )
    include: tuple[str, ...] = include_option()
    pseudo_count: float | None = pseudo_count_option(ge=0, le=1e6, advanced=True)


@dataclass(frozen=True, kw_only=True)
class Clustered:
    """`table` holds the columns of memberships."""

    table: Annotated[tuple[Column, ...], Saved("Where to save the table with its memberships.")]
    network: Annotated[Network, Saved("Where to save the model.", "--network", cuts_by="numbers")]


def run(inputs: TableInputs, settings: ClusterSettings, progress: Progress) -> Result[Clustered]:
    table = inputs.table
    limits.CLASSES.check(settings.classes or 1, "The number of classes", "Ask for fewer.")
    if (settings.classes or 1) > table.rows:
        raise InputError(f"“{table.name}” has only {counted(table.rows, 'row')}. Ask for fewer classes.", "classes")
    cases = counts_of(table)
    related = likely_subjects(table) if settings.classes else related_rows(table)
    scale_of = mixture_scale if settings.numbers == "auto" else SCALE_OF[settings.numbers]
    variables = Variables.of(table, settings.ignore, settings.include, progress, cases, scale_of, True)
    way_out = "Leave some out, or set Number columns to Cut into ranges (--numbers ranges)."
    limits.MIXTURE_NUMBERS.check(len(variables.numbers), f"“{table.name}”", way_out)
    asked_to_draw = _asked_to_draw(table, variables, settings)
    worth = 1.0 if related is None else related.row_worth(variables.every_column)
    weights = np.ones(table.rows) if cases is None else cases.values
    problem = MixtureProblem(mixed_rows(variables, weights, worth), settings.pseudo_count, progress)

    scouted = _scout(problem, settings, progress)
    learning = problem.learning(scouted.classes, scouted.is_full)
    taken = set(table.names).difference(earlier_results(table, settings.include))
    hidden = Node.uniform(unused_name("Hidden class", taken), class_profiles.class_labels(scouted.classes))
    categories = [node_for(column) for column in variables.columns]
    numbers = [Node(column.name, scale, (), LinearGaussian.normal(0, 1)) for column, scale in variables.numbers]
    drawn = asked_to_draw or (telling_numbers(scouted.leader.mixture) if scouted.leader and numbers else [])
    watched = Watched(learning, (hidden, *categories, *numbers), tuple(drawn))
    fit = _fit(watched, learning, scouted, settings, progress)

    assert isinstance(fit.best.statistics, Expected)
    order = np.argsort(-fit.best.parameters[1].weights, kind="stable")
    mixture = fit.best.parameters[1].of_classes(order)
    counts = of_classes(mixture.form.structure, fit.best.statistics.counts, order)
    network = class_network(table, variables, hidden, mixture, counts, weights, related.codes if related else None)
    shares = mixture.memberships(problem.rows, progress)
    bic = problem.rows.bic(fit.best.log_likelihood, mixture.form.parameter_count)
    final = scouted.as_trial(Trial(mixture, mixture, bic, False))
    sentences = [
        *account(scouted, mixture),
        log_scale_sentence(variables.numbers),
        limits_sentence([number.column for number in variables.numbers]),
        MISSING_AT_RANDOM if variables.has_gaps else "",
    ]
    return Result(
        headline(scouted, shares, weights, "row" if cases is None else "case"),
        " ".join(filter(None, sentences)),
        (
            *_figures(mixture, variables, categories, numbers, drawn, shares, weights),
            *([] if settings.classes else [class_profiles.bic_figure(scouted.trials, final)]),
        ),
        (
            class_profiles.profile_table(mixture, categories),
            *([class_profiles.number_table(mixture, numbers)] if numbers else []),
        ),
        (
            *([cases.note] if cases else []),
            *([related.worth_note(worth)] if related else []),
            *variables.notes,
            *blank_notes(variables.every_column, "its share in each class is partly a guess"),
            *_floor_warnings(learning, mixture, numbers),
            *fit_warnings(fit.history),
            *choice_warnings(scouted),
        ),
        {
            **fit_values(fit.history),
            **_values(mixture, variables, [*scouted.trials, final] if scouted.is_automatic else [final]),
        },
        Clustered(network=network, table=_membership_columns(hidden, shares, network)),
        as_saved(fit.history, order),
    )


def _asked_to_draw(table: Dataset, variables: Variables, settings: ClusterSettings) -> list[int]:
    names = [number.column.name for number in variables.numbers]
    asked = list(dict.fromkeys(table.column(name, "plot").name for name in settings.plot))
    if settings.numbers == "ranges":
        return []
    if len(asked) > 2:
        raise InputError(f"A plot has room for two numbers, and {len(asked)} are chosen. Choose one or two.", "plot")
    if others := [name for name in asked if name not in names]:
        raise InputError(f"Not taken as numbers here: {quoted(others)}. Choose among {quoted(names)}.", "plot")
    return [names.index(name) for name in asked]


def _scout(problem: MixtureProblem, settings: ClusterSettings, progress: Progress) -> Scouted:
    """Short fits that settle what the options leave open, and give the real fit a start."""
    rows = problem.rows
    if settings.classes and not rows.numbers:
        return Scouted([], None, settings.classes, False, None)
    sample = replace(problem, rows=rows.one_row_a_case(_MOST_CASES_IN_TRIALS)) if rows.numbers else problem
    is_sampled = rows.numbers > 0 and rows.cases > _MOST_CASES_IN_TRIALS
    scout = Trials(sample, _kinds_of_covariance(rows.numbers, settings), settings.em_options(), progress)
    if settings.classes:
        trials = scout.of_classes(settings.classes)
        leader = best_by_bic(trials)
    else:
        trials = scout.of_every_size()
        leader = scout.bettered(chosen(trials)) if rows.numbers else chosen(trials)
    return Scouted(trials, leader, leader.classes, not settings.classes, len(sample.rows) if is_sampled else None)


def _kinds_of_covariance(numbers: int, settings: ClusterSettings) -> list[bool]:
    """Whether each is full. In the network, the last number then has all the others as its parents."""
    if numbers < 2 or settings.covariance == "diagonal":
        return [False]
    if settings.covariance == "auto":
        return [False, True] if numbers <= limits.NODE_PARENTS.most else [False]
    if numbers > limits.NODE_PARENTS.most:
        problem = f"At most {limits.NODE_PARENTS.most} numbers can vary together, and there are {numbers}."
        raise InputError(f"{problem} Leave some out, or let them be independent.", "covariance")
    return [True]


def _fit(
    watched: Watched, learning: MixtureLearning, scouted: Scouted, settings: ClusterSettings, progress: Progress
) -> EmFit[Moving]:
    """With numbers the trials have tried the starts, and the best is run again, to its end and on view."""
    has_numbers = learning.form.numbers > 0
    options = settings.em_options(1 if scouted.classes == 1 or has_numbers else _STARTS)
    if has_numbers:
        options = replace(options, tolerance=options.tolerance / CLOSER_FOR_NUMBERS)
    if leader := scouted.leader:
        is_replayed = has_numbers and scouted.sample is None
        learning.given_starts[options.starts - 1] = leader.start if is_replayed else leader.mixture
    return run_em(watched, options, progress)


def _figures(
    mixture: Mixture,
    variables: Variables,
    categories: Sequence[Node],
    numbers: Sequence[Node],
    drawn: Sequence[int],
    shares: Floats,
    weights: Floats,
) -> Iterator[Figure]:
    if drawn:
        yield cloud_figure(mixture, {at: variables.numbers[at] for at in drawn}, shares.argmax(axis=0), weights)
    if len(numbers) > len(drawn) and mixture.form.classes > 1:
        yield class_profiles.number_profile_figure(mixture, numbers)
    if categories:
        yield class_profiles.profile_figure(mixture, categories)


def _floor_warnings(learning: MixtureLearning, mixture: Mixture, numbers: Sequence[Node]) -> Iterator[str]:
    if not numbers:
        return
    held_up = learning.on_the_floor(mixture)
    names = np.array([node.name for node in numbers])
    if determined := quoted(names[held_up.all(axis=1)]):
        yield f"Determined by the class and the other numbers, to within rounding: {determined}."
    if in_part := quoted(names[held_up.any(axis=1) & ~held_up.all(axis=1)]):
        yield f"Some classes have no spread left in {in_part}, so they may fit a few equal rows. Try fewer classes."


def _values(mixture: Mixture, variables: Variables, trials: Sequence[Trial]) -> dict[str, Any]:
    form = mixture.form
    covariances = mixture.covariances if form.numbers else np.empty((form.classes, 0, 0))
    return {
        "classes": form.classes,
        "weights": mixture.weights.tolist(),
        "bic": {str(count): bic for count, bic in class_profiles.best_bics(trials).items()},
        "parameters": form.parameter_count,
        "columns": [number.column.name for number in variables.numbers],
        "log_scale": log_scale_names(variables.numbers),
        "covariance": "full" if form.is_full else "diagonal",
        "means": mixture.means.tolist(),
        "covariances": (covariances if form.is_full else np.diagonal(covariances, axis1=1, axis2=2)).tolist(),
    }


def _membership_columns(hidden: Node, shares: Floats, network: Network) -> tuple[Column, ...]:
    columns = [Column.of_categories(hidden.name, shares.argmax(axis=0), hidden.states)]
    columns += [
        Column.of_numbers(f"P({hidden.name}: {label})", own) for label, own in zip(hidden.states, shares, strict=True)
    ]
    return tuple(replace(column, trained_on=network.trained_on) for column in columns)


CLUSTER = Analysis("cluster", "Hidden classes", run, warm_up)
