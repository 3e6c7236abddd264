"""The part that number nodes have in the variation of a fitted network."""

from collections.abc import Sequence

import numpy as np

from workbench.analyses.networks.fit_numbers import NumberPrior, mixed_problem
from workbench.arrays import Flags, Floats, Integers
from workbench.engine.networks.learning.table_learning import TableBeliefs
from workbench.engine.networks.numbers.refits import MixedRefits
from workbench.engine.progress import Progress
from workbench.models.networks.fit_record import FitRecord, FittedCases
from workbench.models.networks.mixed_form import MixedForm, equations_of, mixed_form
from workbench.models.networks.network import Network
from workbench.models.tables.column import Column

_EFFECTS_OF_A_FACTOR = 3
"""So many observed effects identify a hidden number, up to its scale."""
_STEP = 0.01


def mixed_refits(record: FitRecord, cases: FittedCases, progress: Progress) -> MixedRefits:
    network = Network("", record.nodes)
    mixed = mixed_form(network)
    form = mixed.discrete
    locked = ~np.logical_or.reduceat(record.free, form.structure.offsets[:-1])
    tables = TableBeliefs(form.tables, record.known_counts, record.free, locked, True, form.owners)
    prior = NumberPrior(record.prior_weight, leans_on_current=True) if record.prior_weight else NumberPrior()
    fixed = [node.name for node, is_fixed in zip(mixed.numbers, _fixed(record), strict=True) if is_fixed]
    codes = form.with_hidden_helpers(cases.codes)
    problem = mixed_problem(network, codes, cases.numbers, cases.weights, tables, prior, fixed)
    return MixedRefits(problem, mixed.parameters, cases.subjects, progress.inner())


def number_cases(mixed: MixedForm) -> Floats:
    """For each entry of the flat equations, the cases behind its row; NaN where there are none."""
    flat = np.full(mixed.equations.offsets[-1], np.nan)
    for number, node in enumerate(mixed.numbers):
        if (cases := equations_of(node).cases) is not None:
            mixed.equations.rows(flat, number)[...] = cases.reshape(-1, 1)
    return flat


def number_sources(mixed: MixedForm, old: MixedForm, record: FitRecord) -> Integers:
    """For each entry of the flat equations, the recorded parameter that it still is, or -1.

    One that the record cannot vouch for, since the data does not identify it, gets -1 too.
    """
    sources = np.full(mixed.equations.offsets[-1], -1)
    if record.cases is None:
        return sources
    places = np.arange(len(old.discrete.tables), len(old.parameters))
    by_rows = {equations_of(node).rows.tobytes(): number for number, node in enumerate(old.numbers)}
    is_sound = ~_unidentified(old, record.cases.numbers)
    for number, node in enumerate(mixed.numbers):
        definition = equations_of(node)
        was = by_rows.get(definition.rows.tobytes(), old.places.get(node.name))
        if was is None or definition.cases is None or not is_sound[was]:
            continue
        old_rows = equations_of(old.numbers[was]).rows
        if old_rows.shape == definition.rows.shape:
            is_same = (old_rows == definition.rows).all(axis=1) & ~np.isnan(definition.cases.ravel())
            mixed.equations.rows(sources, number)[is_same] = old.equations.rows(places, was)[is_same]
    return sources


def doubting_steps(flat: Floats) -> Floats:
    """A pair of equations, of shape (1, 2, entries), that moves whatever rests on these entries."""
    factors = 1 + _STEP * np.random.default_rng(0).random(len(flat))
    return np.array([[flat, flat * factors]])


def _fixed(record: FitRecord) -> Flags:
    assert record.fixed is not None
    return record.fixed


def _unidentified(mixed: MixedForm, columns: Sequence[Column]) -> Flags:
    """The numbers that no row shows together with their numeric parents, unless a hidden factor is all that lacks."""
    equations = mixed.equations
    is_known = [~column.is_missing() for column in columns]
    effects = np.zeros(len(columns), dtype=np.int64)
    for known, parents in zip(is_known, equations.numeric_parents, strict=True):
        effects[list(parents)] += known.any()
    is_factor = [
        not known.any() and count >= _EFFECTS_OF_A_FACTOR for known, count in zip(is_known, effects, strict=True)
    ]
    families = ([is_known[one] for one in equations.family(at) if not is_factor[one]] for at in range(len(columns)))
    return np.array([not np.all(family, axis=0).any() for family in families], dtype=np.bool_)
