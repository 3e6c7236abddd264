import weakref
from dataclasses import replace

import numpy as np

from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.project import Project
from workbench.projects.state import ProjectState

TEN_MEGABYTES = 1_250_000


def undo_all(project):
    steps = 0
    while project.undo_label is not None:
        project.undo()
        steps += 1
    return steps


def test_large_results_push_the_oldest_steps_out_and_it_is_said_once(monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "200")
    project, arrays, told = Project(), [], []
    project.on_first_forgetting = lambda: told.append(True)
    for step in range(40):
        project.apply("Change options", project.state.with_choices("page", options={"step": step}))
        project.amend(project.state.with_result("page", Result("", outputs=np.empty(TEN_MEGABYTES))))
        arrays.append(weakref.ref(project.state.results["page"].outputs))
    assert 9 <= sum(array() is not None for array in arrays) <= 13
    assert 9 <= undo_all(project) <= 13 and project.modified and told == [True]


def test_small_edits_to_a_table_larger_than_the_budget_all_stay_undoable(monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "100")
    table = Dataset("large", tuple(Column.of_numbers(f"x{at}", np.empty(TEN_MEGABYTES)) for at in range(20)))
    project = Project()
    project.reset(start := ProjectState({"t": table}), None)
    for step in range(1000):
        table = replace(table, columns=(*table.columns[1:], table.columns[0].renamed(f"y{step}")))
        project.apply("Rename", project.state.with_item("t", table))
    assert undo_all(project) == 1000 and project.state is start


def test_removing_something_larger_than_the_budget_can_be_undone(monkeypatch):
    monkeypatch.setenv("WORKBENCH_MEMORY_MB", "100")
    project, table = Project(), Dataset("large", (Column.of_numbers("x", np.empty(20 * TEN_MEGABYTES)),))
    project.apply("Open", project.state.with_item("t", table))
    project.apply("Remove", project.state.without_item("t"))
    for step in range(5):
        project.apply("Change options", project.state.with_choices("page", options={"step": step}))
    for _ in range(6):
        project.undo()
    assert project.state.items["t"] is table
