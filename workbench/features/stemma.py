"""Family trees of manuscripts."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, PanelEntry

FEATURE = Feature(
    rank=71,
    panels=(
        PanelEntry(
            "stemma",
            "Stemma",
            "family-tree",
            "More tools",
            "workbench.ui.panels.stemma.panel:StemmaPanel",
            formats="workbench.formats.stemma:COLLATIONS",
            item="workbench.models.stemma.collation:Collation",
            help="stemma.md",
            words="manuscripts, witnesses, collation, phylogeny, family tree, textual criticism, Newick",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "stemma",
            "workbench.analyses.stemma.trace:STEMMA",
            command="Trace the family tree of a text's manuscripts.",
            drawings="workbench.ui.panels.stemma.drawings:tree",
        ),
    ),
    files=(
        FileKind("collations", "workbench.models.stemma.collation:Collation", "workbench.formats.stemma:COLLATIONS"),
        FileKind("stemmata", "workbench.models.stemma.stemma:Stemma", "workbench.formats.stemma:STEMMATA"),
    ),
    examples=(
        Example(
            "Who copied whom?",
            "Trace 20 damaged manuscripts back through lost copies, and check against the true tree. Simulated data.",
            "stemma",
            "workbench.examples.stemma:tradition",
        ),
    ),
    saved_types={
        "collation": "workbench.models.stemma.collation:Collation",
        "stemma": "workbench.models.stemma.stemma:Stemma",
    },
)
