"""Filling the gaps in a table."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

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
            pages=(
                Page("Fill and predict", "apply-to-data.md", "missing values, surprise"),
                Page("Test on data", "test-on-data.md", "validate, accuracy, confusion matrix, ROC, lift"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "impute",
            "workbench.analyses.impute.apply_network:IMPUTE",
            command="Fill a table's missing cells from a network.",
        ),
        AnalysisEntry(
            "validate",
            "workbench.analyses.impute.validate:VALIDATE",
            command="Test a network as it stands against a table.",
        ),
    ),
    examples=(
        Example(
            "Fill the gaps in clinic records",
            "Guess each missing cell from the rest of its row, and find the odd rows. Simulated data.",
            "impute",
            "workbench.examples.networks:gappy_records",
        ),
        Example(
            "Test a published network",
            "How often does it miss bronchitis in new patients, and at most? Simulated data.",
            "impute",
            "workbench.examples.networks:tested_records",
        ),
    ),
)
