from dataclasses import is_dataclass

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from tests.projects.crashing import crash_halfway_through_saving, crash_with_unsaved_work
from tests.support.plain import plain
from workbench.engine.progress import Progress
from workbench.features.catalogue import EXAMPLES, FEATURES, SAVED_TYPES
from workbench.lazy import resolve
from workbench.locations import state_folder
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.archive import load_project, save_project
from workbench.projects.recovery import Recovery, abandoned_work
from workbench.projects.state import ProjectState

SMALL = ProjectState({"d": Dataset("old", (Column.of_numbers("x", [1, np.nan]), Column.of_text("t", ["é", None])))})


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_every_example_comes_back_whole(tmp_path, example):
    state = resolve(example.build)()
    save_project(state, tmp_path / "ü.wbench", Progress())
    assert plain(load_project(tmp_path / "ü.wbench", Progress())) == plain(state)


def test_saved_types_have_distinct_tags_and_exist():
    assert len(SAVED_TYPES) == sum(len(feature.saved_types) for feature in FEATURES)
    assert all(is_dataclass(resolve(reference)) for reference in SAVED_TYPES.values())


def test_being_killed_during_a_save_leaves_the_old_file_whole(tmp_path):
    save_project(SMALL, path := tmp_path / "a.wbench", Progress())
    crash_halfway_through_saving("new", path)
    assert plain(load_project(path, Progress())) == plain(SMALL)


@pytest.mark.parametrize(
    "array",
    [
        np.random.default_rng(0).normal(size=(400, 700)),
        np.asfortranarray(np.arange(300_000).reshape(-1, 3) % 7),
        np.arange(12.0).reshape(3, 4)[::2, 1:],
        np.zeros((0, 3), np.float32),
        np.array(2.5),
        np.array(["2024-02-29", "NaT"], "datetime64[ms]"),
    ],
    ids=["large", "by column", "strided", "empty", "scalar", "dates"],
)
def test_arrays_of_any_layout_come_back(tmp_path, array):
    state = SMALL.with_result("r", Result("", outputs={"one": array, "other": array.copy()}))
    save_project(state, tmp_path / "a.wbench", Progress())
    assert plain(load_project(tmp_path / "a.wbench", Progress())) == plain(state)


def test_recovery_writes_only_what_changed():
    recovery = Recovery()
    recovery.write(SMALL, None, Progress())
    before = {path: path.stat().st_mtime_ns for path in state_folder().rglob("*.npy")}
    recovery.write(SMALL.with_item("e", Dataset("more", (Column.of_numbers("y", [2]),))), None, Progress())
    after = {path: path.stat().st_mtime_ns for path in state_folder().rglob("*.npy")}
    assert len(after) == len(before) + 1 and before.items() <= after.items()


def test_only_a_dead_windows_work_is_offered():
    Recovery().write(SMALL, None, Progress())
    crash_with_unsaved_work("lost")
    assert [work.load().items["d"].name for work in abandoned_work()] == ["lost"]


def test_a_dialog_does_not_outlive_its_project(user, tmp_path):
    save_project(ProjectState(), path := tmp_path / "empty.wbench", Progress())
    user.workspace.project.reset(SMALL, None)
    user.go_to("data")
    user.settle()
    user.press_button("Change kind…")
    assert user.dialog().isModal()
    user.window.files.open(path)
    user.settle()
    assert not user.state.items and QApplication.activeModalWidget() is None
