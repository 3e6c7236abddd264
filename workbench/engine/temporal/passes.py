"""Beliefs over time, and expected counts over many sequences, in time linear in the steps."""

from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.engine.parallel import parallel_map, spans_by_cost
from workbench.engine.progress import Progress
from workbench.engine.temporal.kernels import REGIONS, SMALLEST, run_sequences
from workbench.engine.temporal.plan import Plan
from workbench.engine.temporal.template import Lagged, Template
from workbench.limits import check_memory, memory_budget

_MOST_CELLS_KEPT = 16_000_000
"""Of the products within steps. Past this, each step is worked out again on the way back."""
_STEPS_IN_A_PIECE = 20_000
_MOST_PIECES = 32
_WAY_OUT = "Use fewer steps, or fewer arcs from one step to the next."


class Sequences(NamedTuple):
    """Where each begins among the steps, how long it is, and how many sequences it stands for."""

    firsts: Integers
    lengths: Integers
    weights: Floats

    def only(self, chosen: Integers) -> "Sequences":
        return Sequences(self.firsts[chosen], self.lengths[chosen], self.weights[chosen])


def distinct(codes: Integers, firsts: Integers, lengths: Integers) -> tuple[Sequences, Integers]:
    """Equal sequences are worked out once. Also gives each sequence's place among the distinct ones."""
    places: dict[bytes, int] = {}
    ends = zip(firsts.tolist(), (firsts + lengths).tolist(), strict=True)
    found = np.array([places.setdefault(codes[first:stop].tobytes(), len(places)) for first, stop in ends])
    _, chosen, counts = np.unique(found, return_index=True, return_counts=True)
    return Sequences(firsts[chosen], lengths[chosen], counts.astype(float)), found


def _layout(plan: Plan, steps: int) -> tuple[Integers, int]:
    """As `run_sequences` takes it, and the cells that it needs in all."""
    weights = 1 + int(plan.template.tables.offsets[-1])
    states = plan.template.state_offsets[-1] * plan.weighs
    messages = weights + steps * states
    work = messages + (steps + 1) * plan.message_cells
    most_kept = min(_MOST_CELLS_KEPT, memory_budget() // 64)
    kept = plan.work_cells if (steps + 1) * plan.work_cells <= most_kept else 0
    cells = work + plan.work_cells + (steps + 1) * kept
    check_memory(16 * cells + 48 * plan.widest, "Following this network over time", _WAY_OUT)
    return np.array([weights, states, messages, plan.message_cells, work, kept]), cells


def _run(
    plan: Plan, given: Floats, codes: Integers, sequences: Sequences, filters: bool = False
) -> tuple[Floats, Floats]:
    """The masses of the `given` tables and likelihoods, and each sequence's log-likelihood."""
    layout, cells = _layout(plan, int(sequences.lengths.max()))
    outer, inner = np.empty((2, plan.widest + 1, 3), dtype=np.int64)
    values = np.empty(cells)
    masses = np.zeros(layout[4] + plan.work_cells)
    log_likelihoods = np.full(len(sequences.firsts), np.nan)
    are_tiny = ((given > 0) & (given < SMALLEST)).any()
    for in_logs in (True,) if are_tiny else (False, True):
        if not len(waiting := np.flatnonzero(np.isnan(log_likelihoods))):
            break
        with np.errstate(divide="ignore"):
            values[0] = not in_logs
            values[1 : 1 + len(given)] = np.log(given) if in_logs else given
        if filters:
            masses[:] = 0
        found = np.empty(len(waiting))
        run_sequences(
            plan.programs, plan.products, plan.axes, layout, codes, *sequences.only(waiting), values, masses,
            np.zeros(REGIONS, dtype=np.int64), outer, inner, in_logs, filters, found,
        )  # fmt: skip
        log_likelihoods[waiting] = found
    return masses[1 : 1 + len(given)].copy(), log_likelihoods


def beliefs_over_time(
    plan: Plan, tables: Floats, codes: Integers, likelihoods: Floats, filters: bool
) -> tuple[float, Floats]:
    """log P(findings), and beliefs of shape (steps, states) like the `likelihoods`. `codes` are (steps, nodes).

    A node that does not repeat has all of these at step 0, and its beliefs use every finding even if the rest are
    filtered.
    """
    given = np.concatenate([tables, likelihoods.ravel()])
    one_sequence = Sequences(np.array([0]), np.array([len(codes)]), np.ones(1))
    masses, (log_probability,) = _run(plan, given, codes, one_sequence, filters)
    beliefs = masses[len(tables) :].reshape(likelihoods.shape)
    template = plan.template
    if filters and "constant" in template.timings:
        once = np.repeat(np.array(template.timings) == "constant", template.sizes)
        beliefs[0, once] = beliefs_over_time(plan, tables, codes, likelihoods, False)[1][0, once]
    return float(log_probability), beliefs


def expected_counts(
    plan: Plan, tables: Floats, codes: Integers, sequences: Sequences, progress: Progress
) -> tuple[Floats, Floats]:
    """Pooled over steps and sequences, and laid out like the tables; with each sequence's log-likelihood."""
    lengths = sequences.lengths
    steps = int(lengths.sum())
    pieces = spans_by_cost(lengths, max(_STEPS_IN_A_PIECE, steps / _MOST_PIECES))
    done = parallel_map(lambda span: _run(plan, tables, codes, sequences.only(np.arange(*span))), pieces, progress)
    return np.sum([counts for counts, _ in done], axis=0), np.concatenate([found for _, found in done])


def warm_up() -> None:
    template = Template((2,), ("repeating",), (((), (Lagged(0, 1),)),))
    codes = np.full((2, 1), -1, dtype=np.int16)
    beliefs_over_time(Plan(template, True, Progress()), np.full(6, 0.5), codes, np.ones((2, 2)), False)
