"""Results and progress on a terminal."""

import json
import math
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from workbench.engine.progress import Progress
from workbench.models.result import Result, Table

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def as_json(result: Result) -> str:
    return json.dumps(_plain({**result.values, "warnings": result.warnings, "seconds": result.seconds}))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_text(result: Result) -> str:
    parts = [
        f"{result.headline}\n{result.detail}".strip(),
        *map(_table_text, result.tables),
        "\n".join(f"Note: {warning}" for warning in result.warnings),
    ]
    return _CONTROL_CHARACTERS.sub("�", "\n\n".join(filter(None, parts)))


def _table_text(table: Table) -> str:
    columns = []
    for column, heading in enumerate(table.headings):
        cells = [heading, *(table.shown(row, column) for row in range(len(table.rows)))]
        pad, width = (str.rjust if table.is_numeric(column) else str.ljust), max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join(
        [*filter(None, [table.title]), *("  ".join(("", *cells)).rstrip() for cells in zip(*columns, strict=True))]
    )


@contextmanager
def shown_on_terminal(progress: Progress) -> Iterator[Progress]:
    done = threading.Event()

    def show() -> None:
        while not done.wait(0.25):
            share = "" if progress.fraction is None else f"{progress.fraction:4.0%} "
            print(f"\r\x1b[K{share}{progress.message}", end="", file=sys.stderr, flush=True)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield progress
    finally:
        progress.cancel()
        done.set()
        if thread.is_alive():
            thread.join()
