"""Groups the rows into hidden classes, within each of which the columns are independent."""

from dataclasses import dataclass, replace
from typing import Annotated, TypeAlias

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings, fit_values, fit_warnings
from workbench.analyses.networks.fitted_nodes import fitted_nodes, rows_behind, with_record
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import option
from workbench.analyses.structure.class_profiles import bic_figure, profile_figure, profile_table
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import counts_of, likely_subjects, related_rows
from workbench.analyses.tables.variables import (
    MISSING_AT_RANDOM,
    Variables,
    earlier_results,
    ignore_option,
    include_option,
)
from workbench.arrays import Floats
from workbench.engine.em import Pass, run_em
from workbench.engine.progress import Progress
from workbench.engine.structure.latent_classes import Answers, LatentClasses, class_structure
from workbench.errors import InputError
from workbench.models.networks.fit_record import FittedCases
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.intervals import node_for
from workbench.wording import counted, percent, unused_name

_STARTS, _TRIAL_STARTS, _TRIAL_ITERATIONS, _TRIAL_TOLERANCE = 10, 4, 60, 1e-3
_MOST_AUTOMATIC_CLASSES, _PATIENCE = 20, 2


class ClusterSettings(IterativeSettings):
    classes: int | None = option(
        None, "Classes", "How many classes to find; left empty, the number with the best BIC.", ge=1
    )
    ignore: tuple[str, ...] = ignore_option()
    include: tuple[str, ...] = include_option()
    pseudo_count: float | None = pseudo_count_option(ge=0, le=1e6, advanced=True)


Frame: TypeAlias = tuple[tuple[Node, ...], Floats]
"""The monitor's parameters: the hidden node and the columns' nodes, and their flat tables."""


class _Watched:
    """Gives each of the model's parameters its names, so that a panel can draw the profiles as they move."""

    def __init__(self, model: LatentClasses, nodes: tuple[Node, ...]) -> None:
        self._model, self._nodes, self.objective_name = model, nodes, model.objective_name

    def start(self, index: int, random: np.random.Generator) -> Frame:
        return self._nodes, self._model.start(index, random)

    def one_pass(self, parameters: Frame) -> Pass[Frame]:
        done = self._model.one_pass(parameters[1])
        return Pass(parameters, done.objective, done.log_likelihood, (self._nodes, done.improved), done.statistics)

    def to_vector(self, parameters: Frame) -> Floats:
        return self._model.to_vector(parameters[1])

    def from_vector(self, vector: Floats) -> Frame:
        return self._nodes, self._model.from_vector(vector)


def while_fitting(frame: Frame) -> Result:
    (hidden, *nodes), tables = frame
    structure = class_structure(tuple(len(node.states) for node in nodes), len(hidden.states))
    network = Network("", fitted_nodes(frame[0], structure, tables))
    return Result(
        f"Fitting {counted(len(hidden.states), 'class', 'classes')}…", figures=(profile_figure(network, moving=True),)
    )


@dataclass(frozen=True, kw_only=True)
class Clustered:
    """`table` holds the columns of memberships."""

    table: Annotated[tuple[Column, ...], Saved("Where to save the table with its memberships.")]
    network: Annotated[Network, Saved("Where to save the model.", "--network")]


def run(inputs: TableInputs, settings: ClusterSettings, progress: Progress) -> Result[Clustered]:
    table = inputs.table
    limits.CLASSES.check(settings.classes or 1, "The number of classes", "Ask for fewer.")
    if (settings.classes or 1) > table.rows:
        raise InputError(f"“{table.name}” has only {counted(table.rows, 'row')}. Ask for fewer classes.", "classes")
    cases = counts_of(table)
    related = likely_subjects(table) if settings.classes else related_rows(table)
    variables = Variables.of(table, settings.ignore, settings.include, progress, cases)
    worth = 1.0 if related is None else related.row_worth(variables.columns)
    case_notes = [*([cases.note] if cases else []), *([related.worth_note(worth)] if related else [])]
    row_weights = np.ones(table.rows) if cases is None else cases.values
    answers = Answers(variables.codes, variables.sizes, progress, None if cases is None else cases.values, worth)
    trials = {} if settings.classes else _trials(answers, settings, progress)
    classes = settings.classes or max(trials, key=lambda count: trials[count][0])
    model = LatentClasses(answers, classes, settings.pseudo_count, progress)
    options = settings.em_options(_STARTS if classes > 1 else 1)
    if trials:
        model.given_starts[options.starts - 1] = trials[classes][1]
    labels = [f"class {number}" for number in range(1, classes + 1)]
    taken = set(table.names).difference(earlier_results(table, settings.include))
    hidden = Node.uniform(unused_name("Hidden class", taken), labels)
    unfitted = (hidden, *map(node_for, variables.columns))
    fit = run_em(_Watched(model, unfitted), options, progress)
    bics = {**{count: bic for count, (bic, _) in trials.items()}, classes: model.bic(fit.best.log_likelihood)}

    assert isinstance(fit.best.statistics, np.ndarray)
    tables, counts = model.largest_first(fit.best.parameters[1], fit.best.statistics)
    nodes = fitted_nodes(unfitted, model.structure, tables, counts, seen=np.zeros_like(counts))
    network = Network(f"{table.name} classes", nodes, rows_behind(table.row_ids(), variables.columns))
    codes = np.pad(variables.codes, ((1, 0), (0, 0)), constant_values=-1)
    network = with_record(
        network, FittedCases(table.revision, codes, row_weights, related.codes if related else None), None
    )
    memberships, weights = model.memberships(tables), model.structure.table(tables, 0)
    columns = [Column.of_categories(hidden.name, memberships.argmax(axis=1), labels)]
    columns += [
        Column.of_numbers(f"P({hidden.name}: {label})", memberships[:, index]) for index, label in enumerate(labels)
    ]
    sure = float(np.average(memberships.max(axis=1) >= 0.9, weights=row_weights))
    counted_cases = counted(answers.cases, "row" if cases is None else "case")
    headline = f"The {counted_cases} fall into {classes} classes, {percent(sure)} of them with over 90% certainty."
    return Result(
        headline
        if classes > 1
        else f"One class: {'the columns look independent' if trials else 'nothing to tell apart'}.",
        " ".join(
            ["That number fits best for its size (by BIC)."] * bool(trials)
            + ["Within a class, the columns are assumed to be independent."]
            + [MISSING_AT_RANDOM] * bool(variables.codes.min() < 0)
        ),
        (profile_figure(network), *([bic_figure(bics, classes)] if trials else [])),
        (profile_table(network),),
        (*case_notes, *variables.notes, *fit_warnings(fit.history), *_limit_warning(bics, classes, bool(trials))),
        {
            **fit_values(fit.history),
            "classes": classes,
            "weights": weights.tolist(),
            "bic": {str(count): bics[count] for count in sorted(bics)},
        },
        Clustered(network=network, table=tuple(replace(column, trained_on=network.trained_on) for column in columns)),
        # Every frame is saved with all its nodes, so a wide table keeps fewer.
        replace(fit.history, frames=fit.history.frames[:: -1 - len(nodes) // 50][::-1]),
    )


def _trials(answers: Answers, settings: ClusterSettings, progress: Progress) -> dict[int, tuple[float, Floats]]:
    """The BIC and tables of a short fit with 1, 2, 3… classes, until more classes have stopped helping."""
    options = replace(settings.em_options(), max_iterations=_TRIAL_ITERATIONS, tolerance=_TRIAL_TOLERANCE)
    trials: dict[int, tuple[float, Floats]] = {}
    for classes in range(1, _MOST_AUTOMATIC_CLASSES + 1):
        progress.report(None, f"Trying {counted(classes, 'class', 'classes')}")
        model = LatentClasses(answers, classes, settings.pseudo_count, progress.inner())
        if classes > 1:
            model.given_starts[0] = model.with_largest_split(
                trials[classes - 1][1], np.random.default_rng(settings.seed)
            )
        best = run_em(model, replace(options, starts=_TRIAL_STARTS if classes > 1 else 1), progress.inner()).best
        trials[classes] = model.bic(best.log_likelihood), best.parameters
        if classes - max(trials, key=lambda count: trials[count][0]) >= _PATIENCE or progress.stopping:
            break
    return trials


def _limit_warning(bics: dict[int, float], classes: int, automatic: bool) -> list[str]:
    if automatic and classes == max(bics):
        return [f"BIC was still rising at {classes} classes, the most that were tried. Enter a number to try more."]
    return []


CLUSTER = Analysis("cluster", "Hidden classes", run)
