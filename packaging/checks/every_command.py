"""Run in the folder of samples: goes through every command and file format, and writes their answers there."""

import io
import json
import pkgutil
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import workbench
from workbench.cli import COMMANDS, main
from workbench.formats.denoise import RECORDINGS
from workbench.formats.networks import NETWORKS
from workbench.formats.stemma import COLLATIONS, STEMMATA
from workbench.formats.tables import PARSERS, TABLES

LINES = """\
sample network.bif --rows 300 --missing 0.2 --out cases.csv
fit network.bif cases.csv --out fitted.bif
infer fitted.bif
explain network.bif --target Smoker
drivers network.bif --target Smoker
diagnose network.bif --faults Bronchitis
decide diagram.xdsl
unroll temporal.xdsl --steps 3 --out unrolled.xdsl
structure-over-time table.csv --include kind,sign --out over-time.xdsl
impute network.bif cases.csv --out filled.csv
validate network.bif cases.csv --target Smoker
fill gaps.csv --imputations 3 --out imputations.csv
pool imputations.csv --response y --predictors x
regress-gaps gaps.csv --response y --predictors x,sign
summarise table.csv --column y --by sign --floor 0
structure gaps.csv --out mixed.xdsl
fit mixed.xdsl gaps.csv --out mixed-fitted.xdsl
cluster gaps.csv --classes 2
structure cases.csv --out learned.bif
review network.bif cases.csv
cluster cases.csv --classes 2
classify table.csv --target kind
regress table.csv --response y --floor 0 --predictors x,sign
markov table.csv --column kind
hmm table.csv --columns y --states 2 --save-model model.json
hmm-use model.json table.csv
kalman table.csv --columns y --model level
locate survey.csv drive.csv --transmitters transmitters.csv --track track --out located.geojson
locate survey.csv --save-site site.wsite
plan-site site.wsite
bound --errors 3 --trials 100
unseen table.csv --columns kind,sign
update hypotheses.csv --observed heads,heads
run most-probable --network network.bif
report all.wbench --out report.html
report all.wbench --out report.pdf
report all.wbench --out report.docx
""".splitlines()


def samples(pattern):
    return sorted(path.name for path in Path().glob(pattern))


for suffix in TABLES.writable:
    LINES += [f"convert table.csv written{suffix}", f"describe written{suffix}"]
for suffix in NETWORKS.writable:
    LINES += [f"convert network.bif written{suffix}", f"infer written{suffix}"]
for suffix in STEMMATA.writable:
    LINES += [f"stemma collation.csv --out tree{suffix}", f"stemma collation.csv --reference tree{suffix}"]
LINES += [f"describe {name}" for name in samples("table*")]
LINES += [f"denoise {name} --out clean-{name}" for name in samples("picture*") + samples("signal*")]
LINES += [f"stemma {name}" for name in samples("collation*")]

untried = set(COMMANDS) - {line.split()[0] for line in LINES}
for start, readers in (("describe", PARSERS), ("denoise", RECORDINGS.readable), ("stemma", COLLATIONS.readable)):
    suffixes = {Path(line.split()[1]).suffix for line in LINES if line.startswith(start)}
    # A plain text is one witness, which the command cannot take alone.
    untried |= {*readers.values()} - {readers.get(suffix) for suffix in suffixes} - {COLLATIONS.readable[".txt"]}
assert not untried, f"Add a line for {untried}."

answers = {}
for line in LINES:
    with redirect_stdout(io.StringIO()) as printed:
        assert main([*line.split(), "--json"]) == 0, line
    answers[line] = json.loads(printed.getvalue(), object_hook=lambda part: {**part, "seconds": 0})
answers["positions"] = Path("located.geojson").read_text()
Path("answers").write_text(json.dumps(answers))

for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
    import_module(module.name)
