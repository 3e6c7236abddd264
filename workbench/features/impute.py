"""Filling the gaps in a table."""

from workbench.features import AnalysisEntry, Example, Feature, PanelEntry

FEATURE = Feature(
    rank=23,
    panels=(
        PanelEntry(
            "impute",
            "Apply to data",
            "table-edit",
            "Models",
            "workbench.ui.panels.impute.panel:ImputePanel",
            help="apply-to-data.md",
            words="impute, fill gaps, missing values, outliers, anomaly, posteriors, score",
        ),
    ),
    analyses=(
        AnalysisEntry(
            "impute",
            "workbench.analyses.impute.apply_network:IMPUTE",
            command="Fill a table's missing cells from a network.",
        ),
    ),
    examples=(
        Example(
            "Fill the gaps in clinic records",
            "Guess each missing cell from the rest of its row, and find the odd rows. Simulated data.",
            "impute",
            "workbench.examples.networks:gappy_records",
        ),
    ),
)
