"""Opening, refusing and scrolling tables. WORKBENCH_BENCH_LARGE=1 adds ten million rows (3 GB of disk)."""

import codecs
import gzip
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from tests.benchmarks.bench_window import frame_rate, stall, within
from tests.benchmarks.timing import compile_kernels, marked, run_command, seconds
from tests.benchmarks.window_timing import frames_per_second, opened_window, wait

WORDS = np.array(["north", "south", "east", "west", "central", "overseas"])
MIXES = {"mixed": "nnnniiiccccccccc" + "nnic", "numbers": "n" * 20, "labels": "c" * 20}


def write_table(path, rows, kinds):
    """n: a measurement, d: an unrounded one, i: a small count, c: a label. One cell in twenty is empty."""
    random = np.random.default_rng(0)

    def column(kind, size):
        values = {
            "n": lambda: random.normal(100, 30, size).round(3),
            "d": lambda: random.normal(0, 1, size),
            "i": lambda: random.integers(0, 90, size),
            "c": lambda: WORDS[random.integers(0, len(WORDS), size)],
        }[kind]()
        return pa.array(values, mask=random.random(size) < 0.05)

    with path.open("wb") as file:
        for start in range(0, rows, 1_000_000):
            block = pa.table({f"{kind}{at}": column(kind, min(rows, 1_000_000)) for at, kind in enumerate(kinds)})
            arrow_csv.write_csv(block, file, arrow_csv.WriteOptions(include_header=not start, quoting_style="none"))
    return path


def process_seconds(*words):
    return seconds(lambda: subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL), 5)


def against_pandas(folder):
    """Whole processes, the best of five each."""
    paths = {name: write_table(folder / f"{name}.csv", 1_000_000, kinds) for name, kinds in MIXES.items()}
    paths["17-digit numbers"] = write_table(folder / "long.csv", 1_000_000, "d" * 20)
    excel, r = paths["mixed, as Excel saves it"], paths["mixed, as R saves it"] = folder / "excel.csv", folder / "r.csv"
    excel.write_bytes(codecs.BOM_UTF8 + paths["mixed"].read_bytes().replace(b"\n", b"\r\n"))
    mixed = arrow_csv.read_csv(paths["mixed"], convert_options=arrow_csv.ConvertOptions(strings_can_be_null=True))
    arrow_csv.write_csv(mixed, r, arrow_csv.WriteOptions(null_string="NA"))
    limits = paths["numbers, with limits in every column"] = folder / "limits.csv"
    limits.write_bytes(re.sub(rb"(?m)(^|,)[1-6]\d\.\d+", rb"\1<70", paths["numbers"].read_bytes()))
    for name, path in paths.items():
        ours = process_seconds("-m", "workbench", "describe", path, "--json")
        peer = process_seconds("-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
        what = f"1,000,000 × 20, {name} ({path.stat().st_size / 1e6:.0f} MB)"
        yield what, f"{peer / ours:.2f}x ({ours:.2f} s against {peer:.2f} s)", "0.8x"


def in_the_window(path, what):
    with opened_window() as window:
        window.show_panel("data")
        wait(window)
        yield stall(f"{what}: open in the window", wait(window, lambda: window.open_files([path])))
        grid = window.docks.panel("data").table
        for way, bar in (("down", grid.verticalScrollBar()), ("across", grid.horizontalScrollBar())):
            rate = frames_per_second(grid.viewport(), lambda frame, bar=bar: bar.setValue(bar.maximum() * frame // 30))
            yield frame_rate(f"{what}: scroll {way}, a new page each frame", rate)


def memory(path, cells):
    _, took, peak = run_command("describe", path)
    allowed = max(3 * path.stat().st_size, 16 * cells) / 2**20
    measured = marked(f"{took:.1f} s, peak {peak:,.0f} MB", peak > allowed)
    return f"describe, {cells:,} cells, {path.stem}", measured, f"{allowed:,.0f} MB"


def refusals(folder):
    random, row = np.random.default_rng(0), b"1,2,3,4\n"
    files = {
        "empty.csv": b"",
        "binary.csv": random.bytes(50_000_000),
        "truncated.csv": b"a,b,c,d\n" + row * 1000 + b"1,2",
        "truncated.csv.gz": gzip.compress(b"a,b,c,d\n" + row * 100_000)[:-200],
        "truncated.xlsx": b"PK\x03\x04" + random.bytes(5000),
        "wide.csv": (b",".join(b"c%d" % at for at in range(30_000)) + b"\n") * 3,
        "bomb.csv.gz": gzip.compress(row * 2**23, 6) * 100,
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(5_000_000_000)
    for name in (*files, "huge.csv"):
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "workbench", "describe", folder / name],
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2),
        )
        assert done.returncode == 2 and b"out of memory" not in done.stderr, done.stderr
        yield within(f"Refuse {name} under a 3 GB address cap", time.perf_counter() - began, 1)


def run():
    compile_kernels()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from refusals(folder)
        yield from in_the_window(write_table(folder / "mixed.csv", 1_000_000, MIXES["mixed"]), "1,000,000 x 20")
        yield from in_the_window(write_table(folder / "wide.csv", 1000, "nic" * 1667), "1,000 x 5,001")
        if os.environ.get("WORKBENCH_BENCH_LARGE"):
            for mix in ("numbers", "mixed"):
                yield memory(write_table(folder / f"{mix}.csv", 10_000_000, MIXES[mix]), 200_000_000)
            yield from in_the_window(folder / "mixed.csv", "10,000,000 x 20")
