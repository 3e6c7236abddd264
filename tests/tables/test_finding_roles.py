"""Which roles are applied, which are asked about, and which tables are left alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench as wb
from tests.tables.simulations import false_alarms, patients, roles_of, survivors
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import EXAMPLES
from workbench.formats.files import extension
from workbench.formats.tables import TABLES
from workbench.lazy import resolve
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.questions import open_questions
from workbench.models.tables.roles.settling import as_read, with_roles

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 70, 200).astype(float)
DEPTH = RANDOM.uniform(0, 30, 200).round(1)
LEVEL = np.exp(RANDOM.normal(0, 1, 200)).round(2)
LOW = LEVEL < 0.4


def asked(table):
    roles = roles_of(table)
    assert set(roles) <= {"questions", "time"}
    (question,) = roles["questions"]
    return question


def with_cells(values, *cells):
    return pd.DataFrame({"v": [*cells, *values[len(cells) :]], "depth": DEPTH})


@pytest.mark.parametrize(
    "name", ["patient_id", "Subject", "PatientID", "customerid", "ID", "participant no", "specimen", "X"]
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_subject_is_found_by_its_name_or_its_alike_rows(name, shuffled):
    table = patients(name=name)
    assert roles_of(table.sample(frac=1, random_state=0) if shuffled else table) == {"subject": name}


def test_a_subject_may_be_numbers_or_the_key_of_a_panel():
    assert roles_of(patients().assign(patient_id=np.repeat(np.arange(40), 6)))["subject"] == "patient_id"
    panel = pd.MultiIndex.from_product([list("abcdefghijkl"), range(2000, 2010)], names=["country", "year"]).to_frame(
        False
    )
    assert roles_of(panel.assign(growth=DEPTH[:120])) == {"subject": "country", "time": "year"}


def test_a_doubtful_subject_is_asked_about():
    assert "“school”" in asked(patients(name="school", noise=1.2))
    assert "“holder”" in asked(
        patients(name="holder").assign(holder=np.repeat([a + b for a in "abcde" for b in "stuvwxyz"], 6))
    )
    numbered = np.repeat(RANDOM.choice(90_000, 40, replace=False), 6)
    assert "“tag”" in asked(patients(name="tag").assign(tag=numbered).sample(frac=1, random_state=0))
    assert "“tape”" in asked(patients(name="tape", subjects=8, visits=30))
    assert "“patient_id” or “user”" in asked(patients().assign(user=[f"u{row % 12}" for row in range(240)]))


@pytest.mark.parametrize("name", ["Freq", "count", "n", "Number of cases", "FREQUENCY"])
def test_a_count_is_found(name):
    counts = survivors()[0]
    assert roles_of(counts.rename(columns={"Freq": name}).assign(percent=counts.Freq / 6.03)) == {"count": name}


def test_a_doubtful_count_is_asked_about():
    counts = survivors()[0]
    assert "“Passengers”" in asked(counts.rename(columns={"Freq": "Passengers"}))
    assert "“weight”" in asked(counts.rename(columns={"Freq": "weight"}).eval("weight = weight / 7"))
    assert "“Freq”" in asked(counts.drop(columns="deck"))
    assert "“sampling weight”" in asked(pd.DataFrame({"age": AGES, "sampling weight": LEVEL}))
    assert roles_of(pd.DataFrame({"year": range(1900, 2000), "count": AGES[:100]})) == {"time": "year"}


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        (AGES, [999]),
        (AGES, [998, 999, 999]),
        (AGES, [-99, -99, 999, 999]),
        (AGES % 5 + 1, [99, 99, -9, -9]),
        (DEPTH - 10, [-200] * 9),
        (AGES * 20 + 500, [-200] * 9),
        (DEPTH, [-999.9, -999.9]),
        (DEPTH, [-127] * 5),
        (DEPTH, [9.96921e36] * 3),
        (LEVEL * 1000, [9999999] * 5),
    ],
)
def test_missing_codes_are_found(values, cells):
    table = wb.table(with_cells(values, *cells))
    assert roles_of(table) == {"missing_codes": {"v": sorted(set(cells))}}
    assert table.to_pandas().v.isna().sum() == len(cells)
    assert "to mean missing in “v”" in table.warnings[0]


def test_a_doubtful_code_is_asked_about_unless_it_is_the_files_habit():
    assert "Does 99 mean missing in “v”?" in asked(with_cells(AGES, *[99] * 6))
    assert "Does 9 mean" in asked(with_cells(AGES % 5 + 1, *[9] * 6))
    assert "Does 255 mean" in asked(with_cells(DEPTH, *[255] * 6))
    assert "Does -1 mean" in asked(with_cells(AGES, *[-1] * 6))
    assert "Does 0 mean missing in “BMI”" in asked(with_cells(AGES, *[0] * 6).rename(columns={"v": "BMI"}))
    both = with_cells(AGES, *[99] * 6).assign(mark=[99, 99, *(AGES[2:] % 5)])
    assert roles_of(both) == {"missing_codes": {"v": [99], "mark": [99]}}


def test_a_measurement_that_others_follow_is_no_subject():
    assert not roles_of(pd.DataFrame({"size": AGES, "mass": AGES**3 + DEPTH, "girth": AGES + LEVEL}))


def test_a_cap_on_a_long_tail_and_a_price_are_no_codes():
    gains = np.where(LEVEL > 2, LEVEL * 2000, 0).round()
    assert not roles_of(with_cells(gains, *[99999] * 4))
    assert not roles_of(with_cells(np.resize([199, 249, 299], 200), 999, 999))


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("remark", np.where(LOW, "<", "")),
        ("code", np.where(LOW, "ND", "=")),
        ("qualifier", np.where(LOW, "U", np.where(LEVEL < 0.6, "J", ""))),
        ("censored", LOW),
        ("LevelCen", LOW * 1),
        ("detected", np.where(LOW, "N", "Y")),
        ("below LOD", np.where(LOW, "yes", "")),
    ],
)
def test_a_limit_flag_is_found(file, name, marks):
    path = file(pd.DataFrame({"depth": DEPTH, name: marks, "level": np.maximum(LEVEL, 0.4)}).to_csv(index=False))
    assert roles_of(path) == {"limit_flags": {"level": name}}
    assert wb.run("regress", path, response="level").values["counts"]["below"] == LOW.sum()


def test_a_flag_may_mark_the_top_or_leave_its_limit_to_another_column():
    capped = pd.DataFrame({"level": np.minimum(LEVEL, 3), "censored": LEVEL > 3})
    assert wb.run("regress", capped, response="level").values["counts"]["above"] == (LEVEL > 3).sum()
    apart = pd.DataFrame({"level": np.where(LOW, np.nan, LEVEL), "flag": np.where(LOW, "ND", None), "LOD": 0.4})
    typed = pd.DataFrame({"lower": np.where(LOW, np.nan, LEVEL), "upper": np.maximum(LEVEL, 0.4)})
    fits = wb.run("regress", apart, response="level"), wb.run("regress", typed, lower="lower", upper="upper")
    assert fits[0].values["sigma"] == pytest.approx(fits[1].values["sigma"])


def test_a_flag_that_could_qualify_either_column_is_asked_about():
    assert "only a limit" in asked(pd.DataFrame({"age": AGES, "days": DEPTH, "censored": LOW}))
    assert not roles_of(pd.DataFrame({"amount": LEVEL, "fraud detected": DEPTH > 25}))


def test_copied_rows_are_told_from_rows_that_are_equal_by_chance():
    once = patients(visits=1, subjects=100).drop(columns="patient_id")
    labels = pd.DataFrame(RANDOM.choice(list("abc"), (300, 20)))
    assert roles_of(pd.concat([once] * 4).reset_index(drop=True).assign(row=range(400))) == {"copied_rows": 300}
    assert roles_of(pd.concat([once, once[:20]])) == {"copied_rows": 20}
    assert roles_of(pd.concat([labels, labels.sample(100, replace=True, random_state=0)])) == {"copied_rows": 100}
    assert roles_of(pd.concat([labels.iloc[:60, :6]] * 3))["copied_rows"] >= 120
    assert not roles_of(labels.iloc[:, :5])
    assert not roles_of(pd.DataFrame({"celsius": DEPTH, "fahrenheit": (DEPTH * 1.8 + 32).round(2)}))
    assert roles_of(pd.concat([once[["m0", "y"]]] * 3))["copied_rows"] >= 200
    assert not roles_of(survivors()[1])


def test_large_tables_are_judged_from_a_part():
    table = patients(subjects=15_000, visits=2)
    assert roles_of(table.sample(frac=1, random_state=0)) == {"subject": "patient_id"}
    once = table.drop(columns="patient_id")
    assert roles_of(pd.concat([once, once[:3000]])) == {"copied_rows": 3000}


def test_ordinary_tables_have_no_roles():
    assert false_alarms(100) <= 0.01


@given(
    st.lists(
        st.lists(st.sampled_from([0, 1, 2, -1, 99, -999, 127, -60, 1e30, np.nan, np.inf]), min_size=14, max_size=14),
        min_size=1,
        max_size=4,
    ),
    st.permutations(["id", "Freq", "time", "censored", "rssi", "BMI"]),
)
def test_roles_only_ever_hide_or_widen_cells_and_can_be_taken_back(cells, names):
    table = Dataset("t", tuple(map(Column.of_numbers, names, cells)))
    settled = with_roles(table)
    for old, new in zip(table.columns, settled.columns, strict=True):
        kept = ~new.is_missing() & ~new.is_limit()
        assert np.array_equal(old.stored[kept], new.stored[kept])
    assert as_read(settled).columns == table.columns


def test_no_example_asks_a_question():
    for example in EXAMPLES:
        for table in resolve(example.build)().of_kind(Dataset).values():
            assert not open_questions(table), example.title


def test_no_reference_table_asks_a_question(reference):
    opened = 0
    for path in sorted(reference.rglob("*")):
        if path.is_file() and extension(path) in TABLES.readable and path.suffix != ".json":
            try:
                table = TABLES.read(path, Progress())
            except InputError:
                continue
            opened += 1
            assert not open_questions(table), path
    assert opened > 150


def test_pupils_numbered_within_their_schools_are_not_taken_for_the_subject():
    schools = patients(name="school", subjects=30, visits=15, noise=1)
    assert "“school” or “pupil”" in asked(schools.assign(pupil=np.tile(np.arange(1, 16), 30)))
    crossed = patients(name="patient", subjects=30, visits=15).assign(site=np.tile(np.arange(1, 16), 30))
    assert roles_of(crossed)["subject"] == "patient"


def test_groups_are_asked_about_although_their_numbers_skip_some():
    numbers = np.repeat(np.setdiff1d(np.arange(1, 46), [7, 19, 20, 33, 41]), 6)
    assert "“sch”" in asked(patients(name="sch", noise=0).assign(sch=numbers, score=RANDOM.normal(size=240)))


def test_a_value_does_not_become_a_code_by_recurring_in_each_imputation():
    once = with_cells(np.minimum(AGES, 50), 99.0)
    assert not roles_of(once)
    assert not roles_of(pd.concat([once.assign(**{".imp": copy}) for copy in range(1, 6)])).get("questions")
    coded = pd.concat([with_cells(AGES, 999.0, 999.0).assign(**{".imp": copy}) for copy in range(1, 6)])
    assert roles_of(coded)["missing_codes"] == {"v": [999]}
