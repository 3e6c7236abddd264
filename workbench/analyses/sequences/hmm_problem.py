"""What one hidden Markov fit is about: its data, its kind of emission, and the names of its states."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.analyses.sequences.backtest import REFIT
from workbench.analyses.sequences.hmm_data import IMPOSSIBLE, check_size, series_for, series_of
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.analyses.sequences.series import check_varies, chosen_columns, step_codes
from workbench.analyses.sequences.timeline import lay_out
from workbench.arrays import Flags
from workbench.engine.em import AllStartsFailedError, EmFit, EmOptions, run_em
from workbench.engine.progress import Progress
from workbench.engine.sequences.hmm import Hmm, Observations
from workbench.engine.sequences.hmm_learning import HmmLearning
from workbench.engine.sequences.hmm_starts import Family, HmmStarts
from workbench.engine.sequences.scales import Scales
from workbench.engine.sequences.smoother import Smoother
from workbench.errors import InputError
from workbench.models.sequences.hidden_markov import HiddenMarkovModel
from workbench.models.sequences.hidden_markov_tables import with_names
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.wording import counted

_STARTS_BY_STEPS = ((5_000, 20), (100_000, 10), (1_000_000, 5))
_FEWEST_STARTS = 3
_LARGEST_COUNT = 1e9


class HmmProblem:
    """The data of one fit, and how its parameters get their names."""

    def __init__(self, table: Dataset, existing: HiddenMarkovModel | None, settings: HmmSettings) -> None:
        self.settings, self.existing = settings, existing
        columns = chosen_columns(table, settings.columns)
        known = [] if settings.labels is None else [table.column(settings.labels, "labels")]
        timeline = lay_out(table, settings, [*columns, *known])
        self.family = _family(columns, settings) if self.existing is None else self.existing.family
        labels, self.known_names = None, self.existing.states if self.existing else ()
        if self.existing is not None:
            self.series = series_for(self.existing, timeline, columns)
        else:
            self.series = series_of(timeline, columns, self.family)
            check_varies(self.series)
            if settings.labels is not None:
                labels, self.known_names = step_codes(timeline, known[0])
                _check_labels(self.known_names, settings)
        self.data = Observations(self.series.values, timeline.opens, labels)
        self.states = len(self.known_names) or settings.states or len(settings.names) or None
        if settings.names and (len(settings.names) != self.states or len(set(settings.names)) != self.states):
            raise InputError(f"Give each of the {self.states} states a name of its own, or none.", "names")

    @cached_property
    def scales(self) -> Scales:
        return Scales.of(self.series.values)

    def as_counts(self) -> "HmmProblem | None":
        """The same problem with Poisson emissions, if their kind was left open and the values could be counts."""
        if self.existing or self.settings.emission or self.family != "gaussian":
            return None
        values = self.series.values
        if ((values < 0) | (values > _LARGEST_COUNT) | (np.floor(values) < values)).any():
            return None
        rival = copy(self)
        rival.family = "poisson"
        return rival

    def most_states(self) -> int:
        """Measurements cannot fill more states than they have distinct values; other kinds need a step for each."""
        if self.family in ("poisson", "categorical") or len(self.series.names) > 1:
            return self.series.observed_steps
        column = self.series.values[0]
        for steps in (1000, len(column)):
            if (distinct := len(np.unique(column[:steps][~np.isnan(column[:steps])]))) > 100:
                break
        return distinct

    def options(self, states: int) -> EmOptions:
        steps, settings = len(self.data), self.settings
        starts = next((starts for most, starts in _STARTS_BY_STEPS if steps <= most), _FEWEST_STARTS)
        options = settings.em_options(1 if self.existing or self.is_counted or states == 1 else starts)
        return replace(options, accelerate=False) if settings.training == "viterbi" else options

    @property
    def is_counted(self) -> bool:
        return self.data.labels is not None and self.data.labels.min() >= 0

    def fit(self, states: int, smoother: Smoother, options: EmOptions, progress: Progress) -> EmFit[Hmm]:
        check_size(self.series, states)
        settings, by_best_path = self.settings, self.settings.training == "viterbi"
        if (existing := self.existing) is None:
            starts = HmmStarts(self.data, self.scales, self.family, states, settings.left_to_right)
            model = HmmLearning(smoother, self.scales, starts, progress, by_best_path)
        else:
            hmm, weight, options = existing.hmm, settings.prior_weight, replace(options, starts=1)
            model = HmmLearning(smoother, self.scales, lambda *_: hmm, progress, by_best_path, hmm, weight)
        try:
            return run_em(model, options, progress)
        except AllStartsFailedError:
            if existing is not None:
                raise InputError(IMPOSSIBLE) from None
            problem = "The known states do not run left to right in the order of their names."
            raise InputError(problem, "left_to_right") from None

    def refitted(self, hmm: Hmm, hidden: Flags, progress: Progress) -> Hmm:
        """Learned on from `hmm`, without the `hidden` steps."""
        labels = None if self.data.labels is None else np.where(hidden, -1, self.data.labels)
        smoother = Smoother(Observations(np.where(hidden, np.nan, self.data.values), self.data.opens, labels), progress)
        prior = self.existing.hmm if self.existing else None
        learning = HmmLearning(
            smoother, self.scales, lambda *_: hmm, progress, False, prior, self.settings.prior_weight
        )
        return run_em(learning, REFIT, progress.inner()).best.parameters

    def named(self, hmm: Hmm) -> HiddenMarkovModel:
        if not self.known_names and not self.settings.left_to_right:
            hmm = hmm.in_order()
        states = self.known_names or tuple(f"State {index + 1}" for index in range(hmm.states))
        name = f"{self.existing.name} adapted" if self.existing else f"{self.series.timeline.table.name} model"
        model = HiddenMarkovModel(name, hmm, states, self.series.names, self.series.categories)
        return with_names(model, self.settings.names, "names") if self.settings.names else model


def _family(columns: list[Column], settings: HmmSettings) -> Family:
    are_numbers = {column.kind == "number" and not column.banded for column in columns}
    if settings.emission is None and len(are_numbers) > 1:
        raise InputError("Some columns hold numbers and some do not. Choose columns of one kind.", "columns")
    emission = settings.emission or ("gaussian" if are_numbers.pop() else "categorical")
    return "full" if emission == "gaussian" and settings.covariance == "full" and len(columns) > 1 else emission


def _check_labels(names: tuple[str, ...], settings: HmmSettings) -> None:
    if not names:
        raise InputError(f"“{settings.labels}” is empty. Choose another column, or none.", "labels")
    if settings.states not in (None, len(names)):
        problem = f"“{settings.labels}” names {counted(len(names), 'state')}."
        raise InputError(f"{problem} Ask for as many, or leave the number out.", "states")
