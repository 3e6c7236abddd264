"""Learns a network's arcs, and then its tables, from a table that may have missing cells."""

from dataclasses import dataclass, replace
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
from workbench.analyses.tables.roles import one_row_a_case, related_rows
from workbench.analyses.tables.variables import MISSING_AT_RANDOM, Variables, ignore_option, include_option
from workbench.engine.em import EmOptions
from workbench.engine.networks.learning.counting import whole_family_counts
from workbench.engine.networks.learning.estimation import estimate_tables
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.engine.structure.constraints import arcs_of, named
from workbench.engine.structure.equivalence import undecided_arcs
from workbench.engine.structure.search import SCORE_NAMES, Found, Problem, arc_confidence, find_graph
from workbench.models.networks.fit_record import FittedCases
from workbench.models.networks.network import Network
from workbench.models.result import Result, Table
from workbench.wording import counted

TABLE_EM = EmOptions(max_iterations=200, tolerance=1e-3)
_AS_A_FIT = IterativeSettings().em_options()
"""So that fitting the network again leaves it as it is."""
_RESAMPLES, _MOST_WORK_TO_RESAMPLE = 40, 2e8


class ScoreSettings(Settings):
    score: Literal["bic", "bdeu", "fnml"] = option(
        "bic", "Score", "How a graph's fit is weighed against its size. BIC gives the fewest arcs.",
        choices={"bic": "BIC", "bdeu": "BDeu", "fnml": "Factorised NML"}, advanced=True,
    )  # fmt: skip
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
    table, case_notes = one_row_a_case(inputs.table)
    related = related_rows(table)
    variables = Variables.of(table, settings.ignore, settings.include, progress)
    names, sizes = variables.names, variables.sizes
    if settings.search == "exact":
        way_out = "Leave some out, or choose the search “best”."
        limits.EXACT_SEARCH_COLUMNS.check(len(names), f"With {len(names)} columns, “{table.name}”", way_out)
    constraints = constraints_from(settings, names, sizes)
    problem = Problem(names, variables.codes, sizes, constraints, settings.score, settings.prior_cases, settings.seed)
    if related is not None:
        problem = replace(problem, subjects=related.codes, worth=related.row_worth(variables.columns))
        case_notes += (related.worth_note(problem.worth, "each is resampled whole"),)
    found = find_graph(problem, settings.search, progress)
    arcs, undecided = named(arcs_of(found.graph), names), named(undecided_arcs(found.graph, constraints), names)
    resamples = _resamples(problem, settings) if arcs and not progress.stopping else 0
    confidence = arc_confidence(problem, found, resamples, progress).tolist() if resamples else None

    progress.report(None, "Fitting the tables")
    structure = Structure(sizes, found.graph)
    fitted = estimate_tables(structure, variables.codes, settings.pseudo_count, _AS_A_FIT, progress)
    seen = whole_family_counts(structure, variables.codes)
    nodes = fitted_nodes(variables.columns, structure, fitted.tables, fitted.counts, seen)
    network = Network(f"{table.name} network", nodes, rows_behind(table.row_ids(), variables.columns), undecided)
    cases = FittedCases(inputs.table.revision, variables.codes, np.ones(table.rows), problem.subjects)
    network = with_record(network, cases, None if variables.codes.min() < 0 else seen)
    return Result(
        f"Found {counted(len(arcs), 'arc')} among {len(names):,} columns, using all {counted(table.rows, 'row')}; "
        f"{SCORE_NAMES[settings.score]} {found.score:,.1f}.",
        _account(found, len(undecided), bool(variables.codes.min() < 0)),
        tables=(_arc_table(arcs, undecided, confidence),) if arcs else (),
        warnings=(
            *case_notes,
            *variables.notes,
            *([] if found.history.best_start.ending == "converged" else [found.history.verdict()]),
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
        outputs=Learned(network),
        history=found.history,
    )


def _resamples(problem: Problem, settings: StructureSettings) -> int:
    if settings.resamples is not None:
        return settings.resamples
    affordable = len(problem.sizes) * problem.codes.size <= _MOST_WORK_TO_RESAMPLE and len(problem.sizes) <= 100
    return _RESAMPLES if affordable and settings.search != "hill-climbing" else 0


def _account(found: Found, undecided: int, has_gaps: bool) -> str:
    sentences = ["No graph scores higher." if found.is_optimal else "A better graph may exist."]
    if undecided:
        sentences.append(f"The data cannot tell the direction of {counted(undecided, 'arc')}.")
    return " ".join([*sentences, "An arc shows dependence, not cause.", *[MISSING_AT_RANDOM] * has_gaps])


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
