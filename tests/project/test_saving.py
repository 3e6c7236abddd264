import json
import zipfile
from dataclasses import is_dataclass
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.project.crashing import crash_halfway_through_saving, crash_with_unsaved_work
from tests.project.plain import plain
from workbench.catalogue import EXAMPLES, FEATURES, SAVED_TYPES
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.lazy import resolve
from workbench.locations import state_folder
from workbench.models.column import Column
from workbench.models.dataset import Dataset
from workbench.project.archive import load_project, save_project
from workbench.project.recovery import Recovery, abandoned_work
from workbench.project.state import ProjectState

SMALL = ProjectState({"d": Dataset("old", (Column.of_numbers("x", [1, np.nan]), Column.of_text("t", ["é", None])))})


def rewritten(path, change):
    save_project(SMALL, path, Progress())
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**members, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return path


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


def test_a_newer_project_is_refused(tmp_path):
    path = rewritten(tmp_path / "a.wbench", lambda manifest, _: manifest.update(version=99))
    with pytest.raises(InputError, match="newer release"):
        load_project(path, Progress())


def test_pickled_arrays_and_unlisted_types_are_not_loaded(tmp_path):
    def pickle_the_arrays(_, members):
        np.save(content := BytesIO(), np.array([{}, {}]))
        members.update({name: content.getvalue() for name in members if name.endswith(".npy")})

    for change in (pickle_the_arrays, lambda manifest, _: manifest["project"].update(type="lazy:resolve")):
        with pytest.raises(InputError):
            load_project(rewritten(tmp_path / "a.wbench", change), Progress())


@given(st.floats(0, 0.999), st.booleans())
def test_a_damaged_project_is_refused_or_whole(tmp_path_factory, place, cut):
    save_project(SMALL, path := tmp_path_factory.mktemp("damaged") / "a.wbench", Progress())
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] ^= 0x55
    path.write_bytes(content[: int(place * len(content))] if cut else content)
    try:
        assert plain(load_project(path, Progress())) == plain(SMALL)
    except InputError as error:
        assert "a.wbench" in str(error)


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
