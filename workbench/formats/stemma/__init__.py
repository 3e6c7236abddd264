"""The formats of collations, and of stemmata."""

from typing import TYPE_CHECKING

from workbench.formats.registry import Format, Formats

if TYPE_CHECKING:
    from workbench.models.stemma.collation import Collation
    from workbench.models.stemma.stemma import Stemma

COLLATIONS: "Formats[Collation]" = Formats(
    "collations",
    (
        Format("Alignment table", (".csv", ".tsv", ".xlsx", ".xls", ".ods"), "workbench.formats.stemma.table:read"),
        Format("CollateX JSON", (".json",), "workbench.formats.stemma.collatex:read"),
        Format("TEI parallel segmentation", (".xml", ".tei"), "workbench.formats.stemma.tei:read"),
        Format("NEXUS", (".nex", ".nexus", ".nxs"), "workbench.formats.stemma.nexus:read"),
        Format("Plain text", (".txt",), "workbench.formats.stemma.plain_texts:read_alone"),
    ),
    folder_reader="workbench.formats.stemma.plain_texts:read_folder",
)
STEMMATA: "Formats[Stemma]" = Formats(
    "stemmata",
    (
        Format(
            "Newick",
            (".nwk", ".newick", ".tre"),
            "workbench.formats.stemma.stemmata:read_newick",
            "workbench.formats.stemma.stemmata:write_newick",
        ),
        Format(
            "Graphviz DOT",
            (".dot", ".gv"),
            "workbench.formats.stemma.stemmata:read_dot",
            "workbench.formats.stemma.stemmata:write_dot",
        ),
        Format(
            "List of edges",
            (".csv",),
            "workbench.formats.stemma.stemmata:read_edges",
            "workbench.formats.stemma.stemmata:write_edges",
        ),
    ),
)
