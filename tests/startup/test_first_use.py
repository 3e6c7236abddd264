import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.systems import IS_WINDOWS, posix_only
from workbench import locations
from workbench.analyses.stemma.trace import STEMMA
from workbench.analyses.structure.search import STRUCTURE
from workbench.cli import main
from workbench.startup import first_use


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_analyses_are_found_without_a_list():
    assert {STRUCTURE.warm_up, STEMMA.warm_up} <= set(first_use.warm_ups())


def test_a_window_prepares_until_that_has_been_done_once(monkeypatch):
    with first_use.preparing_in_background():
        assert first_use.is_preparing()
    assert not first_use.is_preparing()
    old_edition = locations.installation_cache() / "older"
    old_edition.mkdir(parents=True)
    compiled = []
    monkeypatch.setattr(first_use, "warm_ups", lambda: [lambda: compiled.append(True)])
    assert main(["--prepare"]) == 0
    assert compiled and not old_edition.exists()
    with first_use.preparing_in_background():
        assert not first_use.is_preparing()


def test_preparing_has_low_priority_and_ends_with_a_window_that_is_killed():
    script = "from workbench.startup.first_use import *\nwith preparing_in_background(): input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as window:
        wait_until(psutil.Process(window.pid).children)
        (child,) = psutil.Process(window.pid).children()
        wait_until(lambda: child.nice() == (psutil.IDLE_PRIORITY_CLASS if IS_WINDOWS else 19))
        window.kill()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
    assert not list(locations.kernel_cache_folder().glob("ready-*"))


def test_without_a_cache_folder_preparing_is_refused_and_kernels_go_uncached(tmp_path, capsys):
    (tmp_path / "kernels").touch(0o444)
    os.environ["NUMBA_CACHE_DIR"] += "/inside a file"
    assert main(["--prepare"]) == 2
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err
    (tmp_path / "loop.py").write_text("from workbench.engine.kernel import kernel\nprint(kernel(lambda: 7)())")
    assert subprocess.check_output([sys.executable, tmp_path / "loop.py"], text=True) == "7\n"
    assert not list(tmp_path.rglob("*.nbi"))


def test_an_upgrade_gets_a_kernel_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(locations, "_PACKAGE", tmp_path)
    monkeypatch.setattr(locations, "engine_edition", locations.engine_edition.__wrapped__)
    for name in ("engine", "resources"):
        (tmp_path / name).mkdir()
    (tmp_path / "engine" / "constants.py").write_text("LIMIT = 1")
    before = locations.kernel_cache_folder()
    assert before == locations.kernel_cache_folder() and before.is_relative_to(locations.installation_cache())
    assert IS_WINDOWS or before.is_relative_to(tmp_path / "cache")
    (tmp_path / "engine" / "constants.py").write_text("LIMIT = 10")
    assert locations.kernel_cache_folder() != before


@posix_only
def test_a_kernel_runs_when_the_disk_is_too_full_to_keep_it(tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    script = f"from workbench.engine.kernel import *\nseven = kernel(lambda: 7)\n{full}\nprint(seven())"
    (tmp_path / "loop.py").write_text(script)
    assert subprocess.check_output([sys.executable, "-B", tmp_path / "loop.py"], text=True) == "7\n"
