"""Which of a few hypotheses to believe, and what to expect next, as observations arrive."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np

from workbench.analyses.analysis import Analysis
from workbench.analyses.bayes.hypothesis_table import CANDY_BAGS, FIELD, Hypotheses, cells_of
from workbench.analyses.bounds.confidence import needed
from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option
from workbench.analyses.tables.roles import one_row_a_case, subjects_of
from workbench.analyses.tables.typed_cells import Cells
from workbench.arrays import Floats, Integers
from workbench.engine.bayes.hypotheses import Course, first_impossible, leaders, update
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.figures.figure import Axis, Figure, Layer, Line, Points
from workbench.models.matching import match_names
from workbench.models.result import Result, Table
from workbench.models.tables.column import Column, recoded
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.subjects import likeness_within
from workbench.wording import counted, from_logarithm, percent, quoted

ADD_THEM = "Correct the observation, or add the outcome."
_MOST_CURVES = 8
_WAYS = ("Full Bayes", "MAP", "Maximum likelihood")
_SHAPES: tuple[Any, ...] = ("circle", "square", "up", "down", "diamond", "cross")


class UpdateSettings(Settings):
    hypotheses: Cells = option(
        CANDY_BAGS, "Hypotheses, and the chance of each outcome",
        "The priors sum to 1, and so do the outcomes' chances under each hypothesis.", in_form=False, in_command=False,
    )  # fmt: skip
    source: Literal["typed", "dataset"] = option(
        "typed", "Observations come from", "Click or type them, or take them from a column in its order.",
        choices={"typed": "Clicking or typing", "dataset": "A table's column"}, in_command=False, exclusive=True,
    )  # fmt: skip
    observed: tuple[str, ...] = option(
        (), "Observed so far", "The outcomes seen, in order, with commas between.", shown_if={"source": ("typed",)}
    )
    column: str | None = option(
        None, "Column", "The column of observations.", columns=(), blank="Choose…", shown_if={"source": ("dataset",)}
    )
    outcome: str | None = option(
        None, "Outcome to predict", "The outcome that is plotted; by default the last.", in_form=False, in_command=False
    )


@dataclass(frozen=True)
class UpdateInputs:
    table: Annotated[
        Dataset | None,
        Input(
            "Table",
            "A table with a column of observations, in place of typed ones.",
            needed_if={"source": ("dataset",)},
        ),
    ] = None
    hypothesis_table: Annotated[
        Dataset | None,
        Input(
            "Hypotheses",
            "A table with the columns hypothesis, prior and one for each outcome.",
            "hypotheses",
            in_form=False,
        ),
    ] = None


def _hypotheses(table: Dataset | None, typed: Cells) -> Hypotheses:
    cells = typed if table is None else cells_of(table)
    try:
        hypotheses = Hypotheses.typed(cells)
        hypotheses.check_sums()
    except InputError as error:
        if table is None:
            raise
        raise InputError(f"“{table.name}”: {error}") from None
    return hypotheses


def run(inputs: UpdateInputs, settings: UpdateSettings, progress: Progress) -> Result:
    typed = _hypotheses(inputs.hypothesis_table, settings.hypotheses)
    model = typed.scaled()
    observed, notes = _observations(inputs.table, settings, model)
    course = update(model.priors, model.chances, observed)
    shown = model.outcomes.index(settings.outcome) if settings.outcome in model.outcomes else len(model.outcomes) - 1
    posterior, log_marginal = course.posteriors[-1], float(course.log_marginal[-1]) if len(observed) else 0.0
    best, best_fitting = _leading(model, np.log(posterior + 1e-300)), _leading(model, course.log_likelihoods[-1])
    rivals_remain = np.isfinite(course.log_likelihoods[-1, model.priors > 0]).sum() > 1
    belief = min(posterior.max(), 1 - 1e-12 * rivals_remain)
    when = f"After {counted(len(observed), 'observation')}" if len(observed) else "Before any observation"
    verdict = f"{quoted(best, 3)} {'is most probable' if len(best) == 1 else 'are most probable, each'}"
    evidence = f"These observations' chance (marginal likelihood) was {from_logarithm(log_marginal)}. " * bool(
        len(observed)
    )
    predictions = {
        "prediction": course.bayes,
        "map_prediction": course.most_probable,
        "ml_prediction": course.most_likely,
    }
    return Result(
        f"{when}, {verdict} at {percent(belief)}, and the next is “{model.outcomes[shown]}” with "
        f"probability {percent(course.bayes[-1, shown])}.",
        f"{evidence}This holds if one of the hypotheses is true, and observations are independent given it.",
        (_posterior_figure(model, course), _prediction_figure(model.outcomes[shown], shown, course)),
        _tables(model, course),
        notes,
        {
            "posterior": dict(zip(model.names, posterior.tolist(), strict=True)),
            **{key: dict(zip(model.outcomes, rows[-1].tolist(), strict=True)) for key, rows in predictions.items()},
            "map": best,
            "ml": best_fitting,
            "log_marginal_likelihood": log_marginal,
        },
    )


def _independent_cases(table: Dataset, name: str) -> tuple[Column, tuple[str, ...]]:
    table, notes = one_row_a_case(table, [name])
    column = table.column(name)
    subjects = subjects_of(table, [name])
    if (
        subjects
        and subjects.column
        and likeness_within(subjects.codes, Column.of_categories(name, *column.categories()))
    ):
        raise InputError(
            f"Rows with the same “{subjects.column.name}” have alike outcomes, but this update needs independent "
            "observations. Keep one row of each, or set Subject to none in Data (--group none).",
            "column",
        )
    return column, notes


def _observations(
    table: Dataset | None, settings: UpdateSettings, model: Hypotheses
) -> tuple[Integers, tuple[str, ...]]:
    case_notes: tuple[str, ...] = ()
    if table is not None:
        field = "column"
        column, case_notes = _independent_cases(table, table.column(needed(settings, field), field).name)
    elif with_comma := [name for name in model.outcomes if "," in name]:
        raise InputError(f"Commas separate observations, so rename the outcome “{with_comma[0]}”.", FIELD)
    else:
        column, field = Column.of_text("observed", settings.observed), "observed"
    codes, labels = column.categories()
    rows = np.flatnonzero(codes >= 0)
    used = [labels[code] for code in np.flatnonzero(np.bincount(codes[rows]))]
    matches = match_names(used, model.outcomes)
    if strange := [label for label in used if label not in matches]:
        raise InputError(
            f"The hypotheses have no outcome {quoted(strange, 3)}; they have {quoted(model.outcomes)}. {ADD_THEM}",
            field,
        )
    places = [model.outcomes.index(matches[label]) if label in matches else -1 for label in labels]
    observed = recoded(codes[rows], places)
    if (place := first_impossible(model.priors, model.chances, observed)) is not None:
        outcome, where = observed[place], f"Observation {place + 1:,}" if table is None else f"Row {rows[place] + 1:,}"
        which = " that its prior and the earlier observations leave possible" * bool(model.chances[:, outcome].any())
        raise InputError(
            f"{where}, “{model.outcomes[outcome]}”, is impossible under every hypothesis{which}. "
            "Remove it, or give it a chance under some hypothesis.",
            field,
        )
    gaps = (f"Left out {counted(column.missing, 'missing value')}.",) if column.missing else ()
    return observed, (*case_notes, *gaps)


def _leading(model: Hypotheses, scores: Floats) -> list[str]:
    return [model.names[index] for index in np.flatnonzero(leaders(scores))]


def _tables(model: Hypotheses, course: Course) -> tuple[Table, Table]:
    posterior = course.posteriors[-1]
    likelihoods = [value if value > -np.inf else "impossible" for value in course.log_likelihoods[-1].tolist()]
    beliefs = tuple(zip(model.names, model.priors.tolist(), likelihoods, posterior.tolist(), strict=True))
    ways = (course.bayes, course.most_probable, course.most_likely)
    predictions = tuple(zip(model.outcomes, *(way[-1].tolist() for way in ways), strict=True))
    return (
        Table("", ("Hypothesis", "Prior", "Log-likelihood", "Posterior"), beliefs, emphasised=int(posterior.argmax())),
        Table("", ("Next observation", *_WAYS), predictions),
    )


def _curve(course: Course, values: Floats, label: str, colour: int, dashed: bool = False) -> list[Layer]:
    """With a marker of its own shape at each step, while they are few."""
    line = Line(course.steps, values, label, colour, dashed)
    if len(values) > 30:
        return [line]
    return [replace(line, label=""), Points(course.steps, values, label, colour, _SHAPES[colour % len(_SHAPES)])]


def _figure(title: str, course: Course, y_title: str, layers: Iterable[Layer]) -> Figure:
    last = int(course.steps[-1])
    x = (
        Axis("Observations", "log", "whole")
        if last > 400
        else Axis("Observations", "linear", "whole", limits=(0, max(5, last)))
    )
    return Figure(title, x, Axis(y_title, style="percent", limits=(0, 1)), tuple(layers))


def _posterior_figure(model: Hypotheses, course: Course) -> Figure:
    shown = np.sort(np.lexsort((-course.posteriors.max(axis=0), -course.posteriors[-1]))[:_MOST_CURVES])
    curves = (
        _curve(course, course.posteriors[:, index], model.names[index], colour) for colour, index in enumerate(shown)
    )
    title = "each hypothesis" if len(shown) == len(model.names) else f"the {len(shown)} most probable hypotheses"
    return _figure(f"Belief in {title}", course, "Posterior", chain.from_iterable(curves))


def _prediction_figure(name: str, outcome: int, course: Course) -> Figure:
    ways = zip(_WAYS, (course.bayes, course.most_probable, course.most_likely), strict=True)
    curves = (_curve(course, rows[:, outcome], way, colour, colour > 0) for colour, (way, rows) in enumerate(ways))
    return _figure(f"Chance that the next is “{name}”", course, "Prediction", chain.from_iterable(curves))


UPDATE = Analysis("update", "Bayesian update", run)
