"""Measures classifiers on folds or on a test set, and says what that guarantees."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.analyses.bounds.confidence import rounded_up
from workbench.analyses.classify.inputs import TrainingData, cases_for, has_seen
from workbench.analyses.classify.settings import ClassifyInputs, ClassifySettings
from workbench.analyses.tables.roles import copies_in, related_rows, role_column
from workbench.arrays import Integers
from workbench.engine.bounds.tails import binomial_upper
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.selection import Task, Trained, train
from workbench.engine.classify.validation import HeldOut, cross_validate
from workbench.engine.parallel import parallel_map
from workbench.engine.progress import Progress
from workbench.engine.subjects import effective_errors, subject_folds
from workbench.errors import InputError
from workbench.models.matching import match_names
from workbench.models.tables.column import recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import node_for
from workbench.wording import counted

_FOLDS = 10
_FOLDS_OF_MANY_ROWS = 4
_MANY_ROWS = 10_000
"""Each row is scored once however many folds there are, and a quarter fewer of so many rows teach nearly as much."""


@dataclass(frozen=True, eq=False)
class Tested:
    """`account` says how the error was measured. `shared` counts the scored rows that training also used."""

    held_out: HeldOut
    account: str
    bound: float | None = None
    shared: int = 0
    notes: tuple[str, ...] = ()


def on_test_set(
    inputs: ClassifyInputs,
    settings: ClassifySettings,
    data: TrainingData,
    task: Task,
    trained: Trained,
    progress: Progress,
) -> Tested:
    table = inputs.table
    test = inputs.test
    assert test is not None
    if test.column(data.target.name, "target").missing == test.rows:
        raise InputError(f"“{data.target.name}” is empty in “{test.name}”. Choose a test set with known classes.")
    cases, notes = _cases(test, data, trained, progress)
    if unlabelled := int(np.count_nonzero(cases.labels < 0)):
        notes.append(f"Not scored: {counted(unlabelled, 'test row')} with no “{data.target.name}”.")
    labelled = np.flatnonzero(cases.labels >= 0)
    shared = int(np.isin(test.row_ids(), table.row_ids()).sum())
    # Whoever tests on the training table itself is asking for the training error.
    if not np.array_equal(test.row_ids(), table.row_ids()):
        scored = test.take(labelled)
        if known := _known_subjects(table, scored, data) or _known_rows(table, scored, data):
            return _without_own_subjects(scored, known, data, task, trained, settings, notes, progress)
    held_out = HeldOut.of(trained, cases.labelled(), progress)
    if flaw := _flaw(inputs, settings, shared, data.leaking):
        return Tested(held_out, "", None, shared, (*notes, flaw))
    errors = int(held_out.errors[-1])
    trials = len(labelled)
    units = "rows"
    if related := related_rows(test, [data.target.name]):
        errors, trials = effective_errors(errors, related.take(labelled).codes)
        notes.append(related.note(f"The guarantee takes them as {counted(trials, 'independent test case')}"))
        units = "subjects"
    models = len(task.candidates)
    bound = float(binomial_upper(errors, trials, 1 - settings.confidence, math.log(models)))
    account = (
        f"With {100 * settings.confidence:g}% confidence the true error is at most {rounded_up(bound)}, corrected "
        f"for the {models} models compared, if the test {units} are independent and like the {units} to come."
    )
    return Tested(held_out, account, bound, 0, tuple(notes))


def _cases(test: Dataset, data: TrainingData, trained: Trained, progress: Progress) -> tuple[Cases, list[str]]:
    nodes = data.nodes(trained.split.cuts)
    return cases_for(test, nodes, data.texts, data.words, node_for(data.target), progress, data.numbers, data.standing)


def _flaw(inputs: ClassifyInputs, settings: ClassifySettings, shared: int, leaking: tuple[str, ...]) -> str:
    assert inputs.test is not None
    if shared:
        return f"No guarantee, and a flattering error: training also used {counted(shared, 'test row')}."
    if leaking:
        return "No guarantee: an input has seen rows of the test set."
    if settings.model == "network" and any(has_seen(network, inputs.test) for network in inputs.networks.values()):
        return "No guarantee: a network has seen rows of the test set."
    return ""


@dataclass(frozen=True, eq=False)
class _Known:
    """Each training and test row's subject, by the training table's numbers; −1 for one that it lacks.

    `note` says what was done about them, and `refusal` what to do if that leaves nothing to train on.
    """

    training: Integers
    test: Integers
    note: str
    refusal: str


def _known_subjects(table: Dataset, test: Dataset, data: TrainingData) -> _Known | None:
    """None unless a subject has rows in both tables."""
    ours = role_column(table, "subject", [data.target.name])
    theirs = None if ours is None else role_column(test, "subject", [data.target.name])
    if ours is None or theirs is None:
        return None
    codes, labels = ours.categories()
    test_codes, test_labels = theirs.categories()
    trained_on = np.unique(codes[(codes >= 0) & (data.raw.labels >= 0)])
    numbers = {labels[code]: code for code in trained_on.tolist()}
    matches = match_names(test_labels, numbers)
    tested = recoded(test_codes, [numbers.get(matches.get(label, ""), -1) for label in test_labels])
    if not (subjects := len(np.unique(tested[tested >= 0]))):
        return None
    note = (
        f"No guarantee: by “{ours.name}”, {counted(subjects, 'subject')} of the test set also gave training rows. "
        "Each test row was scored by a model trained without its subject. If you will predict for these same "
        "subjects, set Subject to none in Data (--group none)."
    )
    refusal = (
        f"The test set has the same “{ours.name}” as nearly every training row. Test on other subjects, "
        "or set Subject to none in Data (--group none) if you will predict for these same ones."
    )
    return _Known(codes, tested, note, refusal)


def _known_rows(table: Dataset, test: Dataset, data: TrainingData) -> _Known | None:
    """None unless a test row is a training row. A row and its copies are one subject."""
    ids, firsts, rows = np.unique(table.row_ids(), return_index=True, return_inverse=True)
    codes = rows if data.related is None else data.related.codes
    places = np.minimum(np.searchsorted(ids, test.row_ids()), len(ids) - 1)
    tested = np.where(ids[places] == test.row_ids(), codes[firsts[places]], -1)
    if (tested < 0).all():
        return None
    if copies := copies_in(test):
        of_copies = np.full(copies.count, -1)
        np.maximum.at(of_copies, copies.codes, tested)
        tested = of_copies[copies.codes]
    note = (
        f"No guarantee: training also used {counted(int((tested >= 0).sum()), 'test row')}. "
        "Each was scored by a model trained without it."
    )
    return _Known(codes, tested, note, "The test set holds nearly every training row. Test on other rows.")


def _without_own_subjects(
    test: Dataset,
    known: _Known,
    data: TrainingData,
    task: Task,
    trained: Trained,
    settings: ClassifySettings,
    notes: list[str],
    progress: Progress,
) -> Tested:
    """Scores each test row by models that were trained without its subject."""
    is_shared = known.test >= 0
    subjects = len(np.unique(known.test[is_shared]))
    folds = min(_most_folds(settings, task), subjects)
    dealt = np.full(test.rows, -1)
    dealt[is_shared] = subject_folds(known.test[is_shared], folds, np.random.default_rng(settings.seed))

    def fold_result(fold: int) -> HeldOut:
        rows = np.flatnonzero(dealt == fold)
        models = trained
        if fold >= 0:
            others = np.flatnonzero(~np.isin(known.training, known.test[rows]))
            if np.count_nonzero(task.raw.labels[others] >= 0) < 2:
                raise InputError(known.refusal)
            models = train(task, others, progress, roughly=True)
        return HeldOut.of(models, _cases(test.take(rows), data, models, progress)[0], progress)

    progress.report(None, "Training without the test set's subjects")
    held_out = HeldOut.joined(parallel_map(fold_result, np.unique(dealt).tolist(), progress))
    return Tested(held_out, "", None, 0, (*notes, known.note))


def _most_folds(settings: ClassifySettings, task: Task) -> int:
    is_large = np.count_nonzero(task.raw.labels >= 0) >= _MANY_ROWS
    return settings.folds or (_FOLDS_OF_MANY_ROWS if is_large else _FOLDS)


def by_folds(settings: ClassifySettings, data: TrainingData, task: Task, progress: Progress) -> Tested:
    labelled = np.flatnonzero(task.raw.labels >= 0)
    related = data.related
    folds = min(_most_folds(settings, task), len(labelled) if related is None else related.take(labelled).count)
    if folds < 2:
        raise InputError(
            f"Only one subject has a “{data.target.name}”, so no other is left to test on. To take its rows as "
            "independent, set Subject to none in Data (--group none)."
        )
    account = f"By {folds}-fold cross-validation, all choices made inside each fold. For a guarantee, use a test set."
    notes = () if related is None else (related.note("Each stays within one fold"),)
    return Tested(cross_validate(task, folds, progress), account, notes=notes)
