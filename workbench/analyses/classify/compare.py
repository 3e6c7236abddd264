"""Trains several classifiers for a target column, picks one, and measures it on rows that it never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.classify.as_it_stands import to_keep
from workbench.analyses.classify.candidates import TUNED, candidate_name, candidates_for, way_name
from workbench.analyses.classify.decisions import Decisions, positive_class
from workbench.analyses.classify.inputs import TrainingData, has_seen, training_data
from workbench.analyses.classify.leaderboard import error_bars, leaderboard_table, learning_curve_figure
from workbench.analyses.classify.parts import network_nodes, telling_words, weight_table
from workbench.analyses.classify.predict import PREDICT, PredictInputs, PredictSettings
from workbench.analyses.classify.settings import WAYS
from workbench.analyses.classify.settings import ClassifyInputs as ClassifyInputs
from workbench.analyses.classify.settings import ClassifySettings as ClassifySettings
from workbench.analyses.classify.testing import by_folds, on_test_set
from workbench.analyses.networks.fitted_nodes import rows_behind
from workbench.analyses.outputs import Derivation, Derived, Saved
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.preparation.replay import with_results
from workbench.analyses.tables.preparation.row_identity import as_copy_of_any
from workbench.analyses.tables.roles import one_row_a_case, with_roles_of
from workbench.analyses.tables.variables import named_columns
from workbench.arrays import Floats
from workbench.engine.classify.numbers import Slopes
from workbench.engine.classify.selection import Candidate, Task, Trained, train
from workbench.engine.classify.validation import HeldOut
from workbench.engine.networks.learning import expected_counts
from workbench.engine.progress import Progress
from workbench.models.classify.classifier import Classifier
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.models.result import Result, Table
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import node_for
from workbench.wording import counted, percent, quoted

_PICKED = "picked"


@dataclass(frozen=True)
class Compared:
    """`network` is the picked model's. `drawn` has each given network with its weights as tables, by its input."""

    classifier: Classifier
    network: Network | None = None
    drawn: Mapping[str, Network] = field(default_factory=dict)


def run(inputs: ClassifyInputs, settings: ClassifySettings, progress: Progress) -> Result[Compared]:
    inputs, case_notes = _as_cases(inputs, settings, progress)
    table, tested, networks = inputs.table, inputs.test or inputs.table, list(inputs.networks.values())
    data = training_data(
        table,
        tested,
        settings.target,
        settings.text,
        settings.ignore,
        settings.include,
        networks,
        settings.numbers,
        progress,
    )
    positive_class(data.target.states, data.raw.labels, settings)
    candidates, notes = candidates_for(inputs, data, settings)
    task = Task(data.raw, len(data.columns), candidates, data.networks, settings.prune, settings.seed, data.uncut)
    progress.report(None, "Training on all the rows")
    trained = train(task, np.arange(table.rows), progress)
    if inputs.test is None:
        test = by_folds(settings, data, task, progress)
    else:
        test = on_test_set(inputs, settings, data, task, trained, progress)
    picked = candidates[trained.picked]
    if picked.as_it_stands and has_seen(networks[picked.network], tested):
        test = replace(test, shared=len(test.held_out.labels))
    held_out = test.held_out
    target = node_for(data.target)
    nodes = data.nodes(trained.split.cuts)
    notes += test.notes
    if data.leaking:
        notes.append(f"The error is flattering: the rows being tested helped to make {quoted(data.leaking)}.")

    names, model = [candidate_name(candidate, networks) for candidate in candidates], trained.models[trained.picked]
    classifier = _classifier(table, data, nodes, trained, names[trained.picked], held_out, bool(test.shared))
    decisions, errors = Decisions(classifier, settings), held_out.errors / len(held_out.labels)
    leaderboard = leaderboard_table(names, trained.picked, held_out, inputs.test is None)
    figures = [
        error_bars(leaderboard, classifier.scored_rows),
        decisions.roc(),
        decisions.calibration(),
        learning_curve_figure(task, trained, networks, progress),
    ]
    if len(model.words):
        figures.append(telling_words(model, data.words, trained.split.cases, decisions.positive, decisions.name))
    for_scripts = {candidate_name(each, networks): candidate_name(each, networks, way_name) for each in candidates}
    weights, opened = _insides(inputs, task, trained, (target, *nodes), classifier, decisions.positive)
    return Result(
        _headline(classifier, picked, errors, _rows_scored(len(held_out.labels), test.shared)),
        " ".join([_detail(test.account, classifier, errors, trained.picked), *_how_picked(candidates)]).strip(),
        tuple(figures),
        (
            leaderboard,
            decisions.confusion(classifier.held_out, classifier.held_out_labels, classifier.scored_rows),
            *weights,
        ),
        (*case_notes, *data.notes, *notes, *_training_notes(data, task, trained)),
        {
            "error": float(errors[-1]),
            "log_loss": float(held_out.log_losses[-1]),
            "upper_bound": test.bound,
            "baseline_error": float(errors[0]),
            "model": picked.family,
            "training": way_name(picked),
            "inputs": classifier.input_names,
            "threshold": decisions.threshold,
            "leaderboard": [
                {"name": for_scripts.get(str(name), name), "error": error, "log_loss": loss}
                for name, error, loss, _ in leaderboard.rows
            ],
        },
        Compared(classifier, opened.pop(_PICKED, None), opened),
    )


def _as_cases(
    inputs: ClassifyInputs, settings: ClassifySettings, progress: Progress
) -> tuple[ClassifyInputs, tuple[str, ...]]:
    """With a row for each case, gaps where cells were filled, and the ids of any training rows in the test set."""
    modelled = [inputs.table.column(settings.target, "target").name]
    kept = named_columns(inputs.table, settings.include, "include")
    observed, fill_notes = as_observed(inputs.table, kept)
    table, count_notes = one_row_a_case(observed, modelled)
    notes = (*fill_notes, *count_notes)
    if inputs.test is None:
        return replace(inputs, table=table), notes
    test, fill_notes = as_observed(with_roles_of(inputs.test, inputs.table), kept)
    # Parts of one file know their rows already.
    if test.origin != table.origin and (copy := as_copy_of_any(test, [observed], progress)):
        test = copy.table
    test, count_notes = one_row_a_case(test, modelled)
    test_notes = (f"In the test set: {note}" for note in (*fill_notes, *count_notes))
    return replace(inputs, table=table, test=test), (*notes, *test_notes)


def _rows_scored(scored: int, shared: int) -> str:
    if not shared:
        return counted(scored, "held-out row")
    return f"{counted(scored, 'row')} that it was trained on"


def _headline(classifier: Classifier, picked: Candidate, errors: Floats, rows: str) -> str:
    """`errors` begin with the baseline's and end with that of the whole procedure."""
    if picked.family == "majority" and errors[-1] == errors[0]:
        return (
            f"For “{classifier.target}”, no model earned its place over always guessing the commonest class, which "
            f"gives {percent(errors[0])} error on {rows}."
        )
    return (
        f"{classifier.method} predicts “{classifier.target}” with {percent(errors[-1])} error on {rows}; "
        f"always guessing the commonest class gives {percent(errors[0])}."
    )


def _detail(account: str, classifier: Classifier, errors: Floats, picked: int) -> str:
    sentences = [account]
    if (own := percent(errors[picked])) != percent(errors[-1]):
        sentences.append(
            f"The error is not the model's own {own} below, since the model is picked afresh inside each fold."
        )
    if classifier.texts:
        sentences.append(f"The words in {quoted(classifier.texts)} are among its inputs.")
    return " ".join(filter(None, sentences))


def _how_picked(candidates: Sequence[Candidate]) -> list[str]:
    if sum(candidate.eligible for candidate in candidates) < 2:
        return []
    return ["The model picked had the best probabilities (Brier score) on rows set aside from its training.", WAYS]


def _classifier(
    table: Dataset, data: TrainingData, nodes: tuple[Node, ...], trained: Trained, method: str, held_out: HeldOut,
    tested_on_training: bool,
) -> Classifier:  # fmt: skip
    model = trained.models[trained.picked]
    network = None if model.given is None else to_keep(data.standing[model.given])
    return Classifier(
        f"{data.target.name} classifier",
        method,
        data.target.name,
        data.target.states,
        tuple(nodes[index] for index in model.shape.inputs),
        data.texts if len(model.words) else (),
        tuple(data.words[word] for word in model.words),
        model.standing_alone(),
        rows_behind(table.row_ids(), data.columns).union(network.trained_on if network else None),
        held_out.probabilities[-1].copy(),
        held_out.labels,
        tested_on_training,
        data.numbers if model.numbers else (),
        network,
    )


def _insides(
    inputs: ClassifyInputs, task: Task, trained: Trained, nodes: tuple[Node, ...], classifier: Classifier, positive: int
) -> tuple[list[Table], dict[str, Network]]:
    """Weights and a network for the picked model, and for each drawn network trained discriminatively.

    The networks are by the names of their inputs, and the picked model's is under `_PICKED`.
    """
    given, wanted = list(inputs.networks.values()), {_PICKED: trained.picked}
    for index, candidate in enumerate(task.candidates):
        if candidate.family == "network" and candidate.discriminative:
            wanted[list(inputs.networks)[candidate.network]] = index
    tables, networks = {}, {}
    for key, index in wanted.items():
        model, candidate = trained.models[index], task.candidates[index]
        if model.factors or isinstance(model.numbers, Slopes):
            title = f"Logistic weights: {candidate_name(candidate, given)}"
            tables[index] = weight_table(title, model, classifier.classes, nodes[1:], classifier.numbers, positive)
        if fitted := network_nodes(model, nodes[0], nodes[1:], trained.split.cases.labelled()):
            source = given[candidate.network] if candidate.family == "network" else None
            name = f"{source.name} ({TUNED})" if source and key != _PICKED else f"{classifier.target} network"
            networks[key] = Network(name, fitted, classifier.trained_on.union(source.trained_on if source else None))
    return list(tables.values()), networks


def _training_notes(data: TrainingData, task: Task, trained: Trained) -> list[str]:
    picked, model, notes = task.candidates[trained.picked], trained.models[trained.picked], []
    used = {*model.shape.inputs, *(data.uncut if model.numbers else ())}
    if pruned := [column.name for index, column in enumerate(data.columns) if index not in used]:
        notes += [f"Left out as no help in predicting: {quoted(pruned)}."] * (
            picked.family not in ("majority", "network")
        )
    if data.target.missing:
        helped = _takes_unlabelled(picked) and trained.tunings[trained.picked] > 0
        outcome = "helped to train the model" if helped else "did not help the picked model, which does without"
        tried = any(map(_takes_unlabelled, task.candidates[1:]))
        notes.append(
            f"{counted(data.target.missing, 'row')} with no “{data.target.name}” "
            f"{outcome if tried else 'cannot help to train this model'}."
        )
    return notes


def _takes_unlabelled(candidate: Candidate) -> bool:
    return not (candidate.discriminative or candidate.as_it_stands or candidate.family == "covariance")


def _warm_up() -> None:
    expected_counts.warm_up()


def _predictions(inputs: ClassifyInputs, settings: ClassifySettings, made: Compared, progress: Progress) -> Derivation:
    assert inputs.predict is not None
    costs = PredictSettings(positive=settings.positive, miss_cost=settings.miss_cost)
    predicted = PREDICT(PredictInputs(made.classifier, with_roles_of(inputs.predict, inputs.table)), costs, progress)
    return Derivation(with_results(inputs.predict, predicted.outputs.table), predicted.warnings)


_SAVED = Saved("Where to save the table to classify, with its predictions.", needs="predict")
_PREDICTIONS = Derived("predictions", Dataset, _SAVED, _predictions, uses=("predict",))
CLASSIFY = Analysis("classify", "Classifiers compared", run, _warm_up, derived=(_PREDICTIONS,))
