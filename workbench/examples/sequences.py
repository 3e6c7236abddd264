"""Examples for the Sequences panel. All the data is simulated here, from the figures in each function."""

from typing import Any

import numpy as np

from workbench.arrays import Floats, Integers
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.pages import PageId
from workbench.projects.state import ProjectState, new_id

FRICTION = 0.08


def machine_regimes() -> ProjectState:
    """Hourly vibration of a pump in three regimes. Some readings are empty, and half a day is not in the log."""
    random, hours = np.random.default_rng(4), 400
    transitions = np.array([[0.94, 0.06, 0.0], [0.03, 0.94, 0.03], [0.02, 0.08, 0.9]])
    path = _walks(transitions, 1, hours, random)[0]
    vibration = random.normal(np.array([1.2, 3.0, 5.2])[path], np.array([0.35, 0.6, 0.9])[path]).round(2)
    vibration[random.random(hours) < 0.04] = np.nan
    logged = np.delete(np.arange(hours), np.s_[230:242])
    times = np.datetime64("2024-03-01T00") + logged
    table = Dataset("pump log", (Column.of_dates("time", times), Column.of_numbers("vibration", vibration[logged])))
    return _project("hmm", table, columns=("vibration",), time="time", forecast=24)


def sliding_mass() -> ProjectState:
    """A mass that is pushed at random and loses the share `FRICTION` of its speed at each step. The camera blinks."""
    random, steps = np.random.default_rng(2), 300
    velocity = np.full(steps, 15.0)
    for step in range(1, steps):
        velocity[step] = (1 - FRICTION) * velocity[step - 1] + random.normal(0, 0.3)
    position = (np.cumsum(velocity) - velocity + random.normal(0, 2, steps)).round(1)
    position[160:185] = np.nan
    columns = (Column.of_numbers("frame", np.arange(1, steps + 1)), Column.of_numbers("measured position", position))
    return _project(
        "kalman", Dataset("sliding mass", columns), columns=("measured position",), time="frame", model="free",
        names=("position", "velocity"), transition="1, 1; 0, ?", observation="1, 0", state_covariance="0, 0; 0, ?",
        observation_covariance="?", forecast=30,
    )  # fmt: skip


def seasonal_sales() -> ProjectState:
    """Eight years of a shop that grows by 0.8% a month, with a summer and a December peak. Some months are lost."""
    random = np.random.default_rng(1)
    months = np.arange(96)
    season = np.array([0.78, 0.74, 0.86, 0.95, 1.06, 1.18, 1.24, 1.15, 0.97, 0.92, 1.02, 1.32])
    level = 400 * np.exp(np.cumsum(random.normal(0.008, 0.012, len(months))))
    sales = (level * season[months % 12] * np.exp(random.normal(0, 0.03, len(months)))).round()
    sales[[17, 40, 41, 42, 43, 77]] = np.nan
    columns = (Column.of_dates("month", np.datetime64("2017-01") + months), Column.of_numbers("sales", sales))
    return _project("kalman", Dataset("shop sales", columns), columns=("sales",))


def customer_plans() -> ProjectState:
    """The plan of 400 customers in each of 18 months. One record in ten is lost."""
    random, customers, months = np.random.default_rng(0), 400, 18
    transitions = np.array([[0.5, 0.3, 0.05, 0.15], [0, 0.85, 0.09, 0.06], [0, 0.07, 0.9, 0.03], [0.08, 0, 0, 0.92]])
    plans = _walks(transitions, customers, months, random).ravel()
    plans[random.random(len(plans)) < 0.1] = -1
    owners, elapsed = np.divmod(np.arange(len(plans)), months)
    columns = (
        Column.of_numbers("customer", owners + 1),
        Column.of_dates("month", np.datetime64("2023-01") + elapsed),
        Column.of_categories("plan", plans, ("trial", "basic", "premium", "lapsed")),
    )
    return _project("markov", Dataset("customer plans", columns), column="plan", time="month", sequence="customer")


def _walks(transitions: Floats, count: int, steps: int, random: np.random.Generator) -> Integers:
    paths, cumulative = np.zeros((count, steps), dtype=np.intp), transitions.cumsum(axis=1)[:, :-1]
    for step in range(1, steps):
        paths[:, step] = (random.random((count, 1)) >= cumulative[paths[:, step - 1]]).sum(axis=1)
    return paths


def _project(page: str, table: Dataset, **options: Any) -> ProjectState:
    key = new_id()
    return ProjectState().with_item(key, table).handed_over(PageId("sequences", page), {"table": key}, options)
