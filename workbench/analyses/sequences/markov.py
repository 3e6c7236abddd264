"""A Markov chain of observed states: what follows what, where it settles, and how far back the past matters."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.iterative import IterativeSettings, fit_values, fit_warnings
from workbench.analyses.sequences.files import Steps
from workbench.analyses.sequences.series import step_codes
from workbench.analyses.sequences.timeline import OrderSettings, Timeline, lay_out
from workbench.analyses.settings import REQUIRED, Settings, option
from workbench.arrays import Floats, Integers
from workbench.engine.em import run_em
from workbench.engine.progress import Progress
from workbench.engine.sequences.chains import ChainLearning, warm_up
from workbench.engine.sequences.distributions import long_run, mean_durations
from workbench.engine.sequences.memory import MOST_RUNS, histories, known_before
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.result import Cell, Result, Table
from workbench.models.sequences.hidden_markov_tables import transition_table
from workbench.models.tables.column import Column
from workbench.wording import counted, percent, quoted

_MOST_CELLS = 4_000_000
_MOST_PASTS_SHOWN = 500
_HIGHEST_ORDER_TRIED = 4
_ODDS_AGAINST_A_STEP = 20
"""So that chance alone lengthens the memory less than one time in twenty."""
_FEW_NUMBERS, _MOST_NUMBERS = 12, 50


@dataclass(frozen=True)
class ChainInputs:
    table: Steps


class _StateColumn(Settings):
    column: str = option(REQUIRED, "Column", "The state or event at each step.", columns=())


class ChainSettings(IterativeSettings, OrderSettings, _StateColumn):
    order: int | None = option(
        None,
        "Order (steps remembered)",
        "How many past steps the next one depends on. Automatic chooses by the evidence for each.",
        ge=0,
        le=20,
    )


def run(inputs: ChainInputs, settings: ChainSettings, progress: Progress) -> Result:
    column = inputs.table.column(settings.column, "column")
    _check_holds_states(column)
    timeline = lay_out(inputs.table, settings, [column])
    codes, states = step_codes(timeline, column)
    if len(states) < 2:
        raise InputError(f"“{column.name}” has fewer than two different values. Choose another column.", "column")
    model = ChainLearning(codes, timeline.opens, len(states), progress)
    if not model.moves:
        raise InputError("No sequence has two known steps, so no move is ever seen. Check the sequences.", "sequence")
    mostly_gaps = model.moves_over_gaps > model.moves / 2
    fit = run_em(model, settings.em_options(5 if mostly_gaps else 1), progress)
    transitions, depths = fit.best.parameters, known_before(codes, timeline.opens)

    evidence = _evidence(codes, depths, len(states), progress)
    best = int(np.argmax(evidence)) if evidence else 1
    order = best if settings.order is None else settings.order
    endings = long_run(transitions)
    stationary = _first_shares(codes, timeline, len(states)) @ endings
    tables = [*_first_order_tables(states, transitions, stationary)]
    if order > 1:
        tables.insert(0, _higher_order_table(codes, depths, states, order))
    method = "The table could be counted directly."
    if model.moves_over_gaps:
        method = f"{fit.history.verdict()} Gaps are bridged, and assumed to be missing at random."
    choice = "You chose" if settings.order is not None else "The evidence favours" if evidence else "Using"
    memory = {0: "does not depend on the past", 1: "depends on the last step only"}.get(order)
    return Result(
        f"The next “{column.name}” {memory or f'depends on the last {order} steps'}. In the long run, "
        f"“{states[stationary.argmax()]}” takes {percent(stationary.max())} of the time.",
        f"{choice} order {order} for {timeline.summary()}. {method}"
        + " The diagram and the long run look back one step." * (order != 1),
        (_evidence_figure(evidence, best),) if evidence else (),
        tuple(tables),
        (*timeline.warnings, *_warnings(states, model, endings), *fit_warnings(fit.history)),
        {
            **fit_values(fit.history),
            "states": states,
            "transitions": transitions,
            "stationary": stationary,
            "order": order,
            "evidence": evidence,
            "bic": _bics(codes, depths, len(states), progress),
        },
        history=fit.history,
    )


def _check_holds_states(column: Column) -> None:
    """Numbers pass as codes of states if they are few, or if the data is long enough to show each move once."""
    if column.kind != "number" or column.banded:
        return
    known = column.sort_keys()[~column.is_missing()]
    if (distinct := len(np.unique(known))) > np.clip(len(known) ** 0.5, _FEW_NUMBERS, _MOST_NUMBERS):
        raise InputError(
            f"“{column.name}” holds {distinct:,} different numbers, and a Markov chain would make each a state of its "
            "own. Use “Cut into states…” on it in Data, or fit Hidden states (the hmm command) instead.",
            "column",
        )


class ChainPreview:
    def __init__(self, inputs: ChainInputs, settings: ChainSettings) -> None:
        column = inputs.table.column(settings.column)
        timeline = lay_out(inputs.table, settings, [column])
        codes, self._states = step_codes(timeline, column)
        self._firsts = _first_shares(codes, timeline, len(self._states))

    def __call__(self, transitions: Floats) -> Result:
        tables = _first_order_tables(self._states, transitions, self._firsts @ long_run(transitions))
        values = {"states": self._states, "transitions": transitions}
        return Result("The chain at this iteration.", tables=tables, values=values)


def _evidence(codes: Integers, depths: Integers, states: int, progress: Progress) -> list[float]:
    """For orders from 0 up, the log odds against order 0. Each step back is judged on all the runs that show it."""
    if not (depths >= 1).any():
        return []
    evidence = [0.0]
    for order in range(1, _HIGHEST_ORDER_TRIED + 1):
        progress.check()
        steps = np.flatnonzero(depths >= order)
        if not len(steps):
            break
        counted_runs = histories(codes, steps, states, order)
        evidence.append(evidence[-1] + counted_runs.evidence() - math.log(_ODDS_AGAINST_A_STEP))
        if len(counted_runs.totals) > len(steps) / 2:
            # Hardly any longer past would occur twice.
            break
    return evidence


def _bics(codes: Integers, depths: Integers, states: int, progress: Progress) -> list[float]:
    """Orders from 0 up, all counted on the same steps: at least half of those whose last step is known."""
    pairs = np.count_nonzero(depths >= 1)
    orders = [
        order
        for order in range(_HIGHEST_ORDER_TRIED + 1)
        if order <= 1 or (states ** (order + 1) <= min(_MOST_CELLS, pairs) and (depths >= order).sum() >= pairs / 2)
    ]
    steps = np.flatnonzero(depths >= orders[-1])
    bics = []
    for order in orders if pairs else ():
        progress.check()
        bics.append(histories(codes, steps, states, order).bic)
    return bics


def _first_shares(codes: Integers, timeline: Timeline, states: int) -> Floats:
    known = np.flatnonzero(codes >= 0)
    firsts = known[np.diff(np.cumsum(timeline.opens)[known], prepend=0) > 0]
    return np.bincount(codes[firsts], minlength=states) / len(firsts)


def stay_cells(transitions: Floats) -> list[Cell]:
    return [float(steps) if np.isfinite(steps) else "never left" for steps in mean_durations(transitions)]


def _first_order_tables(states: tuple[str, ...], transitions: Floats, stationary: Floats) -> tuple[Table, Table]:
    headings = ("State", "Long-run (stationary) share", "Typical stay (steps)")
    rows = tuple(zip(states, stationary.tolist(), stay_cells(transitions), strict=True))
    return (
        transition_table("Chance of each next state", states, states, transitions),
        Table("In the long run", headings, rows, {headings[1]: "percent"}),
    )


def _higher_order_table(codes: Integers, depths: Integers, states: tuple[str, ...], order: int) -> Table:
    steps = np.flatnonzero(depths >= order)
    if not len(steps) or len(states) ** (order + 1) > MOST_RUNS:
        reason = "has too many possible pasts" if len(steps) else f"needs {order + 1} known steps in a row"
        raise InputError(f"Order {order} {reason}. Choose a lower order.", "order")
    counted_runs = histories(codes, steps, len(states), order)
    totals = counted_runs.totals.astype(int)
    shown = np.sort(np.argsort(-totals, kind="stable")[:_MOST_PASTS_SHOWN])
    past_codes, chances = counted_runs.after(shown)
    pasts = [" → ".join(states[code] for code in past) for past in past_codes]
    title = f"After the last {order} steps, counted from {counted(len(steps), 'run')} without a gap"
    title += f" (the {len(shown)} commonest pasts)" * (len(shown) < len(totals))
    table = transition_table(title, pasts, states, chances)
    rows = tuple((*row, seen) for row, seen in zip(table.rows, totals[shown].tolist(), strict=True))
    return Table(title, (*table.headings, "Times seen"), rows, table.styles)


def _evidence_figure(evidence: list[float], best: int) -> Figure:
    layers = _choice_layers(np.arange(len(evidence)), np.array(evidence), best, "Highest")
    return Figure(
        "Evidence for each order: higher is better",
        Axis("Order", style="whole"),
        Axis("Log odds"),
        layers,
    )


def bic_figure(what: str, sizes: Integers, scores: Floats, best: int) -> Figure:
    layers = _choice_layers(sizes, scores, best, "Lowest")
    return Figure(f"{what} by BIC: lower is better", Axis(what, style="whole"), Axis("BIC"), layers)


def _choice_layers(sizes: Integers, scores: Floats, best: int, caption: str) -> tuple[Layer, ...]:
    chosen = Points(sizes[[best]], scores[[best]], caption, "evidence", "diamond", 14)
    return Line(sizes, scores, colour="accent"), Points(sizes, scores, colour="accent"), chosen


def _warnings(states: tuple[str, ...], model: ChainLearning, endings: Floats) -> list[str]:
    warnings = []
    if names := quoted(states[state] for state in np.flatnonzero(model.never_left)):
        warnings.append(f"Nothing ever follows {names} in the data, so the chain is taken to stay there for good.")
    if np.ptp(endings, axis=0).max() > 1e-6:
        warnings.append("Where this chain settles depends on where it begins. The long run starts as the data does.")
    return warnings


MARKOV = Analysis("markov", "Markov chain", run, warm_up)
