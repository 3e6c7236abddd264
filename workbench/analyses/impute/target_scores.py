"""How well a network predicts one node from the other cells of each row."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.analyses.classify.decisions import CostSettings, Decisions
from workbench.analyses.impute.applied import Applied
from workbench.arrays import Flags, Floats, Integers
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Line, Points
from workbench.models.result import Table
from workbench.wording import counted, number, percent

_MOST_POINTS = 5000


@dataclass(frozen=True, eq=False)
class TargetScore:
    """`known` marks the rows that have the target. Those that the network cannot predict count among the `errors`.

    A number has no `errors`.
    """

    sentence: str
    known: Flags
    errors: int | None
    values: dict[str, Any]
    figures: tuple[Figure, ...]
    tables: tuple[Table, ...] = ()
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _Predictions:
    classes: tuple[str, ...]
    held_out: Floats
    held_out_labels: Integers
    scored_rows: str


def score_states(applied: Applied, at: int, settings: CostSettings) -> TargetScore:
    node = applied.network.nodes[at]
    known = applied.codes[at] >= 0
    chances = applied.beliefs([at], without=at)[1][at]
    scored = _scored(applied, at, known, np.isfinite(chances[:, 0]))
    chances = chances[scored]
    labels = applied.codes[at][scored].astype(np.intp)
    rows = counted(len(labels), "row")
    # Rows that differ only by rounding must tie, or the ROC curve would rank them by accident.
    rounded = chances.round(12)
    decisions = Decisions(_Predictions(node.states, rounded, labels, rows), settings)
    called = decisions(rounded)
    size = len(node.states)
    confusion = np.bincount(labels * size + called, minlength=size**2).reshape(size, size)
    wrong = len(labels) - int(confusion.trace())
    of_the_truth = chances[np.arange(len(labels)), labels]
    with np.errstate(divide="ignore"):
        log_loss = float(-np.log(of_the_truth).mean())
    guessing = 1 - confusion.sum(axis=1).max() / len(labels)
    warnings = _left_out(node.label, known, scored)
    if ruled_out := int(np.count_nonzero(of_the_truth == 0)):
        warnings.append(
            f"In {counted(ruled_out, 'row')} the network gives the true “{node.label}” no chance at all, so its log "
            "loss is infinite. Look for zeros in its tables."
        )
    values = {
        "error": wrong / len(labels),
        "log_loss": log_loss,
        "rows_scored": len(labels),
        "confusion": {
            state: dict(zip(node.states, row, strict=True))
            for state, row in zip(node.states, confusion.tolist(), strict=True)
        },
        "auc": decisions.area(),
        "positive": decisions.name,
    }
    has_both = values["auc"] is not None
    curves = (decisions.roc(), decisions.calibration(), decisions.lift()) if has_both else (decisions.calibration(),)
    return TargetScore(
        f"The network gets “{node.label}” wrong in {percent(wrong / len(labels))} of {rows}; always giving the "
        f"commonest state is wrong in {percent(guessing)}.",
        known,
        wrong + int(np.count_nonzero(known & ~scored)),
        values,
        tuple(replace(curve, title=f"{node.label}: {curve.title}") for curve in curves),
        (decisions.confusion(rounded, labels, f"{rows} of “{node.label}”"),),
        warnings,
    )


def score_number(applied: Applied, at: int, place: int) -> TargetScore:
    node = applied.network.nodes[at]
    truth = node.scale.unscaled(applied.cells.columns[place])
    known = ~np.isnan(truth)
    means = applied.beliefs([at], without=at)[0].means[place]
    scored = _scored(applied, at, known, np.isfinite(means))
    truth = truth[scored]
    means = means[scored]
    typical = float(np.sqrt(np.mean((means - truth) ** 2)))
    shown = np.unique(np.linspace(0, len(truth) - 1, _MOST_POINTS).astype(int))
    ends = np.array([truth.min(), truth.max()])
    layers = (Line(ends, ends, "exactly right", "faint", dashed=True), Points(means[shown], truth[shown], size=5))
    title = node.label + f" ({len(shown):,} of {len(truth):,} rows)" * (len(shown) < len(truth))
    return TargetScore(
        f"The network's “{node.label}” is typically {number(typical, 3)} off (root mean square) in "
        f"{counted(len(truth), 'row')}; always giving the mean is {number(float(truth.std()), 3)} off.",
        known,
        None,
        {"rmse": typical, "mean_absolute_error": float(np.abs(means - truth).mean()), "rows_scored": len(truth)},
        (Figure(title, Axis("Predicted"), Axis("True"), layers),),
        warnings=_left_out(node.label, known, scored),
    )


def _scored(applied: Applied, at: int, known: Flags, predicted: Flags) -> Flags:
    name = applied.network.nodes[at].label
    if not known.any():
        raise InputError(
            f"“{applied.table.name}” has no value of “{name}” to test against. Choose another target, or match the "
            "node to a column.",
            "target",
        )
    if not (known & predicted).any():
        raise InputError(f"The network rules out every row that has “{name}”. Check its tables for zeros.", "target")
    return known & predicted


def _left_out(name: str, known: Flags, scored: Flags) -> list[str]:
    warnings = []
    if unknown := int(np.count_nonzero(~known)):
        warnings.append(f"Not scored: {counted(unknown, 'row')} without a known “{name}”.")
    if impossible := int(np.count_nonzero(known & ~scored)):
        warnings.append(
            f"Not scored: {counted(impossible, 'row')} whose other cells the network rules out or cannot weigh, so it "
            f"has no prediction of “{name}”. Any guarantee counts them as wrong."
        )
    return warnings
