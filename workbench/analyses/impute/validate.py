"""Tests a network as it stands: its own tables against the rows of any table."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bounds.confidence import rounded_up
from workbench.analyses.classify.decisions import CostSettings
from workbench.analyses.impute.applied import Applied
from workbench.analyses.impute.apply_network import ImputeInputs
from workbench.analyses.impute.target_scores import TargetScore, score_number, score_states
from workbench.analyses.networks.binding import binding_warnings
from workbench.analyses.networks.fit import FitSettings
from workbench.analyses.networks.fit_numbers import warm_up
from workbench.analyses.settings import REQUIRED, option
from workbench.analyses.tables.observed import as_observed
from workbench.analyses.tables.roles import one_row_a_case, related_rows
from workbench.engine.bounds.tails import binomial_upper
from workbench.engine.progress import Progress
from workbench.engine.subjects import effective_errors
from workbench.errors import InputError
from workbench.models.result import Cell, Result, Style, Table
from workbench.wording import counted, quoted

_AS_IT_STANDS = "Each target is predicted from the other cells of its row, by the network's tables as they stand."


class ValidateSettings(CostSettings):
    target: tuple[str, ...] = option(
        REQUIRED, "Targets", "The nodes to predict, each from the other cells of its row.", columns=(), in_form=False
    )
    confidence: float = option(0.95, "Confidence", "How sure the guarantee is.", gt=0, lt=1, percent=True)
    columns: dict[str, str] = FitSettings.model_fields["columns"]  # type: ignore[assignment]
    values: dict[str, str] = FitSettings.model_fields["values"]  # type: ignore[assignment]


def run(inputs: ImputeInputs, settings: ValidateSettings, progress: Progress) -> Result:
    network = inputs.network
    names = list(dict.fromkeys(network.find(name).name for name in settings.target))
    if not names:
        raise InputError("Choose at least one node to predict.", "target")
    table, filled = as_observed(inputs.table)
    table, counts = one_row_a_case(table, network.names)
    applied = Applied(network, table, settings.columns, settings.values, progress)
    # The class to catch, and its cost, belong to the first target.
    scores = {name: _score(applied, name, settings if name == names[0] else CostSettings()) for name in names}
    flaw = _flaw(applied)
    bounds, notes = ({}, []) if flaw else _bounds(applied, scores, settings.confidence)
    by_target = {name: {**score.values, "bound": bounds.get(name)} for name, score in scores.items()}
    log_likelihood = float(np.nansum(applied.in_own_units(applied.beliefs([])[0].log_likelihoods)))
    hidden = quoted(binding.node.name for binding in applied.bindings if not binding.column)
    return Result(
        scores[names[0]].sentence,
        f"{_AS_IT_STANDS} {_guarantee(applied, names[0], bounds, settings.confidence)}".strip(),
        tuple(figure for score in scores.values() for figure in score.figures),
        (_summary(applied, by_target), *(shown for score in scores.values() for shown in score.tables)),
        (
            *filter(None, [flaw, hidden and f"Treated as unobserved, having no column: {hidden}."]),
            *filled,
            *counts,
            *notes,
            *binding_warnings(applied.bindings),
            *(warning for score in scores.values() for warning in score.warnings),
        ),
        {**by_target[names[0]], "log_likelihood": log_likelihood, "targets": by_target},
    )


def _score(applied: Applied, name: str, settings: CostSettings) -> TargetScore:
    at = applied.network.index[name]
    place = applied.place_of(at)
    return score_states(applied, at, settings) if place is None else score_number(applied, at, place)


def _flaw(applied: Applied) -> str:
    """Why these rows are no fair test, if they are not."""
    table = applied.table
    rows = table.row_ids()
    if (fitted := applied.network.trained_on) is not None and (seen := int(fitted.contains(rows).sum())):
        return (
            f"No guarantee, and a flattering error: the network was fitted to {seen:,} of these rows. Test on others."
        )
    used = (table.column(binding.column) for binding in applied.bindings if binding.column)
    made = [column.name for column in used if column.trained_on is not None and column.trained_on.contains(rows).any()]
    return f"No guarantee: a model that had seen these rows made {quoted(made)}." * bool(made)


def _bounds(
    applied: Applied, scores: Mapping[str, TargetScore], confidence: float
) -> tuple[dict[str, float], Sequence[str]]:
    """They hold together. With a note if rows are related."""
    errors = {name: score.errors for name, score in scores.items() if score.errors is not None}
    related = related_rows(applied.table, applied.network.names) if errors else None
    bounds = {}
    for name, wrong in errors.items():
        rows = np.flatnonzero(scores[name].known)
        tally = effective_errors(wrong, related.take(rows).codes) if related else (wrong, len(rows))
        bounds[name] = float(binomial_upper(*tally, 1 - confidence, math.log(len(errors))))
    return bounds, [related.note("The guarantee counts subjects, not rows")] if related else []


def _guarantee(applied: Applied, name: str, bounds: Mapping[str, float], confidence: float) -> str:
    if name not in bounds:
        return ""
    together = f", corrected for the {counted(len(bounds), 'target')}" * (len(bounds) > 1)
    unknown_past = " played no part in making the network, and" * (applied.network.trained_on is None)
    return (
        f"With {100 * confidence:g}% confidence the true error is at most {rounded_up(bounds[name])}{together}, if "
        f"these rows{unknown_past} are like the rows to come."
    )


def _summary(applied: Applied, by_target: Mapping[str, Mapping[str, float | None]]) -> Table:
    known = {
        "rows_scored": "Rows scored", "error": "Error", "bound": "At most", "log_loss": "Log loss",
        "auc": "Area under ROC", "rmse": "Typical error",
    }  # fmt: skip
    keys = [key for key in known if any(values.get(key) is not None for values in by_target.values())]

    def cell(key: str, value: float | None) -> Cell:
        return rounded_up(value) if key == "bound" and value is not None else value

    rows = tuple(
        (applied.network[name].label, *(cell(key, values.get(key)) for key in keys))
        for name, values in by_target.items()
    )
    styles: dict[str, Style] = {"Error": "percent"}
    return Table("Scores", ("Target", *(known[key] for key in keys)), rows, styles)


VALIDATE = Analysis("validate", "The network tested on data", run, warm_up)
