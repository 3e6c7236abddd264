"""Holds a drawn network against data: the arcs worth changing, and how it compares with another network."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.networks.binding import bind, case_codes
from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.networks.inputs import GivenNetwork
from workbench.analyses.settings import seed_option
from workbench.analyses.structure.search import TABLE_EM, ScoreSettings, score_name, subject_notes
from workbench.analyses.tables.inputs import Cases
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
from workbench.engine.structure.problem import ROUGH_PSEUDO_COUNT, Judged, Problem
from workbench.engine.structure.search import best_changes
from workbench.engine.subjects import subject_folds
from workbench.errors import InputError
from workbench.models.networks.definitions import table as full_tables
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.network import Network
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


@dataclass(frozen=True, eq=False)
class _Entry:
    """A network lined up with the table. `observed` gives the states of each column that it models."""

    network: Network
    problem: Problem
    graph: Graph
    observed: dict[str, set[str]]
    left_out: tuple[str, ...]

    @classmethod
    def of(
        cls, network: Network, table: Dataset, related: Subjects | None, settings: ReviewSettings, progress: Progress
    ) -> "_Entry":
        if not network.nodes:
            raise InputError(f"“{network.name}” has no nodes. Add some first.")
        form = discrete_form(network)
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
        observed = {
            binding.column: set(map(str, binding.node.intervals or range(len(binding.node.states))))
            for binding in bindings
            if binding.column
        }
        return cls(network, problem, graph, observed, tuple(left_out.values()))

    def judged(self, progress: Progress) -> Judged:
        structure = Structure(self.problem.sizes, self.graph)
        options = replace(TABLE_EM, starts=3 if len(self.observed) < len(self.graph) else 1, seed=self.problem.seed)
        tables = estimate_tables(structure, self.problem.codes, ROUGH_PSEUDO_COUNT, options, progress).tables
        return self.problem.judged(self.graph, progress, tables)

    def held_out(self, progress: Progress) -> float:
        """The mean log-likelihood of a row under tables fitted without it."""
        structure, codes, total = Structure(self.problem.sizes, self.graph), self.problem.codes, 0.0
        random = np.random.default_rng(self.problem.seed)
        subjects = self.problem.subjects
        folds: Integers
        if subjects is None or not subjects.any():
            folds = random.permutation(codes.shape[1]) % _FOLDS
        else:
            folds = subject_folds(subjects, _FOLDS, random)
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
    name = score_name(own.problem, (entry.graph for entry in entries if entry.problem is own.problem))
    judged = [entry.judged(progress) for entry in entries]
    rows = []
    for entry, roughly in zip(entries, judged, strict=True):
        score = entry.problem.judged(entry.graph, progress, roughly.fitted.tables, finely=True).score
        rows.append((entry.network.name, sum(map(len, entry.graph)), score, entry.held_out(progress)))
    changes = _changes(own, best_changes(own.problem, judged[0], _MOST_SUGGESTIONS, progress))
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
    names = entry.network.names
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
    if hidden := [name for name, codes in zip(network.names, entry.problem.codes, strict=True) if codes.max() < 0]:
        cautions.append(f"Hidden in “{network.name}”, having no column: {quoted(hidden)}.")
    if special := [node.name for node in network.nodes if not isinstance(node.definition, full_tables.Table)]:
        cautions.append(f"Scored as ordinary tables: {quoted(special)}.")
    return cautions


REVIEW = Analysis("review", "Review of a network", run, search.warm_up)
