"""Puts a hidden Markov model to work, unchanged: it decodes, scores and forecasts a table, or simulates one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from workbench import limits
from workbench.analyses.analysis import Analysis
from workbench.analyses.inputs import Input
from workbench.analyses.outputs import Saved
from workbench.analyses.sequences.files import ForecastTable
from workbench.analyses.sequences.hmm_backtest import hmm_backtests
from workbench.analyses.sequences.hmm_data import check_size, series_for
from workbench.analyses.sequences.hmm_report import Decoding
from workbench.analyses.sequences.series import ForecastSettings, Series, chosen_columns, value_columns
from workbench.analyses.sequences.timeline import OrderSettings, Timeline, lay_out
from workbench.analyses.settings import Option, Settings, option, seed_option
from workbench.engine.progress import Progress
from workbench.engine.sequences import stepwise
from workbench.engine.sequences.hmm import Observations
from workbench.engine.sequences.hmm_learning import warm_up
from workbench.engine.sequences.smoother import Smoother
from workbench.models.result import Result
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted, number, unused_name

_SHOWN_STEPS = 1000
_STEPS = "The steps to decode and score. Without them, sequences are simulated."
_WHERE = "Where to save the decoded or simulated steps."


@dataclass(frozen=True)
class UseInputs:
    """Without a `table`, the model simulates one."""

    model: Annotated[HiddenMarkovModel, Input("Model", "A saved hidden Markov model.")]
    table: Annotated[Dataset | None, Input("Data", _STEPS, "table", {"task": ("decode",)})] = None


@dataclass(frozen=True)
class Applied:
    states: Annotated[Dataset | None, Saved(_WHERE, needs="table")] = None
    simulation: Annotated[Dataset | None, Saved(_WHERE, suggested="simulated.csv")] = None
    forecast: ForecastTable = None


class _Task(Settings):
    task: Literal["decode", "simulate"] = option(
        "decode", "Task", "What to do with the model.",
        choices={"decode": "Find states, score and forecast", "simulate": "Simulate new sequences"}, in_command=False,
    )  # fmt: skip
    columns: tuple[str, ...] = option(
        (), "Columns", "The columns to read, if they do not have the model's names.", columns=(), advanced=True
    )


class UseSettings(ForecastSettings, OrderSettings, _Task):
    steps: int = option(
        500, "Steps in each", "The length of each simulated sequence.", ge=1, shown_if={"task": ("simulate",)}
    )
    sequences: int = option(1, "Sequences", "How many sequences to simulate.", ge=1, shown_if={"task": ("simulate",)})
    seed: int = seed_option()

    @classmethod
    def options(cls) -> Mapping[str, Option]:
        """Those about a table or a forecast have no part in a simulation."""
        options = dict(super().options())
        for name in ("columns", *OrderSettings.options(), *ForecastSettings.options()):
            options[name] = replace(options[name], shown=replace(options[name].shown, shown_if={"task": ("decode",)}))
        return options


def run(inputs: UseInputs, settings: UseSettings, progress: Progress) -> Result[Applied]:
    if inputs.table is None:
        return _simulate(inputs.model, settings, progress)
    model, table = inputs.model, inputs.table
    columns = chosen_columns(table, settings.columns or model.columns)
    series = series_for(model, lay_out(table, settings, columns), columns)
    check_size(series, len(model.states))
    data = Observations(series.values, series.timeline.opens)
    decoding = Decoding.of(model, series, Smoother(data, progress), progress)
    backtests = hmm_backtests(model.hmm, series, data, settings, progress)
    seen = 0 if model.trained_on is None else int(model.trained_on.contains(series.row_ids()).sum())
    result = decoding.result(settings, backtests, progress)
    each = number(decoding.log_likelihood / series.observed_steps)
    score = f"That is {each} for each observed step, over {series.timeline.summary()}; higher is better."
    fairness = f"The model was fitted to {counted(seen, 'row')} of these, so this is no test of it." * bool(seen)
    return replace(
        result.with_outputs(Applied(result.outputs.states, forecast=result.outputs.forecast)),
        headline=f"“{table.name}” scores a log-likelihood of {decoding.log_likelihood:,.4f}. {decoding.ending()}",
        detail=" ".join(filter(None, (score, backtests.sentence(), fairness))) + series.gaps_note(),
        warnings=series.timeline.warnings,
        values={**result.values, "rows_seen_in_training": seen},
    )


def _simulate(model: HiddenMarkovModel, settings: UseSettings, progress: Progress) -> Result[Applied]:
    limits.SEQUENCE_STEPS.check(total := settings.steps * settings.sequences, "The simulation", "Draw fewer steps.")
    limits.TABLE_CELLS.check(total * (len(model.columns) + 3), "The simulation", "Draw fewer steps.")
    random, (owners, steps) = np.random.default_rng(settings.seed), np.divmod(np.arange(total), settings.steps)
    path = stepwise.draw_path(model.hmm, steps == 0, random)
    progress.check()
    values = model.hmm.emission.draw(path, random)
    columns = (
        Column.of_numbers(unused_name("Sequence", model.columns), owners + 1),
        Column.of_numbers(unused_name("Step", model.columns), steps + 1),
        *value_columns(model.columns, model.categories, values),
        Column.of_categories(unused_name("State", model.columns), path, model.states),
    )
    table = Dataset(f"{model.name} simulation", columns)
    series = Series(Timeline(table, None, steps == 0), model.columns, values, model.categories)
    drawn = path[:_SHOWN_STEPS]
    certain = (drawn == np.arange(len(model.states))[:, None]).astype(float)
    shown = Decoding(model, series.head(_SHOWN_STEPS), 0.0, 0.0, drawn, certain).glance("")
    return Result(
        f"Simulated {series.timeline.summary()} from “{model.name}”.",
        f"The plot shows the first {_SHOWN_STEPS:,} steps." * (total > _SHOWN_STEPS),
        tuple(replace(figure, title=f"Simulated {figure.y.title}") for figure in shown.figures[:-1]),
        values={"rows": total, **shown.values},
        outputs=Applied(simulation=table),
    )


USE_HMM = Analysis("hmm-use", "A sequence model applied", run, warm_up)
