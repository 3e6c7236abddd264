"""A report is drawn by Qt, which must stay out of the notebook's process."""

import json
import subprocess
from pathlib import Path
from typing import Any

from workbench.api.results import Result
from workbench.errors import InputError
from workbench.locations import own_program
from workbench.models import result


def report_in_another_process(project: Any, out: Any, *, refresh: bool = True) -> Result:
    files = [str(Path(project).absolute()), "--out", str(Path(out).absolute())]
    words = [*own_program(), "report", *files, "--refresh" if refresh else "--no-refresh", "--json"]
    ended = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if ended.returncode:
        raise InputError(ended.stderr.strip().removeprefix("workbench report: "))
    values = json.loads(ended.stdout)
    return Result(
        result.Result(f"Saved {out}.", warnings=tuple(values["warnings"]), values=values, seconds=values["seconds"])
    )
