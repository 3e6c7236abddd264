"""Every command from its start to its exit, on tiny, usual and tenfold inputs, with the cost of starting set apart."""

import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.inputs import FILES, made, usual_amount
from tests.benchmarks.timing import SIZES, chosen, chosen_sizes, compile_kernels, marked, run_command

HEADINGS = ("Command", "Usual input", "Imports", "Loading kernels", "Tiny", "Usual", "Tenfold", "Peak, tenfold")
COMMANDS = {
    "describe": "records.csv",
    "convert": "records.csv out.parquet",
    "infer": "network.bif --evidence n5=s1",
    "explain": "network.bif --evidence n5=s1 --evidence n7=s0 --target n2",
    "diagnose": "network.bif --faults n1,n2 --tests n4,n5,n6,n7",
    "drivers": "network.bif --target n7",
    "decide": "diagram.xdsl",
    "sample": "network.bif --rows 10000 --out out.csv",
    "fit": "model.bif cases.csv --out out.bif",
    "fit numbers": "mixed.xdsl measures.csv --out out.xdsl",
    "fill": "records.csv --out out.csv",
    "impute": "model.bif cases.csv --out out.csv",
    "validate": "model.bif cases.csv --target n12",
    "structure": "cases.csv --out out.bif",
    "structure numbers": "measures.csv --out out.xdsl",
    "review": "model.bif cases.csv",
    "cluster": "cases.csv --classes 4",
    "cluster numbers": "measures.csv --classes 3",
    "classify": "cases.csv --target n12",
    "classify numbers": "measures.csv --target group",
    "bound": "records.csv --truth outcome --prediction verdict",
    "unseen": "records.csv --target outcome",
    "update": "hypotheses.csv --table records.csv --column outcome",
    "regress": "records.csv --lower lower --upper upper --predictors age,dose,site",
    "regress gaps": "measures.csv --response m9 --predictors group,m0,m1,m2,m3",
    "summarise": "records.csv --lower lower --upper upper --by site",
    "locate": "survey.csv scans.csv --out out.csv",
    "plan-site": "site.wsite",
    "markov": "steps.csv --column event",
    "hmm": "steps.csv --columns load --states 3",
    "hmm-use": "regimes.json steps.csv",
    "kalman": "steps.csv --columns level --model level",
    "kalman seasons": "sales.csv --columns sales --forecast 14",
    "denoise": "picture.png --out out.png",
    "stemma": "collation.csv --out out.nwk",
    "report": "study.wbench --out out.html",
}
_MOST_GROWTH = 13

# Imports that numba makes while it loads the first kernel count as loading kernels.
_START_UP = """
import builtins, contextlib, importlib, io, sys, threading, time
spent, inside = {"imports": 0.0, "kernels": 0.0}, threading.RLock()
def timed(part, function):
    def call(*arguments, **named):
        if inside._is_owned() or not inside.acquire(blocking=False):
            return function(*arguments, **named)
        began = time.perf_counter()
        try:
            return function(*arguments, **named)
        finally:
            spent[part] += time.perf_counter() - began
            inside.release()
            if not watched and hasattr(numba := sys.modules.get("numba"), "njit"):
                watched.append(kind := numba.core.dispatcher.Dispatcher)
                kind.compile = timed("kernels", kind.compile)
    return call
watched = []
builtins.__import__ = timed("imports", builtins.__import__)
importlib.import_module = timed("imports", importlib.import_module)
from workbench.__main__ import start
with contextlib.redirect_stdout(io.StringIO()):
    start()
print(*spent.values())
"""


def words(name, size):
    def placed(word):
        if word.startswith("out."):
            return str(Path(os.environ["WORKBENCH_STATE"], word))
        return str(made(word, size)) if word in FILES else word

    return [name.split()[0], *map(placed, COMMANDS[name].split())]


def start_up(name):
    """Seconds spent on imports and on loading kernels."""
    parts = subprocess.check_output([sys.executable, "-c", _START_UP, *words(name, "tiny")]).split()
    return [f"{float(part):.2f} s" if float(part) else "none" for part in parts]


def run():
    compile_kernels()
    for name in chosen(COMMANDS):
        starting = start_up(name) if "tiny" in chosen_sizes() else ("", "")
        runs = {size: run_command(*words(name, size)) for size in chosen_sizes()}
        shown = {size: f"{wall:.2f} s" for size, (_, wall, _) in runs.items()}
        if "usual" in runs and "tenfold" in runs:
            shown["tenfold"] = marked(shown["tenfold"], runs["tenfold"][1] > _MOST_GROWTH * runs["usual"][1])
        peak = f"{runs['tenfold'][2]:,.0f} MB" if "tenfold" in runs else ""
        yield f"`{name}`", usual_amount(COMMANDS[name].split()), *starting, *(shown.get(s, "") for s in SIZES), peak
