"""The parameters that a fitted network might as well have had, as its intervals need them.

Rows that still stand as the last fit left them vary as that fit's record says. Other fitted rows, such as those of a
table that was reshaped since, have only their counts to go by. Rows that were typed in are taken as known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench.analyses.explain.number_variation import doubting_steps, mixed_refits, number_cases, number_sources
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.explain.belief_intervals import Variation
from workbench.engine.networks.explain.identification import flat_steps, never_whole
from workbench.engine.networks.learning.refits import CountedDraws, Draws, FittedTables, Refits
from workbench.engine.networks.numbers.refits import MixedRefits
from workbench.engine.progress import Progress
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import DiscreteForm, Tabular
from workbench.models.networks.fit_record import FitRecord
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.networks.network import Network

FEWEST_DRAWS = 39
"""The second lowest and second highest of these bound 90%."""
_WORK_OF_THE_DRAWS = 5e8
"""In reads of a table entry: about a second. Past it, fewer are made than were asked for."""
_FEW_CASES = 2
"""Behind an equation that rests mostly on its prior."""
_NO_STEPS = np.zeros((0, 2, 0))


@dataclass(frozen=True)
class OldPrior:
    """The prior of a fit that left no record, which its tables must be cleared of to give its counts."""

    pseudo_count: float
    weight: float


class _Drawing:
    """Keeps what it has drawn, so that neither a click of evidence nor a cancelled job wastes any refit."""

    def __init__(self, source: Draws) -> None:
        self._source = source
        self._rounds: dict[tuple[int, int], tuple[Floats, float]] = {}

    def draws(self, wanted: int, seed: int, progress: Progress) -> Floats:
        parts: list[Floats] = []
        work = 0.0
        while (done := len(parts) * self._source.at_once) < wanted:
            if done >= FEWEST_DRAWS and work > _WORK_OF_THE_DRAWS:
                break
            progress.report(done / wanted)
            key = (seed, len(parts))
            if key not in self._rounds:
                self._rounds[key] = self._source.draw(self._source.at_once, np.random.default_rng(key), progress)
            parts.append(self._rounds[key][0])
            work += self._rounds[key][1]
        return np.concatenate(parts)[:wanted]


class _Recorded:
    """A fit's record, ready to be drawn from. Arrays are flat, like the tables of `form`."""

    def __init__(self, record: FitRecord, progress: Progress) -> None:
        self.mixed = mixed_form(Network("", record.nodes))
        self.form = form = self.mixed.discrete
        fitted = FittedTables(form.structure, form.tables, record.free, form.owners, record.known_counts)
        self.flat_steps = _NO_STEPS
        source: CountedDraws | Refits | MixedRefits
        if record.cases is None:
            assert record.counts is not None
            source = CountedDraws(fitted, record.counts)
        else:
            used = record.cases.weights > 0
            codes = form.with_hidden_helpers(record.cases.codes[:, used])
            subjects = None if record.cases.subjects is None else record.cases.subjects[used]
            if self.mixed.numbers:
                source = mixed_refits(record, record.cases, progress)
                # The humps of a number show its hidden parents about as well as a column would.
                parents = [parent for parents in self.mixed.equations.discrete_parents for parent in parents]
                codes[parents] = np.maximum(codes[parents], 0)
            else:
                source = Refits(fitted, codes, record.cases.weights[used], subjects, progress)
            is_doubtful = never_whole(form.graph, codes[: len(form.nodes)] >= 0)[form.owners]
            self.flat_steps = flat_steps(fitted, is_doubtful, codes >= 0, progress)
        self.is_free = form.structure.row_totals(record.free.astype(float)) > 0
        self.prior_cases = form.structure.row_totals(source.pseudo_counts)
        self.drawing = _Drawing(source)


_recorded: WeakKeyDictionary[FitRecord, _Recorded] = WeakKeyDictionary()


def variation_of(network: Network, prior: OldPrior, draws: int, seed: int, progress: Progress) -> Variation:
    mixed = mixed_form(network)
    form = mixed.discrete
    record = network.fit_record
    recorded = None
    if record is not None and (record.counts is not None or record.cases is not None):
        if record not in _recorded:
            _recorded[record] = _Recorded(record, progress)
        recorded = _recorded[record]
    sources = np.full(len(form.tables), -1) if recorded is None else _sources(form, recorded)
    of_numbers = np.full(len(mixed.parameters) - len(form.tables), -1)
    if record is not None and recorded is not None and mixed.numbers:
        of_numbers = number_sources(mixed, recorded.mixed, record)
    is_recorded = sources >= 0
    cases = _by_entry(form, "cases")
    parts = []
    if recorded is not None and is_recorded.any():
        own = sources[is_recorded]
        thin = cases[is_recorded] < recorded.prior_cases[own]
        steps = recorded.flat_steps[..., own] if len(recorded.flat_steps) else _NO_STEPS
        parts.append((is_recorded, Variation(recorded.drawing.draws(draws, seed, progress)[:, own], thin, steps)))
    if (is_counted := ~np.isnan(cases) & ~is_recorded).any():
        prior = prior if record is None else OldPrior(0.0, 0.0)
        parts.append((is_counted, _from_counts(form, is_counted, prior, draws, seed, progress)))
    if (is_blank := _blank_tables(form)).any():
        parts.append((is_blank, _anything(form, is_blank, draws)))
    in_tables = np.zeros(len(form.tables), dtype=np.bool_)
    behind = number_cases(mixed)
    if recorded is not None and (is_drawn := of_numbers >= 0).any():
        drawn = recorded.drawing.draws(draws, seed, progress)[:, of_numbers[is_drawn]]
        parts.append((np.append(in_tables, is_drawn), Variation(drawn, behind[is_drawn] < _FEW_CASES, _NO_STEPS)))
    if (is_doubted := ~np.isnan(behind) & (of_numbers < 0)).any():
        flat = mixed.split(mixed.parameters)[1][is_doubted]
        unknown = Variation(np.tile(flat, (draws, 1)), np.zeros(len(flat), dtype=np.bool_), doubting_steps(flat))
        parts.append((np.append(in_tables, is_doubted), unknown))
    return _joined(mixed.parameters, parts)


def _joined(parameters: Floats, parts: list[tuple[Flags, Variation]]) -> Variation:
    """Each part varies the entries that it marks."""
    count = min((len(part.draws) for _, part in parts), default=1)
    draws = np.tile(parameters, (count, 1))
    thin = np.zeros(len(parameters), dtype=np.bool_)
    steps = [np.zeros((0, 2, len(parameters)))]
    for marks, part in parts:
        entries = np.flatnonzero(marks)
        draws[:, entries] = part.draws[:count]
        thin[entries] = part.thin
        if len(part.flat_steps):
            steps.append(np.tile(parameters, (len(part.flat_steps), 2, 1)))
            steps[-1][..., entries] = part.flat_steps
    return Variation(draws, thin, np.concatenate(steps))


def _blank_tables(form: DiscreteForm) -> Flags:
    """The entries of tables that have the even chances of a new node, which nobody has typed, locked or fitted."""
    flat = np.zeros(len(form.tables), dtype=np.bool_)
    for node, rows in zip(form.nodes, form.definitions, strict=True):
        if isinstance(rows, Table) and rows.cases is None and not node.locked and not np.ptp(rows.probabilities):
            form.table_in(flat, node.name)[...] = True
    return flat


def _anything(form: DiscreteForm, is_blank: Flags, draws: int) -> Variation:
    """No belief that moves with these tables has an interval."""
    masses = np.random.default_rng(0).exponential(size=(1, 2, len(is_blank)))
    steps = (masses / form.structure.row_totals(masses))[..., is_blank]
    own = form.tables[is_blank]
    return Variation(np.tile(own, (draws, 1)), np.zeros(len(own), dtype=np.bool_), steps)


def _by_entry(form: DiscreteForm, field: str) -> Floats:
    """The `cases` or the `seen` of each entry's row; NaN where there are none."""
    flat = np.full(len(form.tables), np.nan)
    for node, rows in zip(form.nodes, form.definitions, strict=True):
        if (counts := rows.seen if field == "seen" else rows.cases) is not None:
            form.table_in(flat, node.name)[...] = counts[..., None]
    return flat


def _sources(form: DiscreteForm, recorded: _Recorded) -> Integers:
    """For each flat entry, the recorded one that it still is, or -1."""
    sources = np.full(len(form.tables), -1)
    places = np.where(recorded.is_free, np.arange(len(recorded.is_free)), -1)
    for name, old_name in _unchanged(form, recorded.form):
        form.table_in(sources, name)[...] = recorded.form.table_in(places, old_name)
    return np.where(np.isnan(_by_entry(form, "cases")), -1, sources)


def _unchanged(form: DiscreteForm, old: DiscreteForm) -> Iterator[tuple[str, str]]:
    """Each node whose fitted rows are the old ones, with its old name. A renamed node is known by its rows."""
    by_rows = {rows.probabilities.tobytes(): node.name for node, rows in zip(old.nodes, old.definitions, strict=True)}
    for node, rows in zip(form.nodes, form.definitions, strict=True):
        for name in (node.name, by_rows.get(rows.probabilities.tobytes(), node.name)):
            if name in old.index and _has_same_rows(rows, old.definitions[old.index[name]]):
                yield node.name, name
                break


def _has_same_rows(rows: Tabular, old: Tabular) -> bool:
    if rows.cases is None or type(rows) is not type(old) or rows.probabilities.shape != old.probabilities.shape:
        return False
    return bool(((rows.probabilities == old.probabilities) | np.isnan(rows.cases[..., None])).all())


def _from_counts(
    form: DiscreteForm, is_counted: Flags, prior: OldPrior, draws: int, seed: int, progress: Progress
) -> Variation:
    """Only the cases seen whole count, since those that EM filled in repeat what the others said.

    A table with none, as around a hidden node, may be anything.
    """
    structure = form.structure
    free = is_counted & form.allowed_entries(keep_zeros=True)
    cases = np.nan_to_num(_by_entry(form, "cases"))
    seen = np.fmin(cases, _by_entry(form, "seen"))
    imagined = prior.weight + prior.pseudo_count * structure.row_totals(free.astype(float))
    counts = np.maximum(0, form.tables * (cases + imagined) - prior.pseudo_count) * free
    counts *= (seen + prior.weight) / np.maximum(cases + prior.weight, 1e-300)
    fitted = FittedTables(structure, form.tables, free, form.owners)
    source = CountedDraws(fitted, counts)
    drawn = _Drawing(source).draws(draws, seed, progress)
    thin = seen < structure.row_totals(source.pseudo_counts)
    starts = structure.offsets[:-1]
    is_unseen = structure.per_entry((np.add.reduceat(cases, starts) > 0) & (np.add.reduceat(seen, starts) == 0))
    steps = np.where(is_unseen, drawn[:4].reshape(2, 2, -1), form.tables)[..., is_counted]
    return Variation(drawn[:, is_counted], thin[is_counted], steps if is_unseen.any() else _NO_STEPS)
