"""Learns the arcs within a step and from the step before, by searching a table of consecutive steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.networks import fit
from workbench.analyses.networks.fit_settings import FitSettings
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.timeline import OrderSettings, Timeline, lay_out
from workbench.analyses.settings import option, seed_option
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import Subjects
from workbench.analyses.tables.variables import MISSING_AT_RANDOM, Variables, ignore_option, include_option
from workbench.arrays import Integers
from workbench.engine.progress import Progress
from workbench.engine.structure import search
from workbench.engine.structure.constraints import Constraints, Graph, arcs_of
from workbench.engine.structure.equivalence import undecided_arcs
from workbench.engine.structure.problem import Problem
from workbench.engine.temporal import passes
from workbench.errors import InputError
from workbench.models.networks import edits
from workbench.models.networks.definitions.repeating import lagged_label
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.temporal.nodes import add_lagged_arcs, start_repeating
from workbench.wording import counted, quoted

_UNCHANGING, _BEFORE, _NOW = range(3)
"""The tiers of the search. No arc points to an earlier one."""


class TimeStructureSettings(OrderSettings):
    max_parents: int | None = option(
        None, "Most parents", "The most arcs that may point to one node.", ge=0, blank="No limit"
    )
    ignore: tuple[str, ...] = ignore_option()
    include: tuple[str, ...] = include_option()
    seed: int = seed_option()


@dataclass(frozen=True)
class LearnedOverTime:
    network: Annotated[Network, Saved("Where to save the network, as .xdsl.")]


@dataclass(frozen=True, eq=False)
class _Variable:
    """A column at one step of a pair. `rows` are the table's, or -1."""

    column: Column
    tier: int
    rows: Integers

    @property
    def parent(self) -> Parent:
        return Parent(self.column.name, int(self.tier == _BEFORE))

    @property
    def cells(self) -> Column:
        return self.column.looked_up(self.rows)


def run(inputs: TableInputs, settings: TimeStructureSettings, progress: Progress) -> Result[LearnedOverTime]:
    table = inputs.table
    timeline = lay_out(table, settings, ())
    clocks = (
        timeline.sequence and timeline.sequence.name,
        settings.time,
        timeline.found_time,
        table.roles.column_of("time"),
    )
    ordering = [name for name in clocks if name in table.names]
    chosen = Variables.of(table, [*settings.ignore, *filter(None, ordering)], settings.include, progress)
    steps = np.flatnonzero(~timeline.opens & (timeline.taken_rows() >= 0))
    if not len(steps):
        raise InputError(f"No sequence in “{table.name}” has a second step. Choose what separates them.", "sequence")
    variables = [variable for column in chosen.columns for variable in _variables(column, timeline, steps)]
    if all(variable.tier == _UNCHANGING for variable in variables):
        raise InputError(f"No column of “{table.name}” changes from step to step. Learn plain arcs instead.")
    problem = _problem(variables, np.searchsorted(timeline.firsts, steps), settings)
    found = search.find_graph(problem, "best", progress.inner())

    progress.report(None, "Fitting the tables")
    order = {name: getattr(settings, name) for name in OrderSettings.model_fields}
    blank = _network(f"{table.name} over time", variables, found.graph)
    fitted = fit.run(fit.FitInputs(blank, table), FitSettings(**order, starts=1), progress.inner())
    undecided = set(undecided_arcs(found.graph, problem.constraints))
    arcs = {
        (variables[tail].parent, variables[head].column.name): (tail, head) in undecided
        for tail, head in arcs_of(found.graph)
        if variables[head].tier != _BEFORE
    }
    open_arcs = tuple((parent.name, child) for (parent, child), is_open in arcs.items() if is_open)
    between = sum(parent.lag for parent, _ in arcs)
    unchanging = quoted(variable.column.name for variable in variables if variable.tier == _UNCHANGING)
    sentences = (
        "A better graph may exist, and an arc shows dependence, not cause. Only one step back was searched.",
        unchanging and f"The same throughout each sequence, so not repeating: {unchanging}.",
        MISSING_AT_RANDOM * problem.has_gaps,
    )
    rows = tuple(
        (lagged_label(parent.name, parent.lag), child, "undecided" if is_open else "decided")
        for (parent, child), is_open in sorted(arcs.items(), key=lambda arc: -arc[0][0].lag)
    )
    held_back = ["Some arcs were left out, since they would tie too many missing cells together."] * found.is_held_back
    return Result(
        f"Found {counted(between, 'arc')} from the step before and {len(arcs) - between:,} within a step, "
        f"in {timeline.summary()}.",
        " ".join(filter(None, sentences)),
        tables=(Table("Arcs", ("From", "To", "Direction"), rows),) if rows else (),
        warnings=tuple(dict.fromkeys([*chosen.notes, *held_back, *fitted.warnings])),
        values={
            "arcs": [(parent.name, child) for parent, child in arcs if not parent.lag],
            "lagged_arcs": [(parent.name, child) for parent, child in arcs if parent.lag],
            "undecided": open_arcs,
            **{key: fitted.values[key] for key in ("log_likelihood", "sequences", "steps", "rows_used")},
        },
        outputs=LearnedOverTime(replace(fitted.outputs.network, undecided_arcs=open_arcs)),
    )


def _variables(column: Column, timeline: Timeline, steps: Integers) -> list[_Variable]:
    """One for a column that never changes within a sequence, taken from any row that has it, and otherwise two."""
    rows = timeline.taken_rows()
    codes = timeline.spread(column.values, -1)
    sequences = np.cumsum(timeline.opens) - 1
    known_rows = np.maximum.reduceat(np.where(codes >= 0, rows, -1), timeline.firsts)[sequences]
    if ((codes < 0) | (codes == column.values[known_rows])).all():
        return [_Variable(column, _UNCHANGING, known_rows[steps])]
    return [_Variable(column, _BEFORE, rows[steps - 1]), _Variable(column, _NOW, rows[steps])]


def _problem(variables: Sequence[_Variable], sequences: Integers, settings: TimeStructureSettings) -> Problem:
    """Arcs within the step before are searched too, and dropped later: they are what fills that step's gaps."""
    tiers = np.array([variable.tier for variable in variables])
    allowed = ~np.eye(len(tiers), dtype=np.bool_) & (tiers[:, None] <= tiers)
    most = len(tiers) if settings.max_parents is None else min(settings.max_parents, len(tiers))
    columns = [variable.cells for variable in variables]
    subjects = Subjects(np.unique(sequences, return_inverse=True)[1], None)
    are_related = 1 < subjects.count < len(sequences)
    return Problem(
        tuple(lagged_label(variable.parent.name, variable.parent.lag) for variable in variables),
        np.array([column.values for column in columns], dtype=np.int16),
        tuple(len(column.states) for column in columns),
        Constraints(allowed, ((),) * len(tiers), most),
        "adjusted",
        seed=settings.seed,
        subjects=subjects.codes if are_related else None,
        likenesses=subjects.likenesses(columns) if are_related else None,
    )


def _network(name: str, variables: Sequence[_Variable], graph: Graph) -> Network:
    """With even tables."""
    columns = [variable.column for variable in variables if variable.tier != _BEFORE]
    network = Network(name, tuple(Node.uniform(column.name, column.states, column.intervals) for column in columns))
    network = start_repeating(network, [variable.column.name for variable in variables if variable.tier == _NOW])
    arcs = [
        (variables[tail].parent, variables[head].column.name)
        for tail, head in arcs_of(graph)
        if variables[head].tier != _BEFORE
    ]
    network = edits.add_arcs(network, [(parent.name, child) for parent, child in arcs if not parent.lag])
    return add_lagged_arcs(network, [(parent, child) for parent, child in arcs if parent.lag])


def warm_up() -> None:
    search.warm_up()
    passes.warm_up()


TIME_STRUCTURE = Analysis("structure-over-time", "Structure over time", run, warm_up)
