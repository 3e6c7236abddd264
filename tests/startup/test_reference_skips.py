"""With the reference data present, none of its tests can be skipped unnoticed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest
def test_with_data(reference): pytest.skip("no peer")
def test_without(): pytest.skip("another system")
"""


def test_a_skipped_reference_test_fails_only_if_the_data_is_there(tmp_path):
    folder = tmp_path / "project" / "tests"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "conftest.py", folder)
    (folder / "test_some.py").write_text(TESTS)
    (folder / "test_whole.py").write_text("import pytest\npytest.importorskip('a_missing_peer')")

    def summary():
        words = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
        bare = {"WORKBENCH_REFERENCE_DATA": "", "PYTEST_ADDOPTS": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(words, cwd=folder, env={**os.environ, **bare}, capture_output=True, text=True)
        return done.stdout.splitlines()[-1]

    assert summary().startswith("3 skipped")
    (tmp_path / "shared" / "data").mkdir(parents=True)
    assert summary().startswith("1 failed, 1 skipped, 1 error")
