"""Traces a stemma."""

from dataclasses import replace

from workbench.analyses.stemma.settings import StemmaInputs, StemmaSettings
from workbench.analyses.stemma.trace import STEMMA
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.formats.files import extension
from workbench.formats.stemma import COLLATIONS, STEMMATA
from workbench.formats.stemma.plain_texts import read_together
from workbench.models.result import Result
from workbench.models.stemma.collation import Collation


def _run(files: Files, settings: StemmaSettings, progress: Progress) -> Result:
    files.will_save("out", STEMMATA)
    if (source := files["collation"]).is_dir():
        collation = read_together(sorted(path for path in source.iterdir() if extension(path) == ".txt"), progress)
    else:
        collation = files.model("collation", Collation, COLLATIONS.read)
    if files["reference"]:
        collation = replace(collation, reference=STEMMATA.read(files["reference"], progress))
    result = STEMMA(StemmaInputs(collation), settings, progress)
    files.save("out", result.outputs["stemma"])
    return result


COMMAND = Command(
    StemmaSettings,
    _run,
    {"collation": "Aligned witnesses (a table, CollateX JSON, TEI or NEXUS), or a folder of .txt files to align."},
    {
        "--out": "Where to save the tree, as .dot, .nwk or .csv.",
        "--reference": "A stemma to compare with, in one of the same formats.",
    },
)
