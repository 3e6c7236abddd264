"""What differs on Windows."""

import json
import os
import subprocess
import sys

import pytest

from tests.projects.test_damage import FIXTURE
from tests.support.systems import windows_only
from workbench.scripting.command_text import quoted_for_cmd

AWKWARD = ["x=<0.5", "R&D", "a|b", "two words", 'say "a>b"', "C:\\my files\\", 'end\\"', "^", "(", "", "5%"]


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("C:\\a.csv", "C:\\a.csv"),
        ("x=<0.5", '"x=<0.5"'),
        ("R&D", '"R&D"'),
        ('a "b"', '"a ""b"""'),
        ("a \\", '"a \\\\"'),
    ],
)
def test_words_are_quoted_for_cmd(word, typed):
    assert quoted_for_cmd(word) == typed


@windows_only
def test_cmd_passes_quoted_words_on_unchanged(tmp_path):
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = " ".join(map(quoted_for_cmd, [sys.executable, "echo.py", *AWKWARD]))
    assert json.loads(subprocess.check_output(line, shell=True, cwd=tmp_path)) == AWKWARD


@windows_only
def test_redirected_output_keeps_its_letters(tmp_path):
    (tmp_path / "a.csv").write_text("σ,b\n1,2\n3,5\n", "utf-8")
    plain = {**os.environ, "PYTHONUTF8": "0"}
    printed = subprocess.check_output([sys.executable, "-m", "workbench", "describe", tmp_path / "a.csv"], env=plain)
    assert "σ" in printed.decode("utf-8")


@windows_only
def test_a_file_that_is_open_elsewhere_is_said_to_be(file, command):
    source, target = file("x\n1\n"), file("kept", "held.csv")
    with target.open():
        assert "open in another program" in command.refusal("convert", source, target)
    assert target.read_text() == "kept"


@windows_only
def test_a_report_is_drawn_with_the_systems_fonts(tmp_path):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    words = ["report", FIXTURE.with_name("version-1-report.wbench"), "--out", tmp_path / "report.pdf", "--no-refresh"]
    subprocess.run([sys.executable, "-m", "workbench", *words], env=plain, check=True)
    assert b"/FontFile" in (tmp_path / "report.pdf").read_bytes()
