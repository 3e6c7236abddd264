"""What a network with number nodes says of the gaps in many rows: beliefs, or draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Flags, Floats, Integers
from workbench.engine.gaussian.mixture import mixed_over_slots
from workbench.engine.networks.learning.row_beliefs import row_beliefs
from workbench.engine.networks.numbers.parts import Part, Table
from workbench.engine.parallel import cores, parallel_map, spans


@dataclass(frozen=True, eq=False)
class Completed:
    """As `RowBeliefs`, with each number's posterior `means` and `variances` (numbers, rows).

    The numbers of `unsolved` rows leave too much open to be weighed. Their beliefs are NaN, as are an impossible row's.
    """

    log_likelihoods: Floats
    posteriors: Sequence[Floats]
    means: Floats
    variances: Floats
    unsolved: Flags


def complete(table: Table, tables: Floats, flat: Floats, wanted: Sequence[int], exponentiated: Flags) -> Completed:
    """The `exponentiated` numbers get the moments of exp(x)."""
    alone = row_beliefs(table.structure, tables, table.codes, wanted, table.progress)
    means, variances = np.full((2, *table.patterns.shape), np.nan)
    unsolved = np.zeros(table.codes.shape[1], dtype=np.bool_)
    found = Completed(alone.log_likelihoods, alone.posteriors, means, variances, unsolved)
    if not len(flat):
        return found
    lines = [np.cumsum(table.codes[node] < 0, dtype=np.int32) - 1 for node in wanted]

    def of_part(part: Part) -> None:
        conditionals, factors, log_likelihoods = part.conditioned(flat)
        if part.factors is not None:
            log_likelihoods -= part.factors.solve(tables, np.ones(len(factors)))[1]
            _, with_numbers, factors = part.factors.solve(tables, factors)
            log_likelihoods += with_numbers
            unsolved[part.rows] = part.factors.wide_rows
            for node, posteriors, line in zip(wanted, found.posteriors, lines, strict=True):
                if (node,) in part.scopes:
                    cells = part.factors.firsts((node,))[:, None] + np.arange(posteriors.shape[1])
                    posteriors[line[part.rows[part.scopes[node,]]]] = factors[cells]
        found.log_likelihoods[part.rows] += log_likelihoods
        for group, of_group in zip(part.groups, conditionals, strict=True):
            mixed = mixed_over_slots(of_group, part.slot_weights(group, factors), exponentiated[group.numbers])
            own = [group.numbers.index(member) for member in group.members]
            places = np.ix_(np.array(group.members), part.rows[group.rows])
            means[places] = mixed[0][own]
            variances[places] = mixed[1][own]

    unsolved[_each_part(table, np.isfinite(alone.log_likelihoods), wanted, of_part)] = True
    means[:, unsolved] = variances[:, unsolved] = found.log_likelihoods[unsolved] = np.nan
    for node, posteriors in zip(wanted, found.posteriors, strict=True):
        posteriors[unsolved[table.codes[node] < 0]] = np.nan
    return found


def draw(
    table: Table, tables: Floats, flat: Floats, wanted: Sequence[int], possible: Flags, seed: Sequence[int]
) -> tuple[Integers, Floats]:
    """The codes and the numbers, with the gaps of each `possible` row drawn together, in the `wanted` variables and
    in every number. Other gaps stay."""
    # scipy.special takes a tenth of a second to import, which beliefs need not pay.
    from workbench.engine.gaussian.draws import drawn_rows

    codes = table.codes.copy()
    values = np.array(table.cells.columns).reshape(table.patterns.shape)
    parents = {parent for parents in table.frame.equations.discrete_parents for parent in parents}

    def of_part(part: Part) -> None:
        random = np.random.default_rng([*seed, int(part.rows[0])])
        conditionals, masses, _ = part.conditioned(flat)
        states, masses = _drawn_states(part, table, tables, masses, random)
        codes[np.ix_(np.array(wanted, dtype=np.intp), part.rows)] = states[list(wanted)]
        for group, of_group in zip(part.groups, conditionals, strict=True):
            slots = np.flatnonzero(part.slot_weights(group, masses) > 0.5)
            drawn = drawn_rows(group.block, of_group.gaussians, slots, random)
            own = [group.numbers.index(member) for member in group.members]
            values[np.ix_(np.array(group.members), part.rows[group.slot_rows[slots]])] = drawn[own]

    _each_part(table, possible, sorted({*wanted, *parents}), of_part)
    return codes, values


def _drawn_states(
    part: Part, table: Table, tables: Floats, factors: Floats, random: np.random.Generator
) -> tuple[Integers, Floats]:
    """Each round draws one more variable in every row, and holds it for the next. The masses end as 0 or 1."""
    sizes = table.structure.sizes
    states = np.where(np.array(sizes)[:, None] > 1, part.codes, 0)
    if part.factors is None:
        return states, factors
    turns = {}
    rounds = np.zeros(len(part.rows), dtype=np.int32)
    for scope, is_open in part.scopes.items():
        if len(scope) == 1:
            turns[scope[0]] = rounds[is_open]
            rounds += is_open
    for turn in range(rounds.max()):
        table.progress.check()
        masses = part.factors.solve(tables, factors)[2]
        for node, of_rows in turns.items():
            is_due = of_rows == turn
            cells = part.factors.firsts((node,))[is_due, None] + np.arange(sizes[node])
            totals = masses[cells].cumsum(axis=1)
            chosen = (totals[:, :-1] <= totals[:, -1:] * random.random((len(cells), 1))).sum(axis=1)
            factors[cells] = np.arange(sizes[node]) == chosen[:, None]
            states[node, np.flatnonzero(part.scopes[node,])[is_due]] = np.where(totals[:, -1] > 0, chosen, -1)
    return states, part.factors.solve(tables, factors)[2]


def _each_part(table: Table, rows: Flags, wanted: Sequence[int], work: Callable[[Part], None]) -> Integers:
    """Parts are made as they are needed, and not kept. Returns the rows that are too wide for any."""
    parts, too_wide, _ = table.split(np.flatnonzero(rows))
    for first, stop in spans(len(parts), 4 * cores()):
        table.progress.report(first / len(parts))
        parallel_map(
            lambda some: work(Part(table, some, np.ones(len(some)), wanted)), parts[first:stop], table.progress
        )
    return too_wide
