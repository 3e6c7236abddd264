"""Processes that die at a bad moment."""

import subprocess
import sys

_PRELUDE = """
import os, sys
from pathlib import Path
from workbench.engine.progress import Progress
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.projects.state import ProjectState
columns = tuple(Column.of_numbers(f"x{index}", range(50_000)) for index in range(4))
state = ProjectState({"d": Dataset(sys.argv[1], columns)})
def die(): os._exit(9)
"""


def _crash(program, *arguments):
    assert subprocess.call([sys.executable, "-c", _PRELUDE + program, *map(str, arguments)]) == 9


def crash_with_unsaved_work(dataset_name):
    program = "from workbench.projects.recovery import Recovery\nRecovery().write(state, None, Progress())\ndie()"
    _crash(program, dataset_name)


def crash_halfway_through_saving(dataset_name, path):
    program = """
from workbench.projects.archive import save_project
class Fatal(Progress):
    def report(self, fraction, message=None): fraction >= 0.5 and die()
save_project(state, Path(sys.argv[2]), Fatal())
"""
    _crash(program, dataset_name, path)
