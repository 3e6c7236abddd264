"""Applies a saved classifier to a table, and explains one row's prediction."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from scipy.special import softmax

from workbench import wording
from workbench.analyses.analysis import Analysis
from workbench.analyses.classify.as_it_stands import revealed_in_turn
from workbench.analyses.classify.decisions import CostSettings, Decisions, log_odds_bars
from workbench.analyses.classify.inputs import cases_for
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import check_cells, counts_of, related_rows
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.classify.cases import Cases
from workbench.engine.networks.learning import expected_counts
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.classify.classifier import Classifier
from workbench.models.figures.figure import Figure
from workbench.models.networks.node import Node
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, listed, percent

_MOST_BARS, _MOST_LISTED = 12, 50


@dataclass(frozen=True)
class PredictInputs:
    classifier: Annotated[Classifier, Input("Classifier", "A saved classifier.")]
    table: Annotated[Dataset, Input("Table to classify", "The cases, with the classifier's columns.")]


@dataclass(frozen=True)
class Classified:
    """`table` holds the columns of predictions."""

    table: tuple[Column, ...]


class _Row(Settings):
    row: int = option(1, "Row to explain", "The row whose prediction is split among its inputs.", ge=1)


class PredictSettings(CostSettings, _Row):
    pass


def run(inputs: PredictInputs, settings: PredictSettings, progress: Progress) -> Result[Classified]:
    classifier = inputs.classifier
    table, fill_notes = as_observed(inputs.table)
    if settings.row > table.rows:
        raise InputError(f"“{table.name}” has only {counted(table.rows, 'row')}. Enter a smaller number.", "row")
    decisions, target = Decisions(classifier, settings), Node.uniform(classifier.target, classifier.classes)
    networks = [classifier.network] if classifier.network else []
    cases, notes = cases_for(
        table, classifier.inputs, classifier.texts, classifier.words, target, progress, classifier.numbers, networks
    )
    check_cells(table, (*(node.name for node in classifier.inputs), *classifier.numbers))
    probabilities = classifier.model.probabilities(cases, progress)
    called = decisions(probabilities)
    columns = [Column.of_categories(f"Predicted {classifier.target}", called, classifier.classes)]
    columns += [
        Column.of_numbers(f"P({classifier.target}: {name})", probabilities[:, index])
        for index, name in enumerate(classifier.classes)
    ]
    counts = np.bincount(called, minlength=len(classifier.classes))
    shares = listed(
        (f"{counts[index]:,} “{classifier.classes[index]}”" for index in np.argsort(-counts) if counts[index]), 4
    )
    unseen = _unseen_cases(classifier, table, cases.labels >= 0)
    if len(unseen):
        confusion = decisions.confusion(probabilities[unseen], cases.labels[unseen], "the rows that training never saw")
    else:
        scored_rows = f"training's {classifier.scored_rows}"
        confusion = decisions.confusion(classifier.held_out, classifier.held_out_labels, scored_rows)
    return Result(
        f"Classified {counted(table.rows, 'row')} of “{table.name}”: {shares}.",
        f"{decisions.rule()} {_score(cases.labels, called, unseen)}".strip(),
        (_explanation(classifier, table, cases, settings.row, decisions.positive, progress), decisions.cost_curve()),
        (_predictions(classifier, probabilities, called, cases.labels), confusion),
        (*fill_notes, *notes),
        outputs=Classified(tuple(replace(column, trained_on=classifier.trained_on) for column in columns)),
    )


def _unseen_cases(classifier: Classifier, table: Dataset, labelled: Flags) -> Integers:
    """The row of each case that can test the classifier."""
    seen = classifier.trained_on.contains(table.row_ids())
    if not (labelled & ~seen).any():
        return np.zeros(0, dtype=np.intp)
    if seen.any() and (related := related_rows(table, [classifier.target])):
        seen = related.spread(seen)
    counts = counts_of(table, [classifier.target])
    rows = np.arange(table.rows) if counts is None else counts.case_rows()
    return rows[(labelled & ~seen)[rows]]


def _predictions(classifier: Classifier, probabilities: Floats, called: Integers, labels: Integers) -> Table:
    truths = (*classifier.classes, "(not in training)", "")
    headings = ("Row", "Predicted", "Probability", "True class")[: 4 if labels.max() >= 0 else 3]
    rows = tuple(
        (row + 1, classifier.classes[call], float(probabilities[row, call]), truths[labels[row]])[: len(headings)]
        for row, call in enumerate(called[:_MOST_LISTED].tolist())
    )
    title = "Predictions" + f" (first {len(rows)} of {len(called):,})" * (len(rows) < len(called))
    return Table(title, headings, rows, {"Probability": "percent"})


def _score(labels: Integers, called: Integers, unseen: Integers) -> str:
    if not len(unseen):
        return "Its labelled rows were used in training, so they are no test." * bool(labels.max() >= 0)
    error = float(np.mean(called[unseen] != labels[unseen]))
    return f"The error is {percent(error)} on the {counted(len(unseen), 'labelled row')} that training never saw."


def _parts(
    classifier: Classifier, table: Dataset, cases: Cases, row: Integers, progress: Progress
) -> tuple[Floats, list[str], Floats]:
    """One row's scores before any input, and the name and the scores of what each input adds."""
    if classifier.network is not None:
        target = Node.uniform(classifier.target, classifier.classes)
        names, steps = revealed_in_turn(classifier.network, table.take(row), target, progress)
        return steps[0], names, np.diff(steps, axis=0)
    case = cases.take(row)
    start, by_input, by_word = classifier.model.contributions(case, progress)
    names = [
        f"{node.name} = {(*node.states, 'missing')[code]}"
        for node, code in zip(classifier.inputs, case.codes[:, 0], strict=True)
    ]
    values = [] if case.numbers is None else case.numbers[:, 0].tolist()
    names += [
        f"{name} = {'missing' if np.isnan(value) else wording.number(value)}"
        for name, value in zip(classifier.numbers, values, strict=True)
    ]
    names += [f"“{word}”" for word in classifier.words]
    return start, names, np.vstack([by_input, by_word])


def _explanation(
    classifier: Classifier, table: Dataset, cases: Cases, number: int, positive: int, progress: Progress
) -> Figure:
    """Log-odds of the positive class if there are two, or else of the likeliest against the next."""
    classes = classifier.classes
    start, names, parts = _parts(classifier, table, cases, np.array([number - 1]), progress)
    chances = softmax(start + parts.sum(axis=0))
    first, second = (positive, 1 - positive) if len(classes) == 2 else np.argsort(-chances)[:2]
    odds = parts[:, first] - parts[:, second]
    ranked = np.argsort(-np.abs(odds), kind="stable")[: np.count_nonzero(odds)]
    bars = [
        ("Before any input", start[first] - start[second]),
        *((names[part], odds[part]) for part in ranked[:_MOST_BARS]),
    ]
    if len(rest := ranked[_MOST_BARS:]):
        bars.append((f"{len(rest):,} more", odds[rest].sum()))
    title = f"Row {number:,}: " + " against ".join(
        f"{percent(chances[one])} “{classes[one]}”" for one in (first, second)
    )
    return log_odds_bars(title, [name for name, _ in bars], np.array([value for _, value in bars]), classes[first])


PREDICT = Analysis("predict", "A classifier applied", run, expected_counts.warm_up)
