"""Months, quarters and other calendar dates, from their spellings to the steps of a forecast."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb

MONTHS = pd.date_range("2015-01-01", periods=48, freq="MS")
SALES = (100 + 2 * np.arange(48) + np.random.default_rng(0).normal(0, 1, 48)).round(1)
BERLIN = MONTHS.tz_localize("Europe/Berlin")


def read(file, cells, name="month"):
    path = file(pd.DataFrame({name: cells, "sales": SALES[: len(cells)]}).to_csv(index=False))
    return wb.table(path)


def forecast_dates(table, **options):
    result = wb.run("kalman", table, columns="sales", forecast=2, **options)
    assert not any("gaps" in warning or "Irregular" in warning for warning in result.warnings)
    return [f"{date:%Y-%m-%d %H}" for date in result.forecast.to_pandas().iloc[:, 0]]


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m", "%Y/%m", "%m/%Y", "%b-%y", "%b %Y", "%B %Y", "%Y %b", "%y-%b", "%YM%m", "%Y%m", "%Y.%m", "%Y%m%d"],
)
def test_months_in_any_spelling_are_dates(file, layout):
    table = read(file, MONTHS.strftime(layout)[::-1])
    assert list(table.to_pandas()["month"]) == list(MONTHS[::-1])
    assert not table.warnings


@pytest.mark.parametrize("layout", ["{y} Q{q}", "{y}Q{q}", "{y}-q{q}", "Q{q} {y}", "Q{q}-{s}", "{q}Q{s}"])
def test_quarters_go_in_steps_of_three_months(file, layout):
    cells = [layout.format(y=year, s=str(year)[2:], q=quarter) for year in range(2000, 2010) for quarter in range(1, 5)]
    assert forecast_dates(read(file, cells[::-1], "period")) == ["2010-01-01 00", "2010-04-01 00"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("season", ["2008-09", "2009-10", "2010-11"]),
        ("day", [f"Jan-{day:02}" for day in range(1, 32)]),
        ("order id", pd.date_range("2023-01-01", periods=45).strftime("%Y%m%d")),
        ("amount", [20230131, 19990101, 20111111, 20201212]),
        ("time", [2015.0, 2015.08, 2015.17, 2015.25]),
    ],
)
def test_other_things_that_are_spelled_alike_are_no_dates(file, name, cells):
    assert wb.run("describe", read(file, cells, name)).values["columns"][0]["kind"] != "date"


@pytest.mark.parametrize("layout", ["{m}/1/{y}", "1/{m}/{y}", "{m:02}/01/{y}", "01.{m:02}.{y}"])
def test_the_first_of_each_month_is_read_in_either_order(file, layout):
    table = read(file, [layout.format(m=date.month, y=date.year) for date in MONTHS], "date")
    assert list(table.to_pandas()["date"]) == list(MONTHS)
    assert not table.warnings


def test_twelve_dates_of_one_year_stay_a_question(file):
    table = read(file, [f"{month}/1/2015" for month in range(1, 13)], "date")
    assert "read month first; set the date order" in table.warnings[0]


@pytest.mark.parametrize(
    ("cells", "ahead"),
    [
        (BERLIN.astype(str), ["2019-01-01 00", "2019-02-01 00"]),
        (BERLIN.tz_convert("UTC").astype(str), ["2019-01-01 00", "2019-02-01 00"]),
        (MONTHS + pd.Timedelta(hours=12), ["2019-01-01 12", "2019-02-01 12"]),
        (pd.date_range("2015-01-31", periods=48, freq="ME"), ["2019-01-31 00", "2019-02-28 00"]),
        (pd.date_range("2015-01-30", periods=48, freq="BME"), ["2019-01-31 00", "2019-02-28 00"]),
        (
            pd.date_range("2024-03-01", periods=48, tz="America/New_York").astype(str),
            ["2024-04-18 00", "2024-04-19 00"],
        ),
        (
            pd.date_range("2024-03-30", periods=48, freq="h", tz="Europe/Berlin").astype(str),
            ["2024-03-31 23", "2024-04-01 00"],
        ),
        ([f"2015-W{week:02}" for week in range(1, 49)], ["2015-11-30 00", "2015-12-07 00"]),
    ],
)
def test_steps_follow_the_calendar(file, cells, ahead):
    assert forecast_dates(read(file, cells, "date")) == ahead


@pytest.mark.parametrize(
    "times",
    [
        {"date": MONTHS.strftime("%Y%m%d").astype(int)},
        {"period": MONTHS.strftime("%Y%m").astype(int)},
        {"year": MONTHS.year, "month": MONTHS.month},
        {"Year": MONTHS.year, "Month": MONTHS.strftime("%B")},
    ],
)
def test_numbers_that_stand_for_months_are_calendar_times_too(times):
    frame = pd.DataFrame({**times, "sales": SALES}).iloc[::-1]
    assert forecast_dates(frame) == ["2019-01-01 00", "2019-02-01 00"]


def test_the_newest_rows_first_with_a_date_twice_still_run_forwards():
    dates = pd.date_range("2024-01-01", periods=47).insert(20, pd.Timestamp("2024-01-20"))
    frame = pd.DataFrame({"date": dates, "sales": SALES})
    forwards, backwards = (wb.run("kalman", rows, columns="sales") for rows in (frame, frame.iloc[::-1]))
    assert backwards.headline == forwards.headline
    assert any("Duplicate times" in warning and "2024-01-20" in warning for warning in backwards.warnings)


def test_uneven_dates_newest_first_are_put_in_order():
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(1).exponential(500, 48).cumsum(), "h")
    frame = pd.DataFrame({"sampled": dates, "sales": SALES})
    assert (
        wb.run("kalman", frame.iloc[::-1], columns="sales").headline
        == wb.run("kalman", frame, columns="sales").headline
    )
