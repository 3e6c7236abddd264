"""Bounds from a Rademacher complexity that is measured on the data."""

import math
from dataclasses import replace

import numpy as np

from workbench.analyses.bounds import confidence as sure
from workbench.analyses.bounds.choice_settings import ChoiceSettings
from workbench.analyses.bounds.inputs import input_columns
from workbench.analyses.bounds.predictions import find_mistakes
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.profile import histogram
from workbench.analyses.tables.roles import one_row_a_subject
from workbench.arrays import Floats, Integers
from workbench.engine.bounds.complexity import estimated_penalty
from workbench.engine.bounds.rademacher import Feature, best_stump, column_suprema, stump_suprema
from workbench.engine.bounds.tails import binomial_upper
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Bars, Figure, Rule
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.clues import cell_codes
from workbench.wording import counted, number, percent


def among_columns(table: Dataset, settings: ChoiceSettings, progress: Progress) -> Result:
    truth = sure.needed(settings, "truth")
    if not settings.predictions:
        raise InputError("Tick the columns of predictions that you are choosing among.", "predictions")
    mistakes = find_mistakes(table, truth, [(name, "predictions") for name in settings.predictions]).independent()
    if not (trials := mistakes.trials):
        return mistakes.refusal()
    suprema = column_suprema(mistakes.wrong, _draws(settings, trials), settings.seed, progress)
    errors = {f"“{name}”": count for name, count in zip(mistakes.names, mistakes.errors(), strict=True)}
    result = _result(settings, errors, trials, suprema, "these models were made without them")
    counting = binomial_upper(min(errors.values()), trials, sure.risk(settings), math.log(len(errors)))
    advice = (
        f"For comparison, the Test set page gives {sure.rounded_up(counting)} with {counted(len(errors), 'model')} "
        "compared. Settle on a method before looking at either."
    )
    return replace(result, detail=f"{result.detail} {advice}", warnings=mistakes.notes)


def among_stumps(table: Dataset, settings: ChoiceSettings, progress: Progress) -> Result:
    table, fill_notes = as_observed(table)
    table, case_notes = one_row_a_subject(table, [table.column(sure.needed(settings, "truth"), "truth").name])
    truth = table.column(sure.needed(settings, "truth"), "truth")
    codes, _ = cell_codes(truth)
    rows = np.flatnonzero(codes >= 0)
    if len(answers := np.unique(codes[rows])) != 2:
        raise InputError(
            f"A stump gives one of two answers, but “{truth.name}” has {len(answers):,}. "
            "Choose another column, or merge its states in the Data panel.",
            "truth",
        )
    columns, notes = input_columns(table, settings.columns, [truth])
    if fitted := [column.name for column in columns if column.trained_on is not None]:
        raise InputError(f"“{fitted[0]}” is a model's prediction, not an input. Choose other columns.", "columns")
    if truth.missing:
        notes.append(f"Left out {counted(truth.missing, 'row')} with no true answer in “{truth.name}”.")
    positive = codes[rows] == answers[0]

    def fit(column: Column) -> tuple[Feature, str, int]:
        column, ordered = column.take(rows), column.kind in ("number", "date")
        levels, count = _ranks(column) if ordered else cell_codes(column)
        feature = Feature(levels, count, ordered)
        stump = best_stump(feature, positive)
        value = column.cell(int((levels == stump.level).argmax()))
        question = "is missing" if value is None else f"{'≤' if ordered else '='} {value[:40]}"
        return feature, f"“{column.name} {question}”", stump.errors

    progress.report(None, "Finding the best stumps")
    features, names, errors = zip(*parallel_map(fit, columns, progress), strict=True)
    suprema = stump_suprema(features, len(rows), _draws(settings, len(rows)), settings.seed, progress)
    named = {f"the stump {name}": count for name, count in zip(names, errors, strict=True)}
    return replace(
        _result(settings, named, len(rows), suprema, "the inputs were chosen beforehand"),
        warnings=(*fill_notes, *case_notes, *notes),
    )


def _ranks(column: Column) -> tuple[Integers, int]:
    present = ~column.is_missing()
    ranks = np.full(len(column), -1, dtype=np.int32)
    distinct, ranks[present] = np.unique(column.sort_keys()[present], return_inverse=True)
    return ranks, len(distinct)


def _draws(settings: ChoiceSettings, rows: int) -> int:
    """Fewer on large tables, where the whole penalty is small. The bound allows for their number."""
    return settings.draws or min(400, max(16, 4_000_000 // rows))


def _result(settings: ChoiceSettings, errors: dict[str, int], trials: int, suprema: Floats, assumption: str) -> Result:
    delta, estimate = sure.risk(settings), max(0.0, float(suprema.mean()))
    penalty = estimated_penalty(estimate, trials, len(suprema), delta)
    ranked = sorted(errors, key=errors.__getitem__)
    rows = tuple(
        (
            name.removeprefix("the stump ")[1:-1],
            errors[name] / trials,
            penalty,
            min(1.0, errors[name] / trials + penalty),
        )
        for name in ranked
    )
    _, observed, _, bound = rows[0]
    counts, edges = histogram(np.floor(suprema * trials / 2 + 0.25), 25)
    edges = (2 * edges + trials % 2) / trials
    layers = (
        Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.9 * (edges[1] - edges[0])),
        Rule(estimate, "mean", "text", vertical=True),
    )
    axes = Axis("Best correlation with the signs"), Axis("Draws", style="whole")
    return Result(
        sure.guarantee(delta, f"the true error of {ranked[0]}", bound),
        f"It is the best on {counted(trials, 'case')}, with an error of {percent(observed)}. The Rademacher "
        f"complexity is {number(estimate, 3)}, from {counted(len(suprema), 'draw')} of random signs. "
        f"This holds if the cases were drawn independently, like future ones, and {assumption}.",
        (Figure("How well the best model fits pure noise", *axes, layers),),
        (Table("", ("Model", "Training error", "Penalty", sure.AT_MOST), rows, sure.BOUND_STYLES, 0),),
        values={"bound": bound, "complexity": estimate, "winner": rows[0][0]},
    )
