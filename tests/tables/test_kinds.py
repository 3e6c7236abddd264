"""Durations, codes and timestamps, and the columns that only resemble them."""

import numpy as np
import pytest

from tests.support.tables import column_of, opened


@pytest.mark.parametrize(
    ("name", "typed", "numbers", "unit"),
    [
        ("x", ["0:45:10", "26:00:00", "1:05:30.5"], [2710, 93600, 3930.5], "seconds"),
        ("x", ["59:30", "1:02:03", "-0:30"], [3570, 3723, -30], "seconds"),
        ("call_duration", ["00:12:00", "09:00:00", "NA"], [720, 32400, np.nan], "seconds"),
        ("sleep (hh:mm)", ["7:30", "8:00"], [27000, 28800], "seconds"),
        ("lap", ["1:30", "1:45"], [90, 105], "seconds"),
        ("duration", ["1:30", "2:45"], [1.5, 2.75], ""),
        ("x", ["1h 30m", "45m", "2h", "1 hr, 5 mins and 2 secs"], [5400, 2700, 7200, 3902], "seconds"),
        ("x", ["90 min", "1.5 hours", "2 days"], [5400, 5400, 172800], "seconds"),
        ("x", ["0 days 03:00:00", "2 days, 0:00:01"], [10800, 172801], "seconds"),
        ("x", ["PT45M", "PT1H30M", "P1DT2H"], [2700, 5400, 93600], "seconds"),
        ("x", [f"{minutes} min" for minutes in range(12)], range(12), "min"),
    ],
)
def test_durations_are_numbers_with_a_unit(name, typed, numbers, unit):
    column = column_of(*typed, name=name)
    np.testing.assert_array_equal(column.numbers(), numbers)
    assert column.unit == unit


@pytest.mark.parametrize(
    "typed",
    [
        ["08:30", "17:45", "23:10"],
        ["08:30:00", "17:45:10"],
        ["1:10", "1:20", "1:100"],
        ["1d", "2h", "3s"],
        ["5m", "10m", "S"],
        ["P1", "P2", "P3"],
        ["P1D", "P2S", "P3H"],
    ],
)
def test_times_of_day_and_labels_are_no_durations(typed):
    assert column_of(*typed).kind == "category"


@pytest.mark.parametrize(
    "name", ["region", "Sales Region", "branch_id", "occupationCode", "MARITAL_STATUS", "car type"]
)
def test_numbers_named_as_codes_are_categories(name):
    column = column_of(*[1, "2.0", 10, "-", 2, 7] * 4, name=name)
    assert (column.states, column.missing) == (("1", "2", "7", "10"), 4)


@pytest.mark.parametrize(
    "name", ["age", "rating", "children", "n_site", "years in region", "regions", "site visits", "How was the hospital"]
)
def test_counts_ages_and_ratings_stay_numbers(name):
    assert column_of(*list(range(1, 10)) * 4, name=name).kind == "number"


def test_measurements_under_a_codes_name_stay_numbers():
    assert column_of(*list(range(14, 30)) * 4, name="city").kind == "number"
    assert column_of(*list(range(1, 8)) * 4, name="occupation").kind == "number"


def test_codes_can_be_kept_as_numbers():
    text = "region,y\n" + "1,a\n2,b\n3,a\n" * 4
    assert "“region” was read as codes" in opened(text).table.notes[0]
    assert opened(text, kinds={"region": "number"}).table.column("region").kind == "number"


def test_reference_region_codes(command, reference):
    answer = command.json("structure", reference / "faults" / "shapes" / "region_codes.csv")
    assert list(map(sorted, answer["arcs"])) == [["buys", "region"]]


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("2025/03/01 1:00:11 PM GMT+1", "2025-03-01T12:00:11"),
        ("2025/03/01 1:00:11 AM GMT-5:30", "2025-03-01T06:30:11"),
        ("2025/03/01 1:00:11 pm EST", "2025-03-01T13:00:11"),
        ("2025-03-01 13:00:11 UTC+02:00", "2025-03-01T11:00:11"),
    ],
)
def test_a_forms_timestamp_is_a_date(typed, moment):
    assert column_of(typed).cell(0) == moment
