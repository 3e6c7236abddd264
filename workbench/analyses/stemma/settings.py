"""The options and the input of a stemma."""

from dataclasses import dataclass
from typing import Annotated, Literal

from workbench.analyses.inputs import Input
from workbench.analyses.settings import Settings, option, seed_option
from workbench.models.stemma.collation import Collation
from workbench.models.stemma.stemma import Stemma

METHODS = {"auto": "Auto", "rhm": "RHM (compression)", "nj": "Neighbour joining", "mst": "Minimum spanning tree"}
_FOR_RHM = {"method": ("rhm",)}


_COLLATION = "Aligned witnesses (a table, CollateX JSON, TEI or NEXUS), or a folder of .txt files to align."
_REFERENCE = "A stemma to compare with, as .dot, .nwk or .csv."


@dataclass(frozen=True)
class StemmaInputs:
    collation: Annotated[Collation, Input("Collation", _COLLATION)]
    reference: Annotated[Stemma | None, Input("Reference", _REFERENCE, in_form=False)] = None


class StemmaSettings(Settings):
    method: Literal["auto", "rhm", "nj", "mst"] = option(
        "auto",
        "Method",
        "Auto lets a surviving witness be an ancestor, and a node have many children.",
        choices=METHODS,
    )
    ignore_case: bool = option(True, "Ignore case", "Capital and small letters count as the same.")
    ignore_punctuation: bool = option(True, "Ignore punctuation", "Differences of punctuation are not variants.")
    ignore_accents: bool = option(False, "Ignore accents", "Accents, breathings and vowel points are not variants.")
    layers: Literal["main", "uncorrected", "separate"] = option(
        "main",
        "Corrected witnesses",
        "Which text stands for a witness that has layers, such as “A” and “A (a.c.)”.",
        choices={
            "main": "Use the main text",
            "uncorrected": "Use the text before correction",
            "separate": "Keep each layer apart",
        },
    )
    leave_out: tuple[str, ...] = option((), "Leave out", "Witnesses to do without, separated by commas.", advanced=True)
    bootstrap: int | None = option(
        None,
        "Bootstrap resamples",
        "How often the tree is rebuilt to measure support; 0 skips it. Automatic is 100, or fewer where that is slow.",
        ge=0, le=10_000, advanced=True,
    )  # fmt: skip
    segment: int = option(
        10,
        "Words in a segment",
        "How many rows RHM compresses together.",
        ge=1,
        le=200,
        advanced=True,
        shown_if=_FOR_RHM,
    )
    steps: int = option(
        25_000,
        "Annealing steps",
        "How many changes to the tree RHM tries.",
        ge=1,
        le=10_000_000,
        advanced=True,
        shown_if=_FOR_RHM,
    )
    root: str | None = option(
        None, "Root", "The node from which the edges run. Without it the tree is unrooted.", in_form=False
    )
    seed: int = seed_option()
