"""A model must know its training rows in every later version of their file."""

import numpy as np
import pytest

from tests.tables.test_steps import read, step
from workbench.analyses.tables.preparation.replay import recipe_of, with_results
from workbench.analyses.tables.preparation.revising import (
    newly_opened,
    reloaded,
    sharing_step,
    split_parts,
    with_step_replaced,
)
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Recipe, Step

HEADER = ["who", "age", "ward", "dose", "seen"]


def visits(seed, first=0, count=60):
    random = np.random.default_rng(seed)
    return [
        [
            f"p{n}",
            random.integers(90),
            random.choice(["a", "b", "c"]),
            round(random.random(), 6),
            f"2024-01-{1 + n % 28:02}",
        ]
        for n in range(first, first + count)
    ]


def table_of(rows, header=HEADER):
    return read("\n".join(",".join(map(str, row)) for row in [header, *rows]))


def reload(table, fresh):
    tables, summary = reloaded({"": table}, Recipe(fresh), Progress())
    return tables[""], summary


def ids_by_person(table):
    return dict(zip(table.column("who").as_text().to_pylist(), table.row_ids().tolist(), strict=True))


@pytest.mark.parametrize("seed", range(10))
def test_rows_keep_their_ids_through_sorting_edits_additions_and_removals(seed):
    rows, random = visits(seed), np.random.default_rng(seed)
    old = table_of(rows)
    rows[10][1], rows[20][3], rows[30][2] = 200, "", "d"
    rows = [*rows[5:], *visits(seed + 99, 60, 8)]
    new, summary = reload(old, table_of([rows[at] for at in random.permutation(len(rows))]))
    before, after = ids_by_person(old), ids_by_person(new)
    assert summary == "52 rows as before, 3 changed, 8 new and 5 gone"
    assert all(after[who] == before[who] if who in before else after[who] not in before.values() for who in after)
    assert len(set(after.values())) == new.rows


def test_rows_keep_their_ids_when_columns_are_recomputed_renamed_or_added():
    rows = visits(0)
    old = table_of(rows)
    recomputed = table_of([[who, age + 100, ward, 1000 * dose, seen] for who, age, ward, dose, seen in rows])
    renamed = table_of(rows[::-1], ["who", "b", "c", "d", "e"])
    widened = table_of([[*row, 1] for row in rows], [*HEADER, "more"])
    for fresh in (recomputed, renamed, widened):
        assert ids_by_person(reload(old, fresh)[0]) == ids_by_person(old)
    for unrelated in (table_of(visits(1, 100)), read("x,y\n1,2\n3,4")):
        assert not np.isin(reload(old, unrelated)[0].row_ids(), old.row_ids()).any()


def test_results_follow_unchanged_rows_and_groups_keep_their_ids():
    rows = visits(0)
    old = with_results(table_of(rows), [Column.of_numbers("guess", np.arange(60))])
    groups = step(table_of(rows), "summarise", by=("ward",))
    rows[1][1] = 200
    fresh = table_of([["new", 1, "A0", 0.5, "2024-02-01"], *rows])
    assert reload(old, fresh)[0].column("guess").values[:4] == pytest.approx([np.nan, 0, np.nan, 2], nan_ok=True)
    assert np.isin(groups.row_ids(), reload(groups, fresh)[0].row_ids()).all()
    assert reload(old, table_of(visits(1, 100)))[0].column("guess").missing == 60


def test_a_copy_under_another_name_is_recognised_but_an_independent_sample_is_not():
    rows = visits(0)
    old = table_of(rows)
    copy = newly_opened(Recipe(table_of(rows[::2]), path="copy.csv"), [old], Progress())
    assert copy.row_ids().tolist() == old.row_ids()[::2].tolist() and "30 rows" in copy.notes[-1]
    samples = [[np.random.default_rng(s).integers(0, 4, (size, 5)) for s in (1, 2)] for size in (100, 1000, 5000)]
    samples.append([np.c_[np.arange(500), np.random.default_rng(s).random((500, 4)) < 0.01] for s in (1, 2)])
    for first, second in (map(table_of, pair) for pair in samples):
        other = newly_opened(Recipe(second, path="test.csv"), [first], Progress())
        assert not np.isin(other.row_ids(), first.row_ids()).any()


@pytest.mark.parametrize(("index", "edited"), [(0, None), (1, Step("split", {"share": 0.5, "seed": 3}))])
def test_both_parts_of_a_split_follow_a_change_to_either(index, edited):
    whole = step(table_of(visits(0)), "filter", column="age", test="above", value="20")
    tables = dict(zip(("whole", "training", "test"), (whole, *split_parts(whole, {})), strict=True))
    linked = sharing_step(tables, tables["test"], index)
    training, test = (with_step_replaced(table, index, edited, Progress()) for table in linked.values())
    everyone = whole if edited else recipe_of(whole).base
    assert sorted([*training.row_ids(), *test.row_ids()]) == everyone.row_ids().tolist()


@pytest.mark.parametrize(
    "options", [{}, {"method": "stratified", "column": "ward"}, {"method": "group", "column": "who"}]
)
def test_a_split_has_its_share_and_survives_a_reload(options):
    rows = visits(0, count=400)
    whole = table_of(rows)
    test = split_parts(whole, options)[1]
    again, _ = reload(test, table_of([*visits(1, 400, 8), *rows[::-1]]))
    assert (test.rows, again.rows) == (100, 102) and np.isin(test.row_ids(), again.row_ids()).sum() >= 92
    assert not np.array_equal(split_parts(whole, {**options, "seed": 1})[1].row_ids(), test.row_ids())
    assert 150 < np.mean(test.row_ids() - whole.origin) < 250
    if "ward" in options.values():
        wanted = np.bincount(whole.column("ward").values) / 4
        assert np.bincount(test.column("ward").values) == pytest.approx(wanted, abs=1)
