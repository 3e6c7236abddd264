"""The command that traces a stemma."""

from dataclasses import replace

from workbench.analyses.stemma.settings import StemmaInputs, StemmaSettings
from workbench.analyses.stemma.trace import STEMMA
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import read_model
from workbench.engine.progress import Progress
from workbench.formats.collations import COLLATIONS, STEMMATA
from workbench.formats.collations.plain_texts import read_together
from workbench.formats.files import extension
from workbench.models.collation import Collation
from workbench.models.result import Result


def _stemma(files: Files, settings: StemmaSettings, progress: Progress) -> Result:
    source, out = files["collation"], files["out"]
    if out:
        STEMMATA.check_writable(out)
    if source.is_dir():
        collation = read_together(sorted(path for path in source.iterdir() if extension(path) == ".txt"), progress)
    else:
        collation = read_model(Collation, COLLATIONS.read, source, progress)
    if files["reference"]:
        collation = replace(collation, reference=STEMMATA.read(files["reference"], progress))
    result = STEMMA(StemmaInputs(collation), settings, progress)
    return with_warnings(result, *(STEMMATA.write(result.outputs["stemma"], out, progress) if out else ()))


STEMMA_COMMAND = Command(
    StemmaSettings,
    _stemma,
    {"collation": "Aligned witnesses (a table, CollateX JSON, TEI or NEXUS), or a folder of .txt files to align."},
    {
        "--out": "Where to save the tree, as .dot, .nwk or .csv.",
        "--reference": "A stemma to compare with, in one of the same formats.",
    },
)
