"""What can be checked of the bundle without building it."""

import subprocess
import sys
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"


@pytest.fixture(autouse=True)
def _recipe_is_importable(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)


def test_the_program_imports_nothing_that_the_bundle_leaves_out():
    script = """
import importlib, pkgutil, sys, pruning, workbench
sys.modules.update(dict.fromkeys(pruning.UNUSED_MODULES))
for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
    importlib.import_module(module.name)
# Parquet's time zones and periods import it only when they are met.
import pandas
"""
    subprocess.run([sys.executable, "-c", script], cwd=PACKAGING, check=True)


@pytest.mark.parametrize(
    ("licence", "refused"),
    [
        ("GPL-3.0-or-later", True),
        ("AGPL-3.0-only", True),
        ("MIT AND GPL-2.0-only", True),
        ("GNU General Public License v3 (GPLv3)", True),
        ("LGPL-2.1-or-later", False),
        ("Apache-2.0 OR GPL-2.0-only", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
    ],
)
def test_gpl_licences_are_told_apart(licence, refused):
    import notices

    assert notices.is_gpl(licence) == refused


@pytest.mark.skipif(sys.platform != "linux", reason="only the Linux bundle has notices")
def test_a_library_of_unknown_licence_stops_the_build():
    import notices
    import PySide6

    compositor = Path(PySide6.__file__).parent / "Qt/lib/libQt6WaylandCompositor.so.6"
    with pytest.raises(SystemExit, match="WaylandCompositor"):
        notices.text([(compositor.name, str(compositor), "BINARY")])
