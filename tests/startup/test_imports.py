"""pandas takes a fifth of a second to import, so only those who ask for a DataFrame should wait for it."""

import json
import subprocess
import sys

import numpy as np

COMMANDS = [
    "describe visits.csv",
    "convert visits.csv visits.parquet",
    "convert visits.parquet visits.xlsx",
    "convert visits.xlsx again.csv",
    "structure visits.csv --out learned.bif",
    "sample learned.bif --rows 20 --missing 0.1 --out drawn.csv",
    "fit learned.bif visits.csv --out fitted.bif",
    "infer fitted.bif",
    "classify visits.csv --target smoker --model naive --predict visits.csv --out scored.csv",
    "regress visits.csv --response level --predictors weight",
    "kalman visits.csv --columns weight --time day --out smoothed.csv",
    "unseen visits.csv --column weight",
]
SCRIPT = """
import json, sys
from workbench.cli import main
for line in json.loads(sys.argv[1]):
    assert main(line.split()) == 0, line
    assert "pandas" not in sys.modules, f"{line} imports pandas. See workbench/models/tables/arrow.py."
"""


def test_common_commands_do_not_import_pandas(tmp_path):
    random = np.random.default_rng(0)
    lines = ["day;smoker;weight;level;remark"]
    for day in range(1, 29):
        smoker = random.choice(["yes", "no", "NA"])
        weight = f"{random.normal(70, 9):.1f}".replace(".", ",")
        level = random.choice(["<1", "2", "3", "5", ""])
        lines.append(f'{day:02}/02/2024;{smoker};{weight};{level};"visit; no. {day}"')
    (tmp_path / "visits.csv").write_text("\n".join([*lines, "", lines[0]]))
    words = [sys.executable, "-c", SCRIPT, json.dumps(COMMANDS)]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
