"""Learns a network's arcs, and then its tables, from a table that may have missing cells."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings
from workbench.analyses.networks.fitted_nodes import fitted_nodes, rows_behind, with_record
from workbench.analyses.networks.prior import pseudo_count_option
from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings, option, seed_option
from workbench.analyses.structure.arc_rules import ArcRules, constraints_from
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import Subjects, counts_of, related_rows
from workbench.analyses.tables.variables import MISSING_AT_RANDOM, Variables, ignore_option, include_option
from workbench.engine.em import EmOptions
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.estimation import Estimate, estimate_tables
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.engine.structure.confidence import arc_confidence
from workbench.engine.structure.constraints import Graph, arcs_of, named
from workbench.engine.structure.equivalence import undecided_arcs
from workbench.engine.structure.family_scores import Score
from workbench.engine.structure.problem import Problem
from workbench.engine.structure.search import SCORE_NAMES, Found, find_graph
from workbench.models.networks.fit_record import FittedCases
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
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
    network: Annotated[Network, Saved("Where to save the network.")]


def run(inputs: TableInputs, settings: StructureSettings, progress: Progress) -> Result[Learned]:
    table = inputs.table
    counts = counts_of(table)
    related = related_rows(table)
    variables = Variables.of(table, settings.ignore, settings.include, progress, counts)
    names = variables.names
    if settings.search == "exact":
        way_out = "Leave some out, or choose the search “best”."
        limits.EXACT_SEARCH_COLUMNS.check(len(names), f"With {len(names)} columns, “{table.name}”", way_out)
    if counts and settings.score == "fnml":
        limits.COUNTED_CASES.check(int(counts.total), f"The sum of “{counts.column.name}”", "Choose another score.")
    constraints = constraints_from(settings, names, variables.sizes)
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
        related.likenesses(variables.columns) if related else None,
    )
    found = find_graph(problem, settings.search, progress)
    arcs = named(arcs_of(found.graph), names)
    undecided = named(undecided_arcs(found.graph, constraints), names)
    resamples = _resamples(problem, settings) if arcs and not progress.stopping else 0
    confidence = arc_confidence(problem, found, resamples, progress).tolist() if resamples else None

    progress.report(None, "Fitting the tables")
    structure = Structure(variables.sizes, found.graph)
    start = found.judged.fitted.tables if found.judged else None
    fitted = estimate_tables(
        structure, problem.codes, settings.pseudo_count, _AS_A_FIT, progress, problem.weights, start
    )
    seen = whole_family_counts(structure, problem.codes, problem.weights) if problem.has_gaps else fitted.counts
    nodes = fitted_nodes(variables.columns, structure, fitted.tables, fitted.counts, seen)
    network = Network(f"{table.name} network", nodes, rows_behind(table.row_ids(), variables.columns), undecided)
    cases = FittedCases(table.revision, problem.codes, problem.row_weights, problem.subjects)
    return Result(
        f"Found {counted(len(arcs), 'arc')} among {len(names):,} columns, using all {counted(table.rows, 'row')}; "
        f"{score_name(problem, [found.graph])} {found.score:,.1f}.",
        _account(problem, found, len(undecided)),
        tables=(_arc_table(arcs, undecided, confidence),) if arcs else (),
        warnings=(
            *([counts.note] if counts else []),
            *subject_notes(related, settings, "each is resampled whole"),
            *variables.notes,
            *_unfinished(found, fitted),
        ),
        values={
            "arcs": arcs,
            "score": found.score,
            "undecided": undecided,
            "confidence": confidence,
            "optimal": found.is_optimal,
            "log_likelihood": fitted.log_likelihood,
            "rows_used": table.rows,
        },
        outputs=Learned(with_record(network, cases, None if problem.has_gaps else seen)),
        history=found.history,
    )


def score_name(problem: Problem, graphs: Iterable[Graph]) -> str:
    """For use inside a sentence. The adjusted score is called BIC where it is the same."""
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


def _unfinished(found: Found, fitted: Estimate) -> Iterator[str]:
    ending = found.history.best_start.ending
    if ending == "stopped":
        yield found.history.verdict()
    if ending == "limit":
        yield "On a table this large the search ends before it has tried everything. Fewer columns let it go further."
    if found.is_held_back:
        yield "Some arcs were left out, since they would tie too many missing cells together to be fitted."
    if fitted.history and fitted.history.best_start.ending != "converged":
        yield "The tables had not quite converged. Open the network and fit it again to go on."


def _account(problem: Problem, found: Found, undecided: int) -> str:
    sentences = ["A better graph may exist."]
    if found.is_optimal:
        has_hurdles = problem.criterion.adjustments is not None and problem.criterion.adjustments.hurdles.any()
        sentences = ["No graph scores higher by more than chance." if has_hurdles else "No graph scores higher."]
    if undecided:
        sentences.append(f"The data cannot tell the direction of {counted(undecided, 'arc')}.")
    return " ".join([*sentences, "An arc shows dependence, not cause.", *[MISSING_AT_RANDOM] * problem.has_gaps])


def _arc_table(
    arcs: tuple[tuple[str, str], ...], undecided: tuple[tuple[str, str], ...], confidence: list[float] | None
) -> Table:
    free = set(undecided)
    rows: list[tuple[Any, ...]] = [(*arc, "undecided" if arc in free else "decided") for arc in arcs]
    if confidence is None:
        return Table("Arcs (set Resamples to measure their confidence)", ("From", "To", "Direction"), tuple(rows))
    rows = [(*rows[index], confidence[index]) for index in np.argsort(np.negative(confidence), kind="stable")]
    return Table("Arcs", ("From", "To", "Direction", "Confidence"), tuple(rows), {"Confidence": "percent"})


STRUCTURE = Analysis("structure", "Learned structure", run, search.warm_up)
