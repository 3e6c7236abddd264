"""Learns a network's arcs, and then its tables, from a table that may have missing cells."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings
from workbench.analyses.networks.fit_numbers import limits_sentence
from workbench.analyses.networks.fit_settings import FitSettings
from workbench.analyses.networks.fitted_nodes import fitted_nodes, rows_behind, with_record
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.analyses.structure.arc_rules import ArcRules
from workbench.analyses.structure.class_rows import mixed_rows
from workbench.analyses.structure.search_numbers import FORCED, mixed_network, within_rules
from workbench.analyses.tables.blanks import blank_notes
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.number_variables import (
    SCALE_OF,
    NumbersAs,
    ScaleOf,
    in_ranges,
    log_scale_sentence,
    numbers_option,
)
from workbench.analyses.tables.roles import Subjects, counts_of, related_rows
from workbench.analyses.tables.variables import MISSING_AT_RANDOM, Variables, ignore_option, include_option
from workbench.engine.em import EmOptions
from workbench.engine.em_history import EmHistory
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.estimation import estimate_tables
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.engine.structure.confidence import arc_confidence
from workbench.engine.structure.constraints import Graph, arcs_of, named
from workbench.engine.structure.equivalence import undecided_arcs
from workbench.engine.structure.family_scores import Score
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.search import find_mixed_graph, mixed_confidence
from workbench.engine.structure.problem import Problem
from workbench.engine.structure.search import SCORE_NAMES, Found, find_graph
from workbench.errors import InputError
from workbench.models.networks.fit_record import FittedCases
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted

TABLE_EM = EmOptions(max_iterations=200, tolerance=1e-3)
_AS_A_FIT = IterativeSettings().em_options()
"""So that fitting the network again leaves it as it is."""
_RESAMPLES = 40
_MOST_WORK_TO_RESAMPLE = 2e8
_ROUNDING = 1e-6


class ScoreSettings(Settings):
    score: Score = option(
        "adjusted",
        "Score",
        "How a graph's fit is weighed against its size. Adjusted BIC also allows for many columns, many states and "
        "repeated subjects.",
        choices={"adjusted": "Adjusted BIC", "bic": "BIC", "bdeu": "BDeu", "fnml": "Factorised NML"},
        advanced=True,
    )
    prior_cases: float = option(
        1.0, "Equivalent sample size", "How many cases BDeu's prior is worth; more gives more arcs.",
        ge=1e-6, le=1e6, shown_if={"score": ("bdeu",)}, advanced=True,
    )  # fmt: skip


class StructureSettings(ArcRules, ScoreSettings):
    search: Literal["best", "hill-climbing", "exact"] = option(
        "best", "Search", "Best tries many orderings of the columns; exact proves the optimum, for up to 22 columns.",
        choices={"best": "Best found", "hill-climbing": "Hill climbing", "exact": "Exact"}, advanced=True,
    )  # fmt: skip
    numbers: NumbersAs = numbers_option(
        "Automatic keeps measurements as numbers, joined by straight lines. Ranges can also show a bend."
    )
    ignore: tuple[str, ...] = ignore_option()
    include: tuple[str, ...] = include_option()
    resamples: int | None = option(
        None, "Resamples", "Bootstrap searches that measure each arc's confidence; 0 skips them.",
        ge=0, le=10_000, advanced=True,
    )  # fmt: skip
    pseudo_count: float | None = pseudo_count_option(ge=1e-9, le=1e6, advanced=True)
    seed: int = seed_option()


@dataclass(frozen=True)
class Learned:
    network: Annotated[Network, Saved("Where to save the network.", cuts_by="numbers")]


@dataclass(frozen=True, eq=False)
class _Searched:
    """`problem` has every column. `history` is that of the final fit, if it needed EM."""

    problem: Problem
    found: Found
    confidence: list[float] | None
    network: Network
    log_likelihood: float
    history: EmHistory | None
    warnings: Sequence[str] = ()


def run(inputs: TableInputs, settings: StructureSettings, progress: Progress) -> Result[Learned]:
    table = inputs.table
    counts = counts_of(table)
    related = related_rows(table)
    variables = Variables.of(table, settings.ignore, settings.include, progress, counts, _scale_of(settings))
    columns = len(variables.order)
    if settings.search == "exact":
        way_out = "Leave some out, or choose the search “best”."
        limits.EXACT_SEARCH_COLUMNS.check(columns, f"With {columns} columns, “{table.name}”", way_out)
    if counts and settings.score == "fnml":
        limits.COUNTED_CASES.check(int(counts.total), f"The sum of “{counts.column.name}”", "Choose another score.")
    variables, constraints = within_rules(variables, settings, settings.numbers == "auto", counts)
    names = tuple(column.name for column in variables.every_column)
    problem = Problem(
        names,
        variables.codes,
        variables.sizes,
        constraints,
        settings.score,
        settings.prior_cases,
        settings.seed,
        counts.values if counts else None,
        related.codes if related else None,
        related.likenesses(variables.every_column) if related else None,
    )
    searched = (_with_numbers if variables.numbers else _of_categories)(table, variables, problem, settings, progress)
    found = searched.found
    arcs = named(arcs_of(found.graph), names)
    forced = {arc for arc in arcs if arc[0] in variables.names and arc[1] not in variables.names}
    undecided = tuple(arc for arc in named(undecided_arcs(found.graph, constraints), names) if arc not in forced)
    trained_on = rows_behind(table.row_ids(), variables.every_column)
    name = score_name(problem, [found.graph], bool(variables.numbers))
    return Result(
        f"Found {counted(len(arcs), 'arc')} among {len(names):,} columns, using all {counted(table.rows, 'row')}.",
        f"{_account(searched, variables, len(undecided), bool(forced))} The graph's {name} is {found.score:,.1f}.",
        tables=(_arc_table(arcs, undecided, forced, searched.confidence),) if arcs else (),
        warnings=(
            *([counts.note] if counts else []),
            *subject_notes(related, settings, "each is resampled whole"),
            *variables.notes,
            *blank_notes(variables.every_column, "its arcs may be no more than a way to fit those rows"),
            *searched.warnings,
            *_unfinished(found, searched.history),
        ),
        values={
            "arcs": arcs,
            "score": found.score,
            "undecided": undecided,
            "confidence": searched.confidence,
            "optimal": found.is_optimal,
            "log_likelihood": searched.log_likelihood,
            "rows_used": table.rows,
        },
        outputs=Learned(replace(searched.network, trained_on=trained_on, undecided_arcs=undecided)),
        history=found.history,
    )


def _scale_of(settings: StructureSettings) -> ScaleOf:
    if settings.score in ("adjusted", "bic"):
        return SCALE_OF[settings.numbers]
    if settings.numbers == "gaussian":
        problem = f"{SCORE_NAMES[settings.score]} scores only categories."
        raise InputError(f"{problem} Choose BIC, or let the numbers be cut into ranges.", "score")
    return in_ranges


def _of_categories(
    table: Dataset, variables: Variables, problem: Problem, settings: StructureSettings, progress: Progress
) -> _Searched:
    found = find_graph(problem, settings.search, progress)
    resamples = _resamples(problem, settings) if any(found.graph) and not progress.stopping else 0
    confidence = arc_confidence(problem, found, resamples, progress).tolist() if resamples else None
    progress.report(None, "Fitting the tables")
    structure = Structure(variables.sizes, found.graph)
    start = found.judged.fitted.tables if found.judged else None
    fitted = estimate_tables(
        structure, problem.codes, settings.pseudo_count, _AS_A_FIT, progress, problem.weights, start
    )
    seen = whole_family_counts(structure, problem.codes, problem.weights) if problem.has_gaps else fitted.counts
    nodes = fitted_nodes(variables.columns, structure, fitted.tables, fitted.counts, seen)
    cases = FittedCases(table.revision, problem.codes, problem.row_weights, problem.subjects)
    network = with_record(Network(f"{table.name} network", nodes), cases, None if problem.has_gaps else seen)
    return _Searched(problem, found, confidence, network, fitted.log_likelihood, fitted.history)


def _with_numbers(
    table: Dataset, variables: Variables, categories: Problem, settings: StructureSettings, progress: Progress
) -> _Searched:
    problem = NumberProblem.of(categories, mixed_rows(variables, categories.row_weights))
    result = find_mixed_graph(problem, settings.search, progress)
    found = result.found
    resamples = _resamples(problem.whole, settings) if any(found.graph) and not progress.stopping else 0
    confidence = mixed_confidence(problem, result, resamples, progress).tolist() if resamples else None
    progress.report(None, "Fitting the equations")
    as_a_fit = FitSettings(pseudo_count=settings.pseudo_count, starts=1)
    fit = mixed_network(table, variables, problem.whole, found.graph, as_a_fit, progress)
    log_likelihood = fit.history.best_start.log_likelihood
    return _Searched(problem.whole, found, confidence, fit.network, log_likelihood, fit.history, fit.warnings)


def score_name(problem: Problem, graphs: Iterable[Graph], has_numbers: bool) -> str:
    """For use inside a sentence. The adjusted score is called BIC where it is the same."""
    if has_numbers:
        return "adjusted BIC" if problem.score == "adjusted" else "BIC"
    adjustments = problem.criterion.adjustments
    if adjustments is None:
        return SCORE_NAMES[problem.score]
    return "adjusted BIC" if any(abs(adjustments.of_graph(graph)) > _ROUNDING for graph in graphs) else "BIC"


def subject_notes(related: Subjects | None, settings: ScoreSettings, effect: str) -> list[str]:
    if related is None:
        return []
    if settings.score == "adjusted":
        return [related.note(f"The score allows for that, and {effect}")]
    return [related.note(f"Unlike Adjusted BIC, this score takes them as independent, but {effect}")]


def _resamples(problem: Problem, settings: StructureSettings) -> int:
    if settings.resamples is not None:
        return settings.resamples
    affordable = len(problem.sizes) * problem.codes.size <= _MOST_WORK_TO_RESAMPLE and len(problem.sizes) <= 100
    return _RESAMPLES if affordable and settings.search != "hill-climbing" else 0


def _unfinished(found: Found, fit: EmHistory | None) -> Iterator[str]:
    ending = found.history.best_start.ending
    if ending == "stopped":
        yield found.history.verdict()
    if ending == "limit":
        yield "On a table this large the search ends before it has tried everything. Fewer columns let it go further."
    if found.is_held_back:
        yield "Some arcs were left out, since they would tie too many missing cells together to be fitted."
    if fit and fit.best_start.ending != "converged":
        yield "The tables had not quite converged. Open the network and fit it again to go on."


def _account(searched: _Searched, variables: Variables, undecided: int, is_any_forced: bool) -> str:
    problem = searched.problem
    found = searched.found
    sentences = ["A better graph may exist."]
    if found.is_optimal:
        has_hurdles = problem.criterion.adjustments is not None and problem.criterion.adjustments.hurdles.any()
        sentences = ["No graph scores higher by more than chance." if has_hurdles else "No graph scores higher."]
    if undecided:
        sentences.append(f"The data cannot tell the direction of {counted(undecided, 'arc')}.")
    sentences += ["An arc shows dependence, not cause.", FORCED * is_any_forced]
    if len(variables.numbers) > 1:
        sentences.append("Numbers are joined by straight lines; cut them into ranges to look for bends.")
    if variables.numbers:
        sentences += [
            log_scale_sentence(variables.numbers),
            limits_sentence([each.column for each in variables.numbers]),
        ]
    return " ".join(filter(None, [*sentences, MISSING_AT_RANDOM * problem.has_gaps]))


def _arc_table(
    arcs: tuple[tuple[str, str], ...],
    undecided: tuple[tuple[str, str], ...],
    forced: Collection[tuple[str, str]],
    confidence: list[float] | None,
) -> Table:
    directions = dict.fromkeys(undecided, "undecided") | dict.fromkeys(forced, "forced")
    rows: list[tuple[Any, ...]] = [(*arc, directions.get(arc, "decided")) for arc in arcs]
    if confidence is None:
        return Table("Arcs (set Resamples to measure their confidence)", ("From", "To", "Direction"), tuple(rows))
    rows = [(*rows[index], confidence[index]) for index in np.argsort(np.negative(confidence), kind="stable")]
    return Table("Arcs", ("From", "To", "Direction", "Confidence"), tuple(rows), {"Confidence": "percent"})


STRUCTURE = Analysis("structure", "Learned structure", run, search.warm_up)
