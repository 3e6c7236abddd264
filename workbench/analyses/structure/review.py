"""Holds a drawn network against data: the arcs worth changing, and how it compares with another network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.networks.binding import Binding, bind, case_codes
from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.settings import seed_option
from workbench.analyses.structure.class_rows import rows_of
from workbench.analyses.structure.search import TABLE_EM, ScoreSettings, score_name, subject_notes
from workbench.analyses.tables.inputs import Cases
from workbench.analyses.tables.number_variables import Number
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import Subjects, one_row_a_case, related_rows
from workbench.analyses.tables.variables import (
    MISSING_AT_RANDOM,
    earlier_results,
    earlier_results_notes,
    include_option,
    named_columns,
)
from workbench.arrays import Integers
from workbench.engine.networks.learning.estimation import estimate_tables
from workbench.engine.networks.learning.expected_counts import ExpectedCounts
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.engine.structure.constraints import Constraints, Graph
from workbench.engine.structure.numbers.problem import NumberProblem
from workbench.engine.structure.numbers.review import MixedReview
from workbench.engine.structure.problem import ROUGH_PSEUDO_COUNT, Judged, Problem
from workbench.engine.structure.search import best_changes
from workbench.engine.subjects import subject_folds
from workbench.errors import InputError
from workbench.models.networks.definitions import table as full_tables
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import quoted

_FOLDS, _MOST_SUGGESTIONS = 5, 12


@dataclass(frozen=True)
class ReviewInputs:
    network: GivenNetwork
    table: Cases
    rival: Annotated[Network | None, Input("Compare with", "A network to compare it with.")] = None
    rival_2: Annotated[Network | None, Input("And with", "A second network to compare it with.")] = None
    rival_3: Annotated[Network | None, Input("And with a third", "A third network to compare it with.")] = None


class ReviewSettings(ScoreSettings):
    include: tuple[str, ...] = include_option()
    columns: dict[str, str] = FitSettings.model_fields["columns"]  # type: ignore[assignment]
    values: dict[str, str] = FitSettings.model_fields["values"]  # type: ignore[assignment]
    seed: int = seed_option()


class _Reviewed(NamedTuple):
    score: float
    held_out: float
    changes: list[tuple[int, int, float]]


def _outcomes(node: Node) -> set[str]:
    return {"a number"} if node.is_number else set(map(str, node.intervals or range(len(node.states))))


@dataclass(frozen=True, eq=False)
class _Entry:
    """A network lined up with the table. `observed` gives the states of each column that it models.

    With `numbers`, the problem and the graph count the categories first.
    """

    network: Network
    problem: Problem
    graph: Graph
    observed: dict[str, set[str]]
    left_out: tuple[str, ...]
    numbers: NumberProblem | None = None

    @classmethod
    def of(
        cls, network: Network, table: Dataset, related: Subjects | None, settings: ReviewSettings, progress: Progress
    ) -> "_Entry":
        if not network.nodes:
            raise InputError(f"“{network.name}” has no nodes. Add some first.")
        form = mixed_form(network).discrete
        form.check_full_tables()
        bindings, earlier = (
            bind(network, table, settings.columns, settings.values, progress),
            earlier_results(table, settings.include),
        )
        left_out = {binding.node.name: str(binding.column) for binding in bindings if binding.column in earlier}
        if left_out:
            chosen = {each.node.name: "" if each.column in earlier else each.column or "" for each in bindings}
            bindings = bind(network, table, chosen, settings.values, progress)
        sizes = form.graph.sizes
        problem = Problem(
            network.names, case_codes(bindings, table, progress), sizes, Constraints.none(len(sizes)),
            settings.score, settings.prior_cases, settings.seed,
        )  # fmt: skip
        if related is not None:
            # A hidden node may well be the same for all of a subject's rows.
            alike = Column.of_numbers("", related.codes.astype(float))
            columns = (table.column(binding.column) if binding.column else alike for binding in bindings)
            problem = replace(problem, subjects=related.codes, likenesses=related.likenesses(columns))
        graph = tuple(tuple(sorted(parents)) for parents in form.graph.parents)
        observed = {binding.column: _outcomes(binding.node) for binding in bindings if binding.column}
        entry = cls(network, problem, graph, observed, tuple(left_out.values()))
        return entry._with_numbers(bindings, table) if any(node.is_number for node in network.nodes) else entry

    def _with_numbers(self, bindings: Sequence[Binding], table: Dataset) -> "_Entry":
        network = self.network
        problem = self.problem
        if hidden := quoted(binding.node.name for binding in bindings if not binding.counts.any()):
            raise InputError(
                f"“{network.name}” has number nodes, so it can be reviewed only with data for every node. There is "
                f"none for {hidden}. Match the columns, or cut the numbers into ranges."
            )
        if problem.score not in ("adjusted", "bic"):
            raise InputError(f"“{network.name}” has number nodes, which only BIC can score. Choose that.", "score")
        order = sorted(range(len(bindings)), key=lambda node: bindings[node].node.is_number)
        first = sum(not binding.node.is_number for binding in bindings)
        names = tuple(network.names[node] for node in order)
        categories = replace(
            problem,
            names=names,
            codes=problem.codes[order[:first]],
            sizes=tuple(problem.sizes[node] for node in order[:first]),
            likenesses=None if problem.likenesses is None else problem.likenesses[order],
        )
        bound = (bindings[node] for node in order[first:])
        columns = [Number(table.column(each.column or ""), each.node.scale) for each in bound]
        numbers = NumberProblem.of(
            categories, rows_of(categories.codes, categories.sizes, columns, problem.row_weights)
        )
        graph = tuple(tuple(sorted(map(names.index, network.parents[name]))) for name in names)
        return replace(self, problem=numbers.whole, graph=graph, numbers=numbers)

    def reviewed(self, progress: Progress, suggestions: int = 0) -> "_Reviewed":
        if self.numbers is not None:
            review = MixedReview(self.numbers, self.graph, progress)
            changes = review.changes(suggestions) if suggestions else []
            return _Reviewed(review.score(), review.held_out(self._folds()), changes)
        roughly = self._judged(progress)
        score = self.problem.judged(self.graph, progress, roughly.fitted.tables, finely=True).score
        changes = best_changes(self.problem, roughly, suggestions, progress) if suggestions else []
        return _Reviewed(score, self._held_out(progress), changes)

    def _folds(self) -> Integers:
        random = np.random.default_rng(self.problem.seed)
        subjects = self.problem.subjects
        if subjects is None or not subjects.any():
            return random.permutation(self.problem.rows) % _FOLDS
        return subject_folds(subjects, _FOLDS, random)

    def _judged(self, progress: Progress) -> Judged:
        structure = Structure(self.problem.sizes, self.graph)
        options = replace(TABLE_EM, starts=3 if len(self.observed) < len(self.graph) else 1, seed=self.problem.seed)
        tables = estimate_tables(structure, self.problem.codes, ROUGH_PSEUDO_COUNT, options, progress).tables
        return self.problem.judged(self.graph, progress, tables)

    def _held_out(self, progress: Progress) -> float:
        """The mean log-likelihood of a row under tables fitted without it."""
        structure, codes, total = Structure(self.problem.sizes, self.graph), self.problem.codes, 0.0
        folds = self._folds()
        for fold in range(folds.max() + 1):
            progress.report(fold / _FOLDS, f"Testing “{self.network.name}” on rows that are held out")
            tables = estimate_tables(structure, codes[:, folds != fold], None, TABLE_EM, progress).tables
            tested = codes[:, folds == fold]
            total += ExpectedCounts(structure, tested, np.ones(tested.shape[1]), tables > 0, progress.inner())(tables)[
                1
            ]
        return total / codes.shape[1]


def run(inputs: ReviewInputs, settings: ReviewSettings, progress: Progress) -> Result:
    modelled = [binding.column or "" for binding in bind(inputs.network, inputs.table, settings.columns, {}, progress)]
    table, fill_notes = as_observed(inputs.table, named_columns(inputs.table, settings.include, "include"))
    table, case_notes = one_row_a_case(table, modelled)
    related = related_rows(table, modelled)
    if table.rows < _FOLDS:
        raise InputError(f"“{table.name}” has too few rows to hold any out. Choose a table with at least {_FOLDS}.")
    own = _Entry.of(inputs.network, table, related, settings, progress)
    by_name = settings.model_copy(update={"columns": {}, "values": {}})
    entries = [own]
    for rival in filter(None, (inputs.rival, inputs.rival_2, inputs.rival_3)):
        entries.append(_Entry.of(rival, table, related, by_name, progress))
        _check_comparable(own, entries[-1])
    warnings = dict.fromkeys(warning for entry in entries for warning in _cautions(entry, table))
    entries.append(replace(own, network=Network("No arcs"), graph=((),) * len(own.graph)))
    name = score_name(
        own.problem, (entry.graph for entry in entries if entry.problem is own.problem), bool(own.numbers)
    )
    reviews = [entry.reviewed(progress, _MOST_SUGGESTIONS * (entry is own)) for entry in entries]
    rows = [
        (entry.network.name, sum(map(len, entry.graph)), review.score, review.held_out)
        for entry, review in zip(entries, reviews, strict=True)
    ]
    changes = _changes(own, reviews[0].changes)
    best = max(range(len(rows)), key=lambda index: rows[index][2])
    headline = f"No single arc, added or removed, would raise the {name} of “{own.network.name}”"
    headline += " by more than chance." if settings.score == "adjusted" else "."
    if changes:
        verb, parent, child, gain = changes[0]
        doing = "Adding" if verb == "add" else "Removing"
        headline = f"{doing} the arc from “{parent}” to “{child}” would raise the {name} most, by {gain:,.1f}."
    return Result(
        headline,
        "Tables are fitted afresh, so only the arcs are judged. Higher is better."
        + f" {MISSING_AT_RANDOM}" * own.problem.has_gaps,
        tables=(
            *([Table("Changes, each on its own", ("Change", "From", "To", "Gain"), changes)] if changes else []),
            Table(
                "How well each network fits, and predicts held-out rows (mean log-likelihood)",
                ("Network", "Arcs", name[0].upper() + name[1:] if settings.score == "adjusted" else name, "Held-out"),
                tuple(rows),
                emphasised=best,
            ),
        ),
        warnings=(*fill_notes, *case_notes, *subject_notes(related, settings, "each is held out whole"), *warnings),
        values={"changes": changes, "scores": [row[2] for row in rows], "held_out": [row[3] for row in rows]},
    )


def _check_comparable(own: _Entry, rival: _Entry) -> None:
    columns = own.observed | rival.observed
    if differing := [name for name in columns if own.observed.get(name) != rival.observed.get(name)]:
        raise InputError(
            f"“{own.network.name}” and “{rival.network.name}” differ in the nodes or states for {quoted(differing)}, "
            "so their scores cannot be compared. Choose networks of the same columns."
        )


def _changes(entry: _Entry, gains: list[tuple[int, int, float]]) -> tuple[tuple[str, str, str, float], ...]:
    names = entry.problem.names
    return tuple(
        ("remove" if parent in entry.graph[child] else "add", names[parent], names[child], gain)
        for parent, child, gain in sorted(gains, key=lambda change: -change[2])
    )


def _cautions(entry: _Entry, table: Dataset) -> list[str]:
    network, cautions = entry.network, earlier_results_notes(table, entry.left_out, entry.observed)
    if network.trained_on is not None and network.trained_on.contains(table.row_ids()).any():
        cautions.append(
            f"“{network.name}” was learned or fitted on rows of “{table.name}”. If they also chose its arcs, its "
            "held-out figure is flattering; use another table for a fair one."
        )
    if hidden := [
        name for name, codes in zip(entry.problem.names, entry.problem.codes, strict=True) if codes.max() < 0
    ]:
        cautions.append(f"Hidden in “{network.name}”, having no column: {quoted(hidden)}.")
    if special := [
        node.name for node in network.nodes if not isinstance(node.definition, full_tables.Table | LinearGaussian)
    ]:
        cautions.append(f"Scored as ordinary tables: {quoted(special)}.")
    return cautions


REVIEW = Analysis("review", "Review of a network", run, search.warm_up)
