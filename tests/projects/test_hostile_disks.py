"""Full disks, read-only places and awkward names."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest

from tests.projects.test_damage import FIXTURE
from tests.projects.test_saving import SMALL
from tests.support.plain import plain
from tests.support.systems import IS_WINDOWS, posix_only
from workbench.analyses.settings import Settings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.missingness import MISSINGNESS
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.denoise import RECORDINGS
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.formats.stemma import STEMMATA
from workbench.formats.tables import TABLES
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects import archive
from workbench.projects.archive import load_project, save_project
from workbench.ui.widgets.file_dialogs import start_export
from workbench.ui.widgets.reporting import add_to_report

NOISE = Dataset("noise", (Column.of_numbers("x", np.random.default_rng(0).random(20_000)),))
WRITERS = [(formats, suffix) for formats in (TABLES, NETWORKS, RECORDINGS, STEMMATA) for suffix in formats.writable]


@contextmanager
def room_for(size):
    """Writes past this size fail, as they do on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        # Python would keep a module's bytecode although it was cut short.
        with patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def run_as_a_user(*words, **environment):
    """Root ignores permissions, unless it gives up that power."""
    drop = (
        ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
        if not IS_WINDOWS and os.geteuid() == 0
        else []
    )
    command = [*drop, sys.executable, "-m", "workbench", *map(str, words)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env={**os.environ, **environment}, check=False
    )


@pytest.fixture(scope="module")
def model_for():
    items = {item.name: item for item in load_project(FIXTURE, Progress()).items.values()}
    models = {
        TABLES.noun: items["shifts"],
        NETWORKS.noun: NetworkFile(items["Candy bags"]),
        STEMMATA.noun: items["Simulated tradition"].reference,
        RECORDINGS.noun: items["picture"],
    }
    return lambda formats, suffix: items["tone"] if suffix in (".wav", ".flac") else models[formats.noun]


@pytest.mark.parametrize(("formats", "suffix"), WRITERS, ids=lambda value: getattr(value, "noun", value))
def test_each_format_takes_a_long_foreign_name_and_survives_a_full_disk(tmp_path, model_for, formats, suffix):
    (folder := tmp_path / "Työpöytä 机").mkdir()
    path, model = folder / f"{'結果é' * 30}{suffix}", model_for(formats, suffix)
    formats.write(model, path, Progress())
    whole = path.read_bytes()
    if suffix in formats.readable:
        assert formats.read(path, Progress())
    with room_for(5), pytest.raises(InputError, match=r"too large for this disk\. Choose another place"):
        formats.write(model, path, Progress())
    assert path.read_bytes() == whole and list(folder.iterdir()) == [path]


def test_a_save_on_a_full_disk_loses_neither_the_file_nor_the_work(user, tmp_path):
    save_project(SMALL, path := tmp_path / "a.wbench", Progress())
    user.open(path)
    notices = []
    user.workspace.notified.connect(lambda message, _: notices.append(message))
    with room_for(100_000):
        user.workspace.project.apply("Add", user.state.with_item("noise", NOISE))
        user.keys("Ctrl+S")
        user.settle()
        for _ in range(3):
            user.window.files._keep_for_recovery()
            user.settle()
    assert [notice.split()[1] for notice in sorted(notices)] == ["keep", "write"]
    assert user.workspace.project.modified and plain(load_project(path, Progress())) == plain(SMALL)
    user.keys("Ctrl+S")
    user.settle()
    assert len(load_project(path, Progress()).items) == 2 and list(tmp_path.iterdir()) == [path]


def test_a_new_project_waits_for_a_save_and_spares_an_export(user, tmp_path, monkeypatch):
    go = threading.Event()
    monkeypatch.setattr(archive, "save_project", lambda *given: go.wait() and save_project(*given))
    user.workspace.project.reset(SMALL, None)
    table = tmp_path / "a.csv"
    start_export(user.workspace, table, lambda progress: go.wait() and TABLES.write(NOISE, table, progress))
    try:
        user.window.files.new()
        user.workspace.project.reset(SMALL, None)
        user.will_pick(path := tmp_path / "copy.wbench")
        user.keys("Ctrl+Shift+S", "Ctrl+N")
    finally:
        go.set()
    user.settle()
    assert not user.state.items and table.exists()
    assert plain(load_project(path, Progress()).items) == plain(SMALL.items)


@posix_only
@pytest.mark.parametrize(("locked", "cause"), [(".", "you may not write there"), ("b.csv", "the file is read-only")])
def test_a_command_leaves_read_only_places_alone(tmp_path, locked, cause):
    (tmp_path / "a.csv").write_text("x\n1\n")
    (tmp_path / "b.csv").write_text("kept")
    (tmp_path / locked).chmod(0o555)
    ran = run_as_a_user("convert", tmp_path / "a.csv", tmp_path / "b.csv")
    (tmp_path / locked).chmod(0o755)
    assert ran.returncode == 2 and cause in ran.stderr and "Choose another" in ran.stderr
    assert (tmp_path / "b.csv").read_text() == "kept"


def test_foreign_names_work_in_an_ascii_locale(tmp_path):
    (source := tmp_path / "Größe 大.csv").write_text("é,b\n1,ü\n", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ran = run_as_a_user("convert", source, target := tmp_path / "結果.parquet", **ascii_only)
    assert ran.returncode == 0, ran.stderr
    assert TABLES.read(target, Progress()).names == ("é", "b")


@pytest.mark.skipif(IS_WINDOWS, reason="its file names are always Unicode")
def test_a_file_named_in_another_encoding_reaches_the_report(user, tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("a,b\n1,\n2,x\n")
    user.window.open_files([path])
    user.settle()
    (table,) = user.state.items.values()
    assert table.name == "caf�"
    add_to_report(user.workspace, MISSINGNESS(TableInputs(table), Settings(), Progress()), user.window)
    user.settle()
    user.will_pick(page := tmp_path / "report.html")
    user.go_to("report").export_menu.actions()[0].trigger()
    user.settle()
    assert "caf�" in page.read_text("utf-8")
