"""Every command's work through `wb.run`, after one call on the tiny input. Tables of cases go in as DataFrames."""

from functools import partial
from itertools import takewhile

import workbench as wb
from tests.benchmarks.bench_commands import COMMANDS, words
from tests.benchmarks.inputs import usual_amount
from tests.benchmarks.timing import SIZES, chosen, chosen_sizes, compile_kernels, seconds

HEADINGS = ("Analysis", "Usual input", "Tiny", "Usual", "Tenfold")


def given(word):
    return wb.table(word).to_pandas() if word.endswith(("cases.csv", "measures.csv")) else word


def call(name, size):
    command, *rest = words(name, size)
    files = list(takewhile(lambda word: not word.startswith("--"), rest))
    flags = rest[len(files) :]
    keywords = {}
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        keyword = flag.removeprefix("--").replace("-", "_")
        node, is_pair, state = value.partition("=")
        keywords[keyword] = {**keywords.get(keyword, {}), node: state} if is_pair else value
    return partial(wb.run, command, *map(given, files), **keywords)


def run():
    compile_kernels()
    for name in chosen(COMMANDS):
        call(name, "tiny")()
        times = {size: f"{seconds(call(name, size)):.2f} s" for size in chosen_sizes()}
        yield f"`{name}`", usual_amount(COMMANDS[name].split()), *(times.get(size, "") for size in SIZES)
