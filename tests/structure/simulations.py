"""Seeded worlds for the default structure search: tables with nothing to find, and tables with known arcs."""

import numpy as np

from tests.structure.clouds import class_rates
from tests.structure.number_worlds import NUMBER_NOISE
from tests.support.rates import Rate
from workbench.analyses.structure.search import STRUCTURE, StructureSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import overridden
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

FALSE_ARC_CHANCE = 0.05
CONFIDENT = 0.9


def table_of(codes, **roles):
    """`codes` has a row for each column, with -1 for missing."""
    states = [f"s{state}" for state in range(np.max(codes) + 1)]
    columns = [Column.of_categories(f"c{place}", column, states) for place, column in enumerate(codes)]
    table = Dataset("cases", (*columns, *(Column.of_numbers(role, values) for role, values in roles.items())))
    for role in roles:
        table = overridden(table, role, role, role)
    return table


def learned(table, **options):
    return STRUCTURE(TableInputs(table), StructureSettings(**options), Progress()).values


def blanked(codes, share, random):
    return np.where(random.random(np.shape(codes)) < share, -1, codes)


def pairs(random, count, rows, agreeing):
    """Columns 0 and 1 agree this often, and so do 2 and 3, and so on."""
    firsts = random.integers(2, size=(count, rows))
    return np.stack([firsts, firsts ^ (random.random(firsts.shape) > agreeing)], axis=1).reshape(-1, rows)


def planted_pairs(count):
    return {frozenset((f"c{2 * pair}", f"c{2 * pair + 1}")) for pair in range(count)}


def noise_by_subject(random):
    subjects = np.arange(600) // 15
    codes = np.vstack([random.integers(2, size=(5, 40))[:, subjects], random.integers(2, size=(5, 600))])
    return table_of(codes, subject=subjects)


def gaps_by_another_column(random):
    codes = random.integers(2, size=(10, 600))
    return table_of(np.vstack([codes[0], blanked(codes[1:], np.where(codes[0], 0.7, 0.1), random)]))


NOISE = {
    "30 columns": lambda random: table_of(random.integers(2, size=(30, 500))),
    "30 rows": lambda random: table_of(random.integers(2, size=(8, 30))),
    "40% missing": lambda random: table_of(blanked(random.integers(2, size=(12, 600)), 0.4, random)),
    "gaps that depend on another column": gaps_by_another_column,
    "20 states": lambda random: table_of(random.integers(20, size=(6, 300))),
    "repeated subjects": noise_by_subject,
}


def false_alarms(name, runs):
    found = (learned((NOISE | NUMBER_NOISE)[name](np.random.default_rng(seed)), resamples=0) for seed in range(runs))
    return float(np.mean([bool(values["arcs"]) for values in found]))


def confident_arcs(missing, runs):
    """For each arc with high confidence, whether it is real. The real ones are weak, and most pairs have none."""
    are_real = []
    for seed in range(runs):
        random = np.random.default_rng(seed)
        codes = np.vstack([pairs(random, 3, 600, 0.5 + 0.08 / (1 - missing)), random.integers(2, size=(6, 600))])
        values = learned(table_of(blanked(codes, missing, random)))
        sure = (
            arc for arc, share in zip(values["arcs"], values["confidence"] or (), strict=True) if share >= CONFIDENT
        )
        are_real += [frozenset(arc) in planted_pairs(3) for arc in sure]
    return are_real


def rates(runs=200):
    most = FALSE_ARC_CHANCE + 3 * np.sqrt(FALSE_ARC_CHANCE * (1 - FALSE_ARC_CHANCE) / runs)
    for name in NOISE | NUMBER_NOISE:
        yield Rate(f"any arc in noise: {name}", FALSE_ARC_CHANCE, false_alarms(name, runs), runs, most=most)
    for missing in (0.0, 0.5):
        are_real = confident_arcs(missing, runs // 2)
        what = f"an arc of 90% confidence or more is real, {missing:.0%} missing"
        yield Rate(
            what, CONFIDENT, float(np.mean(are_real)), runs // 2, least=CONFIDENT, remark=f"{len(are_real)} arcs"
        )
    yield from class_rates(runs // 2)
