"""Generated files in three sizes, in shapes that differ from those of the tests and the other benchmarks."""

import os
import zlib
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from PIL import Image

from tests.benchmarks.timing import SIZES, run_command
from tests.decisions.diagrams import machine
from tests.support.nodes import chance_node
from workbench.analyses.positioning.simulate import SimulatorSettings, simulation
from workbench.engine.progress import Progress
from workbench.engine.stemma.simulator import simulate
from workbench.examples.report import clinic_report
from workbench.formats.networks import NETWORKS, NetworkFile
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.projects.archive import save_project

_ROWS = (200, 100_000, 1_000_000)
_SEED = 4711


def _table(path, **columns):
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    arrow_csv.write_csv(table, path, arrow_csv.WriteOptions(quoting_style="none"))


def _gappy(values, random, share=0.06):
    return pa.array(values, mask=random.random(len(values)) < share)


def _network(path, count, random):
    """Two to five states, and up to three parents among the nine nodes before."""
    nodes = []
    for index in range(count):
        parents = [nodes[-1 - back] for back in random.permutation(min(index, 9))[: random.integers(1, 4)]]
        states = tuple(f"s{state}" for state in range(random.integers(2, 6)))
        table = random.dirichlet(np.full(len(states), 0.7), [len(parent.states) for parent in parents] or None)
        nodes.append(chance_node(f"n{index}", states, tuple(parent.name for parent in parents), table))
    NETWORKS.write(NetworkFile(NetworkDocument(Network("generated", tuple(nodes)))), path, Progress())


def _cases(path, rows, random):
    run_command("sample", made("model.bif", "tiny"), "--rows", rows, "--missing", 0.15, "--seed", _SEED, "--out", path)


def _records(path, rows, random):
    """A register with ids, dates, labels, measurements, a censored reading and a model's verdicts."""
    age, dose, site = random.integers(18, 95, rows), random.gamma(3, 7, rows).round(2), random.integers(0, 12, rows)
    level = (4 + 0.03 * age - 0.1 * dose + 0.2 * site + random.normal(0, 2, rows)).round(4)
    ill = level + random.normal(0, 2, rows) > 6
    _table(
        path,
        id=np.char.add("P", random.permutation(rows).astype(str)),
        seen=np.datetime64("2015-01-01") + random.integers(0, 3000, rows),
        site=np.char.add("site ", site.astype(str)),
        smoker=_gappy(random.choice(["never", "former", "current"], rows), random),
        age=age,
        dose=dose,
        weight=_gappy(random.normal(75, 14, rows).round(1), random),
        score=random.random(rows),
        lower=np.where(level < 3, np.nan, level),
        upper=np.maximum(level, 3),
        outcome=np.where(ill, "ill", "well"),
        verdict=np.where(level > 6, "ill", "well"),
    )


def _measures(path, rows, random):
    """Three groups of ten correlated numbers, one of them skewed, with a tenth of the cells missing."""
    group = random.integers(0, 3, rows)
    mixing = np.eye(10) + random.normal(0, 0.6, (10, 10)) * np.tri(10, k=-1) * (random.random((10, 10)) < 0.3)
    values = random.normal(size=(rows, 10)) @ mixing.T + random.normal(0, 1.2, (3, 10))[group]
    values[:, 3] = np.exp(values[:, 3] / 2)
    numbers = {f"m{at}": _gappy(column.round(4), random, 0.1) for at, column in enumerate(values.T)}
    _table(path, group=np.array(["north", "east", "south"])[group], **numbers)


def _mixed(path, count, random):
    run_command("structure", made("measures.csv", "usual"), "--out", path)


def _sales(path, days, random):
    day = np.arange(days)
    sales = 50 + random.normal(0, 0.3, days).cumsum() + random.normal(0, 4, 7)[day % 7] + random.normal(0, 1, days)
    _table(path, day=np.datetime64("1900-01-01") + day, sales=_gappy(sales.round(2), random, 0.03))


def _diagram(path, stages, random):
    NETWORKS.write(NetworkFile(NetworkDocument(machine(stages, 6))), path, Progress())


def _site(path, rows, random):
    _scans(survey := path.with_suffix(".csv"), rows, random)
    run_command("locate", survey, "--save-site", path)


def _steps(path, rows, random):
    """Three regimes of about 30 steps, a drifting level, and an event that depends on the regime."""
    regime = np.repeat(random.integers(0, 3, rows), random.geometric(1 / 30, rows))[:rows]
    _table(
        path,
        load=_gappy((2.5 * regime + random.normal(0, 1, rows)).round(3), random, 0.02),
        level=_gappy((random.normal(0, 0.2, rows).cumsum() + random.normal(0, 1, rows)).round(3), random, 0.02),
        event=np.array(list("abcde"))[regime + random.integers(0, 3, rows)],
    )


def _scans(path, rows, random):
    network = simulation(SimulatorSettings(count=27, side=1800, seed=_SEED))
    points = random.uniform(0, 1800, (rows, 2)).round(1)
    _table(
        path, x=points[:, 0], y=points[:, 1], **dict(zip(network.ids, network.scans_at(points, rows).T, strict=True))
    )


def _picture(path, pixels, random):
    height = round((pixels / 1.37) ** 0.5)
    down, across = np.mgrid[:height, : pixels // height]
    scene = 120 + 50 * np.sin(across / 23 + np.cos(down / 41)) + 45 * ((across // 57 + down // 83) % 2)
    Image.fromarray((scene + random.normal(0, 14, scene.shape)).clip(0, 255).astype(np.uint8)).save(path)


def _collation(path, words, random):
    texts = simulate(_SEED, witnesses=23, words=words).texts
    _table(path, **{f"W{at}": ["#LACUNA#" if word is None else word for word in text] for at, text in enumerate(texts)})


def _hypotheses(path, count, random):
    share = np.linspace(0.05, 0.95, count)
    _table(path, hypothesis=[f"h{at}" for at in range(count)], prior=[1 / count] * count, ill=share, well=1 - share)


def _regimes(path, rows, random):
    run_command("hmm", made("steps.csv", "tiny"), "--columns", "load", "--states", 3, "--save-model", path)


def _study(path, count, random):
    state = clinic_report()
    blocks = (replace(block, id=f"b{at}") for at, block in enumerate(islice(cycle(state.report.blocks), count)))
    save_project(state.with_report(replace(state.report, blocks=tuple(blocks))), path, Progress())


# How each file is written, its amounts by size, and what they count.
FILES = {
    "network.bif": (_network, (8, 70, 700), "nodes"),
    "model.bif": (_network, (26,) * 3, "nodes"),
    "cases.csv": (_cases, (200, 20_000, 200_000), "× 26"),
    "records.csv": (_records, _ROWS, "× 12"),
    "measures.csv": (_measures, (200, 20_000, 200_000), "× 11"),
    "mixed.xdsl": (_mixed, (11,) * 3, "nodes"),
    "sales.csv": (_sales, (200, 2000, 20_000), "days"),
    "diagram.xdsl": (_diagram, (2, 20, 200), "decisions"),
    "site.wsite": (_site, (80, 1500, 15_000), "survey points"),
    "steps.csv": (_steps, _ROWS, "steps"),
    "survey.csv": (_scans, (80, 1500, 15_000), "survey points"),
    "scans.csv": (_scans, (20, 300, 3000), "scans"),
    "picture.png": (_picture, (5000, 300_000, 3_000_000), "pixels"),
    "collation.csv": (_collation, (60, 900, 9000), "words"),
    "hypotheses.csv": (_hypotheses, (10,) * 3, "hypotheses"),
    "regimes.json": (_regimes, (3,) * 3, "states"),
    "study.wbench": (_study, (2, 12, 120), "blocks"),
}


def made(name, size):
    write, amounts, _ = FILES[name]
    amount = amounts[SIZES.index(size)]
    path = Path(os.environ["WORKBENCH_BENCH_INPUTS"], f"{amount}-{name}")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, amount, np.random.default_rng([_SEED, zlib.crc32(name.encode())]))
    return path


def usual_amount(names):
    """Of the first of these files that comes in several sizes."""
    _, amounts, unit = next(FILES[name] for name in names if name in FILES and len(set(FILES[name][1])) > 1)
    return f"{amounts[1]:,} {unit}"
